"""Getting Parakeet onto this machine: download, build, verify and store."""
