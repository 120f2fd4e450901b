"""The built-in readers, declared as any plugin declares its own. None imports a model library."""

from collections.abc import Mapping
from typing import Any

from treeviz.model.sources import FileContent
from treeviz.plugins.specs import Reader, hookimpl


def _made_by(source: object, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(source).__mro__)


def _has_keys(source: Any, *keys: str) -> bool:
    # Two keys at least, so that no ID3 tree matches, whatever its feature is called.
    return isinstance(source, Mapping) and all(key in source for key in keys)


def _is_xgboost(source: Any) -> bool:
    if isinstance(source, FileContent):
        return source.data[:2] in (b"{L", b"{i", b"{U") and b"learner" in source.data[:32]
    return _made_by(source, "xgboost") or _has_keys(source, "learner", "version")


def _is_lightgbm(source: Any) -> bool:
    if isinstance(source, FileContent):
        return source.data[:64].removeprefix(b"\xef\xbb\xbf").split()[:1] == [b"tree"] and (
            b"version=" in source.data[:64]
        )
    return _made_by(source, "lightgbm") or _has_keys(source, "tree_info", "max_feature_idx")


def _is_catboost(source: Any) -> bool:
    if isinstance(source, FileContent):
        return source.data.startswith(b"CBM1")
    return _made_by(source, "catboost") or _has_keys(source, "features_info", "scale_and_bias")


def _is_xgboost_dump(source: Any) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    if isinstance(first, str):
        return first.startswith(("0:[", "0:leaf=")) or first.lstrip("{ \n").startswith('"nodeid"')
    return _has_keys(first, "nodeid", "leaf") or _has_keys(first, "nodeid", "yes", "children")


def _is_sklearn_arrays(source: Any) -> bool:
    if type(source).__module__ == "sklearn.tree._tree":
        return True
    return _has_keys(source, "children_left", "children_right")


def _is_sklearn(source: Any) -> bool:
    """A from-scratch estimator may take only its base class from there, and keep its own nodes."""
    if not _made_by(source, "sklearn"):
        return False
    is_library = type(source).__module__.startswith("sklearn.")
    roots = (vars(source).get(key) for key in ("root", "root_", "tree", "tree_"))
    return is_library or all(root is None or _made_by(root, "sklearn") for root in roots)


def _is_pipeline(source: Any) -> bool:
    return _made_by(source, "sklearn") and hasattr(source, "steps")


@hookimpl
def treeviz_readers() -> list[Reader]:
    models, printed = "treeviz.readers.models", "treeviz.readers.printed"
    return [
        Reader(
            "treeviz",
            "treeviz.exports.portable.reading:read",
            lambda s: _has_keys(s, "treeviz", "nodes"),
        ),
        Reader(
            "treeviz ensemble",
            "treeviz.exports.portable.ensembles:read_ensemble",
            lambda s: _has_keys(s, "treeviz", "trees"),
        ),
        Reader("xgboost", f"{models}.xgboost:read", _is_xgboost),
        Reader("xgboost dump", f"{printed}.xgboost_dump:read_list", _is_xgboost_dump),
        Reader("spark", f"{printed}.spark:read_live", lambda s: _made_by(s, "pyspark")),
        Reader("lightgbm", f"{models}.lightgbm:read", _is_lightgbm),
        Reader("catboost", f"{models}.catboost:read", _is_catboost),
        Reader("pipeline", "treeviz.readers.pipeline.translate:read_pipeline", _is_pipeline),
        Reader("scikit-learn arrays", f"{models}.sklearn_arrays:read", _is_sklearn_arrays),
        Reader("scikit-learn", f"{models}.sklearn:read", _is_sklearn),
    ]
