"""The plugin API: all that a backend or a reader may import. See docs/plugins.md."""

from treeviz.columns import Array, Coded
from treeviz.errors import OptionError, OutputError, SourceError, TreevizError, TreevizWarning
from treeviz.job import Job
from treeviz.options import CONTENT, GEOMETRY, PICTURE, Options
from treeviz.plugins.specs import Backend, FileContent, Model, Reader, hookimpl
from treeviz.present.diagram import BoxStyle, Diagram, EdgeStyle, Node
from treeviz.present.themes import channels
from treeviz.scene.contents import BASELINE, CAPTION, DETAIL, EDGE, HEADING, Marks, Texts
from treeviz.scene.outlines import ARROW, CORNER, arrowheads, outline, shaft_ends
from treeviz.scene.rulers import CellRuler, Ruler, is_wide, stands_alone, wrap_line
from treeviz.scene.scene import Scene
from treeviz.text import isolated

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
