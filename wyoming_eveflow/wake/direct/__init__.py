"""The default wake engine, which scores phrases on the small keyword model."""
