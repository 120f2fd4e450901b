"""How well pictures use their room."""

from sklearn import datasets

from peers import fitted as synthetic
from support import fitted, layout_of, width_in_dot


def slides(seed, folder):
    print("| On a slide | Nodes | Shown | Text, pt |\n|---|--:|--:|--:|")
    names = ("diabetes", "digits", "breast_cancer")
    models = {f"{name}, depth 5": fitted(getattr(datasets, f"load_{name}"))[0] for name in names}
    for name, model in {**models, "synthetic": synthetic(2_001, seed)[0]}.items():
        placed = layout_of(model, size="slide")
        print(
            f"| {name} | {model.tree_.node_count:,} | {len(placed.boxes)} "
            f"| {placed.font_size:.1f} |"
        )


def widths(seed, folder):
    print("| Nodes | Tidy / leaves | Tidy / dot | Tidy / dot at our gap |\n|--:|--:|--:|--:|")
    for nodes in (31, 127, 511):
        model = synthetic(nodes, seed)[0]
        leaves, tidy = (layout_of(model, layout=layout) for layout in ("leaves", "tidy"))
        others = (
            leaves.placement.extent[0] * leaves.font_size,
            width_in_dot(tidy),
            width_in_dot(tidy, tidy.arrangement.gap * tidy.font_size),
        )
        ours = tidy.placement.extent[0] * tidy.font_size
        print(f"| {nodes} | " + " | ".join(f"{ours / other:.2f}" for other in others) + " |")
