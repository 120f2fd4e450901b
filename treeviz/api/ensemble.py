"""The Ensemble that users hold: a whole model, with the methods that they call."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.analysis.contributions import Contributions, Explainer, why_no_contributions
from treeviz.analysis.reasons import find_reasons
from treeviz.api.answering import class_labels, probabilities
from treeviz.api.drawing import render
from treeviz.api.model_views import ModelExplanation, explanation_of
from treeviz.api.tree import Tree, with_methods
from treeviz.exports.portable.ensembles import ensemble_json
from treeviz.exports.sql.answers import to_sql
from treeviz.model.ensemble import EnsembleData
from treeviz.routing.answers import NO_DEFAULT
from treeviz.routing.route import row_for, table_for
from treeviz.routing.scoring import answers_for, leaf_ids, model_answers
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, quoted
from treeviz.util.text import counted


class NeedsIndex(OptionError, AttributeError):
    """Only one tree has what was asked of a whole model."""


class Ensemble(EnsembleData):
    """A whole model, and a sequence of its trees. Make one with `treeviz.load`."""

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Tree]:
        return map(self.__getitem__, range(self.count))

    def __getitem__(self, index: int) -> Tree:
        if not isinstance(index, Integral):
            raise OptionError(f"a tree's index must be a whole number, not {quoted(index)}")
        return with_methods(self.tree(index))

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of the columns that it takes, in their order."""
        return self.sample.feature_names

    @property
    def classes(self) -> Any:
        """What `predict` chooses from, as an array; None if it gives numbers."""
        return class_labels(self.combination.labels)

    @property
    def best_round(self) -> int | None:
        """The last round that counts, from 0, if early stopping chose one."""
        return self.combination.best_round

    def classify(
        self, row: Any, features: Iterable[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Any:
        """The model's prediction for one row: a mapping, or a sequence with its feature names.

        A value that no branch takes is an error, unless a `default` is given to return.
        """
        answers = answers_for(self, row_for(self.sample, row, features))
        return answers.predictions(default).tolist()[0]

    def predict(
        self, table: Any, features: Iterable[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Array:
        """The model's prediction for each row of an array, frame, sparse matrix or list of rows."""
        blocks = model_answers(self, table_for(self.sample, table, features))
        return np.concatenate([answers.predictions(default) for answers in blocks])

    def predict_proba(self, table: Any, features: Iterable[str] | None = None) -> Any:
        """For each row, the probability of each of `classes`, in the shape its library gives."""
        return probabilities(self, table, features)

    def apply(self, table: Any, features: Iterable[str] | None = None) -> Array:
        """The id of each row's leaf, with a column for each tree."""
        return leaf_ids(self, table_for(self.sample, table, features))

    def contributions(self, table: Any, features: Iterable[str] | None = None) -> Contributions:
        """How far each feature moves each row's raw score from the typical one: exact TreeSHAP."""
        return self._explainer.contributions(table_for(self.sample, table, features))

    def explain(self, row: Any, features: Iterable[str] | None = None) -> ModelExplanation:
        """The row's prediction, what each feature did for it, and the trees that moved it most."""
        explainer = None if why_no_contributions(self) else self._explainer
        return explanation_of(find_reasons(self, explainer, row_for(self.sample, row, features)))

    def to_sql(
        self, dialect: str = "sqlite", *, output: str = "prediction", event: Any = None
    ) -> str:
        """An expression for the prediction, or for the `"probability"` of `event`."""
        return to_sql(self, dialect, output, event)

    def to_json(self) -> str:
        """The portable form, which loads without the library that made the model."""
        return ensemble_json(self)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self)

    def __repr__(self) -> str:
        return f"<Ensemble from {self.source}: {counted(self.count, 'tree')}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"image/svg+xml": render(self, "svg", view="overview"), "text/plain": repr(self)}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name not in ("rules", "n_nodes", "n_leaves", "depth"):
                raise AttributeError(f"'Ensemble' object has no attribute {name!r}")
            raise NeedsIndex(
                f"only one tree has {name}, and this model has {self.count:,}; "
                f"give load an index, or write model[0].{name}"
            )
