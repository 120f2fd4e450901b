"""treeviz and its peers on the same fitted trees, from model to finished output."""

import compileall
import io
import logging
import pickle
import sys
import warnings
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pluggy
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, export_graphviz, export_text, plot_tree

import models
import treeviz
import treeviz_backends
from support import layout_of
from timing import medians, peak_megabytes, program

WATERMELON = Path(__file__).parents[2] / "examples" / "watermelon.json"
TREEVIZ = Path(sys.executable).with_name("treeviz")


def fitted(nodes, seed, rows=None):
    X, y = make_classification(
        rows or max(2_000, 6 * nodes),
        20,
        n_informative=10,
        n_classes=3,
        flip_y=0.25,
        random_state=seed,
    )
    model = DecisionTreeClassifier(max_leaf_nodes=(nodes + 1) // 2, random_state=seed).fit(X, y)
    assert model.tree_.node_count == nodes
    return model, X, y


def through_dot(model, format):
    source = export_graphviz(model).encode()
    return program("dot", f"-T{format}", "-Gdpi=96", "-Nfontsize=10", "-Efontsize=10", stdin=source)


def on_axes(draw, size, save=False, format="png"):
    figure = Figure(size, dpi=96)
    canvas = FigureCanvasAgg(figure)
    draw(figure.add_axes((0, 0, 1, 1)))
    return figure.savefig(io.BytesIO(), format=format) if save else canvas.draw()


def natural_size(model):
    """Both sides get the canvas that treeviz needs at 10 pt."""
    placed = layout_of(model)
    assert placed.width * placed.height * (96 / 72) ** 2 < 89e6, "this PNG would be folded"
    return placed.width / 72 + 0.2, placed.height / 72 + 0.2


def png(seed, folder):
    for nodes, target in ((31, 3), (127, 5), (511, 8)):
        model = fitted(nodes, seed)[0]
        size = natural_size(model)

        def ours(model=model):
            return treeviz.render(model, "png", dpi=96)

        def theirs(model=model, size=size):
            return on_axes(lambda ax: plot_tree(model, ax=ax, fontsize=10), size, save=True)

        by_dot = partial(through_dot, model, "png")
        yield "PNG", nodes, "export_graphviz + dot", target, ours, by_dot
        yield "PNG", nodes, "plot_tree + savefig", 10, ours, theirs


def axes(seed, folder):
    for nodes in (31, 127):
        model = fitted(nodes, seed)[0]
        size = natural_size(model)
        yield (
            *("plot, drawn", nodes, "plot_tree, drawn", 3),
            lambda m=model, s=size: on_axes(lambda ax: treeviz.plot(m, ax, font_size=10), s),
            lambda m=model, s=size: on_axes(lambda ax: plot_tree(m, ax=ax, fontsize=10), s),
        )


def pdf(seed, folder):
    for nodes, target in ((31, 1), (127, 2), (511, 2)):
        model = fitted(nodes, seed)[0]
        ours, theirs = partial(treeviz.render, model, "pdf"), partial(through_dot, model, "pdf")
        job = f"PDF, {len(ours()) / 1e3:.0f} kB against {len(theirs()) / 1e3:.0f}"
        yield job, nodes, "export_graphviz + dot", target, ours, theirs


def rules(seed, folder):
    for nodes in (4_095, 40_951):
        model = fitted(nodes, seed)[0]
        yield (
            *("rules", nodes, "export_text", 1),
            lambda m=model: str(treeviz.load(m).rules()),
            lambda m=model: export_text(m, max_depth=10_000),
        )


def one_row(seed, folder):
    for width in (20, 2_000):
        X, y = make_classification(1_000, width, flip_y=0.25, random_state=seed)
        model = DecisionTreeClassifier(random_state=seed).fit(X, y)
        frame = pd.DataFrame(X).add_prefix("x")
        named = clone(model).fit(frame, y)
        frames = [frame[at : at + 1] for at in range(200)]
        for kind, source, rows, theirs in (
            ("arrays", model, list(X), X[:, None]),
            ("dicts", named, frame.to_dict("records"), X[:, None]),
            ("Series", named, [frame.iloc[at] for at in range(200)], frames),
        ):
            tree, peer = treeviz.load(source), named if kind == "Series" else model
            yield (
                f"classify, {len(rows):,} {kind} of {width:,} values, one by one",
                *(tree.n_nodes, "scikit-learn's predict", 3),
                lambda t=tree, r=rows: list(map(t.classify, r)),
                lambda m=peer, r=theirs: list(map(m.predict, r)),
            )


def scaled(seed, folder):
    X, y = make_classification(5_000, 300, flip_y=0.9, random_state=seed)
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=seed)).fit(X, y)
    n_tested = np.count_nonzero(model[-1].feature_importances_)

    def allowed():
        for _ in range(10):
            treeviz.load(model[-1])
        for _ in range(n_tested):
            model[0].transform(X[:1])

    yield (
        *("load, a scaler and a tree, 300 features", model[-1].tree_.node_count),
        *("10 bare loads, and a transform for each tested feature", 1),
        *(lambda: treeviz.load(model), allowed),
    )
    forest = make_pipeline(StandardScaler(), RandomForestClassifier(100, random_state=seed))
    forest.fit(X[:1_000, :30], y[:1_000])
    jobs = []
    for name, source in (("scaled", forest), ("bare", forest[-1])):
        (path := folder / f"{name}.pkl").write_bytes(pickle.dumps(source))
        jobs.append(partial(program, TREEVIZ, "info", path, "--trust-pickle"))
    nodes = sum(tree.tree_.node_count for tree in forest[-1])
    yield "Cold info, 100 trees behind a scaler", nodes, "the same on the bare forest", 1 / 2, *jobs


def pipeline(seed, folder):
    _, X, y = fitted(127, seed)
    table = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(city=np.array(list("abcdefgh"))[np.arange(len(X)) % 8])
    )
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(table)[:-1]),
        (OneHotEncoder(handle_unknown="ignore"), ["city"]),
    )
    model = make_pipeline(steps, DecisionTreeClassifier(max_leaf_nodes=64, random_state=seed))
    model.fit(table, y)
    yield (
        *("PNG of a Pipeline", 127, "export_graphviz + dot", 2),
        lambda: treeviz.render(model, "png", dpi=96),
        lambda: through_dot(model[-1], "png"),
    )


def _against(job, format, peer, theirs, targets):
    def rows(seed, folder):
        for nodes, target in targets.items():
            model = fitted(nodes, seed)[0]
            yield (
                job,
                nodes,
                peer,
                target,
                lambda m=model: treeviz.render(m, format),
                lambda m=model: theirs(m),
            )

    return rows


svg = _against(
    "SVG", "svg", "export_graphviz + dot", lambda m: through_dot(m, "svg"), {511: 3, 4_095: 10}
)
dot = _against("DOT", "dot", "export_graphviz", export_graphviz, {511: 2, 4_095: 2})
text = _against(
    "Text", "txt", "export_text", lambda m: export_text(m, max_depth=10_000), {4_095: 3, 65_535: 3}
)


eps = _against(
    "EPS", "eps", "export_graphviz + dot", lambda m: through_dot(m, "eps"), {31: 2, 511: 2}
)


def slide(seed, folder):
    size = (40 / 3, 7.5)
    for nodes in (31, 511):
        model = fitted(nodes, seed)[0]
        yield (
            *("PNG on a slide", nodes, "plot_tree + savefig", 2),
            lambda m=model: treeviz.render(m, "png", size="slide", dpi=96),
            lambda m=model: on_axes(lambda ax: plot_tree(m, ax=ax), size, save=True),
        )


def compare(seed, folder):
    for nodes in (31, 255):
        pair = fitted(nodes, seed)[0], fitted(nodes // 4 * 2 + 1, seed)[0]
        yield (
            *("PNG of two trees", nodes, "export_graphviz + dot, twice", 2),
            lambda pair=pair: treeviz.render(pair[0], "png", compare=pair[1], dpi=96),
            lambda pair=pair: [through_dot(model, "png") for model in pair],
        )


def charts(seed, folder):
    import dtreeviz

    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    model, X, y = fitted(35, seed, rows=600)
    names = [f"x{column}" for column in range(20)]

    def theirs():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return (
                dtreeviz.model(model, X, y, feature_names=names, class_names=["0", "1", "2"])
                .view()
                .svg()
            )

    yield (
        "SVG with charts",
        35,
        "dtreeviz",
        20,
        lambda: treeviz.render(model, "svg", data=X, target=y),
        theirs,
    )


def regions(seed, folder):
    import dtreeviz

    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    for nodes, n_rows in ((15, 300), (127, 3_000)):
        _, X, y = fitted(nodes, seed, rows=n_rows)
        X = X[:, :2]
        model = DecisionTreeClassifier(max_leaf_nodes=(nodes + 1) // 2, random_state=seed).fit(X, y)

        def theirs(format, model=model, X=X, y=y):
            names = {"feature_names": ["a", "b"], "class_names": ["0", "1", "2"]}
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                draw = dtreeviz.model(model, X, y, **names).ctree_feature_space
                on_axes(lambda ax: draw(ax=ax), (7.2, 5.3), True, format)

        for format, more in (("png", {"dpi": 96}), ("svg", {})):
            yield (
                *(f"regions of {n_rows:,} rows, to {format.upper()}", nodes, "dtreeviz", 5),
                partial(treeviz.render, model, format, view="regions", data=X, target=y, **more),
                partial(theirs, format),
            )


def textbook_classify(tree, names, row):
    feature = next(iter(tree))
    branch = tree[feature][row[names.index(feature)]]
    return textbook_classify(branch, names, row) if isinstance(branch, dict) else branch


def id3_case(seed, rows):
    rng, values = np.random.default_rng(seed), ["low", "middle", "high"]
    names, holder = [f"feature {i}" for i in range(8)], {"root": None}
    leaves = [(holder, "root", names)]
    for _ in range(33):
        parent, key, unused = leaves.pop(rng.integers(min(len(leaves), 6)))
        feature = unused[rng.integers(len(unused))]
        branches = {value: f"class {rng.integers(3)}" for value in values}
        parent[key] = {feature: branches}
        leaves += [(branches, value, [n for n in unused if n != feature]) for value in values]
    return holder["root"], pd.DataFrame({name: rng.choice(values, rows) for name in names})


def predict(seed, folder):
    tree, table = id3_case(seed, 200_000)
    names = list(table)
    yield (
        *("predict, 200,000 rows", 100, "the textbook's classifier", 5),
        lambda: treeviz.load(tree).predict(table),
        lambda: [textbook_classify(tree, names, row) for row in table.to_numpy().tolist()],
    )


def apply(seed, folder):
    model, X, _ = fitted(255, seed, rows=200_000)
    yield (
        "apply, 200,000 rows",
        255,
        "scikit-learn's apply",
        1 / 3,
        lambda: treeviz.load(model).apply(X),
        lambda: model.apply(X),
    )


def cold(seed, folder):
    # As after an ordinary install, both sides start from compiled files.
    for package in (treeviz, treeviz_backends, np, click, pluggy):
        compileall.compile_dir(package.__path__[0], quiet=2)
    yield (
        *("Cold draw, to text", 13, "import numpy", 1 / 2),
        lambda: program(TREEVIZ, "draw", WATERMELON),
        lambda: program(sys.executable, "-c", "import numpy"),
    )


def classify(seed, folder):
    tree, table = id3_case(seed, 1_000_000)
    model, X, _ = fitted(255, seed, rows=20_000)
    numbers = pd.DataFrame(np.tile(X.round(4), (50, 1)), columns=treeviz.load(model).feature_names)
    copy = (
        "import csv, sys; csv.writer(open(sys.argv[2], 'w', newline=''))"
        ".writerows(csv.reader(open(sys.argv[1], newline='')))"
    )
    for kind, source, rows in (("words", tree, table), ("numbers", model, numbers)):
        found = treeviz.load(source)
        (folder / "tree.json").write_text(found.to_json())
        rows.to_csv(folder / "in.csv", index=False)
        yield (
            *(f"classify, 1,000,000 rows of {kind}", found.n_nodes, "a copy with csv", 1 / 3),
            lambda: program(
                TREEVIZ,
                "classify",
                folder / "tree.json",
                folder / "in.csv",
                "-o",
                folder / "out.csv",
            ),
            lambda: program(sys.executable, "-c", copy, folder / "in.csv", folder / "out.csv"),
        )


JOBS = {
    "png": png,
    "pdf": pdf,
    "pipeline": pipeline,
    "scaled": scaled,
    "rules": rules,
    "one_row": one_row,
    "axes": axes,
    "svg": svg,
    "dot": dot,
    "text": text,
    "eps": eps,
    "slide": slide,
    "compare": compare,
    "charts": charts,
    "regions": regions,
    "predict": predict,
    "apply": apply,
    "cold": cold,
    "classify": classify,
    **models.JOBS,
}


def report(names, seed, folder):
    print(
        "| Job | Nodes | Peer | treeviz, ms | Peer, ms | Times as fast "
        "| Target | MB, treeviz / peer |"
    )
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for name in names:
        for job, nodes, peer, target, ours, theirs, *scale in JOBS[name](seed, folder):
            memory = f"{peak_megabytes(ours):.0f} / {peak_megabytes(theirs):.0f}"
            mine, other = medians(ours, theirs)
            other *= scale[0] if scale else 1  # where the peer was given only a part of the job
            verdict = f"{target:.2g}" + ("" if other / mine >= target else ", **missed**")
            print(
                f"| {job} | {nodes:,} | {peer} | {mine * 1e3:,.1f} | {other * 1e3:,.1f} "
                f"| {other / mine:.2f} | {verdict} | {memory} |",
                flush=True,
            )
