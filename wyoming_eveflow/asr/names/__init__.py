"""Hotwords: how they are listed and spelled, and when one replaces the words heard."""
