"""A plane as a map: its axes, areas and cuts."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.analysis.dissent import dissent
from treeviz.analysis.edges import observe_edges
from treeviz.analysis.facts import Facts
from treeviz.analysis.plane import Axis, Span, plane_of
from treeviz.model.predicates import intervals_in
from treeviz.scene.captions import Key
from treeviz.util.errors import OptionError
from treeviz.util.text import isolated, one_line
from treeviz.views.options import Options
from treeviz.views.regions.inks import Inks
from treeviz.views.regions.parts import Area, Map, Scale, Stroke
from treeviz.views.regions.points import scattered
from treeviz.views.regions.scales import date_ticks, number_ticks, placed
from treeviz.views.sheet.parts import Tick
from treeviz.views.voices import voice_for
from treeviz.wording.categories import value_name
from treeviz.wording.cuts import CutWording
from treeviz.wording.held import held_texts
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import class_name, meaning
from treeviz.wording.rules import require_rules
from treeviz.wording.thresholds import feature_format
from treeviz.wording.voice import PREDICTION


class Mapper:
    def __init__(self, facts: Facts, options: Options) -> None:
        self.facts, self.tree, self.voice = facts, facts.tree, voice_for(options)
        outcomes = self.tree.outcomes
        require_rules(self.tree)
        if outcomes.n_outputs > 1 or outcomes.linear or outcomes.cut_off is not None:
            raise OptionError("the regions view needs one class or one number at each leaf")
        self.inks = Inks(facts, options, self.voice)
        self.plane = plane_of(facts, options.features)
        self.leaves = [patch for patch in self.plane.patches if self.tree.shape.is_leaf[patch.node]]
        self.nodes = np.array([patch.node for patch in self.leaves], np.intp)
        self.target = facts.data and facts.data.target
        self.dissent = dissent(facts, self.plane, self.leaves)
        self.has_steps = len(self.plane.axes) == 1 and not outcomes.is_class
        self.spans = [axis.span for axis in self.plane.axes] + [self._span_of_answers()]

    def map(self) -> Map:
        say, axes = self.voice.say, self.plane.axes
        scales = [*map(self._scale, axes), self._scale_of_answers()]
        names = [scale.name for scale in scales[: len(axes)]]
        title = (
            say("The tree over {} and {}", *names) if names[1:] else say("The tree over {}", *names)
        )
        points, rows, notes = scattered(self.facts, self.plane, self.spans, self.voice)
        if self.dissent.n_rows:
            counted = self.voice.counted(self.dissent.n_rows, "{} row", "{} rows")
            notes.append(say("The tree gives {} another class than the region under them", counted))
        subtitles = filter(
            None,
            (
                caveat(self.tree.origin, self.voice),
                *held_texts(self.tree, self.plane.held, self.voice),
            ),
        )
        areas = list(self._areas())
        if sum((a.right - a.left) * (a.top - a.bottom) for a in areas) < 1 - 1e-6:
            notes.append(say("blank: no branch takes it"))
        return Map(
            title,
            list(subtitles),
            scales[0],
            scales[1],
            [] if self.has_steps else areas,
            list(self._cuts()),
            list(self._steps(areas)) if self.has_steps else [],
            points,
            self.inks.of_rows(rows, by_value=not self.has_steps),
            self.inks.are_events(rows),
            self._row(),
            [
                *self.inks.keys(with_scale=not self.has_steps),
                *(Key(note, is_needed=True) for note in notes),
            ],
            self.inks.theme,
        )

    def _span_of_answers(self) -> Span:
        """Over one feature, the upright axis holds the answers."""
        if self.tree.outcomes.is_class:
            return Span(0, len(self.facts.class_labels))
        values = self.tree.outcomes.values[self.tree.shape.is_leaf, 0]
        if self.target and self.tree.outcomes.kind.is_prediction:
            values = np.append(values, self.target.values)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        margin = (high - low) * 0.08 or 1
        return Span(low - margin, high + margin)

    def _scale_of_answers(self) -> Scale:
        if not self.tree.outcomes.is_class:
            ticks = number_ticks(self.spans[-1], self.voice.format_for(PREDICTION))
            return Scale(meaning(self.tree, self.voice), ticks)
        if not self.target:
            return Scale("", [])
        names = [class_name(label, self.voice) for label in self.facts.class_labels]
        return Scale(self.voice.say("true class"), _category_ticks(names))

    def _scale(self, axis: Axis) -> Scale:
        position, data = axis.features[0], self.facts.data
        feature = self.tree.features[position]
        if axis.categories:
            ticks = _category_ticks(
                [value_name(feature, each, self.voice) for each in axis.categories]
            )
        elif feature.time_unit:
            ticks = date_ticks(axis.span, feature.time_unit)
        else:
            are_whole = (
                data is not None
                and not (np.nan_to_num(data.numbers(position), posinf=0, neginf=0) % 1).any()
            )
            ticks = number_ticks(
                axis.span, feature_format(self.tree, position, self.voice), are_whole
            )
        return Scale(isolated(one_line(self.tree.shown_names[position])), ticks)

    def _corners(self, spans: Sequence[Span]) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        ends = [
            (placed(low, whole), placed(high, whole))
            for (low, high), whole in zip(spans, self.spans)
        ]
        (left, right), (bottom, top) = [*ends, (0, 1)][:2]
        return left, bottom, right, top

    def _areas(self) -> Iterator[Area]:
        for patch, color, text, other in zip(
            self.leaves, *self.inks.of_leaves(self.nodes), self.dissent.usual
        ):
            if other is not None:
                name = class_name(self.facts.class_labels[other], self.voice)
                text = self.voice.say("{}; most rows here get {}", text, name)
            yield Area(*self._corners(patch.spans), color, text)

    def _steps(self, areas: Sequence[Area]) -> Iterator[Stroke]:
        heights = placed(self.tree.outcomes.values[self.nodes, 0], self.spans[1]).tolist()
        for area, height in zip(areas, heights):
            yield Stroke((area.left, height), (area.right, height), area.text)

    def _cuts(self) -> Iterator[Stroke]:
        """Each lies at the top end of a branch that does not reach the top end of its split."""
        tree, axes = self.tree, self.plane.axes
        patches = [patch for patch in self.plane.patches if patch.node]
        edges = np.unique([patch.node for patch in patches]).astype(np.intp)
        edges = edges[tree.branches.compares[edges]]
        observed = observe_edges(tree, edges, self.facts.shown_rows)
        words = CutWording.of(tree, edges, observed.gaps, self.voice, exact=False)
        tests = {edge: each.test for edge, each in zip(edges.tolist(), observed.predicates)}
        for node, spans in sorted(patches, key=lambda patch: tree.shape.depth[patch.node]):
            feature = int(tree.edge_feature[node])
            for rank, axis in enumerate(axes):
                if node not in tests or feature not in axis.features or axis.categories:
                    continue
                for part in intervals_in(tests[node]):
                    if part.high == spans[rank].high:
                        left, bottom, right, top = self._corners(spans)
                        start = (left, top) if rank else (right, bottom)
                        yield Stroke(start, (right, top), words.ceiling(feature, part)[0])

    def _row(self) -> tuple[float, float] | None:
        if not (row := self.facts.row):
            return None
        answer = self.tree.outcomes.values[row.stops[0], 0] + 0.5 * self.tree.outcomes.is_class
        values = [*(axis.places(row)[0] for axis in self.plane.axes), answer]
        x, y = (float(placed(value, span)) for value, span in zip(values[:2], self.spans))
        return (x, y) if 0 <= x <= 1 and 0 <= y <= 1 else None


def _category_ticks(names: Sequence[str]) -> list[Tick]:
    return [
        Tick((at + 0.5) / len(names), isolated(one_line(name))) for at, name in enumerate(names)
    ]
