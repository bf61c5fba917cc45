"""Which models to download, and how they are verified and stored."""
