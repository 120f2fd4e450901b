"""Rewrites docs/options.md and treeviz/api/keywords.py from the option dataclasses."""

import ast
import inspect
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

KEYWORDS_HEAD = '''"""The options, for type checkers. Written by docs/make_options.py."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from treeviz.views.options import NodeInfo
'''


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
        where = "all" if len(formats) == len(honoured) else ", ".join(formats)
        lines.append(
            f"| `{name}` | {spec.explanation}{' Python only.' * spec.python_only} | {where} |"
        )
    return "\n".join(lines) + "\n"


def keywords() -> str:
    """Type checkers read `**options` only from a TypedDict, and attributes only from a class."""
    classes = {"LoadKeywords(TypedDict": LoadOptions, "Keywords(LoadKeywords": Options}
    lines = [KEYWORDS_HEAD]
    for head, declared in classes.items():
        lines.append(f"\nclass {head}, total=False):")
        source = inspect.getsource(declared)
        for node in ast.iter_child_nodes(ast.parse(source).body[0]):
            if isinstance(node, ast.AnnAssign):
                name = ast.unparse(node.target)
                lines.append(f"    {name}: {ast.get_source_segment(source, node.annotation)}")
                lines.append(f'    """{specs(declared)[name].help}"""')
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    docs = Path(__file__).parent
    (docs / "options.md").write_text(page(), "utf-8")
    (docs.parent / "treeviz" / "api" / "keywords.py").write_text(keywords(), "utf-8")
