"""What a tree's subtitles and legend say."""

from collections.abc import Iterator

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.analysis.folding import FoldedTree, Folding, NodeKind
from treeviz.analysis.rows import RoutedRows
from treeviz.model.outcomes import OutcomeKind, SupportKind
from treeviz.scene.captions import Key
from treeviz.util.text import clean
from treeviz.views.tree.palette import ColorScale, Palette
from treeviz.wording.clauses import way_to
from treeviz.wording.counts import support_name
from treeviz.wording.details import Detail, Details
from treeviz.wording.numbers import DIGITS, percents, rate_percents, told_apart
from treeviz.wording.origin import caveat, reading_notes
from treeviz.wording.outcomes import amount_texts, class_name, meaning
from treeviz.wording.row import row_name, row_outcome, stuck_text
from treeviz.wording.voice import PREDICTION, Voice

_KEYED_CLASSES = 30


def subtitles(
    facts: Facts, folding: Folding, folded: FoldedTree, voice: Voice, why_folded: str
) -> Iterator[str]:
    tree, root, say = facts.tree, folding.root, voice.say
    if warning := caveat(tree.origin, voice):
        yield warning
    if facts.changes:
        score = facts.data and overall_score(facts.data, len(folded.nodes) < tree.n_nodes, voice)
        yield ", ".join(
            filter(None, [voice.counted(tree.n_leaves, "{} leaf", "{} leaves"), score or ""])
        )
    if root:
        yield say("From node #{}, where {}", tree.ids[root], way_to(facts, root, voice))
    if facts.row:
        which = row_name(facts.row_number, voice)
        which += say(" (its path alone)") * folding.request.path_only
        outcome = row_outcome(tree, facts.row, voice)
        if tree.origin.stands_alone and tree.outcomes.kind.is_prediction:
            yield say("{}: predicted {}", which, outcome)
        else:
            yield say("{}: this tree gives {}", which, outcome)
    if facts.verdict is not None:
        from treeviz.wording.model import verdict_text  # few drawings need it

        yield verdict_text(facts.verdict, voice)
    hidden = int(folded.n_leaves[folded.where(NodeKind.FOLDED, NodeKind.REST)].sum())
    if why_folded and hidden:
        counts = f"{hidden:,}", f"{tree.shape.leaf_count[root]:,}"
        yield say("Folded {}: {} of {} leaves are hidden", voice.respelled(why_folded), *counts)


def color_keys(
    figures: Figures, palette: Palette, has_bars: bool, has_charts: bool, voice: Voice
) -> Iterator[Key]:
    facts, scale, say = figures.facts, palette.scale, voice.say
    has_purity = (
        palette.is_shaded and not scale and figures.shares(np.zeros(1, np.intp)) is not None
    )
    if has_bars or has_purity or (has_charts and facts.data and facts.data.target):
        for label, color in list(zip(facts.class_labels, palette.class_colors(facts)))[
            :_KEYED_CLASSES
        ]:
            yield Key(clean(label).replace("\n", " "), (color,), about_marks=True)
    if scale and scale.low < scale.high:
        event = figures.event if palette.by_rate else None
        yield scale_key(facts, scale, event, voice)._replace(about_marks=True)
    if has_bars:
        bar = say("bar: weighted class shares") if figures.is_weighted else say("bar: class shares")
        yield Key(bar, about_marks=True)
    if has_purity:
        yield Key(say("shade: purity"), about_marks=True)


def scale_key(facts: Facts, scale: ColorScale, event: int | None, voice: Voice) -> Key:
    """Of the event's rate, or with no event of the numbers at the leaves."""
    ends = np.array([scale.low, scale.high])
    if event is not None:
        subject = voice.say("rate of {}", class_name(facts.class_labels[event], voice))
        low, high = rate_percents(ends).tolist()
    else:
        subject, is_signed = (
            meaning(facts.tree, voice),
            facts.tree.outcomes.kind is OutcomeKind.CONTRIBUTION,
        )
        low, high = told_apart(scale.low, scale.high, 3, is_signed)
        if voice.format_for(PREDICTION):
            low, high = amount_texts(ends, voice)
    return Key(high, scale.swatches(), f"{subject}: {low}")


def sole_class_key(figures: Figures, voice: Voice) -> Key:
    """For a tree whose leaves all name one class. Its last node is a leaf."""
    label = figures.facts.class_labels[int(figures.outcomes.values[-1, 0])]
    return Key(voice.say("every leaf predicts {}", class_name(label, voice)), is_needed=True)


def figure_keys(
    figures: Figures, palette: Palette, folded: FoldedTree, details: Details, voice: Voice
) -> Iterator[Key]:
    tree, outcomes, say = figures.tree, figures.outcomes, voice.say
    if not outcomes.kind.is_prediction or outcomes.n_outputs > 1:
        has_scale = palette.scale is not None and palette.scale.low < palette.scale.high
        yield Key(say("leaf: {}", meaning(tree, voice)), only_without_marks=has_scale)
    if palette.most_rows and len(folded.nodes) > 1:
        kind = figures.support_kind
        what = say("rows") if kind is SupportKind.SAMPLES else support_name(kind, voice)
        yield Key(say("edge width: {}", what), about_marks=True)
    if Detail.COUNT in details.at_ends and figures.counts(folded.nodes[:1]) is not None:
        yield Key(_count_key(figures, voice))
        if Detail.SHARE in details.at_ends and figures.support_kind.has_shares:
            yield Key(say("(%): share of them all"), about_marks=True)
    if figures.data:
        is_folded = len(folded.where(NodeKind.FOLDED, NodeKind.REST)) > 0
        yield from _data_keys(figures.data, Detail.CHART in details.at_splits, voice)
        if not figures.facts.changes and (score := overall_score(figures.data, is_folded, voice)):
            yield Key(score)
    if len(folded.where(NodeKind.FOLDED, NodeKind.MERGED, NodeKind.REST)):
        yield Key(say("#: the node's id"))
    if len(folded.where(NodeKind.CUT_OFF)):
        yield Key(say("cut off: the file leaves out the rest of that branch"))
    yield from (Key(note, is_needed=True) for note in reading_notes(tree, voice))


def _count_key(figures: Figures, voice: Voice) -> str:
    if figures.data:
        return voice.say("n: rows of the data ({} in all)", f"{figures.data.n_rows:,}")
    return {
        SupportKind.SAMPLES: voice.say("n: training samples"),
        SupportKind.PERCENT: voice.say("rows: training samples"),
        SupportKind.COVER: voice.say("cover: sum of hessians, not a count"),
        SupportKind.WEIGHT: voice.say("weight: total weight of training rows"),
    }[figures.support_kind]


def _data_keys(data: RoutedRows, has_charts: bool, voice: Voice) -> Iterator[Key]:
    target, say = data.target, voice.say
    if has_charts and target and not target.classes and not np.isnan(target.values).all():
        ends = told_apart(np.nanmin(target.values), np.nanmax(target.values), DIGITS)
        yield Key(
            say("chart: target ({} to {}) against the feature; level lines: means", *ends),
            about_marks=True,
        )
    elif has_charts:
        yield Key(say("chart: rows by feature value"), about_marks=True)
    if stuck := stuck_text(data, voice):
        yield Key(stuck, is_needed=True)
    if empty := len(data.routed.binding.table.empty_rows):
        yield Key(voice.counted(empty, "{} empty row left out", "{} empty rows left out"))


def overall_score(data: RoutedRows, is_folded: bool, voice: Voice) -> str:
    """Empty without a target."""
    [mean], say = data.mean_scores(np.zeros(1, np.intp)), voice.say
    if data.target is None or np.isnan(mean):
        return ""
    overall = say("for the unfolded tree") if is_folded else say("in all")
    if len(data.routed.stuck):
        overall = say("of the rows that reach a leaf")
        overall = say("{}, unfolded", overall) if is_folded else overall
    if data.target.classes:
        return say("{} right {}", percents(np.array([mean]))[0], overall)
    return say(
        "MAE: mean absolute error ({} {})", amount_texts(np.array([mean]), voice, 3)[0], overall
    )
