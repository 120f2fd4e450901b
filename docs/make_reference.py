"""Writes reference.md from the signatures and docstrings of the public names."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import treeviz
from treeviz.analysis.contributions import Contributions
from treeviz.api.model_views import ModelExplanation
from treeviz.api.rules import Rules
from treeviz.wording.clauses import Condition
from treeviz.wording.explanation import Explanation, Step
from treeviz.wording.rules import Rule

HEAD = """# Reference

`python docs/make_reference.py` writes this page from the docstrings. [Options](options.md) lists
what `**options` takes, and [Plugins](plugins.md) describes `treeviz.plugins`.
"""
RESULTS = Rules, Rule, Condition, Explanation, Step, ModelExplanation, Contributions
INHERITED = {"Tree": ("n_nodes", "n_leaves", "depth", "feature_names")}


def _call(function: Any) -> str:
    """Its parameters without their types, which an editor shows better."""
    parameters = [
        each.replace(
            annotation=each.empty, default=... if type(each.default) is object else each.default
        )
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    if len(parameters) > 12:  # it spells out every option
        parameters = [each for each in parameters if each.kind is not each.KEYWORD_ONLY]
        parameters.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _entry(level: int, name: str, thing: Any) -> str:
    call = _call(thing) if inspect.isfunction(thing) else ""
    words = inspect.cleandoc(thing.__doc__.partition("\nOptions:")[0]).strip()
    has_fields = inspect.isclass(thing) and thing is not treeviz.Options
    names = inspect.get_annotations(thing) if has_fields else ()
    if fields := [f"`{key}`" for key in names if not key.startswith("_")]:
        words += f"\n\nIt has {', '.join(fields)}."
    return f"{'#' * level} `{name}{call}`\n\n{words}\n"


def _entries(name: str, thing: Any) -> Iterator[str]:
    yield _entry(2, name, thing)
    for key in (*INHERITED.get(name, ()), *vars(thing)) if inspect.isclass(thing) else ():
        member = getattr(thing, key, None)
        is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_code and not key.startswith("_") and member.__doc__:
            yield _entry(3, f"{name}.{key}", member)


def page() -> str:
    first = ["load", "save", "render", "show", "plot", "coordinates", "Tree", "Ensemble"]
    things = {name: getattr(treeviz, name) for name in first} | {r.__name__: r for r in RESULTS}
    things |= {name: getattr(treeviz, name) for name in treeviz.__all__}
    return "\n".join([HEAD, *(text for each in things.items() for text in _entries(*each))])


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), "utf-8")
