"""Parents and sizes in, coordinates out."""
