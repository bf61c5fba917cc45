"""What tests and benchmarks share: speech, noise, and a real server with a client."""
