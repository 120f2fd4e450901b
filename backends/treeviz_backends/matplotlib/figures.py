"""Real artists on the caller's Axes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.text import Text

from treeviz.plugins import Flush, Job, OptionError, Page, Scene, TextRole, Texts
from treeviz_backends.fonts.faces import FaceProperties
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.matplotlib.quick_text import QuickText
from treeviz_backends.matplotlib.shapes import Shape, Shapes

_LARGEST_ON_AXES = 14.0  # points; in keeping with the rest of a figure


class _Sized(NamedTuple):
    resize: Callable[[float], None]
    size: float


def on_axes(job: Job, ruler: FontRuler, axes: Axes | None) -> Axes:
    page = None
    if axes is None:
        from matplotlib import pyplot  # it picks a window system, so only when it is needed

        scene = job.scene(ruler)
        axes = pyplot.figure(figsize=(scene.width / 72, scene.height / 72)).add_axes((0, 0, 1, 1))
    elif not isinstance(axes, Axes):
        raise OptionError("ax must be one matplotlib Axes")
    elif job.options.size is not None:
        raise OptionError("size does not apply with ax; the tree is fitted to the Axes")
    else:
        axes.set_axis_off()  # so that a layout engine leaves no room for ticks
        page = _page_of(axes)
        scene = job.scene(ruler, room=page)
    ruler.warn_of_missing()
    artists = paint(scene, ruler, axes)
    if page and job.options.font_size:
        axes.figure.add_artist(_Refitter(job, ruler, axes, page, artists))
    return axes


def _page_of(axes: Axes) -> Page:
    figure = axes.get_figure(root=True)
    assert figure is not None
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return _present_page(axes)


def _present_page(axes: Axes) -> Page:
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    return Page(
        box.width * 72 / axes.figure.dpi, box.height * 72 / axes.figure.dpi, _LARGEST_ON_AXES
    )


def paint(scene: Scene, ruler: FontRuler, axes: Axes) -> list[Artist]:
    """Data coordinates are the scene's points. It returns what it added."""
    earlier = set(axes.get_children())
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    axes.set_axis_off()
    axes.add_artist(
        Rectangle(
            (0, 0),
            scene.width,
            scene.height,
            facecolor=scene.background,
            linewidth=0,
            in_layout=False,
        )
    )
    shapes, sized, named = Shapes(scene), list[_Sized](), set[int]()
    for item in scene.items:
        if isinstance(item, Texts):
            sized += _add_texts(axes, item, _node_names(item, scene, named), ruler)
        else:
            sized += (_add_patch(axes, shape) for shape in shapes.of(item))
    axes.add_artist(_Rescaler(sized))
    return [artist for artist in axes.get_children() if artist not in earlier]


def _node_names(texts: Texts, scene: Scene, named: set[int]) -> list[str | None]:
    """For each line of a node's heading, or of what it has in place of one. It adds to `named`."""
    if texts.group is None or texts.role not in (TextRole.HEADING, TextRole.BODY):
        return [None] * len(texts.x)
    names, groups = scene.groups.names(), texts.group.tolist()
    found = [None if group in named else names[group] for group in groups]
    named.update(groups)
    return found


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


def _add_texts(
    axes: Axes, texts: Texts, names: Sequence[str | None], ruler: FontRuler
) -> Iterator[_Sized]:
    look: dict[str, Any] = {
        "ha": {Flush.LEFT: "left", Flush.NEITHER: "center", Flush.RIGHT: "right"}[texts.flush],
        "va": "baseline",
        "parse_math": False,
        "usetex": False,
        "fontproperties": FaceProperties(ruler.faces, texts.size),
        "language": ruler.language,
        "in_layout": False,
        "clip_on": True,
        "zorder": PathPatch.zorder,  # so that the order of adding is the order of painting
    }
    places = zip(texts.anchor.tolist(), texts.baseline.tolist())
    for text, color, place, name in zip(texts.text.tolist(), texts.color.tolist(), places, names):
        artist: Text
        if name is None:
            artist = QuickText(*place, text, ruler, color=color, **look)
            axes.add_artist(artist)
        else:
            artist = axes.annotate(
                text, place, color=color, annotation_clip=False, label=name, **look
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


class _Refitter(Artist):
    """Fits the picture again when its Axes change size, so that the text keeps the size asked for.

    It belongs to the figure, which draws it after the layout is settled and before any Axes.
    """

    zorder = -math.inf

    def __init__(
        self, job: Job, ruler: FontRuler, axes: Axes, page: Page, artists: list[Artist]
    ) -> None:
        super().__init__()
        self._job = job
        self._ruler = ruler
        self._holder = axes
        self._page = page
        self._artists = artists
        self.set_in_layout(False)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Artist, ()  # a Job cannot be pickled, and the picture stands without it

    def draw(self, renderer: Any) -> None:
        axes = self._holder
        if self._artists[0].axes is None:  # the Axes have been cleared
            return
        page = _present_page(axes)
        if all(
            math.isclose(now, before, rel_tol=0.002)
            for now, before in zip(page.bounds, self._page.bounds)
        ):
            return
        with suppress(OptionError):  # then the picture is scaled
            scene, self._page = self._job.scene(self._ruler, room=page), page
            for artist in self._artists:
                artist.remove()
            self._artists = paint(scene, self._ruler, axes)
