"""Sockets: listening, framing, limits and discovery."""
