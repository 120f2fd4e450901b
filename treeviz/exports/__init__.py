"""A tree written for other programs to read."""
