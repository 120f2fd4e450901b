"""A TikZ picture, to `\\input` in a document that has `\\usepackage{tikz}`. It takes that font."""

from collections.abc import Iterator

import numpy as np

from treeviz.plugins import (
    CORNER,
    CanvasLimit,
    Dots,
    Flush,
    Item,
    Job,
    Outline,
    Paint,
    Paths,
    Rectangles,
    Scene,
    flattened_outline,
)

_LONGEST_SIDE = 16_000
_LIMIT = CanvasLimit(_LONGEST_SIDE**2, _LONGEST_SIDE, "to stay within TeX's largest length")
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\ensuremath{<}",
        ">": r"\ensuremath{>}",
        "|": r"\textbar{}",
        "≤": r"\ensuremath{\le}",
        "≥": r"\ensuremath{\ge}",
        "≈": r"\ensuremath{\approx}",
        "…": r"\dots{}",
        " ": r"\ ",
        # Text fonts turn these into curly quotes, or join them with their neighbours.
        '"': r"{\ttfamily\char34}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        "-": r"-\kern0pt{}",
        ",": r",\kern0pt{}",
    }
)
_ANCHORS = {Flush.LEFT: "base west", Flush.NEITHER: "base", Flush.RIGHT: "base east"}


def draw(job: Job) -> str:
    scene = job.scene(room=_LIMIT)
    painter = _Painter(scene)
    body = [line for item in scene.items for line in painter.commands(item)]
    frame = f"\\path[use as bounding box,fill={painter.color(scene.background)}] (0,0) rectangle"
    lines = [
        "% Needs \\usepackage{tikz}.",
        "\\begin{tikzpicture}[x=1bp,y=-1bp,inner sep=0pt,outer sep=0pt]",
        *(
            f"\\definecolor{{{name}}}{{HTML}}{{{code[1:].upper()}}}"
            for code, name in painter.colors.items()
        ),
        f"{frame} {_point(scene.width, scene.height)};",
        *body,
        "\\end{tikzpicture}%",
    ]
    return "\n".join(lines) + "\n"


def _point(x: float, y: float) -> str:
    return f"({x:.2f},{y:.2f})"


class _Painter:
    def __init__(self, scene: Scene) -> None:
        self.em = scene.font_size
        self.colors: dict[str, str] = {}

    def color(self, code: str) -> str:
        return self.colors.setdefault(code, f"treeviz{len(self.colors)}")

    def _path(self, paint: Paint, outline: str, *more: str) -> str:
        keys = [f"fill={self.color(paint.fill)}"] if paint.fill else []
        if paint.stroke:
            keys += [f"draw={self.color(paint.stroke)}", f"line width={paint.width:.2f}bp"]
        if paint.dashes:
            on, off = (length * paint.width for length in paint.dashes)
            keys.append(f"dash pattern=on {on:.2f}bp off {off:.2f}bp")
        return f"\\path[{','.join([*keys, *more])}] {outline};"

    def commands(self, item: Item) -> Iterator[str]:
        if isinstance(item, Paths):
            for points in item.points.tolist():
                steps = (
                    "-- " * (at not in item.starts) + _point(*point)
                    for at, point in enumerate(points)
                )
                yield self._path(item.paint, " ".join(steps) + " -- cycle" * bool(item.paint.fill))
        elif isinstance(item, Rectangles):
            for *box, paint in zip(item.x, item.y, item.width, item.height, item.paint.tolist()):
                yield self._rectangle(item.outline, paint, *box)
        elif isinstance(item, Dots):
            for x, y, paint in zip(item.x, item.y, item.paint.tolist()):
                yield self._path(paint, f"{_point(x, y)} circle[radius={item.radius:.2f}bp]")
        else:
            font = f"font=\\fontsize{{{item.size:.2f}bp}}{{{item.size * 1.2:.2f}bp}}\\selectfont"
            for text, color, x, y in zip(
                item.text.tolist(), item.color.tolist(), item.anchor, item.baseline
            ):
                keys = f"anchor={_ANCHORS[item.flush]},text={self.color(color)},{font}"
                yield f"\\node[{keys}] at {_point(x, y)} {{{text.translate(_ESCAPES)}}};"

    def _rectangle(
        self, kind: Outline, paint: Paint, x: float, y: float, width: float, height: float
    ) -> str:
        if kind in (Outline.SQUARE, Outline.ROUND):
            radius = min(CORNER * self.em, width / 2, height / 2)
            corners = [f"rounded corners={radius:.2f}bp"] * (kind is Outline.ROUND)
            return self._path(
                paint, f"{_point(x, y)} rectangle {_point(x + width, y + height)}", *corners
            )
        points = flattened_outline(kind, width, height, self.em) + np.array([x, y])
        return self._path(
            paint, " -- ".join([*(_point(*point) for point in points.tolist()), "cycle"])
        )
