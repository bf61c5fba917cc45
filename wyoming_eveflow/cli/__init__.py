"""The command line: arguments in, the server or a file command out."""
