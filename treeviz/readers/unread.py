"""Files that treeviz does not read, named for what they are, each with a way forward."""

import re

from treeviz.util.errors import SourceError

_ORIGINAL = "open the model that it was made from"
_SAMPLE = 1 << 16
# What the start of the file holds, what it is, and what to do.
_KINDS = (
    (rb"(?s)^\x08.\x12.*(ai\.onnx|onnx|TreeEnsemble)", "an ONNX model", _ORIGINAL),
    (rb"<PMML\b", "a PMML model", f"{_ORIGINAL}, or its print-out"),
    (
        rb"(?s)^binf|^.{128,200}(reg|binary|multi|rank|count|survival):\w+.{8}(gbtree|dart)",
        "a model in XGBoost's old binary format",
        "load it with XGBoost 2 or older, and there call save_model('model.json')",
    ),
    (rb"^\xac\xed\0\x05", "a saved Java object", "for a Weka model, copy its print-out to a file"),
    (
        rb"^(RD[ABX]\d\n|X\n\0\0\0[\x02\x03])",
        "a saved R object",
        "for an rpart model, save its print-out: capture.output(fit, file = 'tree.txt')",
    ),
    (rb"^PAR1|^\xd0\xcf\x11\xe0|^PK(?s:.*)xl/", "a table of data", "the tree comes first"),
    (rb"^PK\x03\x04", "a zip archive", "unpack it, and open the tree that it holds"),
    (rb"^\x89PNG|^\xff\xd8\xff|^%PDF|<svg\b", "a picture", "open the model or the DOT behind it"),
    (
        rb"(?m)^\s*(strict\s+)?(di)?graph\b[^{\n]*\s*\{",
        "a DOT graph, but not one from scikit-learn's export_graphviz",
        _ORIGINAL,
    ),
    (
        rb"(?m)\A(\xef\xbb\xbf)?(\s*#.*)*\s*"
        rb"(---|%YAML|(- )?[^\s{[(=][^\n{=]*:( .*)?\r?\n *(- )?[^\n{]+:)",
        "YAML, it seems",
        "load it with yaml.safe_load and pass the dict, or save it as JSON",
    ),
)


def refuse_known(data: bytes) -> None:
    for pattern, kind, fix in _KINDS:
        if re.search(pattern, data[:_SAMPLE]):
            raise SourceError(f"this is {kind}, which treeviz does not read as a tree; {fix}")
