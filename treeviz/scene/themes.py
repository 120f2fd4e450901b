"""The looks."""

import colorsys
from dataclasses import dataclass, replace

from treeviz.scene.colors import hex_color, mix
from treeviz.scene.outlines import Outline

# Okabe and Ito's colour-blind safe set, then some of Paul Tol's.
_CLASSES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9cb2c"),
    *("#5b4bb5", "#8c8c8c", "#8a5a2b", "#999933", "#44aa99"),
)


@dataclass(frozen=True)
class Theme:
    background: str = "#ffffff"
    ink: str = "#1c2530"
    muted: str = "#56616e"
    line: str = "#98a2ae"
    split_fill: str = "#f4f6f8"
    accent: str = "#c4165f"
    palette: tuple[str, ...] = _CLASSES
    tint: float = 0.24  # how much of its class's colour a leaf's fill has
    rising: tuple[str, ...] = ("#fdf8d8", "#c9e9c3", "#86cfd3", "#77a3e6")
    signed: tuple[str, ...] = ("#69ade0", "#f4f4f1", "#f0a452")
    falls: str = "#2373b5"  # these two colour a bar or a number by its sign
    rises: str = "#bd5405"
    changes: tuple[str, str, str] = ("#c62f2f", "#187a3a", "#7a45c4")  # pruned, added, changed
    split_outline: Outline = Outline.ROUND
    leaf_outline: Outline = Outline.ROUND
    is_grey: bool = False
    plain_leaves: bool = False
    straight_edges: bool = False
    arrows: bool = False

    def quieter(self, color: str) -> str:
        return mix(self.background, color, 0.45)

    def class_color(self, position: int) -> str:
        if position < len(self.palette):
            return self.palette[position]
        if self.palette is not _CLASSES:
            return self.palette[position % len(self.palette)]
        hue, lightness = position * 0.381966 % 1, (0.36, 0.5, 0.62)[position % 3]
        return hex_color(*(255 * part for part in colorsys.hls_to_rgb(hue, lightness, 0.55)))


THEMES = {
    "default": Theme(),
    "dark": Theme(
        background="#14181e",
        ink="#eef1f5",
        muted="#aab4c0",
        line="#6a7584",
        split_fill="#232a33",
        accent="#ff7eb3",
        tint=0.38,
        rising=("#1a2138", "#1f4576", "#1d6a78", "#4d7a2e"),
        signed=("#22689f", "#2a2f37", "#9c5711"),
        falls="#62b0ee",
        rises="#f0a452",
        changes=("#ff8a80", "#6fdc8c", "#c3a2ff"),
    ),
    "print": Theme(
        ink="#000000",
        muted="#444444",
        line="#777777",
        split_fill="#ffffff",
        accent="#000000",
        palette=("#222222", "#b4b4b4", "#6c6c6c", "#d6d6d6", "#454545", "#909090"),
        rising=("#ffffff", "#8f8f8f"),
        signed=("#ffffff", "#8a8a8a"),
        falls="#a0a0a0",
        rises="#303030",
        changes=("#000000",) * 3,
        is_grey=True,
    ),
    "classic": replace(
        Theme(ink="#000000", muted="#333333", line="#000000", split_fill="#cccccc"),
        split_outline=Outline.SAWTOOTH,
        leaf_outline=Outline.BULGED,
        plain_leaves=True,
        straight_edges=True,
        arrows=True,
    ),
}
