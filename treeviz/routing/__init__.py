"""Rows in, nodes out: written once for every source."""
