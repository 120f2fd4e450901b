"""A view handed to a backend, for one output."""

import sys
from typing import Any, NamedTuple

from treeviz.plugins.job import Job, Stream, View
from treeviz.plugins.registry import resolve
from treeviz.plugins.specs import Backend
from treeviz.views.options import Options


class Output(NamedTuple):
    format: str
    stream: Stream = Stream()


def paint(backend: Backend, view: View, output: Output, options: Options) -> Any:
    """Only the backend knows its ruler, so it pulls the next stages through the Job.

    The facts are worded as a Diagram, which is laid out and then flattened to a Scene.
    """
    return resolve(backend.name, backend.draw)(Job(view, output.format, options, output.stream))


def standard_output() -> Stream:
    """Programs that have no console may have no standard output at all."""
    is_terminal = bool(sys.stdout and sys.stdout.isatty())
    return Stream(getattr(sys.stdout, "encoding", None) or "utf-8", is_terminal)
