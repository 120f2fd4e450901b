"""What a plugin declares. Specs are light: their code is imported on first use."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("treeviz")
hookspec = pluggy.HookspecMarker("treeviz")


@dataclass(frozen=True)
class Backend:
    """`draw` names a function, as `module:function`, that takes a Job and returns the output."""

    name: str
    draw: str
    formats: Mapping[str, Collection[str]]  # each file suffix, with the options it honours
    default_for: Collection[str] = ()  # formats that it wins when several backends write them
    status: Callable[[], str] = str  # what stands in its way; empty if nothing does


@dataclass(frozen=True)
class Reader:
    """`read` names a function that takes an accepted source and returns a Model."""

    name: str
    read: str
    accepts: Callable[[Any], bool]


class Hooks:
    @hookspec
    def treeviz_backends(self) -> Iterable[Backend]:
        """The backends that this plugin adds."""
        return ()

    @hookspec
    def treeviz_readers(self) -> Iterable[Reader]:
        """The readers that this plugin adds."""
        return ()
