"""Readable, exact pictures of decision trees."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treeviz.api.drawing import coordinates, load, plot, render, save, show
    from treeviz.model.tree import Tree
    from treeviz.util.errors import TreevizError, TreevizWarning
    from treeviz.views.options import Options
    from treeviz.views.tree.diagram import NodeInfo

__version__ = "0.1.0"

__all__ = [
    "NodeInfo",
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

_HOMES = {
    "NodeInfo": "views.tree.diagram",
    "TreevizError": "util.errors",
    "TreevizWarning": "util.errors",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that the command can prepare before numpy is imported."""
        if name in ("plugins", "testing"):
            return import_module(f"treeviz.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'treeviz' has no attribute {name!r}")
        return getattr(import_module(f"treeviz.{_HOMES.get(name, 'api.drawing')}"), name)
