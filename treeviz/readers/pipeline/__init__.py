"""Trees inside scikit-learn Pipelines, restated in the terms of the raw columns."""
