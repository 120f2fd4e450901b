"""Colour arithmetic, which keeps text readable on any fill."""

from functools import lru_cache

from treeviz.util.errors import OptionError, quoted

MIN_CONTRAST = 4.5


def channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def hex_color(*parts: float) -> str:
    return "#" + bytes(map(round, parts)).hex()


def parse_color(color: object) -> str:
    from PIL import ImageColor  # slow to import, and only class_colors needs it

    try:
        return hex_color(*ImageColor.getrgb(str(color).strip())[:3])
    except ValueError:
        raise OptionError(f"{quoted(color)} is not a colour; use a CSS name or #rrggbb") from None


@lru_cache(maxsize=1024)
def mix(base: str, color: str, amount: float) -> str:
    return hex_color(*(a + (b - a) * amount for a, b in zip(channels(base), channels(color))))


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
