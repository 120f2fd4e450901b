"""Table files, opened with what a tree knows of their columns."""

from treeviz.model.schema import ColumnOrder
from treeviz.model.tree import TreeData
from treeviz.tables.options import Wanted, WantedColumn


def wanted_by(tree: TreeData) -> Wanted:
    tested = (tree.features[position] for position in tree.tested)
    read = tuple(WantedColumn(f.name, f.column, f.categories) for f in tested)
    return Wanted(tree.inputs.names, read, tree.inputs.order is ColumnOrder.UNKNOWN and bool(read))
