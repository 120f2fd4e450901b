"""Options declared as dataclass fields, and checked by their annotations."""

import inspect
import math
from collections.abc import Callable
from dataclasses import field, fields
from functools import cache
from inspect import Parameter
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import numpy as np

from treeviz.util.errors import OptionError, quoted

Function = TypeVar("Function", bound=Callable[..., Any])

_ACCEPTED: dict[type, Any] = {int: Integral, float: Real, bool: bool | np.bool_, str: str}
_KIND_NAMES = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}


class Spec(NamedTuple):
    help: str
    least: float
    most: float
    python_only: bool
    kind: type | None = None  # None for an option that is checked where it is used
    choices: tuple[str, ...] = ()

    @property
    def explanation(self) -> str:
        choices = ", ".join(f"`{choice}`" for choice in self.choices)
        return f"{self.help} One of {choices}." if choices else self.help


def option(
    help: str, least: float = -math.inf, most: float = math.inf, python_only: bool = False
) -> Any:
    """A field that is None unless the option is given."""
    return field(default=None, metadata={"spec": Spec(help, least, most, python_only)})


@cache
def specs(declared: type) -> dict[str, Spec]:
    return {each.name: _typed(each.metadata["spec"], each.type) for each in fields(declared)}


def _typed(spec: Spec, annotation: Any) -> Spec:
    is_union = get_origin(annotation) in (Union, UnionType)
    kinds = [kind for kind in get_args(annotation) if kind is not NoneType] if is_union else []
    if len(kinds) != 1:
        return spec
    if get_origin(kinds[0]) is Literal:
        return spec._replace(kind=str, choices=get_args(kinds[0]))
    return spec._replace(kind=kinds[0]) if kinds[0] in _KIND_NAMES else spec


def lists_options(*declared: type) -> Callable[[Function], Function]:
    """Makes `help` and notebooks show the options that a function takes as `**options`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        options = {name: spec for each in declared for name, spec in specs(each).items()}
        named = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in options]
        lines = (f"    {name}: {spec.explanation}" for name, spec in options.items())
        function.__doc__ = "\n".join([function.__doc__ or "", "", "Options:", *lines])
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *named])
        return function

    return decorate


def check_options(options: Any) -> None:
    declared: type = type(options)
    for name, spec in specs(declared).items():
        value = getattr(options, name)
        if value is None or spec.kind is None:
            continue
        is_stray_truth = isinstance(value, bool) and spec.kind is not bool
        if is_stray_truth or not isinstance(value, _ACCEPTED[spec.kind]):
            raise OptionError(f"{name} must be {_KIND_NAMES[spec.kind]}, not {quoted(value)}")
        if spec.choices and value not in spec.choices:
            raise OptionError(
                f"unknown {name} {quoted(value)}; choose from {', '.join(spec.choices)}"
            )
        if spec.kind in (int, float) and not spec.least <= value <= spec.most:
            span = f"from {spec.least:g} to {spec.most:g}"
            span = f"at least {spec.least:g}" if spec.most == math.inf else span
            raise OptionError(f"{name} must be {span}, not {quoted(value)}")
