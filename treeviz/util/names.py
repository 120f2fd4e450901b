"""Column names, matched as people mean them."""

from collections.abc import Iterable
from typing import Any

from treeviz.util.errors import RowError, quoted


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
