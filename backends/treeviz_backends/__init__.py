"""The built-in backends, registered as any plugin registers its own."""

import shutil
from importlib.util import find_spec

from treeviz.plugins import CONTENT, GEOMETRY, PICTURE, SCENE, Backend, hookimpl

INSTALL_DOT = (
    "install Graphviz (apt install graphviz, brew install graphviz or winget install graphviz)"
)
INSTALL_PPTX = "pip install python-pptx"


def _pptx_status() -> str:
    return "" if find_spec("pptx") else f"cannot run: {INSTALL_PPTX}"


def _dot_status() -> str:
    return "" if shutil.which("dot") else f"writes dot only; for images, {INSTALL_DOT}"


@hookimpl
def treeviz_backends() -> list[Backend]:
    def images(options: frozenset[str]) -> dict[str, frozenset[str]]:
        return {"png": options | {"dpi"}, "pdf": options, "svg": options}

    return [
        Backend(
            "ascii",
            "treeviz_backends.ascii:draw",
            {
                "txt": CONTENT
                | GEOMETRY
                | {"view", "features", "compare", "width", "charset", "color"}
            },
        ),
        Backend(
            "matplotlib",
            "treeviz_backends.matplotlib:draw",
            {**images(SCENE), "eps": SCENE, "axes": SCENE},
            default_for=("png", "pdf"),
        ),
        Backend(
            "graphviz",
            "treeviz_backends.graphviz:draw",
            {**dict.fromkeys(("dot", "gv"), PICTURE | {"pinned"}), **images(PICTURE)},
            status=_dot_status,
        ),
        Backend("svg", "treeviz_backends.svg:draw", {"svg": SCENE}, default_for=("svg",)),
        Backend("html", "treeviz_backends.html:draw", {"html": PICTURE - {"size"}}),
        Backend("pptx", "treeviz_backends.pptx:draw", {"pptx": SCENE}, status=_pptx_status),
        Backend("tikz", "treeviz_backends.tikz:draw", {"tex": SCENE - {"font"}}),
    ]
