"""The speech model alone: its files, its graphs, and searches over its output."""
