"""Real artists on Axes: the caller's, or those of a figure that is saved as PDF or SVG."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.text import Text

from treeviz.plugins import BASELINE, CAPTION, HEADING, Job, OptionError, Scene
from treeviz_backends.fonts import FontRuler, regular
from treeviz_backends.matplotlib.shapes import Shapes

_LARGEST_ON_AXES = 14.0  # points; in keeping with the rest of a figure


def figure(job: Job, ruler: FontRuler) -> Any:
    if job.format != "axes":
        return _saved(job.scene(ruler), ruler, job.format)
    axes = job.axes
    if axes is None:
        from matplotlib import pyplot

        scene = job.scene(ruler)
        axes = pyplot.figure(figsize=(scene.width / 72, scene.height / 72)).add_axes((0, 0, 1, 1))
    elif not isinstance(axes, Axes):
        raise OptionError("ax must be one matplotlib Axes")
    elif job.options.size is not None:
        raise OptionError("size does not apply with ax; the tree is fitted to the Axes")
    else:
        holder = axes.get_figure()
        assert holder is not None
        box = axes.get_position(original=True).transformed(holder.transSubfigure)
        page = box.width * 72 / holder.dpi, box.height * 72 / holder.dpi
        scene = job.scene(ruler, page=page, largest=_LARGEST_ON_AXES)
    paint(scene, ruler, axes)
    return axes


def _saved(scene: Scene, ruler: FontRuler, format: str) -> str | bytes:
    # Type 3 fonts draw the wrong glyph where glyphs have no names, as in emoji fonts.
    nameless = len(ruler.families) > 1 and any("CJK" not in family for family in ruler.families[1:])
    settings: Any = {
        key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    settings |= {
        "svg.fonttype": "none",
        "svg.hashsalt": "treeviz",
        "pdf.fonttype": 42 if nameless else 3,
    }
    buffer = io.BytesIO()
    with matplotlib.rc_context(settings):
        page = Figure(figsize=(scene.width / 72, scene.height / 72))
        paint(scene, ruler, page.add_axes((0, 0, 1, 1)))
        undated = {"CreationDate" if format == "pdf" else "Date": None}
        title = scene.diagram.title or scene.diagram.description
        page.savefig(buffer, format=format, metadata={"Title": title, **undated})
    return buffer.getvalue() if format == "pdf" else buffer.getvalue().decode()


def paint(scene: Scene, ruler: FontRuler, axes: Axes) -> None:
    """Data coordinates are the scene's points."""
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    axes.set_axis_off()
    theme = scene.diagram.theme
    axes.add_artist(
        Rectangle((0, 0), scene.width, scene.height, facecolor=theme.background, linewidth=0)
    )
    sized: list[tuple[Callable[[float], None], float]] = []
    for shape in Shapes(scene).between(0, scene.height):
        patch = PathPatch(
            shape.path,
            facecolor=shape.fill or "none",
            edgecolor=shape.stroke or "none",
            linewidth=shape.width,
            linestyle=(0, shape.dashes) if shape.dashes else "solid",
            joinstyle="miter",
            capstyle="butt",
            snap=False,
            in_layout=False,
        )
        axes.add_artist(patch)
        sized.append((patch.set_linewidth, shape.width))

    texts, ids = scene.texts, scene.diagram.ids.tolist()
    font = regular(ruler.families, scene.font_size)
    look: dict[str, Any] = {"ha": "center", "va": "baseline", "parse_math": False, "usetex": False}
    look |= {
        "fontproperties": font,
        "language": ruler.language,
        "in_layout": False,
        "clip_on": True,
    }
    columns = (
        texts.x,
        texts.y + BASELINE * texts.size,
        texts.width,
        texts.size,
        texts.role,
        texts.node,
    )
    for text, color, (x, y, width, size, role, node) in zip(
        texts.text.tolist(), texts.color.tolist(), zip(*(c.tolist() for c in columns))
    ):
        artist: Text
        if role == HEADING:
            artist = axes.annotate(
                text, (x, y), color=color, annotation_clip=False, label=f"node {ids[node]}", **look
            )
        else:
            artist = axes.text(x, y, text, color=color, **look)
        if role == CAPTION:  # hinting may widen a long line, and that must not move its start
            artist.set(x=x - width / 2, ha="left")
        artist.set_fontsize(size)
        sized.append((artist.set_fontsize, size))
    axes.add_artist(_Rescaler(sized))


class _Rescaler(Artist):
    """Keeps text in step with the boxes when the Axes are resized or zoomed after plotting."""

    zorder = -1

    def __init__(self, sized: list[tuple[Callable[[float], None], float]]) -> None:
        super().__init__()
        self._sized, self._scale = sized, 1.0
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        scale = abs(self.axes.transData.get_matrix()[0, 0]) / renderer.points_to_pixels(1)
        if abs(scale / self._scale - 1) > 0.002:
            self._scale = scale
            for resize, size in self._sized:
                resize(size * scale)
