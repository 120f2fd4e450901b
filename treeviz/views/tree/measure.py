"""The size of every box and label, in ems or cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treeviz.scene.outlines import Outline
from treeviz.scene.rulers import Ruler, wrapped
from treeviz.util.columns import Array, Coded
from treeviz.views.tree.charts import Chart
from treeviz.views.tree.diagram import Diagram

WRAP = 28
CHART_GAP = 0.35
_SHORT_DETAIL, _WIDEST_DETAIL = 12, 44
_NARROWEST_LABEL = 12  # so that fitting a page never parts a sign from its number
_JUNCTION = 0.5  # the side of a split that has nothing to show


@dataclass(frozen=True)
class Spacing:
    padding: tuple[float, float]
    label_padding: tuple[float, float]
    gap: tuple[float, float]  # between neighbours, for trees that grow down and right
    fork: float
    stem: float
    bar: float = 0
    inline: bool = False
    bar_beside: bool = False  # then `bar` is a width
    chart: tuple[float, float] = (8.5, 3.2)


ROOMY = Spacing((0.65, 0.36), (0.25, 0.08), (0.75, 0.55), fork=1.45, stem=0.45, bar=0.5)
COMPACT = Spacing((0.4, 0.05), (0.24, 0.0), (0.35, 0.2), 1.0, 0.3, 0.34, True, chart=(7.0, 2.3))
STACKED = replace(COMPACT, padding=(0.3, 0.1), gap=(0.3, 0.2), inline=False)
ONE_LINE = replace(COMPACT, padding=(0.4, 0.03), gap=(0.35, 0.17), bar=2.9, bar_beside=True)
CELLS = Spacing((2, 1), (0, 0), (2, 2), fork=1, stem=0)
INLINE_GAP = 0.55


class Block(NamedTuple):
    """A column of texts as lines. Each distinct text has a run of `lines` from `first`."""

    text: Coded[str]
    lines: Sequence[str]
    line_widths: Array
    first: Array
    counts: Array
    sizes: Array  # for each node


class Measured(NamedTuple):
    diagram: Diagram  # with its texts wrapped and spelled
    ruler: Ruler
    spacing: Spacing
    heading: Block
    detail: Block
    note: Block
    edge: Block
    text_sizes: Array
    boxes: Array
    labels: Array
    has_bar: Array
    charts: Mapping[int, Chart]
    chart_heights: dict[int, float]


def _block(text: Coded[str], ruler: Ruler, width: int, split_at: int) -> Block:
    values = wrapped(ruler.spell(text.values), width, split_at)
    joined = "\n".join(values)
    lines = values
    counts: Array = np.ones(len(values), np.intp)
    if joined.count("\n") >= len(values):
        lines, counts = joined.split("\n"), counts + [value.count("\n") for value in values]
    first, line_widths = np.cumsum(counts) - counts, ruler.widths(lines)
    widths = np.maximum.reduceat(line_widths, first)
    counts[(widths == 0) & (counts == 1)] = 0
    sizes = np.column_stack([widths, counts])[text.codes]
    return Block(Coded(text.codes, values), lines, line_widths, first, counts, sizes)


def measure(
    diagram: Diagram,
    ruler: Ruler,
    spacing: Spacing,
    wrap: int | None,
    marks: bool,
    split_at: int = WRAP,
) -> Measured:
    width = wrap or WRAP
    is_long = max(map(len, diagram.detail.values)) > min(_SHORT_DETAIL, width)
    diagram = replace(
        diagram,
        detail=diagram.phrases().map(("\n" if is_long and not spacing.inline else ", ").join),
        # On one line, a note in words would run on from the heading.
        note=diagram.note.map(
            lambda text: f"({text})" if spacing.inline and text[:1].isalpha() else text
        ),
        edge=diagram.tests(width),
        subject=Coded.filled("", len(diagram)),
    )
    heading = _block(diagram.heading, ruler, width, split_at)
    edge = _block(diagram.edge, ruler, max(width, min(split_at, _NARROWEST_LABEL)), split_at)
    detail, note = (
        _block(text, ruler, max(width, _WIDEST_DETAIL), WRAP)
        for text in (diagram.detail, diagram.note)
    )
    for block in (heading, detail, note, edge):
        block.sizes[:, 1] *= ruler.line_height  # known only now that the ruler has seen all text
    sizes = np.array([heading.sizes, detail.sizes, note.sizes])
    if spacing.inline:
        gaps = INLINE_GAP * np.maximum((sizes[..., 1] > 0).sum(axis=0) - 1, 0)
        text_sizes = np.column_stack([sizes[..., 0].sum(axis=0) + gaps, sizes[..., 1].max(axis=0)])
    else:
        text_sizes = np.column_stack([sizes[..., 0].max(axis=0), sizes[..., 1].sum(axis=0)])
    is_blank = ~text_sizes.any(axis=1) & ~diagram.shape.is_leaf & (not ruler.cells)
    text_sizes = np.maximum(text_sizes, [1, ruler.line_height]) * ~is_blank[:, None]

    boxes = text_sizes.copy()
    has_bar: Array = np.zeros(len(diagram), bool)
    if marks and diagram.shares is not None:
        has_bar = np.count_nonzero(diagram.shares, axis=1) > 0
        if spacing.bar_beside:
            boxes[has_bar] = np.maximum(
                boxes[has_bar] + [spacing.bar, 0], [0, ruler.line_height * 0.7]
            )
        else:
            boxes[has_bar] = np.maximum(boxes[has_bar], [2.5, 0]) + np.array([0, spacing.bar])
    charts, heights = {}, {}
    for node, chart in (diagram.charts() if marks else {}).items():
        charts[node] = chart = chart.spelled(ruler)
        words = ruler.widths(chart.categories or chart.ends + chart.threshold_texts[:1])
        needed = words.max() + spacing.chart[0] * 0.6 if chart.categories else words.sum() + 1.5
        heights[node] = (
            len(chart.categories) * ruler.line_height or spacing.chart[1] + ruler.line_height + 0.4
        )
        boxes[node] = (
            max(boxes[node, 0], spacing.chart[0], needed),
            boxes[node, 1] + CHART_GAP + heights[node],
        )
    boxes = np.where(
        boxes.any(axis=1, keepdims=True), boxes + 2 * np.array(spacing.padding), _JUNCTION
    )
    if diagram.theme.split_outline is not Outline.ROUND and not ruler.cells:
        boxes += 0.3  # room for the teeth and the curved sides
    labels = edge.sizes + 2 * np.array(spacing.label_padding) * (edge.sizes[:, 1:] > 0)
    diagram = replace(
        diagram, heading=heading.text, detail=detail.text, note=note.text, edge=edge.text
    )
    return Measured(
        diagram,
        ruler,
        spacing,
        heading,
        detail,
        note,
        edge,
        text_sizes,
        boxes,
        labels,
        has_bar,
        charts,
        heights,
    )
