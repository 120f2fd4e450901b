"""Sources in, Trees out."""
