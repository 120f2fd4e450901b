"""Readable, exact pictures of decision trees."""

from treeviz.api import coordinates, load, plot, render, save, show
from treeviz.errors import TreevizError, TreevizWarning
from treeviz.options import Options
from treeviz.present.diagram import NodeInfo
from treeviz.tree import Tree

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
