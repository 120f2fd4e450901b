"""Rules as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator

from treeviz.model.outcomes import SupportKind
from treeviz.tables.writing import inert
from treeviz.wording.numbers import exact
from treeviz.wording.rules import Rule


def rules_csv(rules: Iterable[Rule], support_kind: SupportKind, verbatim: bool) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(["leaf", "rule", "prediction", support_kind.name.lower(), "may_be_missing"])
    for rule in rules:
        support = "" if rule.support is None else exact(rule.support)
        writer.writerow(
            map(
                str if verbatim else inert,
                [rule.leaf, rule.premise, rule.prediction, support, rule.may_be_missing],
            )
        )
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()
