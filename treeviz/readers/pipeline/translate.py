"""A Pipeline's final model, with its features and conditions in the terms of the raw columns."""

import copy
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.origin import MissingRule, Origin, UntaughtMissing
from treeviz.model.schema import ColumnOrder, Feature, Inputs
from treeviz.model.sources import Wrapper
from treeviz.model.tree import LivePipeline, TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.pipeline.probing import Prober
from treeviz.readers.pipeline.restate import CannotRestate, Restater
from treeviz.readers.pipeline.trace import TracedColumn, Tracer, Untraceable
from treeviz.util.columns import Coded


class _Attempt(NamedTuple):
    """A tree in raw terms, with sets of encoded columns."""

    tree: TreeData
    failed: set[int]  # they could not be put in those terms
    disputed: set[int]  # they take a number for missing, and another use of the column does not


class _Disputes(NamedTuple):
    """What the several uses of one raw column differ in."""

    fill: bool
    floor: bool


def read_pipeline(pipeline: Any) -> Wrapper:
    steps = [step for _, step in pipeline.steps]
    while hasattr(final := getattr(steps[-1], "best_estimator_", steps[-1]), "steps"):
        steps[-1:] = [step for _, step in final.steps]
    steps = [step for step in steps[:-1] if hasattr(step, "transform")]
    if not steps:
        return Wrapper(final)
    translator = _Translator(steps)
    return Wrapper(final, translator.translate, translator.transform)


class _Translator:
    def __init__(self, steps: list[Any]) -> None:
        self.steps, self.tracer = steps, Tracer()
        names = getattr(steps[0], "feature_names_in_", None)
        count = getattr(steps[0], "n_features_in_", 0)
        unknown = Inputs(named=False, order=ColumnOrder.OPEN)
        self.inputs = model_inputs(names, count) if count else unknown

    def transform(self, rows: Any) -> Any:
        first, inputs = self.steps[0], self.inputs
        rows = copy.deepcopy(rows)  # a step with copy=False writes on what it is given
        if inputs.named:
            import pandas  # optional; a Pipeline that has column names was fitted on a frame

            rows = pandas.DataFrame(rows).set_axis(list(inputs.names), axis=1)
        elif hasattr(first, "build_analyzer"):  # a vectoriser, which takes one column of documents
            rows = np.asarray(rows, object).reshape(len(rows))
        elif inputs.names and hasattr(rows, "iloc") and type(first).__name__ != "ColumnTransformer":
            rows = rows.to_numpy()
        for step in self.steps:
            rows = step.transform(rows)
        return rows

    def translate(self, tree: TreeData) -> TreeData:
        """A column whose restated splits disagree with the live steps keeps its encoded name."""
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            columns = self._columns(tree.inputs)
            while True:
                restated, failed, disputed = self._restated(tree, columns)
                wrong, under_floor = self._disagreeing(tree, restated, columns)
                if not (failed or wrong or under_floor or disputed):
                    return restated
                for at in disputed:  # first, its edges list that number by value
                    failed |= {at} if columns[at].met_missing else set()
                    columns[at] = replace(columns[at], met_missing=True)
                for at in under_floor:
                    columns[at] = replace(columns[at], under_floor_is_missing=False)
                for at in failed | wrong:
                    columns[at] = columns[at].as_encoded()

    @cached_property
    def _traced(self) -> tuple[list[TracedColumn] | None, str]:
        """The columns after the steps, or None with the name of the step that hides them."""
        columns: list[TracedColumn] | None
        columns, maker = [TracedColumn(name, at) for at, name in enumerate(self.inputs.names)], ""
        for step in self.steps:
            if columns is None and hasattr(step, "n_features_in_"):
                columns = _unknown(
                    getattr(step, "feature_names_in_", None), step.n_features_in_, maker
                )
            try:
                columns = None if columns is None else self.tracer.trace(step, columns)
            except Untraceable:
                columns = None
            maker = type(step).__name__ if columns is None else maker
        return columns, maker

    @cached_property
    def _prober(self) -> Prober:
        return Prober(self.transform, self.inputs, self.tracer.samples)

    def _columns(self, encoded: Inputs) -> list[TracedColumn]:
        columns, maker = self._traced
        if columns is None or len(columns) != len(encoded.names):
            names = encoded.names if encoded.named else None
            columns = _unknown(names, len(encoded.names), maker or "Pipeline")
        # A made column that keeps a raw column's name need not keep its unit.
        raw = set(self.inputs.names)
        return [
            replace(c, name=f"{c.name} (transformed)")
            if c.source is None and (c.name in raw or c.stages)
            else c
            for c in _with_one_story(columns)
        ]

    def _disagreeing(
        self, tree: TreeData, restated: TreeData, columns: list[TracedColumn]
    ) -> tuple[set[int], set[int]]:
        """The encoded columns that are wrong, and those that are wrong only under their floor."""
        if any(feature.refusal for feature in tree.features):
            return set(), set()  # no row can be routed, so none can be tried
        is_restated = [
            f.column >= 0
            and columns[f.column].source is not None
            and bool(columns[f.column].stages or self._zero_is_missing(tree))
            for f in tree.features
        ]
        splits = np.flatnonzero(np.array([*is_restated, False])[tree.feature])
        if not len(splits):
            return set(), set()
        verdicts = self._prober.check(tree, restated, splits)
        wrong, under_floor = ({tree.features[tree.feature[s]].column for s in v} for v in verdicts)
        return wrong, under_floor

    def _zero_is_missing(self, tree: TreeData) -> bool:
        return tree.inputs.sparse_is_missing and bool(self.inputs.names) and self._prober.is_sparse

    def _restated(self, tree: TreeData, columns: list[TracedColumn]) -> _Attempt:
        encoded = tuple(
            replace(f, name=(c := columns[f.column].as_encoded()).name, made_by=c.made_by)
            if f.column >= 0
            else replace(f, made_by="CatBoost" * bool(f.statistic))
            for f in tree.features
        )
        restater = Restater(tree, self._zero_is_missing(tree))
        restater.search_together(columns)
        features, failed = list(encoded), set[int]()
        for position, feature in enumerate(tree.features):
            try:
                if feature.column >= 0:
                    features[position] = restater.feature(position, columns[feature.column])
            except (CannotRestate, ValueError, TypeError):
                failed.add(feature.column)
        disputed = {tree.features[at].column for at in _with_disputed_markers(features)}
        merged = Coded.of(features)
        # A linear leaf's weights apply to the encoded values.
        linear = {
            node: replace(leaf, features=tuple(f + len(merged.values) for f in leaf.features))
            for node, leaf in tree.outcomes.linear.items()
        }
        restated = replace(
            tree,
            feature=np.append(merged.codes, -1)[tree.feature],
            branches=restater.finished(),
            features=(*merged.values, *(encoded if linear else ())),
            outcomes=replace(tree.outcomes, linear=linear),
            inputs=self.inputs,
            origin=_origin(tree.origin, merged.values),
            pipeline=LivePipeline(self.transform, tree, encoded, self.tracer.categories),
            encoded_column=np.array([*(f.column for f in tree.features), -1])[tree.feature],
        )
        return _Attempt(restated, failed, disputed)


def _with_one_story(columns: list[TracedColumn]) -> Iterator[TracedColumn]:
    """A note speaks of a raw column, so it cannot tell what only some steps do with that."""
    uses: dict[int | None, list[TracedColumn]] = {}
    for column in columns:
        uses.setdefault(column.source, []).extend([column] * (not column.is_indicator))
    disputed = {
        source: _Disputes(
            len({c.filled_with for c in own}) > 1,
            len({c.floor for c in own}) > 1,
        )
        for source, own in uses.items()
    }
    for column in columns:
        disputes = disputed[column.source]
        if disputes.fill and column.filled_with:
            column = replace(column, filled_with=(), met_missing=True)
        if disputes.floor:
            column = replace(column, under_floor_is_missing=False)
        yield column


def _with_disputed_markers(features: Sequence[Feature]) -> list[int]:
    raw = {at: f for at, f in enumerate(features) if f.column >= 0 and not f.made_by}
    ways = Counter(column for column, _ in {(f.column, f.missing_values) for f in raw.values()})
    return [at for at, f in raw.items() if f.missing_values and ways[f.column] > 1]


def _unknown(names: Any, count: int, maker: str) -> list[TracedColumn]:
    names = [f"{maker} output {at}" for at in range(count)] if names is None else names
    return [TracedColumn(str(name), None, made_by=maker) for name in names]


def _origin(origin: Origin, features: Sequence[Feature]) -> Origin:
    """The model's own rule for missing values holds only for those that reach it."""
    unfilled = [f for f in features if not (f.filled_with or f.filled_by)]
    rules = origin.missing_rules if any(not f.categories for f in unfilled) else ()
    if origin.missing_rules and any(f.categories for f in unfilled):
        rules += (MissingRule.CATEGORY_AS_UNSEEN,)
    is_whole = len(unfilled) == len(features) and not any(f.categories for f in features)
    notes = tuple(n for n in origin.notes if is_whole or not isinstance(n, UntaughtMissing))
    return replace(
        origin, source=f"{origin.source} in a Pipeline", notes=notes, missing_rules=rules
    )
