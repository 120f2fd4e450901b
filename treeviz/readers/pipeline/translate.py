"""A Pipeline's final model, with its features and conditions in the terms of the raw columns."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.model.origin import MissingRule, Trait
from treeviz.model.schema import ColumnOrder, Inputs
from treeviz.model.sources import Wrapper
from treeviz.model.tree import LivePipeline, TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.pipeline.restate import Restater
from treeviz.readers.pipeline.trace import TracedColumn, Untraceable, trace
from treeviz.util.columns import Coded


def read_pipeline(pipeline: Any) -> Wrapper:
    steps = [step for _, step in pipeline.steps]
    while hasattr(final := getattr(steps[-1], "best_estimator_", steps[-1]), "steps"):
        steps[-1:] = [step for _, step in final.steps]
    steps = [step for step in steps[:-1] if hasattr(step, "transform")]
    if not steps:
        return Wrapper(final)
    names = getattr(steps[0], "feature_names_in_", None)
    count = getattr(steps[0], "n_features_in_", 0)
    inputs = model_inputs(names, count) if count else Inputs(named=False, order=ColumnOrder.OPEN)

    def restate(tree: TreeData) -> TreeData:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return _translate(tree, steps, inputs)

    return Wrapper(final, restate)


def _transform(steps: list[Any], inputs: Inputs, rows: Any) -> Any:
    if inputs.named:
        import pandas  # optional; a Pipeline that has column names was fitted on a frame

        rows = pandas.DataFrame(rows).set_axis(list(inputs.names), axis=1)
    elif hasattr(steps[0], "build_analyzer"):  # a vectoriser, which takes one column of documents
        rows = np.asarray(rows, object).reshape(len(rows))
    elif inputs.names and hasattr(rows, "iloc") and type(steps[0]).__name__ != "ColumnTransformer":
        rows = rows.to_numpy()
    for step in steps:
        rows = step.transform(rows)
    return rows


def _columns(tree: TreeData, steps: list[Any], inputs: Inputs) -> list[TracedColumn]:
    columns: list[TracedColumn] | None = [
        TracedColumn(name, at) for at, name in enumerate(inputs.names)
    ]
    maker = ""
    for step in steps:
        if columns is None and hasattr(step, "n_features_in_"):
            columns = _unknown(getattr(step, "feature_names_in_", None), step.n_features_in_, maker)
        try:
            columns = None if columns is None else trace(step, columns)
        except Untraceable:
            columns = None
        maker = type(step).__name__ if columns is None else maker
    if columns is None or len(columns) != len(tree.inputs.names):
        names = tree.inputs.names
        columns = _unknown(names if tree.inputs.named else None, len(names), maker or "Pipeline")
    # A made column that keeps a raw column's name need not keep its unit.
    raw = set(inputs.names)
    return [
        replace(c, name=f"{c.name} (transformed)")
        if c.source is None and (c.name in raw or c.stages)
        else c
        for c in columns
    ]


def _unknown(names: Any, count: int, maker: str) -> list[TracedColumn]:
    names = [f"{maker} output {at}" for at in range(count)] if names is None else names
    return [TracedColumn(str(name), None, made_by=maker) for name in names]


def _is_sparse(steps: list[Any]) -> bool:
    sparse = False
    for step in steps:
        if hasattr(step, "steps"):
            sparse = _is_sparse([inner for _, inner in step.steps])
        else:
            sparse = getattr(step, "sparse_output_", getattr(step, "sparse_output", sparse))
    return sparse


def _translate(tree: TreeData, steps: list[Any], inputs: Inputs) -> TreeData:
    columns = _columns(tree, steps, inputs)
    restater = Restater(tree, tree.inputs.sparse_is_missing and _is_sparse(steps))
    merged = Coded.of(
        restater.feature(position, columns[feature.column]) if feature.column >= 0 else feature
        for position, feature in enumerate(tree.features)
    )
    linear = {
        node: replace(leaf, features=tuple(f + len(merged.values) for f in leaf.features))
        for node, leaf in tree.outcomes.linear.items()
    }
    # A linear leaf's weights apply to the encoded values.
    weighed = [replace(f, name=columns[f.column].name, made_by="Pipeline") for f in tree.features]
    notes = tuple(note for note in tree.origin.notes if note is not Trait.MET_NO_MISSING_NUMBERS)
    rules = tree.origin.missing_rules
    if rules and any(c.categories is not None and not c.handles_missing for c in columns):
        rules += (MissingRule.CATEGORY_AS_UNSEEN,)
    return replace(
        tree,
        feature=np.append(merged.codes, -1)[tree.feature],
        branches=restater.branches,
        features=(*merged.values, *(weighed if linear else ())),
        outcomes=replace(tree.outcomes, linear=linear),
        inputs=inputs,
        origin=replace(
            tree.origin,
            source=f"{tree.origin.source} in a Pipeline",
            notes=notes,
            missing_rules=rules,
        ),
        pipeline=LivePipeline(
            partial(_transform, steps, inputs), tree, any(c.needs_row for c in columns)
        ),
    )
