"""One tree with each of its nodes both open and folded."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.analysis.folding import Folding, FoldRequest, NodeKind
from treeviz.scene.captions import Caption
from treeviz.scene.rulers import Ruler
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean
from treeviz.views.options import Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.placed import TreeLayout
from treeviz.views.tree.placing import CAPTION_ROOM, Placer
from treeviz.views.tree.view import TreeView
from treeviz.wording.categories import category_name

_FIRST_VIEW = 31  # nodes that a large tree opens with
_SHOWN_WHOLE = 63


class ClassAmounts(NamedTuple):
    """One entry for each class that some node has rows of, in the order of the whole tree."""

    names: list[str]
    position: Array
    class_code: Array
    amount: Array
    is_summed: bool  # a node's amounts are the sums over its subtree, and not its own entries
    are_counts: bool
    is_weighted: bool


class OpenableTree(NamedTuple):
    """Each column has an entry for each node of `diagram`."""

    diagram: Diagram  # with its words unwrapped
    opened: TreeLayout
    folded: TreeLayout  # only for the look of its splits
    captions: list[tuple[Caption, Caption]]  # above and below, if none is folded and if some are
    first_open: Array
    position: Array  # in the whole tree, as routing numbers nodes
    end: Array  # of its subtree there
    takes_missing: Array
    joints: Coded[str]  # what stands between the feature and the label in its edge's whole test
    categories: Coded[tuple[str, ...]]  # all that its edge lists, even where its label stops short
    counts: Array | None
    summaries: Coded[str]
    classes: ClassAmounts | None


def openable(facts: Facts, options: Options) -> OpenableTree:
    """`max_depth` and `max_nodes` only choose the nodes that are open at first."""
    if not options.path_only:  # the page marks the row itself, since the reader can change it
        facts = replace(facts, row=None, unmarked_row=facts.row, verdict=None)
    view = TreeView.of(facts, replace(options, max_depth=None, max_nodes=None))
    opened = view.layout(Ruler(), True, None, ascii_only=False)
    placer = Placer(replace(options, layout=None, connectors="square"), Ruler(), marks=True)
    whole_tests = Placer(options, Ruler(), True).needs_whole_tests(options.direction)
    folded = placer.natural(view.folded_diagram(whole_tests))

    tree, figures, extras = facts.tree, view.presenter.figures, opened.diagram.extras
    nodes = extras.folded.nodes
    lists = Coded.distinct(tree.edge_feature[nodes]).pair(tree.branches.members.take(nodes))
    voice = extras.details.voice
    return OpenableTree(
        replace(view.diagram(), legend=opened.diagram.legend),
        opened,
        folded,
        [placer.captions(each.diagram, CAPTION_ROOM) for each in (opened, folded)],
        _first_open(view.presenter.folding, nodes, options),
        nodes,
        tree.shape.end[nodes],
        tree.branches.takes_missing[nodes],
        view.presenter.joints(voice),
        lists.map(
            lambda own: tuple(category_name(tree.features[own[0]], c, voice) for c in own[1])
        ),
        figures.counts(nodes),
        extras.details.summaries(),
        _class_amounts(figures),
    )


def _first_open(whole: Folding, nodes: Array, options: Options) -> Array:
    request: FoldRequest = whole.request
    if options.max_depth is not None or options.max_nodes:
        request = request._replace(max_depth=options.max_depth, max_nodes=options.max_nodes)
    elif len(nodes) > _SHOWN_WHOLE:
        request = request._replace(max_nodes=_FIRST_VIEW)
    first = Folding(whole.facts, request).to()
    return np.isin(nodes, first.nodes[first.where(NodeKind.SPLIT)])


def _class_amounts(figures: Figures) -> ClassAmounts | None:
    names, data, shape = (
        list(map(clean, figures.facts.class_labels)),
        figures.data,
        figures.tree.shape,
    )
    if data:
        if not (data.target and data.target.classes):
            return None
        known = ~np.isnan(data.target.values)
        pairs = np.column_stack(
            [data.routed.nodes[known], data.target.values[known].astype(np.intp)]
        )
        distinct, times = np.unique(pairs, axis=0, return_counts=True)
        return ClassAmounts(names, distinct[:, 0], distinct[:, 1], times, True, True, False)
    everyone = np.arange(shape.n_nodes)
    counts = figures.class_counts(everyone)
    amounts = figures.shares(everyone) if counts is None else np.nan_to_num(counts)
    if amounts is None:
        return None
    at_leaves = amounts * shape.is_leaf[:, None]
    is_summed = counts is not None and np.allclose(at_leaves.sum(axis=0), amounts[0])
    position, code = np.nonzero(at_leaves if is_summed else amounts)
    are_counts = counts is not None and not figures.is_weighted and not (amounts % 1).any()
    return ClassAmounts(
        names, position, code, amounts[position, code], is_summed, are_counts, figures.is_weighted
    )
