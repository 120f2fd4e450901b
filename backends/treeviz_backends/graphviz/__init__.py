"""DOT text, and images that Graphviz renders from it."""

import os
from collections.abc import Iterator
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import graphviz
from graphviz.backend.execute import run_check

from treeviz.plugins import Job, OptionError, OutputError, PixelBudget
from treeviz_backends import INSTALL_DOT
from treeviz_backends.fonts.version import require_matplotlib
from treeviz_backends.graphviz.dot import DotRuler, source

_LONGEST_SIDE = 32_767  # past this, dot silently shrinks a PNG


def draw(job: Job) -> Iterator[str] | str | bytes:
    options = job.options
    family = options.font or "DejaVu Sans"
    if job.format in ("dot", "gv"):
        placing = [name for name in ("layout", "align_leaves", "size") if getattr(options, name)]
        if options.pinned is False and placing:
            raise OptionError(
                f"{placing[0]} does not apply to unpinned DOT, which Graphviz lays out"
            )
        return source(job.layout(DotRuler(), marks=False), family, options.pinned is not False)

    require_matplotlib()
    from treeviz_backends.fonts.ruler import FontRuler  # it imports matplotlib

    class Ruler(DotRuler, FontRuler):
        """Real fonts, in Graphviz's line spacing."""

    ruler, flags = Ruler(options.font), []
    if job.format == "png":
        budget = PixelBudget(options.dpi, _LONGEST_SIDE)
        layout = job.layout(ruler, marks=False, room=budget.limit)
        flags = [f"-Gdpi={budget.dpi_for(layout.width, layout.height)}"]
    else:
        layout = job.layout(ruler, marks=False)
    ruler.warn_of_missing()
    text = "".join(source(layout, ruler.faces[0].family, pinned=True))
    fonts = [Path(face.file) for face in ruler.faces]
    output = _run_dot(text, [f"-T{job.format}", *flags], fonts)
    return output.decode() if job.format == "svg" else output


def _run_dot(text: str, flags: list[str], fonts: list[Path]) -> bytes:
    """dot learns of our fonts from its environment, which `graphviz.pipe` cannot set."""
    with TemporaryDirectory() as folder:
        environment = dict(os.environ)
        usual = Path(environment.get("FONTCONFIG_FILE", "/etc/fonts/fonts.conf"))
        if usual.exists():
            folders = "".join(f"<dir>{escape(str(font.parent))}</dir>" for font in fonts)
            config = Path(folder, "fonts.conf")
            config.write_text(
                f"<fontconfig><include>{escape(str(usual))}</include>{folders}</fontconfig>",
                "utf-8",
            )
            environment["FONTCONFIG_FILE"] = str(config)
        try:
            done = run_check(
                [graphviz.DOT_BINARY, *flags],
                input=text.encode(),
                capture_output=True,
                quiet=True,
                env=environment,
            )
        except graphviz.ExecutableNotFound:
            raise OutputError(
                f"the dot program was not found; {INSTALL_DOT}, or drop backend"
            ) from None
        except graphviz.CalledProcessError as error:
            reason = error.stderr.decode(errors="replace").strip()[:300]
            raise OutputError(f"dot failed: {reason}") from None
    return bytes(done.stdout)
