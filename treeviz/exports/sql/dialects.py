"""Names and values in one engine's spelling. sqlglot does the quoting."""

import math
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from treeviz.util.errors import OptionError, OutputError, did_you_mean, quoted

_HOLD_NAN = ("postgres", "duckdb", "spark", "databricks", "snowflake", "redshift")
_OTHER_NAMES = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql", "sqlite3": "sqlite"}


class Dialect:
    def __init__(self, name: str) -> None:
        import sqlite3  # slow to import, and few programs write SQL

        try:
            from sqlglot import Dialects, exp
        except ModuleNotFoundError:
            raise OutputError("SQL needs sqlglot; pip install sqlglot") from None
        self.name = _OTHER_NAMES.get(str(name).lower(), str(name).lower())
        known = [dialect.value for dialect in Dialects if dialect.value]
        if self.name not in known:
            raise OptionError(f"unknown dialect {quoted(name)}; {did_you_mean(name, known)}")
        self._exp, self.has_typed_columns = exp, self.name != "sqlite"
        self._double, self._text = (
            exp.DataType.build(t).sql(self.name) for t in ("DOUBLE", "TEXT")
        )
        self._probe = sqlite3.connect(":memory:") if self.name == "sqlite" else None
        self.number = cache(self._number)

    def close(self) -> None:
        if self._probe:
            self._probe.close()

    def identifier(self, name: str) -> str:
        # SQLite takes a name in double quotes for a string if no column has it.
        style = "mysql" if self.name == "sqlite" else self.name
        return self._exp.to_identifier(_checked(name), quoted=True).sql(style)

    def literal(self, value: Any) -> str:
        if isinstance(value, float):
            return self.number(value)
        if isinstance(value, bool):
            return self._exp.Boolean(this=value).sql(self.name)
        if isinstance(value, int):
            return str(value)
        return self._exp.Literal.string(_checked(str(value))).sql(self.name)

    def literals(self, values: Collection[Any]) -> list[str]:
        """Of one type, as a list or a CASE needs."""
        return list(map(self.literal, map(str, values) if are_mixed(values) else values))

    def _number(self, value: float) -> str:
        """Text that the engine reads as this very float64."""
        if not math.isfinite(value):
            raise OutputError(f"SQL cannot hold the model's number {value}")
        text = repr(value + 0.0)
        if self._probe is None:  # without an exponent, some engines read a decimal and round twice
            return text if "e" in text else f"{text}e0"
        if self._probe.execute("SELECT CAST(? AS REAL)", [text]).fetchone()[0] == value:
            return text
        # SQLite's reading of a decimal can be one step off, but powers of two are exact.
        fraction, exponent = math.frexp(value)
        sign, places = "*" if exponent > 53 else "/", abs(exponent - 53)
        steps = [2**62] * (places // 62) + [2 ** (places % 62)]
        whole = self.as_double(str(int(fraction * 2**53)))
        return f"({f' {sign} '.join([whole, *map(str, steps)])})"

    def as_double(self, value: str) -> str:
        return f"CAST({value} AS {self._double})"

    def as_text(self, value: str) -> str:
        return f"CAST({value} AS {self._text})"

    def number_in(self, column: str, may_be_boolean: bool = False) -> str:
        """NULL where Python finds no number: for NaN, and for SQLite's empty text."""
        if not self.has_typed_columns:
            return self.as_double(f"NULLIF({column}, '')")
        if may_be_boolean and self.name == "postgres":  # it has no cast from one to the other
            column = f"REPLACE(REPLACE({self.as_text(column)}, 'true', '1'), 'false', '0')"
        number = self.as_double(column)
        return f"NULLIF({number}, 'NaN')" if self.name in _HOLD_NAN else number


def are_mixed(values: Iterable[Any]) -> bool:
    kinds = set(map(type, values))
    return not (kinds <= {int, float} or kinds in ({str}, {bool}))


def _checked(text: str) -> str:
    if "\0" in text:
        raise OutputError(f"SQL cannot hold the NUL character in {quoted(text)}")
    return text
