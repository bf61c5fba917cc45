"""Speech to text: Parakeet, with a search that favours listed names."""
