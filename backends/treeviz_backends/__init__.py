"""The built-in backends, registered as any plugin registers its own."""

import shutil

from treeviz.plugins import CONTENT, GEOMETRY, PICTURE, SCENE, Backend, hookimpl

INSTALL_DOT = (
    "install Graphviz (apt install graphviz, brew install graphviz or winget install graphviz)"
)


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
            {"txt": CONTENT | GEOMETRY | {"view", "compare", "width", "charset", "color"}},
        ),
        Backend(
            "matplotlib",
            "treeviz_backends.matplotlib:draw",
            {**images(SCENE), "axes": SCENE},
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
    ]
