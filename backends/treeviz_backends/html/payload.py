"""What the page's script is given: each node's SVG, words and sizes, and the routing tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.plugins import (
    Array,
    Arrowheads,
    Coded,
    TextRole,
    Texts,
    TreeLayout,
    arrow_length,
    edge_paint,
    flatten,
)
from treeviz_backends.svg.elements import by_group, elements, paint_attributes
from treeviz_backends.text_tables import assembled, joined

if TYPE_CHECKING:
    from treeviz.plugins import Exploration, OpenableTree, Scoring, Trial

_END_OF_NODE = "\1"  # no label holds it

_Tables = Iterator[tuple[Array, Array]]


def payload(exploration: Exploration) -> dict[str, Any]:
    model = exploration.model
    return {
        "members": [member._replace(tree=_tree(member.tree)) for member in exploration.members],
        "trials": list(map(_trial, exploration.trials)),
        "leafMeaning": exploration.leaf_meaning,
        "model": model
        and {
            "count": model.n_trees,
            "refusal": model.refusal,
            "scoring": model.scoring and _scoring(model.scoring),
        },
    }


def _trial(trial: Trial) -> dict[str, Any]:
    program = trial.program
    return {
        "fields": trial.fields,
        "readings": trial.readings,
        "nodeCount": program.n_nodes,
        "roots": program.roots,
        "reads": program.reads,
        "cut": program.cut,
        "doubt": trial.doubt,
        "hasAnswer": trial.has_answer,
        # For each verdict, how far on the next state is. Short steps pack better than positions.
        "steps": list(program.jump.T - np.arange(len(program.jump))),
        "categoryKeys": program.categories.keys.astype(float),
        "categoryTargets": program.categories.targets,
        "categoryStride": program.categories.stride,
    }


def _scoring(scoring: Scoring) -> dict[str, Any]:
    combination = scoring.combination
    return {
        **{
            name: getattr(combination, name)
            for name in ("base", "scale", "divisor", "cut", "weights")
        },
        "link": combination.link.name,
        "pooling": combination.pooling.name,
        "nodeScores": list(scoring.node_scores),
        "treeOutputs": scoring.tree_outputs,
        "classNames": scoring.class_names,
        "hasProbabilities": scoring.has_probabilities,
    }


def _tree(tree: OpenableTree) -> Any:
    layout, diagram, extras = tree.opened, tree.diagram, tree.diagram.extras
    arrangement, em, shape = layout.arrangement, layout.font_size, diagram.shape
    rules, everyone = extras.rule_parts(), np.arange(len(diagram))
    heading, edge = (
        column.map(lambda text: text.replace("\n", " ")).compacted().merged()
        for column in (diagram.heading, diagram.edge)
    )

    def sizes(rectangles: Array) -> list[Array]:
        """Widths and heights, in ten-thousandths of an em."""
        return list(np.rint(rectangles[:, 2:].T / em * 1e4).astype(np.intp))

    return {
        "count": len(diagram),
        "em": em,
        "arrangement": {**vars(arrangement), "layered": arrangement.layered},
        "subtitles": diagram.subtitles,
        "description": diagram.description,
        "legend": [[key.before, key.swatches, key.text] for key in diagram.keys(marks=True)],
        "captions": [
            [
                {
                    "width": caption.width * em,
                    "height": caption.height * em,
                    "markup": "".join(
                        joined(elements(item, em)) for item in caption.items(0, 0, em)
                    ),
                }
                for caption in pair
            ]
            for pair in tree.captions
        ],
        "edgeStyles": [
            {
                "attributes": paint_attributes(edge_paint(style, em)),
                "color": style.color,
                "width": style.width * em,
                "arrow": _arrow(arrow_length(style.width) * em) if diagram.theme.arrows else None,
            }
            for style in layout.diagram.edge_style.values
        ],
        "ruleStart": rules.start,
        "headings": heading.values,
        "edges": edge.values,
        "joints": tree.joints.values,
        "categoryLists": tree.categories.values,
        "classes": tree.classes,
        "parts": _parts(tree, rules.clause),
        # The rest have an entry for each node. Positions are given from the node's own.
        "toParent": everyone - shape.parent,
        "size": shape.size,
        "toPosition": tree.position - everyone,
        "wholeSize": tree.end - tree.position,
        "toId": diagram.ids - everyone,
        "leaves": extras.leaves(),
        "hides": extras.hides_leaves(),
        "firstOpen": tree.first_open,
        "takesMissing": tree.takes_missing,
        "rows": None
        if tree.counts is None
        else np.where(tree.counts % 1 == 0, tree.counts, -1).astype(np.intp),
        "heading": heading.codes,
        "edge": edge.codes,
        "joint": tree.joints.codes,
        "hasChart": np.isin(everyone, list(layout.measured.charts)),
        "categories": tree.categories.codes,
        "edgeStyle": layout.diagram.edge_style.codes,
        "subject": rules.feature,
        "boxSizes": sizes(layout.boxes),
        "foldedSizes": sizes(tree.folded.boxes * ~shape.is_leaf[:, None]),
        "labelSizes": sizes(layout.labels),
    }


def _arrow(length: float) -> dict[str, Any]:
    """With its tip at the origin, and its line coming in along the x axis."""
    [corners], _, [line_end] = Arrowheads.at(np.zeros((1, 2)), np.array([[length, 0]]))
    return {"corners": corners.tolist(), "lineEnd": line_end.tolist()}


def _parts(tree: OpenableTree, clauses: Coded[str]) -> dict[str, bytes]:
    """Each holds one piece of SVG or of words, node after node."""
    diagram = tree.diagram
    is_split, ends = ~diagram.shape.is_leaf, assembled(len(diagram), _END_OF_NODE)
    labels, boxes = _drawn(tree.opened)
    folded = ((at[is_split[at]], rows[is_split[at]]) for at, rows in _drawn(tree.folded)[1])
    markup = {"label": labels, "box": boxes, "foldedBox": folded}
    texts = {
        name: by_group([*own, (np.arange(len(diagram)), ends)]) for name, own in markup.items()
    }
    words = {
        "clause": clauses.tolist(),
        "summary": tree.summaries.tolist(),
        "counts": diagram.extras.counts(),
    }
    if (if_folded := tree.folded.diagram.extras.counts()) != words["counts"]:
        words["foldedCounts"] = if_folded  # a folded node is scored by the one answer that it shows
    texts |= {name: _END_OF_NODE.join([*own, ""]) for name, own in words.items()}
    return {name: text.encode() for name, text in texts.items()}


def _drawn(layout: TreeLayout) -> tuple[_Tables, _Tables]:
    """The elements of the labels and of the boxes, each around its own centre."""
    scene, em = flatten(layout), layout.font_size
    label_centres = layout.labels[:, :2] + layout.labels[:, 2:] / 2

    def tables(of_labels: bool, centres: Array) -> _Tables:
        for item in scene.items:
            is_label = isinstance(item, Texts) and item.role is TextRole.LABEL
            if item.group is not None and is_label == of_labels:
                yield item.group, elements(item, em, centres)

    return tables(True, label_centres), tables(False, scene.groups.centres)
