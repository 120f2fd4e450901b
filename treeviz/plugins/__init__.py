"""The plugin API: all that a backend or a reader may import. See docs/plugins.md."""

from treeviz.plugins.job import Job
from treeviz.plugins.specs import Backend, FileContent, Model, Reader, hookimpl
from treeviz.scene.outlines import ARROW, CORNER, arrowheads, outline, shaft_ends
from treeviz.scene.rulers import CellRuler, Ruler, is_wide, stands_alone, wrap_line
from treeviz.scene.themes import channels
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, OutputError, SourceError, TreevizError, TreevizWarning
from treeviz.util.text import isolated
from treeviz.views.options import CONTENT, GEOMETRY, PICTURE, Options
from treeviz.views.tree.contents import BASELINE, CAPTION, DETAIL, EDGE, HEADING, Marks, Texts
from treeviz.views.tree.diagram import BoxStyle, Diagram, EdgeStyle, Node
from treeviz.views.tree.placed import Scene

__all__ = [
    "ARROW",
    "BASELINE",
    "CAPTION",
    "CONTENT",
    "CORNER",
    "DETAIL",
    "EDGE",
    "GEOMETRY",
    "HEADING",
    "PICTURE",
    "Array",
    "Backend",
    "BoxStyle",
    "CellRuler",
    "Coded",
    "Diagram",
    "EdgeStyle",
    "FileContent",
    "Job",
    "Marks",
    "Model",
    "Node",
    "OptionError",
    "Options",
    "OutputError",
    "Reader",
    "Ruler",
    "Scene",
    "SourceError",
    "Texts",
    "TreevizError",
    "TreevizWarning",
    "arrowheads",
    "channels",
    "hookimpl",
    "is_wide",
    "isolated",
    "outline",
    "shaft_ends",
    "stands_alone",
    "wrap_line",
]
