"""From the facts about a tree to a Diagram: folded, worded and styled."""

from collections.abc import Mapping
from functools import cache, partial
from itertools import chain

import numpy as np

from treeviz.analysis.edges import observe_edges
from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import FoldedTree, Folding, FoldRequest, NodeKind
from treeviz.model.predictions import predictions_at
from treeviz.scene.captions import Key
from treeviz.scene.themes import THEMES
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, counted
from treeviz.views.options import NodeInfo, Options
from treeviz.views.tree.captions import bar_keys, node_keys, subtitles
from treeviz.views.tree.charts import Chart, ChartMaker
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.extras import Extras
from treeviz.views.tree.styles import Emphasis, Styler
from treeviz.wording.counts import Phrases
from treeviz.wording.edges import EdgeLabels, edge_labels
from treeviz.wording.nodes import NodeWords, node_words
from treeviz.wording.row import row_values
from treeviz.wording.voice import Voice


class Presenter:
    def __init__(self, facts: Facts, options: Options) -> None:
        self.facts, self.options = facts, options
        self.theme = THEMES[options.theme or "default"]
        request = FoldRequest(
            options.root,
            options.max_depth,
            options.max_nodes,
            bool(options.merge),
            bool(options.path_only),
        )
        self.folding = Folding(facts, request)
        self.styler = Styler(facts, self.theme, options.class_colors)

    def diagram(self, voice: Voice, budget: int | None = None, why_folded: str = "") -> Diagram:
        """With at most `budget` nodes; `why_folded` tells the reader why that was needed."""
        facts, tree, folded = self.facts, self.facts.tree, self.folding.to(budget)
        words, emphasis = node_words(facts, folded, voice), self._emphasis(folded)
        observed = observe_edges(
            tree, folded.nodes[1:], facts.shown_rows, with_grain=bool(facts.data)
        )
        edges = edge_labels(observed, voice)
        edge = self._edge_column(folded, edges)
        heading, phrases = self._relabelled(folded, words)
        shares = self._shares(folded)
        n_rows = facts.data.totals(folded.nodes) if facts.data else None
        keys = chain(
            bar_keys(facts, self.styler.class_colors) if shares is not None else (),
            node_keys(facts, folded, words, self.styler.scale, voice),
            map(Key, edges.notes),
        )
        leaves = counted(tree.n_leaves, "leaf", "leaves")
        return Diagram(
            shape=folded.shape,
            ids=tree.ids[folded.nodes],
            heading=heading,
            detail=phrases.map(", ".join),
            note=self._with_row_values(folded, words.note, edges, voice),
            edge=edge,
            style=self.styler.boxes(folded.kind, words.values, emphasis),
            edge_style=self.styler.edges(emphasis, n_rows),
            phrases=phrases,
            shares=shares,
            class_colors=self.styler.class_colors,
            charts=cache(partial(self._charts, folded, emphasis)),
            title=clean(self.options.title or ""),
            subtitles=tuple(subtitles(facts, self.folding, folded, voice, why_folded)),
            legend=() if self.options.legend is False else tuple(keys),
            theme=self.theme,
            description=f"Decision tree with {leaves} and depth {tree.depth}",
            extras=Extras(facts, self.folding, folded, edge, words.values),
        )

    def _emphasis(self, folded: FoldedTree) -> Array:
        if self.facts.row is None:
            return np.full(len(folded.nodes), Emphasis.NORMAL)
        return np.where(self.folding.on_path[folded.nodes], Emphasis.ON_PATH, Emphasis.QUIET)

    @staticmethod
    def _edge_column(folded: FoldedTree, edges: EdgeLabels) -> Coded[str]:
        n_nodes, rests = len(folded.nodes), folded.where(NodeKind.REST)
        column = Coded.filled("", n_nodes).put(np.arange(1, n_nodes), edges.text)
        return column.put(rests, Coded.of(f"{n:,} more" for n in folded.n_branches[rests].tolist()))

    def _with_row_values(
        self, folded: FoldedTree, notes: Coded[str], edges: EdgeLabels, voice: Voice
    ) -> Coded[str]:
        if self.facts.row is None:
            return notes
        steps = np.flatnonzero(self.folding.on_path[folded.nodes])
        splits, thresholds = steps[:-1], edges.threshold[steps[1:] - 1]
        values = row_values(
            self.facts.tree, self.facts.row, folded.nodes[splits], thresholds, voice
        )
        return notes.put(splits, Coded.of(voice.say("row's value: {}", value) for value in values))

    def _shares(self, folded: FoldedTree) -> Array | None:
        """With data, splits have charts in place of bars."""
        data, own = self.facts.data, self.facts.tree.outcomes.row_shares
        if data:
            shares = data.class_counts(folded.nodes)
        elif own is None or self.theme.plain_leaves:
            shares = None
        else:
            shares = own if len(folded.nodes) == len(own) else own[folded.nodes]
        unbarred = folded.where(NodeKind.REST, *[NodeKind.SPLIT] * bool(data))
        if shares is not None and len(unbarred):
            shares = shares.copy()
            shares[unbarred] = 0
        return shares

    def _charts(self, folded: FoldedTree, emphasis: Array) -> Mapping[int, Chart]:
        if self.facts.data is None:
            return {}
        maker = ChartMaker(self.facts.tree, self.facts.data, self.facts.row)
        inks = cache(partial(self.styler.chart_inks, maker.n_classes))
        charts = {
            at: maker.chart(int(folded.nodes[at]), inks(Emphasis(emphasis[at])))
            for at in folded.where(NodeKind.SPLIT).tolist()
        }
        return {at: chart for at, chart in charts.items() if chart}

    def _relabelled(
        self, folded: FoldedTree, words: NodeWords
    ) -> tuple[Coded[str], Coded[Phrases]]:
        """The user's callback replaces a heading and detail; notes about folds and the row stay."""
        tree, label = self.facts.tree, self.options.label
        if label is None:
            return words.heading, words.detail
        heading, detail = words.heading.tolist(), words.detail.tolist()
        support, predictions = tree.outcomes.support, predictions_at(tree, folded.nodes).tolist()
        for at in np.flatnonzero(folded.kind != NodeKind.REST).tolist():
            node, is_leaf = folded.nodes[at], bool(folded.kind[at] == NodeKind.LEAF)
            info = NodeInfo(
                id=int(tree.ids[node]),
                depth=int(tree.shape.depth[node]),
                is_leaf=is_leaf,
                feature=None if is_leaf else tree.features[tree.feature[node]].name,
                prediction=predictions[at] if is_leaf else None,
                support=None if support is None else float(support[node]),
                text="\n".join(filter(None, (heading[at], ", ".join(detail[at])))),
            )
            if (text := label(info)) is not None:
                heading[at], detail[at] = clean(text), ()
        return Coded.of(heading), Coded.of(detail)
