"""Rewrites docs/options.md from the option dataclasses."""

from pathlib import Path

from treeviz.readers.options import LoadOptions
from treeviz.util.options import specs
from treeviz.views.options import Options
from treeviz_backends import treeviz_backends

INTRODUCTION = """# Options

`render`, `save`, `show` and `plot` take these as keywords. On the command line `max_depth` is
`--max-depth`, lists are comma-separated, and `--no-legend`, `--no-color`, `--no-pinned` and
`--no-compact` switch things off. An option that the format cannot honour is an error; with several
`-o` files, it must suit at least one and applies to those it suits.

`python docs/make_options.py` writes this page.
"""


def page() -> str:
    honoured: dict[str, set[str]] = {}
    for backend in treeviz_backends():
        for format, names in backend.formats.items():
            honoured.setdefault("plot" if format == "axes" else format, set()).update(names)
    del honoured["gv"]
    lines = [INTRODUCTION, "## Reading\n", "| Option | Meaning |", "|---|---|"]
    lines += [f"| `{name}` | {spec.help} |" for name, spec in specs(LoadOptions).items()]
    lines += ["\n## Drawing\n", "| Option | Meaning | Formats |", "|---|---|---|"]
    for name, spec in specs(Options).items():
        formats = [format for format, names in honoured.items() if name in names]
        choices = f" One of {', '.join(f'`{c}`' for c in spec.choices)}." * bool(spec.choices)
        where = "all" if len(formats) == len(honoured) else ", ".join(formats)
        lines.append(
            f"| `{name}` | {spec.help}{choices}{' Python only.' * spec.python_only} | {where} |"
        )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("options.md").write_text(page(), "utf-8")
