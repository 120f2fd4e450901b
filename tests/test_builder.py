"""TreeBuilder, used as a plugin would use it."""

import json

import pytest

import treeviz
from treeviz import TreevizError
from treeviz.plugins import Branch, Comparison, Precision, TreeBuilder

YOUNG, OLD = Branch(Comparison.AT_MOST, 30), Branch(Comparison.ABOVE, 30, missing=True)


def loans(**details):
    """The nodes are added level by level, which is not preorder."""
    builder = TreeBuilder("a test", ["id", "age", "city"], **details)
    root = builder.split("age")
    young = builder.split(2, root, YOUNG)
    return builder, [
        (root, OLD),
        (young, Branch(values=("Lima", "Oslo"))),
        (young, Branch(other=True)),
    ]


def test_class_counts_missing_values_and_categories():
    builder, places = loans(classes=["no", "yes"])
    for label, place, counts in zip(["no", "yes", "no"], places, [(50, 0), (5, 15), (24, 6)]):
        builder.leaf(label, *place, class_counts=counts)
    tree = treeviz.load(builder.build())
    rows = [[1, None, "Lima"], [2, 30, "Oslo"], [3, 30, "Pune"], [4, 31, "Lima"]]
    for found in (tree, treeviz.load(json.loads(tree.to_json()))):
        assert found.apply(rows).tolist() == [2, 3, 4, 2]
        assert list(map(str, found.rules())) == [
            "if age ≤ 30 and city is in {Lima, Oslo} then yes (n=20, 75% right)",
            "if age ≤ 30 and city is not in {Lima, Oslo} then no (n=30, 80% right)",
            "if (age > 30 or missing) then no (n=50)",
        ]
    assert "≤ 30 → no (42% yes, n=50, 50% of rows)" in treeviz.render(
        tree, max_depth=1, direction="right"
    )


def test_regression_leaves_may_be_whole_numbers():
    builder, places = loans(regression=True)
    for value, place, count in zip([7, 10, 20], places, [5, 3, 1]):
        builder.leaf(value, *place, count=count)
    tree = treeviz.load(builder.build())
    assert tree.classify({"age": 20, "city": "Rome"}) == 20
    assert "≈ 12.5 (n=4, 44% of rows)" in treeviz.render(tree, max_depth=1, direction="right")


def test_a_folded_node_takes_the_class_of_most_of_its_rows():
    builder, places = loans()
    for label, place, count in zip("abc", places, [1, 2, 9]):
        builder.leaf(label, *place, count=count)
    assert "≤ 30 → c (n=11, 92% of rows)" in treeviz.render(
        builder.build(), max_depth=1, direction="right"
    )


def test_a_format_that_rounds_to_float32():
    builder = TreeBuilder("a test", ["age"], precision=Precision.FLOAT32)
    root = builder.split("age")
    builder.leaf("young", root, YOUNG)
    builder.leaf("old", root, OLD)
    assert treeviz.load(builder.build()).classify([30.0000001]) == "young"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda b: None, "starts with its root"),
        (lambda b: b.split("age"), "needs a child"),
        (lambda b: b.leaf("no", b.leaf("no")), "a leaf can have none"),
        (lambda b: (b.leaf("no"), b.leaf("no")), "needs a parent"),
        (lambda b: b.leaf("no", b.split("height"), YOUNG), "'height', which is not a feature"),
        (lambda b: b.leaf("maybe"), "must predict one of"),
        (lambda b: b.leaf("no", class_counts=[1]), "a number for each"),
        (lambda b: (b.leaf("no", b.split("age"), YOUNG, 3), b.leaf("no", 0, OLD)), "every leaf"),
        (lambda b: b.leaf("no", b.split("age"), YOUNG._replace(threshold=None)), "no number"),
    ],
)
def test_mistakes_are_named(steps, message):
    builder = TreeBuilder("a test", ["age"], classes=["no", "yes"])
    with pytest.raises(TreevizError, match=message):
        steps(builder)
        builder.build()
