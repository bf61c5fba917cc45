"""Wake phrases as the speech model hears them."""
