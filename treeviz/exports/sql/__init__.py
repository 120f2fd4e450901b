"""A tree or a whole model as one SQL expression, which gives what `predict` does."""
