"""Real artists on the caller's Axes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle

from treeviz.plugins import Coded, Job, OptionError, Page, Scene, TextRole, Texts
from treeviz_backends.fonts.faces import FaceProperties
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.matplotlib.shapes import Shape, Shapes

_LARGEST_ON_AXES = 14.0  # points; in keeping with the rest of a figure


class _Sized(NamedTuple):
    resize: Callable[[float], None]
    size: float


def on_axes(job: Job, ruler: FontRuler, axes: Axes | None) -> Axes:
    if axes is None:
        from matplotlib import pyplot  # it picks a window system, so only when it is needed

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
        page = Page(box.width * 72 / holder.dpi, box.height * 72 / holder.dpi, _LARGEST_ON_AXES)
        scene = job.scene(ruler, room=page)
    ruler.warn_of_missing()
    paint(scene, ruler, axes)
    return axes


def paint(scene: Scene, ruler: FontRuler, axes: Axes) -> None:
    """Data coordinates are the scene's points."""
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    axes.set_axis_off()
    axes.add_artist(
        Rectangle((0, 0), scene.width, scene.height, facecolor=scene.background, linewidth=0)
    )
    shapes, sized = Shapes(scene), list[_Sized]()
    for item in scene.items:
        if isinstance(item, Texts):
            sized += _add_texts(axes, item, scene, ruler)
        else:
            sized += (_add_patch(axes, shape) for shape in shapes.of(item))
    axes.add_artist(_Rescaler(sized))


def _add_patch(axes: Axes, shape: Shape) -> _Sized:
    path, look = shape
    patch = PathPatch(
        path,
        facecolor=look.fill or "none",
        edgecolor=look.stroke or "none",
        linewidth=look.width,
        linestyle=(0, look.dashes) if look.dashes else "solid",
        joinstyle="miter",
        capstyle="butt",
        snap=False,
        in_layout=False,
    )
    axes.add_artist(patch)
    return _Sized(patch.set_linewidth, look.width)


def _add_texts(axes: Axes, texts: Texts, scene: Scene, ruler: FontRuler) -> Iterator[_Sized]:
    # Hinting may widen a long line, and that must not move the start of a caption.
    flush_left = texts.role is TextRole.CAPTION
    look: dict[str, Any] = {
        "ha": "left" if flush_left else "center",
        "va": "baseline",
        "parse_math": False,
        "usetex": False,
        "fontproperties": FaceProperties(ruler.faces, texts.size),
        "language": ruler.language,
        "in_layout": False,
        "clip_on": True,
        "zorder": PathPatch.zorder,  # so that the order of adding is the order of painting
    }
    names: Sequence[str | None] = [None] * len(texts.x)
    if texts.role is TextRole.HEADING and texts.group is not None:
        names = Coded(texts.group, scene.groups.names()).tolist()
    places = zip((texts.x - flush_left * texts.width / 2).tolist(), texts.baseline.tolist())
    for text, color, place, name in zip(texts.text.tolist(), texts.color.tolist(), places, names):
        artist = (
            axes.text(*place, text, color=color, **look)
            if name is None
            else axes.annotate(text, place, color=color, annotation_clip=False, label=name, **look)
        )
        yield _Sized(artist.set_fontsize, texts.size)


class _Rescaler(Artist):
    """Keeps text in step with the boxes when the Axes are resized or zoomed after plotting."""

    zorder = -1

    def __init__(self, sized: list[_Sized]) -> None:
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
