"""Trees inside scikit-learn Pipelines, restated in the terms of the raw columns."""

from treeviz.readers.pipeline.translate import read_pipeline

__all__ = ["read_pipeline"]
