"""Column names, matched as people mean them."""

from collections.abc import Iterable, Sequence
from typing import Any

from treeviz.util.errors import OptionError, RowError, listed, quoted


def name_key(name: object) -> str:
    """Equal for names that differ in case or spacing; LightGBM turns spaces into underscores."""
    return "_".join(str(name).casefold().replace("_", " ").split())


class NameIndex:
    """Finds a name as it is spelled, and failing that in any letter case or spacing."""

    def __init__(self, names: Iterable[Any]) -> None:
        self._exact: dict[str, list[int]] = {}
        self._loose: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._exact.setdefault(str(name), []).append(position)
            self._loose.setdefault(name_key(name), []).append(position)

    def find(self, name: str) -> int | None:
        found = self._exact.get(name) or self._loose.get(name_key(name))
        if found and len(found) > 1:
            raise RowError(f"{len(found)} columns are called {quoted(name)}; rename all but one")
        return found[0] if found else None


def in_own_order(given: Sequence[Any], own: Sequence[Any], option: str) -> tuple[Any, ...]:
    """New names for columns that have some. A column's own name always stays with that column."""
    index = NameIndex(own)
    places = [index.find(str(name)) for name in given]
    if all(place in (None, position) for position, place in enumerate(places)):
        return tuple(given)
    by_place = dict(zip(places, given))
    if None in by_place or len(by_place) < len(own):
        moved = next(name for at, name in enumerate(given) if places[at] not in (None, at))
        raise OptionError(
            f"{option} would give the name {quoted(moved)} to another column; "
            f"list names in the order {listed(own, 6)}"
        )
    return tuple(by_place[position] for position in range(len(own)))
