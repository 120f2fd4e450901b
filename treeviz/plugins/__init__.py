"""The plugin API: all that a backend or a reader may import. See docs/plugins.md."""

from treeviz.columns import Array, Coded
from treeviz.errors import OptionError, OutputError, SourceError, TreevizError, TreevizWarning
from treeviz.job import Job
from treeviz.options import CONTENT, GEOMETRY, PICTURE, Options
from treeviz.parts import Feature, Inputs, Origin, Outcomes
from treeviz.plugins.specs import Backend, FileContent, Model, Reader, hookimpl
from treeviz.present.diagram import BoxStyle, Diagram, EdgeStyle, Node
from treeviz.present.themes import channels
from treeviz.readers.models.binary import CategorySplit, Splits, binary_tree
from treeviz.scene.contents import BASELINE, CAPTION, DETAIL, EDGE, HEADING, Marks, Texts
from treeviz.scene.outlines import ARROW, CORNER, arrowheads, outline
from treeviz.scene.rulers import CellRuler, Ruler, is_wide, stands_alone, wrap_line
from treeviz.scene.scene import Scene
from treeviz.text import clean, counted, isolated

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
    "CategorySplit",
    "CellRuler",
    "Coded",
    "Diagram",
    "EdgeStyle",
    "Feature",
    "FileContent",
    "Inputs",
    "Job",
    "Marks",
    "Model",
    "Node",
    "OptionError",
    "Options",
    "Origin",
    "Outcomes",
    "OutputError",
    "Reader",
    "Ruler",
    "Scene",
    "SourceError",
    "Splits",
    "Texts",
    "TreevizError",
    "TreevizWarning",
    "arrowheads",
    "binary_tree",
    "channels",
    "clean",
    "counted",
    "hookimpl",
    "is_wide",
    "isolated",
    "outline",
    "stands_alone",
    "wrap_line",
]
