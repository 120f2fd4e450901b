"""The whole way from a source to finished output, for Python and the command alike."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeviz.analysis.facts import Facts
from treeviz.api.painting import Output, paint
from treeviz.api.planning import choose_backends, split_options
from treeviz.api.reading import read_data, read_model, read_tree
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.plugins.job import View
from treeviz.tables.options import TableOptions
from treeviz.views.options import Options
from treeviz.views.tree.view import Members, TreeView
from treeviz.views.voices import check_format_names
from treeviz.wording.voice import takes_signs

if TYPE_CHECKING:
    from treeviz.model.ensemble import EnsembleData

_OF_WHOLE_MODELS = ("why", "overview")


def produce(
    source: Any,
    outputs: Sequence[Output],
    keywords: Mapping[str, Any],
    table: TableOptions | None = None,
) -> list[Any]:
    """What the backend for each output returns."""
    reading, options = split_options(keywords)
    plans = choose_backends([output.format for output in outputs], options)

    model = read_model(source, reading.beside(options.data))
    if not model.is_ensemble:  # so that a large file's parsed form is freed before the drawing
        model = _of_one(model.tree(reading.index or 0))
    is_whole = model.is_ensemble and reading.index is None
    tree = cache(lambda: model.tree(reading.index or 0))
    whole = cache(lambda: _whole(model if is_whole else tree()))
    sample = cache(lambda: whole().sample if options.view in _OF_WHOLE_MODELS else tree())
    data = options.data
    if isinstance(data, str | os.PathLike):
        target = options.target if isinstance(options.target, str) else None
        described = (table or TableOptions())._replace(encoding=reading.encoding, target=target)
        data = read_data(Path(data), sample(), described)

    if options.formats:
        check_format_names(options, sample())

    results = []
    for output, (backend, honoured) in zip(outputs, plans):
        shown_data = None if honoured.data is None else data
        view: View
        if honoured.view in _OF_WHOLE_MODELS:
            from treeviz.api.model_views import model_view  # a drawing of a tree needs none of it

            view = model_view(whole(), honoured, shown_data, in_cells=output.format == "txt")
        elif honoured.view:
            view = _leaves_view(_facts(tree(), honoured, shown_data, None), honoured, output)
        elif honoured.compare is not None:
            from treeviz.views.compared import ComparedView

            trees = tree(), read_tree(honoured.compare, reading.beside(options.data))
            facts = [_facts(each, honoured, shown_data, None) for each in trees]
            view = ComparedView(facts, _file_names(source, honoured.compare), honoured)
        else:
            own = _facts(tree(), honoured, shown_data, whole if is_whole else None)
            members = Members(whole, partial(_member_facts, model, honoured, shown_data))
            view = TreeView.of(own, honoured, members if is_whole else None)
        results.append(paint(backend, view, output, honoured))
    return results


def _member_facts(model: Model, options: Options, data: Any, index: int) -> Facts:
    return _facts(model.tree(index), replace(options, row=None, path_only=None), data, None)


def _of_one(tree: TreeData) -> Model:
    return Model(1, lambda _: tree)


def _leaves_view(facts: Facts, options: Options, output: Output) -> View:
    if options.view == "segments":
        from treeviz.views.segments import segments_view

        lacks_signs = not takes_signs(output.stream.encoding)
        return segments_view(facts, options, options.charset == "ascii" or lacks_signs)
    from treeviz.views.regions.mapping import Mapper
    from treeviz.views.regions.view import RegionsView

    return RegionsView(Mapper(facts, options).map(), options)


def _file_names(*sources: Any) -> list[str | None]:
    """None for each, unless all are files that their names tell apart."""
    are_files = (isinstance(each, str | os.PathLike) and os.path.exists(each) for each in sources)
    names = [Path(each).stem if is_file else None for each, is_file in zip(sources, are_files)]
    return names if all(names) and len(set(names)) == len(names) else [None] * len(names)


def _whole(source: Model | TreeData) -> "EnsembleData":
    from treeviz.model.ensemble import as_ensemble

    return as_ensemble(source)


def _facts(
    tree: TreeData, options: Options, data: Any, whole: "Callable[[], EnsembleData] | None"
) -> Facts:
    if options.row is None and data is None:
        return Facts(tree)
    from treeviz.analysis.gathering import gather_facts  # routing is slow to import

    facts = gather_facts(tree, options.row, data, options.target)
    if whole is None or options.row is None:
        return facts
    from treeviz.api.model_views import verdict_on

    return replace(facts, verdict=verdict_on(whole, options, data))
