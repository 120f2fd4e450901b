"""The short way that `classify` takes for plain numbers gives what the long way gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

import treeviz
from treeviz.routing.plain_rows import plain_predictions

NAMES = ["a", "b", "c"]
RANDOM = np.random.default_rng(3)
X = pd.DataFrame(RANDOM.normal(0, 9, (300, 3)).round(1), columns=NAMES)
Y = RANDOM.integers(0, 3, 300)
MODELS = {
    "classes": lambda: DecisionTreeClassifier(random_state=0).fit(X, np.array(list("xyz"))[Y]),
    "unnamed": lambda: DecisionTreeClassifier(random_state=0).fit(X.to_numpy(), Y),
    "outputs": lambda: DecisionTreeRegressor(random_state=0).fit(X, np.column_stack([Y, -Y])),
    "xgboost": lambda: XGBRegressor(n_estimators=1).fit(X, Y),
    "lightgbm": lambda: LGBMRegressor(n_estimators=1, verbose=-1).fit(X, Y),
    "scaled": lambda: make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(X, Y),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_plain_row_gets_what_a_table_of_it_gets(name):
    tree = treeviz.load(MODELS[name](), index=0)
    cuts = tree.edge_cuts[tree.branches.compares]
    values = [*cuts, *np.nextafter(cuts, np.inf), *np.round(cuts), np.nan, 0.0]
    n_short = 0
    for row in np.random.default_rng(0).choice(values, (150, 3)):
        whole = [int(value) if value.is_integer() else value for value in row.tolist()]
        forms = (row, row.astype(np.float32), whole, tuple(row), dict(zip(tree.inputs.names, row)))
        for form in forms:
            table = form[None] if isinstance(form, np.ndarray) else [form]
            [expected], found = tree.predict(table).tolist(), tree.classify(form)
            assert (found, type(found)) == (expected, type(expected))
            n_short += bool(plain_predictions(tree, form))
    assert n_short >= 450


@pytest.mark.parametrize("name", [name for name in MODELS if name != "unnamed"])
def test_a_row_of_a_frame_gets_what_the_frame_gets(name):
    tree = treeviz.load(MODELS[name](), index=0)
    cuts = tree.edge_cuts[tree.branches.compares]
    values = [*cuts, *np.nextafter(cuts, np.inf), np.nan]
    table = pd.DataFrame(np.random.default_rng(0).choice(values, (40, 3)), columns=NAMES)
    mixed = table.assign(a=table.a > 0, b=table.b.fillna(0).astype(int), note="words")
    n_short = 0
    for frame in (
        table,
        table[NAMES[::-1]],
        table.astype(np.float32),
        mixed,
        table.add_suffix(" "),
    ):
        for at, expected in enumerate(tree.predict(frame).tolist()):
            for row in (frame.iloc[at], frame[at : at + 1]):
                assert tree.classify(row) == expected
                n_short += bool(plain_predictions(tree, row))
    assert n_short >= 120


@pytest.mark.parametrize(
    "row", [[1.0, 2.0], ["high"] * 3, {"d": 1.0}, np.ones((2, 3)), X[:2], X.iloc[0].add_prefix("x")]
)
def test_a_bad_row_is_still_refused(row):
    with pytest.raises(treeviz.TreevizError):
        treeviz.load(MODELS["classes"]()).classify(row)


def test_a_tree_that_has_classified_can_be_pickled():
    tree = treeviz.load(MODELS["classes"]())
    found = tree.classify([1.0, 2.0, 3.0])
    assert pickle.loads(pickle.dumps(tree)).classify([1.0, 2.0, 3.0]) == found
