"""A Pipeline's final model, with its features and conditions in the terms of the raw columns."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.columns import Coded
from treeviz.errors import SourceError
from treeviz.parts import Encoder, Inputs
from treeviz.plugins.specs import Model
from treeviz.readers.models.binary import model_inputs
from treeviz.readers.models.xgboost import UNTAUGHT_NOTE
from treeviz.readers.opening import open_model
from treeviz.readers.pipeline.restate import Restater
from treeviz.readers.pipeline.trace import Column, Untraceable, trace
from treeviz.tree import Tree


def read_pipeline(pipeline: Any) -> Model:
    steps = [step for _, step in pipeline.steps]
    while hasattr(final := getattr(steps[-1], "best_estimator_", steps[-1]), "steps"):
        steps[-1:] = [step for _, step in final.steps]
    model = open_model(final)
    steps = [step for step in steps[:-1] if hasattr(step, "transform")]
    if not steps:
        return model
    names = getattr(steps[0], "feature_names_in_", None)
    if not hasattr(steps[0], "n_features_in_"):
        first = type(steps[0]).__name__
        raise SourceError(f"the pipeline's {first} takes no table; pass its last step alone")
    inputs = model_inputs(names, steps[0].n_features_in_)

    def tree(index: int) -> Tree:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return _translate(model.tree(index), steps, inputs)

    return Model(model.count, tree)


def _transform(steps: list[Any], inputs: Inputs, rows: Any) -> Any:
    if inputs.named:
        import pandas

        rows = pandas.DataFrame(rows).set_axis(list(inputs.names), axis=1)
    elif hasattr(rows, "iloc") and type(steps[0]).__name__ != "ColumnTransformer":
        rows = rows.to_numpy()
    for step in steps:
        rows = step.transform(rows)
    return rows


def _columns(tree: Tree, steps: list[Any], inputs: Inputs) -> list[Column]:
    columns = [Column(name, position) for position, name in enumerate(inputs.names)]
    for step in steps:
        try:
            columns = trace(step, columns)
        except Untraceable:
            break
    else:
        if len(columns) == len(tree.inputs.names):
            return columns
    maker = type(step).__name__
    return [
        Column(name if tree.inputs.named else f"{maker} output {position}", None, made_by=maker)
        for position, name in enumerate(tree.inputs.names)
    ]


def _is_sparse(steps: list[Any]) -> bool:
    sparse = False
    for step in steps:
        if hasattr(step, "steps"):
            sparse = _is_sparse([inner for _, inner in step.steps])
        else:
            sparse = getattr(step, "sparse_output_", getattr(step, "sparse_output", sparse))
    return sparse


def _translate(tree: Tree, steps: list[Any], inputs: Inputs) -> Tree:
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
    notes = tuple(note for note in tree.origin.notes if note != UNTAUGHT_NOTE)
    return replace(
        tree,
        feature=np.append(merged.codes, -1)[tree.feature],
        branches=restater.branches,
        features=(*merged.values, *(weighed if linear else ())),
        outcomes=replace(tree.outcomes, linear=linear),
        inputs=inputs,
        origin=replace(tree.origin, source=f"{tree.origin.source} in a Pipeline", notes=notes),
        encoder=Encoder(partial(_transform, steps, inputs), tree),
    )
