"""A source opened with the installed readers, and given the caller's names."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeviz.model.naming import name_answers, name_classes, name_features
from treeviz.model.sources import Model, Whole
from treeviz.model.tree import TreeData
from treeviz.plugins.registry import registry
from treeviz.readers.opening import Opener
from treeviz.readers.options import LoadOptions
from treeviz.tables.options import TableOptions
from treeviz.util.errors import OptionError
from treeviz.util.text import counted

if TYPE_CHECKING:
    from treeviz.tables.table import Table


class NoSuchTree(OptionError, IndexError):
    """An Ensemble is a sequence, so this is an IndexError too."""


def read_model(source: Any, options: LoadOptions) -> Model:
    model = Opener(registry().reader_for, options).open(source)

    def tree(index: int) -> TreeData:
        if not -model.count <= index < model.count:
            span = f"use 0 to {model.count - 1}" if model.count > 1 else "leave index out"
            raise NoSuchTree(
                f"there is no tree {index}: the source has {counted(model.count, 'tree')}; {span}"
            )
        found = with_feature_names(model.tree(int(index) % model.count))
        return found if options.class_names is None else name_classes(found, options.class_names)

    def with_feature_names(found: TreeData) -> TreeData:
        names = options.feature_names
        return found if names is None else name_features(found, names)

    def whole() -> Whole:
        assert model.whole is not None
        forest, combination = model.whole()
        if options.class_names is not None:
            combination = name_answers(combination, options.class_names)
        return Whole(forest and with_feature_names(forest), combination)

    return Model(model.count, tree, model.whole and whole)


def read_tree(source: Any, options: LoadOptions) -> TreeData:
    return read_model(source, options).tree(options.index or 0)


def read_data(path: Path, tree: TreeData, options: TableOptions) -> Table:
    # These are slow to import, and most drawings have no data.
    from treeviz.routing.table_files import wanted_by
    from treeviz.tables.reading import read_table

    return read_table(path, wanted_by(tree), options)
