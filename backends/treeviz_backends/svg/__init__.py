"""SVG written straight from the Scene. It has no ids or style sheet, so many can share a page."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from treeviz.plugins import Item, Job, Scene
from treeviz_backends.svg.elements import by_group, elements, escaped, root_attributes
from treeviz_backends.text_tables import assembled, joined, numerals


def draw(job: Job) -> Iterator[str]:
    return document(job.scene(), job.options.font)


def document(scene: Scene, font: str | None = None) -> Iterator[str]:
    width, height = numerals(np.array([scene.width, scene.height]))
    title, description = escaped([scene.title, scene.description])
    yield (
        f'<svg {root_attributes(scene.font_size, font)} width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" role="img">\n'
        f"<title>{title}</title>\n<desc>{description}</desc>\n"
        f'<rect width="100%" height="100%" fill="{scene.background}"/>\n'
    )
    for is_grouped, items in groupby(scene.items, key=lambda item: item.group is not None):
        if is_grouped:
            yield _groups(scene, items)
        else:
            yield from (joined(elements(item, scene.font_size)) + "\n" for item in items)
    yield "</svg>\n"


def _groups(scene: Scene, items: Iterable[Item]) -> str:
    centres, tooltips = scene.groups.centres, escaped(scene.groups.tooltips())
    (x, y), everyone = numerals(centres).T, np.arange(len(centres))
    opening = '<g transform="translate(', x, " ", y, ')"><title>', tooltips, "</title>"
    return by_group(
        [
            (everyone, assembled(len(centres), *opening)),
            *((item.group, elements(item, scene.font_size, centres)) for item in items),
            (everyone, assembled(len(centres), "</g>\n")),
        ]
    )
