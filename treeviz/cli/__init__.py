"""The `treeviz` command."""

import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any, cast

import click

import treeviz
from treeviz.util.errors import TreevizError, TreevizWarning
from treeviz.util.text import one_line

_HOMES = {name: name for name in ("draw", "classify", "explain", "rules", "convert")}
_HOMES |= dict.fromkeys(("info", "backends"), "describe")
_OTHER_NAMES = {
    "predict": "classify",
    "plot": "draw",
    "show": "draw",
    "sql": "convert --table NAME",
}


class _Commands(click.Group):
    """Only the one that is run is imported."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES and not ctx.resilient_parsing:
            if cmd_name in _OTHER_NAMES:
                ctx.fail(f"No such command {cmd_name!r}; use {_OTHER_NAMES[cmd_name]}.")
            if os.path.isfile(cmd_name):
                ctx.fail(f"Start with a command, as in: treeviz draw {cmd_name}.")
        # For a misspelled name, click looks among all of them for one to suggest.
        for name in [cmd_name] if cmd_name in _HOMES else _HOMES:
            self.add_command(getattr(import_module(f"treeviz.cli.{_HOMES[name]}"), name))
        return self.commands.get(cmd_name)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(treeviz.__version__, prog_name="treeviz")
def command() -> None:
    """Draw decision trees, and classify rows with them.

    SOURCE is a nested dict (JSON, Python or pickle), a saved XGBoost, LightGBM or CatBoost
    model, a pickled scikit-learn model, a print-out from scikit-learn, R, Weka or Spark,
    or - for standard input.

    \b
      treeviz draw tree.json                  in the terminal
      treeviz draw tree.json -o tree.png      or .svg, .pdf, .html, .dot
      treeviz classify model.json rows.csv
      treeviz explain model.json rows.csv --row 0
    """


def _show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    if issubclass(category, TreevizWarning) or not issubclass(category, DeprecationWarning):
        click.echo(f"treeviz: warning: {one_line(message)}", err=True)


class _Closed(io.RawIOBase):
    """Stands in for a standard stream that was closed, so that using it is an ordinary error."""

    def __init__(self, name: str) -> None:
        self.name = name

    def readable(self) -> bool:
        return True

    writable = readable

    def write(self, _: Any) -> int:
        raise OSError(f"{self.name} is closed")

    readinto = write


def _prepare_process() -> None:
    for name, description in (("stdin", "standard input"), ("stdout", "standard output")):
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(cast(Any, _Closed(description)), "utf-8"))
    sys.stderr = sys.stderr or io.StringIO()
    # Leaving by an exception lets half-written files be removed.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))


def main() -> None:
    _prepare_process()
    warnings.showwarning = _show_warning
    problem, status = "", 1
    try:
        status = command.main(prog_name="treeviz", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.ClickException as error:
        problem, status = f"{error.format_message()} See --help.", 2
    except click.Abort:
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (TreevizError, OSError) as error:
        problem = str(error)
    except MemoryError:
        problem = "out of memory; show less of the tree with --max-nodes"
    if problem:
        click.echo(f"treeviz: error: {one_line(problem)}", err=True)
    sys.exit(status or bool(problem))
