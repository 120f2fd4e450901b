"""The whole way from a source to finished output, for Python and the command alike."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from treeviz.analysis.facts import Facts
from treeviz.api.planning import choose_backends, split_options
from treeviz.api.reading import read_data, read_tree
from treeviz.plugins.job import Job, Stream
from treeviz.plugins.registry import resolve
from treeviz.tables.options import TableOptions
from treeviz.views.tree.view import TreeView


class Output(NamedTuple):
    format: str
    stream: Stream = Stream()


def produce(
    source: Any,
    outputs: Sequence[Output],
    keywords: Mapping[str, Any],
    table: TableOptions | None = None,
) -> list[Any]:
    """What the backend for each output returns."""
    reading, options = split_options(keywords)
    plans = choose_backends([output.format for output in outputs], options)

    tree = read_tree(source, reading.beside(options.data))
    data = options.data
    if isinstance(data, str | os.PathLike):
        target = options.target if isinstance(options.target, str) else None
        described = (table or TableOptions())._replace(encoding=reading.encoding, target=target)
        data = read_data(Path(data), tree, described)

    results = []
    for (format, stream), (backend, honoured) in zip(outputs, plans):
        shown_data = None if honoured.data is None else data
        facts = Facts(tree)
        if honoured.row is not None or shown_data is not None:
            from treeviz.analysis.gathering import gather_facts  # routing is slow to import

            facts = gather_facts(tree, honoured.row, shown_data, honoured.target)
        # Only the backend knows its ruler, so it pulls the next stages through the Job:
        # the facts are worded as a Diagram, which is laid out and then flattened to a Scene.
        job = Job(TreeView(facts, honoured), format, honoured, stream)
        paint = resolve(backend.name, backend.draw)
        results.append(paint(job))
    return results


def standard_output() -> Stream:
    """Programs that have no console may have no standard output at all."""
    is_terminal = bool(sys.stdout and sys.stdout.isatty())
    return Stream(getattr(sys.stdout, "encoding", None) or "utf-8", is_terminal)
