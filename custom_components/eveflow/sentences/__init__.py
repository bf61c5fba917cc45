"""The sentences that Home Assistant understands, gathered for the server."""
