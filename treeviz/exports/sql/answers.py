"""The leaves' values, and a whole model's scores made into its answer."""

import math
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from treeviz.exports.sql.cases import Cases
from treeviz.exports.sql.dialects import Dialect
from treeviz.model.combination import Combination, Link, Pooling
from treeviz.model.ensemble import EnsembleData, as_ensemble
from treeviz.model.naming import class_position
from treeviz.model.tree import TreeData
from treeviz.routing.scoring import require_answers, require_probabilities
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, OutputError, listed, quoted

OUTPUTS = ("prediction", "probability", "leaf")
# Terms in one sum. Engines take expressions up to 1,000 deep, and DuckDB is slow long before that.
_LONG_SUM, _SHORT_SUM = 500, 20
_LARGEST_EXPONENT = 700  # past this, PostgreSQL's EXP raises an error
_ONE_VALUE = "a SQL expression has one value, and this model has several outputs"


def to_sql(subject: TreeData | EnsembleData, dialect: str, output: str, event: Any = None) -> str:
    if output not in OUTPUTS:
        raise OptionError(f"output must be one of {', '.join(OUTPUTS)}, not {quoted(output)}")
    if event is not None and output != "probability":
        raise OptionError("event names the class of a probability; ask for that as well")
    with closing(Dialect(dialect)) as spelling:
        if isinstance(subject, TreeData):
            return _of_tree(subject, spelling, output, event)
        return _of_model(subject, spelling, output, event)


def select(
    subject: TreeData | EnsembleData, dialect: str, table: str, outputs: Sequence[str], event: Any
) -> str:
    """Dots in `table` part a schema's name from the table's."""
    with closing(Dialect(dialect)) as spelling:
        columns = (
            to_sql(subject, dialect, output, event if output == "probability" else None)
            + f" AS {output}"
            for output in outputs
        )
        source = ".".join(map(spelling.identifier, table.split(".")))
        return "SELECT *,\n" + ",\n".join(columns) + f"\nFROM {source};\n"


def _event_position(combination: Combination, event: Any) -> int:
    """Of two classes, the second, as in the libraries."""
    classes, labels = combination.classes[0], combination.labels[0]
    if event is None and len(classes) != 2:
        raise OptionError(f"give event, to say whose probability: one of {listed(labels)}")
    return 1 if event is None else class_position(classes, labels, event, "event")


def _of_tree(tree: TreeData, dialect: Dialect, output: str, event: Any) -> str:
    cases, outcomes = Cases(tree, dialect), tree.outcomes
    if output == "leaf":
        return cases.of(0, lambda leaf: str(tree.ids[leaf]))
    if outcomes.n_outputs > 1:
        raise OutputError(_ONE_VALUE)
    if output == "probability":
        require_probabilities(alone := as_ensemble(tree))
        return _numbers(cases, 0, alone.node_scores[_event_position(alone.combination, event)])
    if not outcomes.is_class:
        return _numbers(cases, 0, outcomes.values[:, 0])
    labels = dialect.literals(outcomes.labels[0])
    return cases.of(0, lambda leaf: labels[outcomes.values[leaf, 0]])


def _numbers(cases: Cases, root: int, values: Array) -> str:
    number = cases.dialect.number

    def value(leaf: int) -> str:
        plain, formula = number(float(values[leaf])), cases.tree.outcomes.linear.get(leaf)
        if formula is None:
            return plain
        terms = (
            f" + {number(weight)} * {cases.tests(feature).number}"
            for feature, weight in zip(formula.features, formula.weights)
        )
        return f"COALESCE({number(formula.constant)}{''.join(terms)}, {plain})"

    return cases.dialect.as_double(cases.of(root, value))


def _of_model(model: EnsembleData, dialect: Dialect, output: str, event: Any) -> str:
    combination = model.combination
    if output == "leaf":
        raise OptionError("only one tree has a leaf for a row; give an index")
    (require_probabilities if output == "probability" else require_answers)(model)
    if combination.live or model.forest is None or combination.pooling is Pooling.MEDIAN:
        raise OutputError(f"cannot write SQL for this {model.source}: it does not add up its trees")
    if len(combination.classes or combination.base) > 1:
        raise OutputError(_ONE_VALUE)
    cases, by_class = Cases(model.forest, dialect), combination.has_a_score_for_each_class
    names = _free_names(model.forest, len(combination.base))
    if output == "probability":
        position = _event_position(combination, event)
        if combination.link is Link.SHARES and by_class:
            return _score(model, cases, position)
        answer = _output(combination, dialect, names, position * by_class)
        answer = answer if by_class or position else f"1 - {answer}"
    elif combination.link is Link.IDENTITY and not combination.classes:
        return _score(model, cases, 0)
    elif combination.classes:
        answer = _decision(combination, dialect, names)
    else:
        answer = _output(combination, dialect, names, 0)
    # The subquery lets the answer use each score several times without repeating its trees.
    scores = ",\n".join(f"{_score(model, cases, at)} AS {name}" for at, name in enumerate(names))
    return f"(SELECT {answer} FROM (SELECT\n{scores}\n) AS scores)"


def _free_names(forest: TreeData, count: int) -> list[str]:
    stem = "score"
    while any(feature.name.lower().startswith(stem) for feature in forest.features):
        stem = f"s{stem}"
    return [f"{stem}_{at}" for at in range(count)]


def _score(model: EnsembleData, cases: Cases, score: int) -> str:
    combination, number = model.combination, cases.dialect.number
    own = score - model.tree_outputs
    counts = (own >= 0) & (own < len(model.node_scores)) & (np.array(combination.weights or 1) != 0)
    roots = cases.tree.shape.roots[counts].tolist()
    terms = [_numbers(cases, root, model.node_scores[at]) for root, at in zip(roots, own[counts])]
    most = _SHORT_SUM
    if combination.link is Link.SHARES or combination.pooling is Pooling.VOTE:
        most = _LONG_SUM  # tree by tree, as the libraries add, so that a tied vote stays tied
    while len(terms) > most:
        terms = [_sum(terms[at : at + most]) for at in range(0, len(terms), most)]
    text = _sum(terms) + f" / {number(combination.divisor)}" * (combination.divisor != 1)
    text += f" + {number(combination.base[score])}" * (combination.base[score] != 0)
    return f"({text})" + f" * {number(combination.scale)}" * (combination.scale != 1)


def _sum(terms: Sequence[str]) -> str:
    return "(" + ("\n+ ".join(terms) or "0") + ")"


def _exp(power: str) -> str:
    limit = _LARGEST_EXPONENT
    ends = f"WHEN {power} > {limit} THEN {limit} WHEN {power} < -{limit} THEN -{limit}"
    return f"EXP(CASE {ends} ELSE {power} END)"


def _output(combination: Combination, dialect: Dialect, scores: Sequence[str], at: int) -> str:
    """As `routing.links` makes it."""
    x = scores[at]
    formulas: dict[Link, str] = {
        Link.LOGISTIC: f"1 / (1 + {_exp(f'-{x}')})",
        Link.SOFTMAX: f"1 / {_sum([_exp(f'{other} - {x}') for other in scores])}",
        Link.EXP: _exp(x),
        Link.SOFTPLUS: f"CASE WHEN {x} > {_LARGEST_EXPONENT} THEN {x} ELSE LN(1 + {_exp(x)}) END",
        Link.SIGNED_SQUARE: f"{x} * ABS({x})",
        Link.ANOMALY: f"-{_exp(f'{x} * {dialect.number(-math.log(2))}')}",
    }
    return f"({formulas.get(combination.link, x)})"


def _decision(combination: Combination, dialect: Dialect, scores: Sequence[str]) -> str:
    labels = dialect.literals(combination.labels[0])
    if not combination.has_a_score_for_each_class:
        output, cut = _output(combination, dialect, scores, 0), dialect.number(combination.cut)
        otherwise = f"WHEN {scores[0]} IS NOT NULL THEN {labels[0]}"
        return f"CASE WHEN {output} > {cut} THEN {labels[1]} {otherwise} END"
    # The first of the largest wins. Each class need only be as large as those after it.
    tests = (
        " AND ".join(f"{score} >= {other}" for other in scores[at + 1 :])
        for at, score in enumerate(scores[:-1])
    )
    whens = "".join(f"\n  WHEN {test} THEN {label}" for test, label in zip(tests, labels))
    return f"CASE WHEN {_sum(scores)} IS NULL THEN NULL{whens}\n  ELSE {labels[-1]} END"
