"""The recordings, phrases and homes that benchmarks share."""
