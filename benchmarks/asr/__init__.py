"""Speech to text: right actions, names and word error rates."""
