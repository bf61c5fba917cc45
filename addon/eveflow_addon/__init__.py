"""What the image adds to the server: its options, discovery and the integration."""
