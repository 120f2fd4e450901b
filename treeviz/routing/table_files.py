"""Table files, opened with what a tree knows of their columns."""

from treeviz.model.questions import parse_question
from treeviz.model.schema import ColumnOrder
from treeviz.model.tree import TreeData
from treeviz.tables.options import Wanted, WantedColumn


def wanted_by(tree: TreeData) -> Wanted:
    tested = (tree.features[position] for position in tree.tested)
    read = tuple(WantedColumn(f.name, f.column, f.categories) for f in tested)
    needs_header = tree.inputs.order is ColumnOrder.UNKNOWN and bool(read)
    return Wanted(tree.inputs.names, read, needs_header, _subject if needs_header else str)


def _subject(name: str) -> str:
    question = parse_question(name)
    return question.feature if question else name
