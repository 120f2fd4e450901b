"""From a Tree and options to a Diagram."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from treeviz.analysis.folding import Folder, View
from treeviz.analysis.rows import gather
from treeviz.analysis.target import is_scorable
from treeviz.model.tree import Tree
from treeviz.routing.route import predictions_at
from treeviz.scene.themes import THEMES
from treeviz.util.collector import without_collector
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, counted
from treeviz.views.options import Options
from treeviz.views.tree.charts import Charter
from treeviz.views.tree.diagram import FOLDED, LEAF, REST, SPLIT, Chart, Diagram, Key, NodeInfo
from treeviz.views.tree.styles import NORMAL, ON_PATH, QUIET, Styler, class_colors, quieter
from treeviz.wording.edges import in_ascii
from treeviz.wording.nodes import Words, node_words
from treeviz.wording.numbers import percents, short
from treeviz.wording.outcomes import caveat, feature_notes, meaning, prediction_texts, support_notes
from treeviz.wording.trail import row_values, true_edge_texts, way_to

_KEYED_CLASSES = 30


class Presenter:
    def __init__(self, tree: Tree, options: Options) -> None:
        self.tree, self.row, self.data = gather(tree, options)
        tree, data, outcomes = self.tree, self.data, tree.outcomes
        self.options, self.theme = options, THEMES[options.theme or "default"]
        self.shown = [rows for rows in (self.row, data) if rows]
        self.path = tree.shape.path(int(self.row.stops[0])) if self.row else np.zeros(0, np.intp)
        counts = data.totals(np.arange(tree.n_nodes)) if data else None
        self.folder = Folder(tree, options, self.path, counts)
        originals = outcomes.classes[0] if outcomes.kind == "class" else ()
        self.labels = outcomes.labels[0] if outcomes.kind == "class" else ()
        if data and data.target and data.target.classes:
            self.labels = data.target.classes
        self.colors = class_colors(self.theme, self.labels, originals, options.class_colors)
        self.styler = Styler(tree, self.theme, self.colors)

    @without_collector()
    def diagram(self, budget: int | None = None, plain: bool = False, why: str = "") -> Diagram:
        """`plain` keeps our own words to ASCII; `why` tells the reader why `budget` was needed."""
        tree, view = self.tree, self.folder.view(budget)
        nodes, kind = view.nodes, view.kind
        words = node_words(tree, view, self.data, plain)
        edge = true_edge_texts(tree, nodes[1:], self.shown, plain)
        edge = Coded.filled("", len(nodes)).put(np.arange(1, len(nodes)), edge)
        rests = np.flatnonzero(kind == REST)
        edge = edge.put(
            rests, Coded.of(f"{count:,} more" for count in view.branches[rests].tolist())
        )

        emphasis, note = np.full(len(nodes), NORMAL), words.note
        if self.row:
            emphasis = np.where(self.folder.on_path[nodes], ON_PATH, QUIET)
            steps = np.flatnonzero(emphasis == ON_PATH)
            values = row_values(tree, self.row, nodes[steps[:-1]], edge.take(steps[1:]).tolist())
            note = note.put(steps[:-1], Coded.of(f"row: {value}" for value in values))
        heading, detail, note = self._labelled(view, words.heading, words.detail, note)
        shares = self._shares(view)
        return Diagram(
            shape=view.shape,
            nodes=nodes,
            ids=tree.ids[nodes],
            kind=kind,
            heading=heading,
            detail=detail,
            note=note,
            edge=edge,
            style=self.styler.boxes(kind, words.values, emphasis),
            edge_style=self.styler.edges(emphasis, self.data.totals(nodes) if self.data else None),
            shares=shares,
            class_colors=self.colors,
            charts=cache(lambda: self._charts(view, emphasis)),
            title=clean(self.options.title or ""),
            subtitles=tuple(self._subtitles(view, plain, why)),
            legend=()
            if self.options.legend is False
            else tuple(self._legend(view, words, shares, plain)),
            theme=self.theme,
            description=f"Decision tree with {counted(tree.n_leaves, 'leaf', 'leaves')} "
            f"and depth {tree.depth}",
        )

    def _shares(self, view: View) -> Array | None:
        shares = self.data.class_counts(view.nodes) if self.data else None
        if self.data is None and self.tree.outcomes.shares is not None:
            whole = len(view.nodes) == self.tree.n_nodes
            shares = self.tree.outcomes.shares[slice(None) if whole else view.nodes]
        if shares is None or (self.theme.plain_leaves and self.data is None):
            return None
        barred = (view.kind != REST) & ((view.kind != SPLIT) | (self.data is None))
        return shares if barred.all() else shares * barred[:, None]

    def _charts(self, view: View, emphasis: Array) -> Mapping[int, Chart]:
        if self.data is None:
            return {}
        theme, charter = self.theme, Charter(self.tree, self.data, self.row)
        colors = [
            *self.colors[: charter.n_groups],
            theme.line if charter.n_groups else theme.rising[-2],
        ]
        looks = {
            False: (colors, theme.ink),
            True: ([quieter(theme, c) for c in colors], theme.muted),
        }
        charts = {
            at: charter.chart(int(view.nodes[at]), *looks[emphasis[at] == QUIET])
            for at in np.flatnonzero(view.kind == SPLIT).tolist()
        }
        return {at: chart for at, chart in charts.items() if chart}

    def _labelled(self, view: View, *parts: Coded[str]) -> tuple[Coded[str], ...]:
        """The user's callback replaces a heading and detail; notes about folds and the row stay."""
        tree, label = self.tree, self.options.label
        if label is None:
            return parts
        heading, detail = parts[0].tolist(), parts[1].tolist()
        support, predictions = tree.outcomes.support, predictions_at(tree, view.nodes).tolist()
        for at, node in enumerate(view.nodes.tolist()):
            is_leaf = bool(view.kind[at] == LEAF)
            text = (
                None
                if view.kind[at] == REST
                else label(
                    NodeInfo(
                        id=int(tree.ids[node]),
                        depth=int(tree.shape.depth[node]),
                        is_leaf=is_leaf,
                        feature=None if is_leaf else tree.features[tree.feature[node]].name,
                        prediction=predictions[at] if is_leaf else None,
                        support=None if support is None else float(support[node]),
                        text="\n".join(filter(None, (heading[at], detail[at]))),
                    )
                )
            )
            if text is not None:
                heading[at], detail[at] = clean(text), ""
        return Coded.of(heading), Coded.of(detail), parts[2]

    def _subtitles(self, view: View, plain: bool, why: str) -> Iterator[str]:
        tree, root = self.tree, self.folder.root
        if warning := caveat(tree.origin):
            yield warning
        if root:
            way = way_to(tree, root, self.shown, plain)
            yield f"From node #{tree.ids[root]}, where {way}"
        if self.row:
            steps = ", the path alone" * bool(self.options.path_only)
            yield f"The highlighted row{steps}: {prediction_texts(tree, self.path[-1:])[0]}"
        hidden = int(view.leaves[(view.kind == FOLDED) | (view.kind == REST)].sum())
        if why and hidden:
            yield f"Folded {why}: {hidden:,} of {tree.shape.leaf_count[root]:,} leaves are hidden"

    def _legend(self, view: View, words: Words, shares: Array | None, plain: bool) -> Iterator[Key]:
        tree = self.tree
        if shares is not None:
            for label, color in list(zip(self.labels, self.colors))[:_KEYED_CLASSES]:
                yield Key(clean(label).replace("\n", " "), (color,), about_marks=True)
            yield Key("bar: class shares", about_marks=True)
        scale = self.styler.scale()
        yield from scale
        if (
            tree.outcomes.kind in ("contribution", "path length")
            or tree.outcomes.values.shape[1] > 1
        ):
            yield Key(f"leaf: {meaning(tree)}", only_without_marks=bool(scale))
        if self.data:
            yield from self._data_keys()
        else:
            yield from map(Key, support_notes(tree, words.detail))
        if (view.kind >= FOLDED).any():
            yield Key("#id: open it with root=id")
        for note in (*feature_notes(tree), *map(clean, tree.origin.notes)):
            yield Key(note.replace("≥", in_ascii("≥")) if plain else note)

    def _data_keys(self) -> Iterator[Key]:
        data = self.data
        assert data is not None
        target, total = data.target, len(data.order)
        if target and not target.classes and not np.isnan(target.values).all():
            span = f"{short(np.nanmin(target.values))} to {short(np.nanmax(target.values))}"
            yield Key(
                f"chart: target ({span}) against the feature; level lines: means", about_marks=True
            )
        else:
            yield Key("chart: rows by feature value; line: threshold", about_marks=True)
        yield Key("edge width: rows", about_marks=True)
        yield Key(f"n: rows of the data ({total:,} in all)")
        if len(data.routed.stuck):
            yield Key(
                f"{counted(len(data.routed.stuck), 'row')} found no branch and reached no leaf"
            )
        if (
            target
            and is_scorable(self.tree)
            and not np.isnan(scores := target.scores(data.routed)).all()
        ):
            mean = float(np.nanmean(scores))
            overall = (
                f"{percents(np.array(mean))}% right in all"
                if target.classes
                else f"MAE: mean absolute error ({short(mean, 3)} in all)"
            )
            yield Key(overall)
