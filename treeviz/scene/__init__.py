"""A Diagram measured and laid out: finished geometry in a backend's unit."""
