"""Wake phrases: typed text in, detections out."""
