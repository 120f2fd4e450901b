"""The tree as boxes and edges: worded, styled, measured, placed and flattened to a Scene."""
