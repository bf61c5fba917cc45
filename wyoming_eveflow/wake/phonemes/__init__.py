"""Phrases and speech as phonemes, which no model has first made into words that it knows."""
