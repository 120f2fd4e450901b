"""The Tree that users hold: the stored tree, with the methods that they call."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

from treeviz.analysis.contributions import Contributions, Explainer
from treeviz.analysis.gathering import gather_facts
from treeviz.api.answering import class_labels, probabilities
from treeviz.api.drawing import render
from treeviz.api.reading import read_data
from treeviz.api.rules import Rules
from treeviz.exports.portable.writing import to_json
from treeviz.exports.sql.answers import to_sql
from treeviz.model.ensemble import EnsembleData, as_ensemble
from treeviz.model.naming import name_features
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.walk import read_leaf
from treeviz.routing.answers import NO_DEFAULT
from treeviz.routing.plain_rows import plain_predictions
from treeviz.routing.route import route_row, route_table, table_for
from treeviz.tables.options import TableOptions
from treeviz.util.columns import Array
from treeviz.util.text import counted
from treeviz.views.options import Options
from treeviz.views.voices import Formats, voice_of
from treeviz.wording.explanation import Explanation, explain_row

_NOTEBOOK_NODES = 5_000  # a picture of more would stall a notebook that only named the tree


class Tree(TreeData):
    """An immutable decision tree. Make one with `treeviz.load`."""

    @staticmethod
    def leaf(label: object) -> "Tree":
        """A tree of one node, which gives `label` for every row."""
        return with_methods(read_leaf(label))

    def classify(
        self, row: Any, features: Iterable[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Any:
        """The prediction for one row: a mapping, or a sequence with its feature names.

        A value that no branch takes is an error, unless a `default` is given to return.
        """
        found = plain_predictions(self, row) if features is None else []
        return (found or route_row(self, row, features).answers().predictions(default).tolist())[0]

    def predict(
        self, table: Any, features: Iterable[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Array:
        """A prediction for each row of an array, frame, sparse matrix or list of rows."""
        return route_table(self, table, features).answers().predictions(default)

    def predict_proba(self, table: Any, features: Iterable[str] | None = None) -> Any:
        """For each row, its leaf's share of each of `classes`. Several outputs give a list."""
        return probabilities(self._alone, table, features)

    def contributions(self, table: Any, features: Iterable[str] | None = None) -> Contributions:
        """How far each feature moves each row's output from the typical one: exact TreeSHAP."""
        return self._explainer.contributions(table_for(self, table, features))

    @property
    def classes(self) -> Any:
        """What `predict` chooses from, as an array; None if it gives numbers."""
        return class_labels(self.outcomes.labels)

    @cached_property
    def _alone(self) -> EnsembleData:
        return as_ensemble(self)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._alone)

    def apply(self, table: Any, features: Iterable[str] | None = None) -> Array:
        """The id of each row's leaf."""
        return self.ids.take(route_table(self, table, features).leaves())

    def explain(
        self,
        row: Any,
        features: Iterable[str] | None = None,
        *,
        formats: Formats | None = None,
        event: Any = None,
    ) -> Explanation:
        """Each test that the row meets, with its value, its leaf, and the reason in a sentence."""
        voice = voice_of(self, Options(formats=formats))
        return explain_row(route_row(self, row, features), voice, event)

    def rules(
        self,
        data: Any = None,
        target: Any = None,
        *,
        feature_names: Mapping[str, str] | None = None,
        formats: Formats | None = None,
        event: Any = None,
    ) -> Rules:
        """One if-then rule for each leaf. With `data` or `event`, a table of segments by rate."""
        options = Options(data=data, target=target, formats=formats)
        tree = self if feature_names is None else name_features(self, feature_names)
        if isinstance(data, str | os.PathLike):
            named = TableOptions(target=target if isinstance(target, str) else None)
            data = read_data(Path(data), tree, named)
        facts = gather_facts(tree, None, data, target)
        return Rules(facts, voice_of(facts.tree, options), event)

    def to_sql(
        self, dialect: str = "sqlite", *, output: str = "prediction", event: Any = None
    ) -> str:
        """An expression for the prediction, a `"probability"` or the `"leaf"`'s id."""
        return to_sql(self, dialect, output, event)

    def to_json(self) -> str:
        """The portable form, which loads without the library that made the tree."""
        return to_json(self)

    def __repr__(self) -> str:
        leaves = counted(self.n_leaves, "leaf", "leaves")
        size = f"{counted(self.n_nodes, 'node')}, {leaves}, depth {self.depth}"
        return f"<Tree from {self.origin.source}: {size}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        if self.n_nodes > _NOTEBOOK_NODES:
            return {"text/plain": f"{self!r}\nExplore it with treeviz.show(tree, format='html')"}
        return {"image/svg+xml": render(self, "svg"), "text/plain": repr(self)}


def with_methods(stored: TreeData) -> Tree:
    if isinstance(stored, Tree):
        return stored
    return Tree(**{column.name: getattr(stored, column.name) for column in fields(stored)})
