"""A picture's content, with no units and no positions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from treeviz.model.shape import Shape
from treeviz.scene.themes import Theme
from treeviz.util.columns import Array, Coded

# Kinds of node. The last three stand for more than they show.
SPLIT, LEAF, FOLDED, MERGED, REST = range(5)


class BoxStyle(NamedTuple):
    fill: str
    stroke: str
    stroke_width: float  # in ems, as all widths here are
    dashed: bool
    outline: Literal["round", "sawtooth", "round4"]
    ink: str  # these three colour the heading, the detail and the note
    detail_ink: str
    note_ink: str
    on_path: bool


class EdgeStyle(NamedTuple):
    color: str
    width: float
    ink: str
    on_path: bool


class Key(NamedTuple):
    """One entry of the legend: text, with any swatches between `before` and it."""

    text: str
    swatches: tuple[str, ...] = ()
    before: str = ""
    about_marks: bool = False  # so backends that paint no marks leave it out
    only_without_marks: bool = False  # since a scale says the same


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks in a unit square, y downwards. Its x axis has `ends`, or its bars have `rows`."""

    bars: Array  # x, y, width, height
    bar_colors: list[str]
    dots: Array
    dot_colors: list[str]
    thresholds: tuple[float, ...] = ()
    row_at: float | None = None  # the highlighted row: an x, or a position in `rows`
    ends: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()


@dataclass(frozen=True)
class NodeInfo:
    """What the `label` callback is told about a node."""

    id: int
    depth: int
    is_leaf: bool
    feature: str | None
    prediction: Any
    support: float | None
    text: str


class Node(NamedTuple):
    """One node as plain values."""

    position: int
    parent: int  # -1 for the root
    id: int
    is_leaf: bool  # nothing is drawn under it
    text: str
    edge: str
    style: BoxStyle
    edge_style: EdgeStyle


@dataclass(frozen=True, eq=False)
class Diagram:
    """The nodes to show, in preorder. Iterate for plain Nodes, or read the columns for speed."""

    shape: Shape
    nodes: Array  # positions in the Tree
    ids: Array
    kind: Array
    heading: Coded[str]
    detail: Coded[str]
    note: Coded[str]
    edge: Coded[str]
    style: Coded[BoxStyle]
    edge_style: Coded[EdgeStyle]
    shares: Array | None  # each node's bar: a weight for each class
    class_colors: tuple[str, ...]
    charts: Callable[[], Mapping[int, Chart]]
    title: str
    subtitles: tuple[str, ...]
    legend: tuple[Key, ...]
    theme: Theme
    description: str

    def __len__(self) -> int:
        return self.shape.n_nodes

    def __iter__(self) -> Iterator[Node]:
        columns = self.shape.parent.tolist(), self.ids.tolist(), self.shape.is_leaf.tolist()
        styles = self.style.tolist(), self.edge_style.tolist()
        return map(
            Node, range(len(self)), *columns, self.text().tolist(), self.edge.tolist(), *styles
        )

    def text(self, separator: str = "\n") -> Coded[str]:
        """Each node's heading, detail and note, joined."""
        text = self.heading
        for part in (self.detail, self.note):
            if any(part.values):
                text = text.pair(part).map(lambda both: separator.join(filter(None, both)))
        return text

    def notes(self) -> list[str]:
        """The legend, for backends that paint no marks."""
        return [key.text for key in self.legend if not key.about_marks]
