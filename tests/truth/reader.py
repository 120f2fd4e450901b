"""The drawn words, read as a person would read them. Nothing here comes from treeviz."""

import operator
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

_SIGNS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}
_LINE = re.compile(r"(?P<guides>[│ ]*)[├└]─ (?P<words>.*)")
_DETAILS = re.compile(r"(.*?)(?: \(([^(]*\b(?:n|cover|weight)=.*?)\))?(?: \[(.*)\])?")
_TEST = re.compile(r"(?P<feature>.*?)(?: = |: | (?=[≤<≥>] |is ))(?P<label>.*)")
_NUMBER = r"-?(?:inf|\d[\d.]*(?:e[-+]\d+)?)"


@dataclass
class Node:
    label: str  # on the edge into it
    heading: str
    details: str
    children: list = field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


def read_outline(text):
    """The root, and the lines around the tree."""
    lines = text.splitlines()
    first = next(at for at, line in enumerate(lines) if _LINE.fullmatch(line)) - 1
    path, notes = [Node("", *_heading_and_details(lines[first]))], lines[:first]
    for line in lines[first + 1 :]:
        if not (found := _LINE.fullmatch(line)):
            notes.append(line)
            continue
        del path[len(found["guides"]) // 3 + 1 :]
        words, details = _heading_and_details(found["words"])
        test, _, prediction = words.partition(" → ")
        test = _TEST.fullmatch(test)
        assert not path[-1].children or path[-1].heading == test["feature"]
        path[-1].heading = test["feature"]  # a split's feature is on the lines under it
        path.append(Node(test["label"], prediction, details))
        path[-2].children.append(path[-1])
    return path[0], notes


def _heading_and_details(words):
    heading, details, _ = _DETAILS.fullmatch(words).groups()
    return heading, details or ""


def as_read(cell):
    """What a table shows for a cell: None, a word, a date or a number."""
    if pd.isna(cell):
        return None
    if isinstance(cell, str | pd.Timestamp):
        return cell
    return float(str(cell)) if isinstance(cell, np.float32) else float(cell)


def _same(value, name):
    if isinstance(value, str):
        return value == name
    number = {"True": "1", "False": "0", "yes": "1", "no": "0"}.get(name, name)
    return bool(re.fullmatch(_NUMBER, number)) and float(number) == value


def _reads_as(value, number):
    return isinstance(value, float) and np.float32(value) == np.float32(number)


def _compare(value, sign, limit):
    if not isinstance(value, pd.Timestamp):
        return _SIGNS[sign](value, float(limit))
    if re.fullmatch(_NUMBER, limit):
        return _SIGNS[sign](value.asm8.astype(np.int64), float(limit))
    return _SIGNS[sign](value, pd.Timestamp(limit))


def named(label):
    """The categories that a label lists, with "missing" and "unseen"."""
    if not label.startswith("is "):
        return ["missing"] * bool(re.search(" or (missing|absent)", label))
    words = label.removeprefix("is ").replace(", or not ", ", ").removeprefix("not ")
    return re.split(", | or ", words.replace("absent", "missing"))


def last_digit(label):
    """A comparison's threshold and the worth of its last digit; None for other labels."""
    if found := re.match(r"[≤<≥>] (-?\d+(?:\.(\d+))?(?:e([-+]\d+))?)\b", label):
        if not found[2] and abs(float(found[1])) > 2**24:  # a float32 ends in zeros there
            return float(found[1]), 10.0 ** (len(found[1]) - len(found[1].rstrip("0")))
        return float(found[1]), 10.0 ** (int(found[3] or 0) - len(found[2] or ""))
    return None


class Reader:
    """Someone who has read the notes, and who knows which categories the model met."""

    def __init__(self, notes, known):
        self.known = known
        self.notes = [note.removeprefix("# ").partition(": ") for note in notes]
        self.rounds = any("compares values as float32" in note for note in notes)
        self.missing_side = next(
            (found[1] for note in notes if (found := re.match("Unless marked.* the (.) b", note))),
            None,
        )

    def _entries(self, lead):
        for start, _, entries in self.notes:
            if found := re.fullmatch(lead, start):
                yield from ((found, entry) for entry in entries.split(", "))

    def is_computed(self, feature):
        return any(entry == feature for _, entry in self._entries("Made by .*"))

    def is_in_range(self, row):
        floors = self._entries("A value under (.*) is out of range in")
        return all(row[name] is None or row[name] >= float(found[1]) for found, name in floors)

    def prepared(self, feature, value):
        """The value after all that the notes say is done to it."""
        if self.rounds and isinstance(value, float):
            value = float(str(np.float32(value)))
        for found, entry in self._entries("Numbers may be codes, from 0, for (.*) in"):
            if entry == feature and value in (levels := found[1].split(", ")):
                value = float(levels.index(value))
        for found, entry in self._entries(r"([-\d].*) counts as missing in"):
            if entry == feature and any(_reads_as(value, n) for n in found[1].split(" or ")):
                value = None
        for found, entry in self._entries("A value under (.*) counts as missing in"):
            if entry == feature and value is not None and value < float(found[1]):
                value = None
        return value

    def filled(self, feature):
        for _, entry in self._entries("Missing values are filled in"):
            name, _, value = entry.partition(" with ")
            if name == feature:
                return float(value) if re.fullmatch(_NUMBER, value) else value
        return None

    def takes(self, label, feature, value):
        """True or False; None where the label is cut short, or silent about a missing value."""
        if label in ("never", "is anything"):
            return label == "is anything"
        if label == "otherwise":
            return None
        if label in ("is present", "is missing"):
            return (value is None) == (label == "is missing")
        if value is None:
            return "missing" in named(label) or None
        if label.startswith("is "):
            return self._takes_category(label, feature, value)
        if found := re.fullmatch(r"\((.*), (.*)\]", label):
            return float(found[1]) < value <= float(found[2])
        if label[0] not in _SIGNS:
            return _same(value, label)
        words = re.sub(" or (missing|absent)", "", label)
        for verb, number in re.findall(f" (or|except) ({_NUMBER})", words):
            if _reads_as(value, number):
                return verb == "or"
        ranges = re.sub(f" (or|except) {_NUMBER}", "", words).split(" or ")
        return any(
            all(_compare(value, limit[0], limit[2:]) for limit in limits.split(" and "))
            for limits in ranges
        )

    def _takes_category(self, label, feature, value):
        names, is_negated = named(label), bool(re.match("is (missing, or )?not ", label))
        if any(_same(value, name) for name in names):
            return not is_negated
        if names[-1].endswith(" more") or (names[-2:-1] and names[-2].endswith(" more")):
            return None
        known = self.known[feature]
        if value in known or (value == self.filled(feature) and None in known):
            return is_negated
        return is_negated or "unseen" in names or None

    def child(self, node, value):
        """The branch that a value takes; None if the words leave it open."""
        feature = node.heading
        value = self.prepared(feature, value)
        for tried in [value, *self._stand_ins(feature, value)]:
            verdicts = [self.takes(child.label, feature, tried) for child in node.children]
            assert verdicts.count(True) <= 1, f"{tried!r} may take two branches of {feature}"
            if True in verdicts:
                return node.children[verdicts.index(True)]
            assert None in verdicts, f"{tried!r} can take no branch of {feature}"
            if verdicts.count(None) == 1:
                return node.children[verdicts.index(None)]
        if value is None and self.missing_side:
            return next((c for c in node.children if c.label[0] == self.missing_side), None)
        return None

    def _stand_ins(self, feature, value):
        filled = [self.filled(feature)] * (value is None and self.filled(feature) is not None)
        entries = self._entries("Where no edge takes it, an unseen value counts")
        pairs = (entry.split(" as ") for _, entry in entries)
        is_present = value is not None or filled
        return filled + [stand_in for name, stand_in in pairs if name == feature and is_present]

    def meets(self, rule, row):
        """Whether a row meets a rule; None if the rule is silent about a missing value."""
        premise = rule.partition(": ")[2].removeprefix("if ").rpartition(" then ")[0]
        verdicts = [
            self._meets_clause(clause.strip("()"), row) for clause in premise.split(" and ")
        ]
        return False if False in verdicts else None if None in verdicts else True

    def _meets_clause(self, clause, row):
        feature = max((name for name in row if name in clause), key=len)
        if clause.endswith("has no possible value"):
            return False
        label = re.sub(rf"({_NUMBER}) ([≤<]) {feature}", _floor_first, clause)
        label = label.replace(f"{feature} ", "").replace("in {", "").replace("}", "")
        value = self.prepared(feature, row[feature])
        if value is None and (says := self.takes(label, feature, None)) is not None:
            return says
        value = self.filled(feature) if value is None else value
        verdict = self.takes(label, feature, value)
        return verdict if value is None else bool(verdict)


def _floor_first(found):
    return f"{'>' if found[2] == '<' else '≥'} {found[1]} and"
