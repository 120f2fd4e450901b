"""From the facts about a tree to a Diagram: folded, worded and styled."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from treeviz.analysis.edges import observe_edges
from treeviz.analysis.figures import Figures
from treeviz.analysis.folding import FoldedTree, Folding, FoldRequest, NodeKind
from treeviz.scene.captions import Key
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, isolated
from treeviz.views.options import Options
from treeviz.views.tree.captions import color_keys, figure_keys, sole_class_key, subtitles
from treeviz.views.tree.charts import Chart, ChartMaker
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.extras import Extras
from treeviz.views.tree.own_labels import own_labels
from treeviz.views.tree.palette import Palette
from treeviz.views.tree.shedding import detail_levels
from treeviz.views.tree.styles import Emphasis, Styler
from treeviz.wording.details import Detail, Details, DetailWording
from treeviz.wording.edges import EdgeLabels, edge_labels
from treeviz.wording.nodes import NodeWords, feature_texts, node_words
from treeviz.wording.row import row_values
from treeviz.wording.voice import Voice


class Look(NamedTuple):
    """One of the ways to show a tree that fitting a page chooses from."""

    budget: int | None = None  # of nodes
    why_folded: str = ""
    level: int = 0  # of detail, from the fullest
    whole_tests: bool = False  # each edge names its feature, in place of the split above it
    each_folded: bool = False  # every split looks folded, though the nodes under it are there
    is_picture: bool = False  # with shades and marks, where a heading draws the eye


class _Worded(NamedTuple):
    """What all the Looks at one number of nodes share."""

    folded: FoldedTree
    words: NodeWords
    edges: EdgeLabels
    details: DetailWording
    charts: Callable[[], Mapping[int, Chart]]


class Presenter:
    def __init__(self, figures: Figures, palette: Palette, options: Options) -> None:
        self.figures, self.facts, self.options = figures, figures.facts, options
        request = FoldRequest(
            options.root,
            options.max_depth,
            options.max_nodes,
            bool(options.merge),
            bool(options.path_only),
        )
        self.folding, self.styler = Folding(self.facts, request), Styler(figures, palette)
        self.levels = detail_levels(options.details, figures)
        self._asked = self.levels[0]
        self._worded = lru_cache(maxsize=4)(self._word)

    def shed_to(self, level: int) -> None:
        """Never show more details than this level has."""
        del self.levels[: min(level, len(self.levels) - 1)]

    def diagram(self, voice: Voice, look: Look) -> Diagram:
        facts, tree = self.facts, self.facts.tree
        worded, details = (
            self._worded(voice, look.budget, look.each_folded),
            self.levels[look.level],
        )
        folded, words, edges, wording, _ = worded
        styler = self._styler_for(folded)
        rates_lead = look.is_picture and self._rates_may_lead
        said = wording.words(details.without_rate_at_ends() if rates_lead else details)
        detail, heading, note = said.running, words.heading, words.note
        subject = Coded.filled("", len(folded.nodes))
        if look.whole_tests:
            heading = _without_features(worded, detail, voice, look.level > 0)
            subject = _subjects(worded)
        if rates_lead:
            heading = heading.put(*wording.rates_at_ends())
        if self.options.label:
            own = own_labels(self.options.label, wording, words.heading, detail)
            at, texts = list(own), Coded.of(own.values())
            heading, detail = heading.put(at, texts), detail.put(at, texts.map(lambda _: ""))
            said = said.without(at)
        if facts.row:
            note = self._with_row_values(worded, look.whole_tests, voice)

        edge = _edge_column(worded, voice)
        shares = self._bars(folded, details)
        emphasis = self._emphasis(folded)
        edge_emphasis = emphasis
        if facts.changes:
            from treeviz.views.tree.differences import with_changes  # few drawings compare

            note, emphasis, edge_emphasis = with_changes(
                facts.changes, folded, note, emphasis, voice
            )
        keys = chain(
            color_keys(
                self.figures,
                styler.palette,
                shares is not None,
                Detail.CHART in details.at_splits,
                voice,
            ),
            [sole_class_key(self.figures, voice)] if rates_lead else (),
            figure_keys(self.figures, styler.palette, folded, details, voice),
            (Key(note, is_needed=True) for note in edges.notes),
        )
        leaves = voice.counted(tree.n_leaves, "{} leaf", "{} leaves")
        return Diagram(
            shape=folded.shape,
            ids=tree.ids[folded.nodes],
            heading=heading,
            detail=detail,
            note=note,
            edge=edge,
            subject=subject,
            on_path=emphasis == Emphasis.ON_PATH,
            styles=cache(partial(styler.styles, folded, words.values, emphasis, edge_emphasis)),
            phrases=cache(said.phrases),
            level=look.level,
            shares=shares,
            class_colors=styler.class_colors,
            charts=worded.charts if Detail.CHART in details.at_splits else dict,
            title=clean(self.options.title or ""),
            subtitles=tuple(subtitles(facts, self.folding, folded, voice, look.why_folded)),
            legend=() if self.options.legend is False else tuple(keys),
            theme=styler.theme,
            description=voice.say("Decision tree with {} and depth {}", leaves, tree.depth),
            extras=Extras(facts, self.folding, folded, edge, wording),
        )

    def joints(self, voice: Voice) -> Coded[str]:
        """For each node, what stands between a feature's name and its edge's words."""
        joint = self._worded(voice, None, False).edges.joint
        return Coded.filled("", len(joint) + 1).put(np.arange(1, len(joint) + 1), joint).merged()

    def _word(self, voice: Voice, budget: int | None, each_folded: bool) -> _Worded:
        facts = self.facts
        if each_folded:
            opened = self._worded(voice, budget, False)
            folded = opened.folded.each_folded()
            words = node_words(facts, folded, voice)
            details = DetailWording(self.figures, folded, words.values, voice)
            return _Worded(folded, words, opened.edges, details, dict)
        folded = self.folding.to(budget)
        words = node_words(facts, folded, voice)
        observed = observe_edges(facts.tree, folded.nodes[1:], facts.shown_rows, bool(facts.data))
        edges = edge_labels(observed, voice)
        charts = cache(partial(self._charts, folded, edges, voice))
        return _Worded(
            folded, words, edges, DetailWording(self.figures, folded, words.values, voice), charts
        )

    @cached_property
    def _rates_may_lead(self) -> bool:
        """One class on every leaf, the riskiest included, would say the opposite of the rates."""
        tree, options = self.facts.tree, self.options
        is_known = tree.outcomes.n_outputs == 1 and tree.has_answer[tree.shape.is_leaf].all()
        needs_classes = self.facts.changes or options.label or options.merge or tree.n_nodes == 1
        has_rates = self.figures.only_rates_differ and Detail.RATE in self._asked.at_ends
        return bool(has_rates and is_known and not needs_classes)

    def _styler_for(self, folded: FoldedTree) -> Styler:
        """A tiny leaf that is folded away must not set the scale for the nodes that show."""
        palette, is_alone = self.styler.palette, not (self.facts.changes or self.options.path_only)
        if is_alone and palette.by_rate and len(folded.nodes) < self.facts.tree.n_nodes:
            shown = folded.nodes[folded.kind != NodeKind.REST]
            return Styler(self.figures, palette.with_rates_of(shown))
        return self.styler

    def _emphasis(self, folded: FoldedTree) -> Array:
        if self.facts.row is None:
            return np.full(len(folded.nodes), Emphasis.NORMAL)
        return np.where(self.folding.on_path[folded.nodes], Emphasis.ON_PATH, Emphasis.QUIET)

    def _with_row_values(self, worded: _Worded, whole_tests: bool, voice: Voice) -> Coded[str]:
        """Each goes with the name of its feature: in the split, or after the edge out of it."""
        assert self.facts.row is not None
        nodes, edges = worded.folded.nodes, worded.edges
        steps = np.flatnonzero(self.folding.on_path[nodes])
        splits, taken = steps[:-1], steps[1:] - 1
        values = row_values(
            self.facts.tree, self.facts.row, nodes[splits], edges.threshold[taken], voice
        )
        values = list(map(edges.only_value.get, taken.tolist(), values))
        notes = Coded.of(voice.say("row's value: {}", value) for value in values)
        return worded.words.note.put(steps[1:] if whole_tests else splits, notes)

    def _bars(self, folded: FoldedTree, details: Details) -> Array | None:
        """A split that has a chart needs no bar."""
        data = self.facts.data
        if Detail.BAR not in details.at_ends or (self.styler.theme.plain_leaves and not data):
            return None
        shares = self.figures.shares(folded.nodes)
        has_charts = data and Detail.CHART in details.at_splits
        if shares is not None:
            shares[folded.where(NodeKind.REST, *[NodeKind.SPLIT] * bool(has_charts))] = 0
        return shares

    def _charts(self, folded: FoldedTree, edges: EdgeLabels, voice: Voice) -> Mapping[int, Chart]:
        if self.facts.data is None:
            return {}
        maker = ChartMaker(self.figures, self.facts.data, voice)
        emphasis = self._emphasis(folded)
        inks = cache(partial(self.styler.chart_inks, maker.n_classes))
        numbers = dict(zip(folded.nodes[1:].tolist(), edges.number))
        answers = dict(
            zip(folded.nodes[1:][list(edges.only_value)].tolist(), edges.only_value.values())
        )
        charts = {
            at: maker.chart(int(folded.nodes[at]), inks(Emphasis(emphasis[at])), numbers, answers)
            for at in folded.where(NodeKind.SPLIT).tolist()
        }
        return {at: chart for at, chart in charts.items() if chart}


def _edge_column(worded: _Worded, voice: Voice) -> Coded[str]:
    folded = worded.folded
    n_nodes, rests = len(folded.nodes), folded.where(NodeKind.REST)
    column = Coded.filled("", n_nodes).put(np.arange(1, n_nodes), worded.edges.text)
    counts = folded.n_branches[rests].tolist()
    return column.put(rests, Coded.of(voice.say("{} more", f"{count:,}") for count in counts))


def _subjects(worded: _Worded) -> Coded[str]:
    folded, tree = worded.folded, worded.details.figures.tree
    n_nodes, rests = len(folded.nodes), folded.where(NodeKind.REST)
    names = feature_texts(tree, tree.shape.parent[folded.nodes[1:]]).map(isolated)
    subjects = names.pair(worded.edges.joint.put(rests - 1, Coded.filled(": ", len(rests)))).map(
        "".join
    )
    return Coded.filled("", n_nodes).put(np.arange(1, n_nodes), subjects)


def _without_features(
    worded: _Worded, detail: Coded[str], voice: Voice, is_lean: bool
) -> Coded[str]:
    """The root keeps its feature if it has nothing else to say, and room is no object."""
    folded, splits = worded.folded, worded.folded.where(NodeKind.SPLIT)
    blank = splits if is_lean else splits[1:]
    heading = worded.words.heading.put(blank, Coded.filled("", len(blank)))
    if is_lean or not (len(splits) and detail[0]):
        return heading
    whose = voice.say("these rows") if folded.nodes[0] else voice.say("all rows")
    return heading.put([0], Coded.of([whose]))
