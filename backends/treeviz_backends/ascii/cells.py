"""Any Scene whose lengths are cells, painted as text."""

from collections.abc import Iterator

import numpy as np

from treeviz.plugins import Dots, Rectangles, Scene, Texts
from treeviz_backends.ascii.pen import Pen, Run, line_of

_DOT = "●"
_BY_HEIGHT, _BY_HALVES = "▁▂▃▄▅▆▇█", {(True, False): "▌", (False, True): "▐", (True, True): "█"}


def painted(scene: Scene, pen: Pen) -> Iterator[str]:
    rows: list[dict[int, Run]] = [{} for _ in range(round(scene.height))]
    heights: dict[tuple[int, int], float] = {}
    for item in scene.items:
        if isinstance(item, Rectangles):
            for *box, paint in zip(item.x, item.y, item.width, item.height, item.paint.tolist()):
                row = int(box[1] + box[3] / 2)
                for column, block in _blocks(*box):
                    if box[3] >= heights.get(
                        (row, column), 0
                    ):  # of two in a cell, the taller shows
                        heights[row, column] = box[3]
                        rows[row][column] = Run(column, 1, pen.paint(pen.blocks(block), paint.fill))
        elif isinstance(item, Dots):
            for column, row in zip(item.x.astype(int).tolist(), item.y.astype(int).tolist()):
                rows[row][column] = Run(column, 1, pen.blocks(_DOT))
        elif isinstance(item, Texts):
            lefts = np.floor(item.x - item.width / 2 + 0.5).astype(int).tolist()
            for text, left, width, baseline in zip(
                item.text.tolist(), lefts, item.width, item.baseline
            ):
                rows[int(baseline)][left] = Run(left, int(width), text)
    return (line_of(runs.values()) for runs in rows)


def _blocks(x: float, _: float, width: float, height: float) -> Iterator[tuple[int, str]]:
    """A bar is drawn to half a cell, and a low one to an eighth of a cell's height."""
    first = round(2 * x)
    halves = range(first, max(round(2 * (x + width)), first + 1))
    for column in range(halves.start // 2, (halves.stop + 1) // 2):
        if height < 1:
            yield column, _BY_HEIGHT[min(int(height * 8), 7)]
        else:
            yield column, _BY_HALVES[2 * column in halves, 2 * column + 1 in halves]
