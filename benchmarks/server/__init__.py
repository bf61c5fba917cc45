"""The server as a whole: speed, load and endurance."""
