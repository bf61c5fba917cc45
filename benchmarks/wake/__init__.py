"""Wake phrases: misses, false wakes and delay."""
