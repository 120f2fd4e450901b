"""The looks, and the colour arithmetic that keeps their text readable."""

import colorsys
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from treeviz.util.errors import OptionError, quoted

MIN_CONTRAST = 4.5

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
    split_outline: Literal["round", "sawtooth"] = "round"
    leaf_outline: Literal["round", "round4"] = "round"
    plain_leaves: bool = False
    connectors: str = "square"
    arrows: bool = False

    def class_color(self, position: int) -> str:
        if position < len(self.palette):
            return self.palette[position]
        if self.palette is not _CLASSES:
            return self.palette[position % len(self.palette)]
        hue, lightness = position * 0.381966 % 1, (0.36, 0.5, 0.62)[position % 3]
        return _hex(*(255 * part for part in colorsys.hls_to_rgb(hue, lightness, 0.55)))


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
    ),
    "classic": replace(
        Theme(ink="#000000", muted="#333333", line="#000000", split_fill="#cccccc"),
        split_outline="sawtooth",
        leaf_outline="round4",
        plain_leaves=True,
        connectors="straight",
        arrows=True,
    ),
}


def channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def _hex(*parts: float) -> str:
    return "#" + bytes(map(round, parts)).hex()


def parse_color(color: object) -> str:
    from PIL import ImageColor

    try:
        return _hex(*ImageColor.getrgb(str(color).strip())[:3])
    except ValueError:
        raise OptionError(f"{quoted(color)} is not a colour; use a CSS name or #rrggbb") from None


def mix(base: str, color: str, amount: float) -> str:
    return _hex(*(a + (b - a) * amount for a, b in zip(channels(base), channels(color))))


@lru_cache(maxsize=1024)
def ramp(stops: tuple[str, ...], position: float) -> str:
    scaled = position * (len(stops) - 1)
    low = min(int(scaled), len(stops) - 2)
    return mix(stops[low], stops[low + 1], scaled - low)


def contrast(first: str, second: str) -> float:
    """The WCAG ratio."""
    dark, light = sorted(map(_luminance, (first, second)))
    return (light + 0.05) / (dark + 0.05)


def _luminance(color: str) -> float:
    linear = (
        c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in channels(color)
    )
    return float(sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear)))


@lru_cache(maxsize=4096)
def readable(fill: str, *preferred: str) -> str:
    """The first of the inks that can be read on `fill`; black or white always can."""
    inks = (*preferred, "#ffffff", "#000000")
    return next(ink for ink in inks if contrast(ink, fill) >= MIN_CONTRAST)
