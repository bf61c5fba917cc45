"""Local voice for Home Assistant: typed wake phrases and name-aware speech to text."""

__version__ = "0.1.0"
