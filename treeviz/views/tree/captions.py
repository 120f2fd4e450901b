"""What a tree's subtitles and legend say."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import FoldedTree, Folding, NodeKind
from treeviz.analysis.rows import RoutedRows
from treeviz.model.outcomes import OutcomeKind
from treeviz.scene.captions import Key
from treeviz.util.text import clean, counted
from treeviz.views.tree.styles import ColorScale
from treeviz.wording.clauses import way_to
from treeviz.wording.counts import support_notes
from treeviz.wording.nodes import NodeWords
from treeviz.wording.numbers import DIGITS, percents, short, told_apart
from treeviz.wording.origin import caveat, reading_notes
from treeviz.wording.outcomes import meaning
from treeviz.wording.row import row_outcome
from treeviz.wording.voice import Voice

_KEYED_CLASSES = 30


def subtitles(
    facts: Facts, folding: Folding, folded: FoldedTree, voice: Voice, why_folded: str
) -> Iterator[str]:
    tree, root = facts.tree, folding.root
    if warning := caveat(tree.origin):
        yield warning
    if root:
        yield f"From node #{tree.ids[root]}, where {way_to(facts, root, voice)}"
    if facts.row:
        which = "This row" if facts.row_number is None else f"Row {facts.row_number}"
        alone = " (its path alone)" * folding.request.path_only
        is_answer = tree.origin.stands_alone and tree.outcomes.kind.is_prediction
        verb = "predicted" if is_answer else "this tree gives"
        yield f"{which}{alone}: {verb} {row_outcome(tree, facts.row)}"
    if facts.verdict is not None:
        from treeviz.wording.model import verdict_text  # few drawings need it

        yield verdict_text(facts.verdict)
    if why_folded:
        hidden = int(folded.n_leaves[folded.where(NodeKind.FOLDED, NodeKind.REST)].sum())
        if hidden:
            total = tree.shape.leaf_count[root]
            yield f"Folded {why_folded}: {hidden:,} of {total:,} leaves are hidden"


def bar_keys(facts: Facts, colors: Sequence[str]) -> Iterator[Key]:
    for label, color in list(zip(facts.class_labels, colors))[:_KEYED_CLASSES]:
        yield Key(clean(label).replace("\n", " "), (color,), about_marks=True)
    is_weighted = facts.tree.outcomes.only_weighted and not facts.data
    yield Key(f"bar: {'weighted ' * is_weighted}class shares", about_marks=True)


def node_keys(
    facts: Facts, folded: FoldedTree, words: NodeWords, scale: ColorScale | None, voice: Voice
) -> Iterator[Key]:
    tree, outcomes = facts.tree, facts.tree.outcomes
    if scale:
        signed = outcomes.kind is OutcomeKind.CONTRIBUTION
        low, high = told_apart(scale.low, scale.high, 3, signed)
        yield Key(high, scale.swatches(), f"{meaning(tree)}: {low}", about_marks=True)
    if not outcomes.kind.is_prediction or outcomes.n_outputs > 1:
        yield Key(f"leaf: {meaning(tree)}", only_without_marks=scale is not None)
    if facts.data:
        yield from _data_keys(facts.data, len(folded.where(NodeKind.FOLDED, NodeKind.REST)) > 0)
    else:
        with_shares = any(len(phrases) > 1 for phrases in words.detail.values)
        yield from map(Key, support_notes(tree, with_shares))
    if len(folded.where(NodeKind.FOLDED, NodeKind.MERGED, NodeKind.REST)):
        yield Key("#id: open it with root=id")
    yield from map(Key, reading_notes(tree, voice))


def _data_keys(data: RoutedRows, is_folded: bool) -> Iterator[Key]:
    target = data.target
    if target and not target.classes and not np.isnan(target.values).all():
        span = " to ".join(told_apart(np.nanmin(target.values), np.nanmax(target.values), DIGITS))
        chart = f"chart: target ({span}) against the feature; level lines: means"
    else:
        chart = "chart: rows by feature value; line: threshold"
    yield Key(chart, about_marks=True)
    yield Key("edge width: rows", about_marks=True)
    yield Key(f"n: rows of the data ({data.n_rows:,} in all)")
    if stuck := len(data.routed.stuck):
        reason = data.routed.reason(int(data.routed.stuck[0]))
        yield Key(clean(f"{counted(stuck, 'row')} reached no leaf; in the first, {reason}"))
    if empty := len(data.routed.binding.table.empty_rows):
        yield Key(f"{counted(empty, 'empty row')} left out")
    [mean] = data.mean_scores(np.zeros(1, np.intp))
    overall = "for the unfolded tree" if is_folded else "in all"
    if target and not np.isnan(mean):
        if target.classes:
            yield Key(f"{percents(np.array([mean]))[0]} right {overall}")
        else:
            yield Key(f"MAE: mean absolute error ({short(mean, 3)} {overall})")
