"""A tree's words and styles, with no units and no positions."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from treeviz.model.shape import Shape
from treeviz.scene.captions import Key
from treeviz.scene.themes import Theme
from treeviz.util.columns import Array, Coded, side_by_side
from treeviz.views.tree.charts import Chart
from treeviz.views.tree.extras import Extras
from treeviz.views.tree.styles import BoxStyle, EdgeStyle, Styles
from treeviz.wording.counts import Phrases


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
    ids: Array
    heading: Coded[str]
    detail: Coded[str]
    note: Coded[str]
    edge: Coded[str]
    subject: Coded[str]  # with whole tests, what goes before each edge's words
    on_path: Array  # of the highlighted row
    styles: Callable[[], Styles]  # plain text never asks for them
    phrases: Callable[[], Coded[Phrases]]  # the detail in a box, where each may have a line
    level: int  # of detail, from 0 for the fullest
    shares: Array | None  # each node's bar: a weight for each class
    class_colors: tuple[str, ...]
    charts: Callable[[], Mapping[int, Chart]]
    title: str
    subtitles: tuple[str, ...]
    legend: tuple[Key, ...]
    theme: Theme
    description: str
    extras: Extras

    @property
    def style(self) -> Coded[BoxStyle]:
        return self.styles().boxes

    @property
    def edge_style(self) -> Coded[EdgeStyle]:
        """Its values are in paint order."""
        return self.styles().edges

    def __len__(self) -> int:
        return self.shape.n_nodes

    def __iter__(self) -> Iterator[Node]:
        columns = self.shape.parent.tolist(), self.ids.tolist(), self.shape.is_leaf.tolist()
        styles = self.style.tolist(), self.edge_style.tolist()
        return map(
            Node, range(len(self)), *columns, self.text().tolist(), self.tests().tolist(), *styles
        )

    def text(self, separator: str = "\n") -> Coded[str]:
        """Each node's heading, detail and note, joined."""
        return side_by_side((self.heading, self.detail, self.note), separator)

    def tests(self, width: float = math.inf) -> Coded[str]:
        """Each edge's words with their subject, which has a line to itself if they pass `width`."""

        def joined(both: tuple[str, str]) -> str:
            fits = len(whole := "".join(both)) <= width or not all(both)
            return whole if fits else f"{both[0].rstrip()}\n{both[1]}"

        return self.subject.pair(self.edge).map(joined) if any(self.subject.values) else self.edge

    def keys(self, marks: bool) -> list[Key]:
        """The legend, for a backend that does or does not paint bars and charts."""
        return [k for k in self.legend if not (k.only_without_marks if marks else k.about_marks)]

    def notes(self) -> list[str]:
        """The legend's words, for backends that paint no marks."""
        return [key.text for key in self.keys(marks=False)]
