"""Predicates and rule conditions, against plain evaluation and against routing."""

import math
import random

import numpy as np
import pandas as pd
import pytest

import treeviz
from support import SAVED
from treeviz import AnyOf, Interval, NoneOf, OneOf
from treeviz.model.predicates import any_of, between, both

CUTS = [-math.inf, 1, 2, 3, math.inf]
VALUES = [0, 1, 1.5, 2, 2.5, 3, 4, "a", "b", "c"]


def random_test(rng):
    listed = tuple(rng.sample([1, 2.5, 3, "a", "b"], rng.randrange(4)))
    low, middle, high = sorted(rng.choices(CUTS, k=3))
    first = between(low, middle, rng.random() < 0.5, rng.random() < 0.5)
    return rng.choice(
        [
            OneOf(listed),
            NoneOf(listed),
            first,
            both(first, NoneOf(listed)),
            any_of([first, between(high, math.inf, False, True), OneOf(("c",))]),
        ]
    )


@pytest.mark.parametrize("seed", range(10))
def test_merged_tests_hold_where_both_parts_do(seed):
    rng = random.Random(seed)
    for _ in range(300):
        first, second = random_test(rng), random_test(rng)
        expected = [first.holds(value) and second.holds(value) for value in VALUES]
        assert list(map(both(first, second).holds, VALUES)) == expected, (first, second)


def leaves_by_conditions(tree, row):
    return [
        rule.leaf for rule in tree.rules() if all(c.holds(row[c.feature]) for c in rule.conditions)
    ]


@pytest.mark.parametrize(
    "name",
    ["classifier", "xgboost", "lightgbm", "histogram-boosting", "pipeline", "pipeline-sparse"],
)
def test_conditions_are_exact_at_their_own_cuts(name):
    tree, rows = treeviz.load(SAVED / f"{name}.json"), pd.read_csv(SAVED / "rows.csv")
    rows = rows.to_dict("records")[:40]
    conditions = {c for rule in tree.rules() for c in rule.conditions}
    cuts = {(c.feature, c.test.high) for c in conditions if isinstance(c.test, Interval)}
    rows += [
        {**row, feature: value}
        for feature, cut in cuts
        if cut < math.inf
        for value in (np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf))
        for row in rows[:8]
    ]
    assert len(rows) > 40
    assert [leaves_by_conditions(tree, row) for row in rows] == tree.apply(rows)[:, None].tolist()


def test_conditions_hold_real_values():
    [city, pay, _] = treeviz.load(SAVED / "lightgbm.json").rules()[0].conditions
    assert (city.feature, city.test, city.missing) == ("city", OneOf(("Lima", "Rome")), False)
    assert pay.test == Interval(high=46.205000000000005)
    assert treeviz.load({"k": {7: "a", True: "b"}}).rules()[0].conditions[0].test == OneOf((7,))


@pytest.mark.parametrize("seed", range(40))
def test_odd_hand_made_splits_route_as_their_rules_say(seed):
    rng = random.Random(seed)

    def node(depth):
        if not depth:
            return {"label": "leaf"}
        keys = [f"{sign}{cut}" for sign in ("<", "<=", ">", ">=") for cut in (1, 2, 3)]
        keys = rng.sample([*keys, 0, 2, 2.5, None], rng.randint(1, 4))
        split = {"feature": rng.choice("xy"), "children": {key: node(depth - 1) for key in keys}}
        return split | ({"default": node(depth - 1)} if rng.random() < 0.5 else {})

    tree, numbers = treeviz.load(node(2)), [0, 1, 1.5, 2, 2.5, 3, 4, None]
    for row in ({"x": x, "y": y} for x in numbers for y in numbers):
        reached = tree.classify(row, default=None) and tree.apply([row]).tolist()
        assert leaves_by_conditions(tree, row) == (reached or []), row


def test_a_listed_value_goes_before_the_thresholds_around_it():
    rules = treeviz.load({"x": {0: "none", "<=5": "few", ">5": "many"}}).rules()
    assert rules[1].conditions[0].test == Interval(high=5, excluded=(0,))
    assert str(rules[1]) == "if (x ≤ 5 except 0) then few"
    sparse = treeviz.load(SAVED / "pipeline-sparse.json").rules()
    assert isinstance(sparse[2].conditions[1].test, AnyOf)


@pytest.mark.parametrize("seed", range(30))
def test_of_ranges_that_overlap_or_leave_gaps_the_first_that_holds_takes_a_number(seed):
    rng = np.random.default_rng(seed)
    ranges = list(dict.fromkeys(map(tuple, np.sort(rng.integers(0, 20, (6, 2))).tolist())))
    tree = treeviz.load({"x": {f"{low}..{high}": f"{low} to {high}" for low, high in ranges}})
    for x in np.arange(-1, 21, 0.5).tolist():
        first = [f"{low} to {high}" for low, high in ranges if low <= x <= high][:1]
        assert [tree.classify({"x": x}, default=None)] == (first or [None])
        assert [rule.prediction for rule in tree.rules() if rule.conditions[0].holds(x)] == first
