"""Tables whose cells hold words or small plots, laid out as a Scene in points or in cells."""
