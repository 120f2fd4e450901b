"""The pictures that treeviz can draw, and their options."""
