"""Scenes set beside each other on one canvas."""

from collections.abc import Sequence

import numpy as np

from treeviz.scene.scene import Groups, Item, Paths, Scene, Texts


def placed_together(
    scenes: Sequence[Scene], corners: Sequence[tuple[float, float]]
) -> tuple[list[Item], Groups]:
    """Their items and groups, each scene with its top left at its corner."""
    items: list[Item] = []
    centres, first = [], 0
    for scene, corner in zip(scenes, corners):
        items += (_moved(item, *corner, first) for item in scene.items)
        centres.append(scene.groups.centres + corner)
        first += len(scene.groups.centres)
    return items, Groups(
        np.concatenate(centres),
        lambda: [name for scene in scenes for name in scene.groups.names()],
        lambda: [tooltip for scene in scenes for tooltip in scene.groups.tooltips()],
    )


def _moved(item: Item, right: float, down: float, first_group: int) -> Item:
    if isinstance(item, Paths):
        joins = None if item.joins is None else item.joins + first_group
        return item._replace(points=item.points + np.array([right, down]), joins=joins)
    group = None if item.group is None else item.group + first_group
    if isinstance(item, Texts):
        return item._replace(x=item.x + right, baseline=item.baseline + down, group=group)
    return item._replace(x=item.x + right, y=item.y + down, group=group)
