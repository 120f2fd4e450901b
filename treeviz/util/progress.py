"""A line on a terminal that says how far a long job has come."""

import sys
import time
from contextvars import ContextVar
from typing import Self

_QUIET_SECONDS = 0.7
_is_taken: ContextVar[bool] = ContextVar("is_taken", default=False)


class Progress:
    """It writes only to a terminal, only after a while, and not if it is part of a larger job."""

    def __init__(self, total: int | None = None, unit: str = "rows", wanted: bool = True) -> None:
        self.total, self.unit, self.done = total, unit, 0.0
        self._wanted, self._shown, self._due = wanted, "", time.monotonic() + _QUIET_SECONDS

    def __enter__(self) -> Self:
        self._is_inner = _is_taken.get()
        _is_taken.set(True)
        return self

    def __exit__(self, *_: object) -> None:
        _is_taken.set(self._is_inner)
        self.clear()

    def advance(self, amount: float, share: float | None = None) -> None:
        """`share` is of the whole job, where its total is not known."""
        self.done += amount
        if time.monotonic() < self._due or self._is_inner or not self._wanted:
            return
        self._due = time.monotonic() + 0.1
        if sys.stderr and sys.stderr.isatty():
            share = self.done / self.total if self.total else share
            self._shown = f"{self.done:,.0f} {self.unit}" + (
                "" if share is None else f" ({share:.0%})"
            )
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
            self._shown = ""
