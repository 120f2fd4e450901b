"""Shapes and text to paint, and the rulers and colours to make them with. No trees."""
