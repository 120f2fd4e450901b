"""Which program's print-out a text holds."""

import re
from importlib import import_module

from treeviz.model.sources import Model

# Each reader, with something that all its print-outs hold. Weka's have the least to tell them by.
_SIGNS = {
    "sklearn_dot": r"digraph",
    "sklearn_text": r"\|[-–—]+\s",
    "spark": r"Predict: |If \(|DecisionTree\w+Model",
    "rpart": r"1\) root",
    "xgboost_dump": r"\d:(?:leaf=|\[)",
    "weka": r": ",
}


def read_printed(text: str) -> Model | None:
    for name, sign in _SIGNS.items():
        if re.search(sign, text):
            found: Model | None = import_module(f"treeviz.readers.printed.{name}").read(text)
            if found is not None:
                return found
    return None
