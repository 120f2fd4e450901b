"""Readable, exact pictures of decision trees."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treeviz.api.drawing import coordinates, plot, render, save, show
    from treeviz.api.ensemble import Ensemble
    from treeviz.api.loading import load
    from treeviz.api.tree import Tree
    from treeviz.model.predicates import AnyOf, Interval, NoneOf, OneOf
    from treeviz.util.errors import TreevizError, TreevizWarning
    from treeviz.views.options import NodeInfo, Options

__version__ = "0.2.0"

_HOMES = {
    "api.drawing": ("coordinates", "plot", "render", "save", "show"),
    "api.ensemble": ("Ensemble",),
    "api.loading": ("load",),
    "api.tree": ("Tree",),
    "model.predicates": ("AnyOf", "Interval", "NoneOf", "OneOf"),
    "util.errors": ("TreevizError", "TreevizWarning"),
    "views.options": ("NodeInfo", "Options"),
}

__all__ = [
    "AnyOf",
    "Ensemble",
    "Interval",
    "NodeInfo",
    "NoneOf",
    "OneOf",
    "Options",
    "Tree",
    "TreevizError",
    "TreevizWarning",
    "coordinates",
    "load",
    "plot",
    "render",
    "save",
    "show",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that the command can prepare before numpy is imported."""
        if name in ("plugins", "testing"):
            return import_module(f"treeviz.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"treeviz.{home}"), name)
        raise AttributeError(f"module 'treeviz' has no attribute {name!r}")
