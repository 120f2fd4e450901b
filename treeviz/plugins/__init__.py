"""The plugin API: all that a backend or a reader may import. See docs/plugins.md."""

from typing import TYPE_CHECKING

from treeviz.layout.placement import Connectors, Direction, Packing
from treeviz.model.branches import Branch, Comparison, Doubt, Limit
from treeviz.model.builder import TreeBuilder
from treeviz.model.schema import Precision
from treeviz.model.sources import FileContent, Model, Wrapper
from treeviz.model.tree import TreeData
from treeviz.plugins.job import Job
from treeviz.plugins.raster import PixelBudget
from treeviz.plugins.specs import Backend, Reader, hookimpl
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.colors import channels
from treeviz.scene.outlines import CORNER, Outline, flattened_outline, outline_path
from treeviz.scene.rulers import CellRuler, Ruler, is_wide, stands_alone, wrap_line
from treeviz.scene.scene import Dots, Flush, Item, Paint, Paths, Rectangles, Scene, TextRole, Texts
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, OutputError, SourceError, TreevizError, TreevizWarning
from treeviz.util.text import isolated
from treeviz.views.options import CONTENT, GEOMETRY, PICTURE, SCENE, Options
from treeviz.views.tree.diagram import Diagram, Node
from treeviz.views.tree.flatten import edge_paint, flatten
from treeviz.views.tree.placed import Arrowheads, TreeLayout, arrow_length
from treeviz.views.tree.styles import BoxStyle, EdgeStyle

if TYPE_CHECKING:  # for annotations alone, since few backends need them and they are slow to import
    from treeviz.views.exploring.exploration import Exploration as Exploration
    from treeviz.views.exploring.exploration import Scoring as Scoring
    from treeviz.views.exploring.trees import OpenableTree as OpenableTree
    from treeviz.views.exploring.trials import Trial as Trial

__all__ = [
    "CONTENT",
    "CORNER",
    "GEOMETRY",
    "PICTURE",
    "SCENE",
    "Array",
    "Arrowheads",
    "Backend",
    "BoxStyle",
    "Branch",
    "CanvasLimit",
    "CellRuler",
    "Coded",
    "Comparison",
    "Connectors",
    "Diagram",
    "Direction",
    "Dots",
    "Doubt",
    "EdgeStyle",
    "FileContent",
    "Flush",
    "Item",
    "Job",
    "Limit",
    "Model",
    "Node",
    "OptionError",
    "Options",
    "Outline",
    "OutputError",
    "Packing",
    "Page",
    "Paint",
    "Paths",
    "PixelBudget",
    "Precision",
    "Reader",
    "Rectangles",
    "Ruler",
    "Scene",
    "SourceError",
    "TextRole",
    "Texts",
    "TreeBuilder",
    "TreeData",
    "TreeLayout",
    "TreevizError",
    "TreevizWarning",
    "Wrapper",
    "arrow_length",
    "channels",
    "edge_paint",
    "flatten",
    "flattened_outline",
    "hookimpl",
    "is_wide",
    "isolated",
    "outline_path",
    "stands_alone",
    "wrap_line",
]
