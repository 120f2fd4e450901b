"""What the readers of several libraries need."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treeviz.model.binary import CategorySplit
from treeviz.model.schema import Coding, Feature, Inputs
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError, quoted


def set_bits(words: Any) -> list[int]:
    """Only the words that hold a bit are unpacked, since an id of a billion makes a long set."""
    words = np.asarray(words, "<u4")
    filled = np.flatnonzero(words)
    word, bit = np.nonzero(np.unpackbits(words[filled, None].view(np.uint8), 1, bitorder="little"))
    codes: list[int] = (filled[word] * 32 + bit).tolist()
    return codes


def codes_by_column(chosen: Mapping[int, list[int]], feature: Array) -> dict[int, list[int]]:
    """All the codes that splits name, from those of each split."""
    named: dict[int, list[int]] = {}
    for node, codes in chosen.items():
        named.setdefault(int(feature[node]), []).extend(codes)
    return named


def category_split(
    feature: Feature, codes: Iterable[int], left: bool, unseen_left: bool
) -> CategorySplit:
    """`codes` go to one side. A feature without names lists only the codes that splits name."""
    if feature.coding in (Coding.CODE, Coding.ARRAY_CODE, Coding.UNNAMED_CODE):
        codes = np.searchsorted(feature.categories, list(codes)).tolist()
    return CategorySplit.of(codes, len(feature.categories), left=left, unseen_left=unseen_left)


def missing_sides(columns: Array, goes_left: Array) -> tuple[bool, set[int]]:
    """Whether XGBoost's untaught missing numbers go left, and the columns on which some do not.

    The side depends on the tree method, which is not saved. It shows in the columns whose splits
    all agree.
    """
    lefts, rights = ({*columns[goes_left == side].tolist()} for side in (1, 0))
    usually_left = len(lefts - rights) > len(rights - lefts)
    return usually_left, rights if usually_left else lefts


def model_inputs(names: Sequence[Any] | None, count: int, **details: Any) -> Inputs:
    if not 0 <= count <= 100_000_000 or (names is not None and len(names) not in (0, count)):
        raise SourceError("the model's features and their names do not agree")
    if names is None or not len(names):
        return Inputs(Inputs.placeholders(count), named=False, **details)
    return Inputs(tuple(map(str, names)), **details)


def classes_for(n_scores: int, one_of_many: bool) -> tuple[tuple[int, ...], ...]:
    """Unnamed classes: one for each score, or a no and a yes for each."""
    return (tuple(range(n_scores)),) if one_of_many else ((0, 1),) * n_scores


def unknown_objective(name: str, with_several: bool = False) -> str:
    several = " with several outputs" * with_several
    return f"treeviz cannot reproduce the objective {quoted(name)}{several}"
