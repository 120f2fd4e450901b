"""The built-in backends, registered as any plugin registers its own."""

import shutil

from treeviz.plugins import CONTENT, GEOMETRY, PICTURE, Backend, hookimpl

INSTALL_DOT = (
    "install Graphviz (apt install graphviz, brew install graphviz or winget install graphviz)"
)


def _dot_status() -> str:
    return "" if shutil.which("dot") else f"writes dot only; for images, {INSTALL_DOT}"


@hookimpl
def treeviz_backends() -> list[Backend]:
    images = {"png": PICTURE | {"dpi"}, "pdf": PICTURE, "svg": PICTURE}
    return [
        Backend(
            "ascii",
            "treeviz_backends.ascii:draw",
            {"txt": CONTENT | GEOMETRY | {"width", "charset", "color"}},
        ),
        Backend(
            "matplotlib",
            "treeviz_backends.matplotlib:draw",
            {**images, "axes": PICTURE},
            default_for=("png", "pdf"),
        ),
        Backend(
            "graphviz",
            "treeviz_backends.graphviz:draw",
            {**dict.fromkeys(("dot", "gv"), PICTURE | {"pinned"}), **images},
            status=_dot_status,
        ),
        Backend("svg", "treeviz_backends.svg:draw", {"svg": PICTURE}, default_for=("svg",)),
        Backend("html", "treeviz_backends.html:draw", {"html": PICTURE - {"size"}}),
    ]
