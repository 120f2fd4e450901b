"""SVG written straight from the Scene. It has no ids or style sheet, so many can share a page."""

from collections.abc import Iterator

import numpy as np

from treeviz.plugins import Job, Scene, arrowheads, shaft_ends
from treeviz_backends.bulk_text import assembled, joined, numerals
from treeviz_backends.svg.elements import Elements, edge_attributes, escaped, root_attributes


def draw(job: Job) -> Iterator[str]:
    scene = job.scene()
    return _document(scene, job.options.font, job.tooltips(scene.diagram))


def _document(scene: Scene, font: str | None, tooltips: list[str]) -> Iterator[str]:
    diagram, (width, height) = scene.diagram, numerals(np.array([scene.width, scene.height]))
    title, description = escaped([diagram.title or diagram.description, diagram.description])
    yield (
        f'<svg {root_attributes(scene, font)} width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" role="img">\n'
        f"<title>{title}</title>\n<desc>{description}</desc>\n"
        f'<rect width="100%" height="100%" fill="{diagram.theme.background}"/>\n'
    )
    yield from _edges(scene)
    elements = Elements(scene)
    x, y = numerals(elements.centres).T
    opening = assembled(
        len(diagram),
        '<g transform="translate(',
        x,
        " ",
        y,
        ')"><title>',
        escaped(tooltips),
        "</title>",
    )
    yield elements.grouped(
        [opening, *elements.boxes(), *elements.labels(elements.centres)], "</g>\n"
    )
    yield elements.captions() + "</svg>\n"


def _edges(scene: Scene) -> Iterator[str]:
    styles, points = scene.diagram.edge_style, scene.edges()
    if scene.diagram.theme.arrows:
        heads = numerals(arrowheads(points, scene.font_size)).reshape(-1, 6)
        points[:, 5] = shaft_ends(points, scene.font_size)
    text = numerals(points).reshape(-1, 12)
    moves = ("M", " ", "L", " ", " ", " ", " ", " ", "M", " ", "L", " ")
    for code, style in sorted(enumerate(styles.values), key=lambda entry: entry[1].on_path):
        rows = np.flatnonzero(styles.codes[1:] == code)
        for batch in np.array_split(rows, len(rows) // 5000 + 1) if len(rows) else ():
            path = joined(
                assembled(len(batch), *(p for pair in zip(moves, text[batch].T) for p in pair))
            )
            yield f'<path {edge_attributes(style, scene.font_size)} d="{path}"/>\n'
            if scene.diagram.theme.arrows:
                tips = "".join(f"M{' '.join(head)}z" for head in heads[batch].tolist())
                yield f'<path fill="{style.color}" d="{tips}"/>\n'
