"""Facts put into words. Nothing reads these words back."""
