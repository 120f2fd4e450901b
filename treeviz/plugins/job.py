"""What a backend is handed: a format, its options, and the picture at the stage that it needs."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Scene
from treeviz.util.errors import OptionError
from treeviz.views.options import Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.placed import TreeLayout
from treeviz.views.tree.view import TreeView

if TYPE_CHECKING:
    from treeviz.views.exploring.exploration import Exploration


class Stream(NamedTuple):
    """Where the output is going."""

    encoding: str = "utf-8"
    is_terminal: bool = False


class View(Protocol):
    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene: ...


class Job:
    def __init__(self, view: View, format: str, options: Options, stream: Stream) -> None:
        self._view, self.format, self.options, self.stream = view, format, options, stream

    @property
    def _tree_view(self) -> TreeView:
        if not isinstance(self._view, TreeView):
            raise OptionError("this backend draws only one tree; leave out view and compare")
        return self._view

    def parts(self) -> list["Job"]:
        """A Job for each tree, for a backend that prints compared trees one under the other."""
        views = getattr(self._view, "parts", lambda: [self._view])()
        return [Job(view, self.format, self.options, self.stream) for view in views]

    def diagram(self, *, ascii_only: bool = False, whole_tests: bool = False) -> Diagram:
        """Words and styles, for a backend that lays the tree out or prints it by itself.

        With `whole_tests`, each edge names its feature in place of the split above it. That is for
        where an edge's words stand right before its child's.
        """
        return self._tree_view.diagram(ascii_only, whole_tests)

    def layout(
        self,
        ruler: Ruler | None = None,
        *,
        marks: bool = True,
        room: Page | CanvasLimit | None = None,
        ascii_only: bool = False,
    ) -> TreeLayout:
        """The Diagram with our positions. Without `marks`, no room is left for bars and charts."""
        return self._tree_view.layout(ruler or Ruler(), marks, room, ascii_only)

    def exploration(self) -> "Exploration":
        """All that an interactive page needs: every node both open and folded, and the routing."""
        from treeviz.views.exploring.exploration import explore  # only a page needs it

        return explore(self._tree_view)

    def scene(
        self,
        ruler: Ruler | None = None,
        *,
        marks: bool = True,
        room: Page | CanvasLimit | None = None,
    ) -> Scene:
        """Shapes and text to paint, for a backend that need know nothing of trees."""
        return self._view.scene(ruler or Ruler(), marks, room)
