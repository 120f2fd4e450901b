"""The models inside wrappers, seen from outside."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from treeviz.model.sources import Committee, Model, Whole, Wrapper
from treeviz.model.tree import TreeData
from treeviz.util.text import with_article


def seen_through(inner: Model, wrapper: Wrapper) -> Model:
    restate, inner_whole = wrapper.restate, inner.whole
    if restate is None:
        return inner

    def whole() -> Whole:
        assert inner_whole is not None
        forest, combination = inner_whole()
        if combination.live and wrapper.transform:
            combination = replace(combination, live=combination.live.behind(wrapper.transform))
        return Whole(forest and restate(forest), combination)

    return Model(inner.count, lambda index: restate(inner.tree(index)), inner_whole and whole)


def in_committee(members: Sequence[Model], committee: Committee) -> Model:
    """The members' trees are numbered on from one member to the next."""
    *starts, count = accumulate((member.count for member in members), initial=0)

    def placed(tree: TreeData, index: int) -> TreeData:
        source = f"{tree.origin.source} in {with_article(committee.name)}"
        origin = replace(tree.origin, source=source, index=index, count=count, is_wrapped=True)
        return replace(tree, origin=origin)

    def tree(index: int) -> TreeData:
        member = bisect_right(starts, index) - 1
        return placed(members[member].tree(index - starts[member]), index)

    def whole() -> Whole:
        if not committee.keeps_scores:
            return Whole(None, committee.combination)
        from treeviz.model.ensemble import whole_of  # a drawing of one tree does without it

        forest, inner = whole_of(members[0])
        own = committee.combination
        if forest is None or inner.refusal:
            return Whole(None, own)
        return Whole(placed(forest, 0), replace(inner, classes=own.classes, live=own.live))

    return Model(count, tree, whole)
