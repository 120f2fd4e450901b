"""A folded tree keeps the splits that explain most."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_digits, make_classification
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from support import job_of


def rare_event(seed):
    return make_classification(6_000, 12, n_informative=6, weights=[0.95], random_state=seed)


DATA = {
    "digits": lambda _: load_digits(return_X_y=True),
    "diabetes": lambda _: load_diabetes(return_X_y=True),
    "rare event": rare_event,
}


def losses(model, X, y):
    """At each node, the errors or the squared error of its own prediction on these rows."""
    reached, value = model.decision_path(X).toarray().astype(bool).T, model.tree_.value[:, 0]
    if hasattr(model, "classes_"):
        return np.array([(y[rows] != own.argmax()).sum() for rows, own in zip(reached, value)])
    return np.array([((y[rows] - own[0]) ** 2).sum() for rows, own in zip(reached, value)])


def least_losses(nodes, loss, most_leaves, node=0):
    """For each number of leaves from 1, the loss of the best subtree that has at most so many."""
    best = np.full(most_leaves, float(loss[node]))
    if nodes.children_left[node] >= 0:
        sides = nodes.children_left[node], nodes.children_right[node]
        left, right = (least_losses(nodes, loss, most_leaves, side) for side in sides)
        for used in range(1, most_leaves):
            best[used:] = np.minimum(best[used:], left[used - 1] + right[: most_leaves - used])
    return best


def gaps(model, X, y, **options):
    """From the best subtree's accuracy or R², at 21, 41 and 61 nodes."""
    loss = losses(model, X, y)
    best = least_losses(model.tree_, loss, 31)
    whole = len(y) if hasattr(model, "classes_") else ((y - y.mean()) ** 2).sum()
    for budget in (21, 41, 61):
        diagram = job_of(model, max_nodes=budget, **options).diagram()
        assert len(diagram) == budget
        yield (loss[diagram.ids[diagram.shape.is_leaf]].sum() - best[budget // 2]) / whole


def unpruned(name, seed, rows=slice(None)):
    X, y = DATA[name](seed)
    kind = DecisionTreeRegressor if name == "diabetes" else DecisionTreeClassifier
    return kind(random_state=seed).fit(X[rows], y[rows]), X, y


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", DATA)
def test_a_fold_is_nearly_the_best_subtree_of_its_size(name, seed):
    assert max(gaps(*unpruned(name, seed))) <= 0.015


@pytest.mark.parametrize("name", ["digits", "rare event"])
def test_data_decides_what_is_kept(name):
    model, X, y = unpruned(name, 0, slice(0, None, 2))
    X, y = X[1::2], y[1::2]
    assert max(gaps(model, X, y, data=X, target=y)) <= 0.015


def test_a_split_that_changes_only_the_rate_comes_before_one_that_changes_nothing():
    X = np.column_stack([np.arange(400) // 200, np.arange(400) // 100 % 2])
    y = np.concatenate([np.arange(100) < rate for rate in (2, 3, 10, 40)])
    text = treeviz.render(DecisionTreeClassifier().fit(X, y), max_nodes=5, direction="right")
    assert "40% True" in text and "2.5% True" in text
