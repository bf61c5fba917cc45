"""Measurements, and the scripts that fit the package's weights."""
