"""Redraws docs/gallery.md and its pictures. Needs scikit-learn, pandas and XGBoost."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz
from xgboost import XGBClassifier

import treeviz

HERE = Path(__file__).parent
STAND_INS = {"data": "table", "compare": "pruned"}
CREDITS = (
    "The watermelon tree is from Zhou Zhihua's *Machine Learning*. The breast-cancer, diabetes, "
    "digits, iris and wine data are the copies in scikit-learn, whose documentation credits their "
    "authors. The churn and loan data are random numbers."
)


def fitted(name: str, depth: int | None) -> tuple[treeviz.Tree, Any]:
    data = getattr(datasets, f"load_{name}")(as_frame=True)
    kind = DecisionTreeClassifier if "target_names" in data else DecisionTreeRegressor
    model = kind(max_depth=depth, random_state=0).fit(data.data, data.target)
    return treeviz.load(model, class_names=data.get("target_names")), data.frame


def churn() -> tuple[treeviz.Tree, treeviz.Tree]:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"tenure": rng.integers(1, 72, 900), "spend": rng.lognormal(3.5, 0.6, 900)}
    )
    table["city"] = pd.Categorical(rng.choice(["Lima", "Oslo", "Pune", "Rome"], 900))
    table.loc[:80, "spend"] = np.nan
    risky = np.where(table["tenure"] <= 32, table["city"] != "Lima", ~(table["spend"] > 20))
    leaves = risky ^ (rng.random(900) < 0.08)
    numeric = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    steps = make_column_transformer((numeric, ["tenure", "spend"]), (OneHotEncoder(), ["city"]))
    pipeline = make_pipeline(steps, DecisionTreeClassifier(max_leaf_nodes=5, random_state=0))
    booster = XGBClassifier(n_estimators=50, max_depth=3, enable_categorical=True)
    names = ["stays", "churns"]
    return (
        treeviz.load(pipeline.fit(table, leaves), class_names=names),
        treeviz.load(booster.fit(table, leaves), index=2, class_names=names),
    )


def loans() -> tuple[Any, pd.DataFrame]:
    rng, size = np.random.default_rng(1), 20_000
    table = pd.DataFrame(
        {
            "int_rate": rng.uniform(5, 28, size).round(1),
            "income": rng.lognormal(11, 0.6, size).round(-2),
            "inq_6m": rng.poisson(0.8, size),
            "renting": rng.random(size) < 0.4,
        }
    )
    odds = 0.08 * table["int_rate"] + 0.7 * (table["inq_6m"] > 1) + 0.6 * (table["income"] < 4e4)
    fails = rng.random(size) < 1 / (1 + np.exp(5 - odds - 0.5 * table["renting"]))
    outcome = np.where(fails, "Default", "Repaid")
    model = DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=300, random_state=0)
    return model.fit(table, outcome), table.assign(outcome=outcome)


def entries() -> dict[str, tuple[str, Any, dict[str, Any]]]:
    melon, (pipeline, booster) = HERE / "watermelon.json", churn()
    (cancer, cells), (diabetes, patients) = fitted("breast_cancer", 5), fitted("diabetes", 3)
    (iris, flowers), (lender, borrowers) = fitted("iris", 3), loans()
    wine, bottles = fitted("wine", 1)
    on_two = DecisionTreeClassifier(max_depth=3, random_state=0)
    on_two.fit(bottles[["flavanoids", "proline"]], bottles["target"])
    own_words: dict[str, Any] = {
        "data": borrowers,
        "target": "outcome",
        "details": ["rate", "share"],
        "feature_names": {"int_rate": "Interest rate", "inq_6m": "Credit checks"},
        "formats": {"income": "${:,.0f}", "int_rate": "{:g}%"},
    }
    boosted = XGBClassifier(n_estimators=100, max_depth=3)
    boosted.fit(cells.drop(columns="target"), cells["target"])
    model = treeviz.load(boosted, class_names=cancer.classes)
    return {
        "watermelon": ("A nested dict", melon, {}),
        "classic": ("The textbook look", melon, {"theme": "classic"}),
        "rates": ("A rare event, in the reader's words", lender, own_words),
        "segments": (
            "Its leaves as segments",
            lender,
            {"view": "segments", **{key: own_words[key] for key in own_words if key != "details"}},
        ),
        "regions": (
            "How a tree cuts up the plane",
            treeviz.load(on_two, class_names=wine.classes),
            {"view": "regions", "data": bottles, "target": "target", "row": 70},
        ),
        "column": ("In a paper's column", iris, {"size": (3.4, 2.6), "dpi": 200}),
        "compare": (
            "Before and after pruning",
            iris,
            {
                "compare": fitted("iris", 2)[0],
                "data": flowers,
                "target": "target",
                "details": ["count"],
            },
        ),
        "chinese": (
            "In Chinese, with data",
            melon,
            {"data": melon.with_suffix(".csv"), "target": "类别", "row": 0, "language": "zh"},
        ),
        "slide": ("A classifier on a slide", cancer, {"size": "slide"}),
        "regression": ("59 nodes on a slide", fitted("diabetes", 5)[0], {"size": "slide"}),
        "folded": ("An unpruned tree, folded to fit", fitted("digits", None)[0], {"size": "slide"}),
        "row": (
            "One row among the data",
            cancer,
            {"data": cells, "target": "target", "row": 89, "layout": "tidy"},
        ),
        "scatter": ("Regression with data", diabetes, {"data": patients, "target": "target"}),
        "pipeline": ("A Pipeline, in raw terms", pipeline, {}),
        "booster": ("One tree of an XGBoost model", booster, {"theme": "dark"}),
        "why": ("Why a whole model says so", model, {"view": "why", "data": cells, "row": 89}),
        "overview": ("A whole model at a glance", model, {"view": "overview"}),
        "print": ("For print", iris, {"theme": "print", "align_leaves": True}),
    }


def redrawn(folder: Path) -> list[str]:
    """A scikit-learn graph on a slide as Graphviz draws it, and as treeviz does from that file."""
    data = datasets.load_breast_cancer()
    model = DecisionTreeClassifier(max_depth=5, random_state=0).fit(data.data, data.target)
    names = {"feature_names": data.feature_names, "class_names": data.target_names}
    graph = export_graphviz(model, filled=True, **names)
    if shutil.which("dot"):
        command = ["dot", "-Tpng", "-Gsize=13.33,7.5", "-Gdpi=150", "-o", folder / "dot-before.png"]
        subprocess.run(list(map(str, command)), input=graph.encode(), check=True)
    treeviz.save(graph, folder / "dot-after.png", size="slide")
    return [
        "## A scikit-learn graph, redrawn",
        "The file `tree.dot` from `export_graphviz`, as Graphviz fits it on a slide:",
        "![The graph as Graphviz draws it](gallery/dot-before.png)",
        "`treeviz draw tree.dot -o slide.png --size slide`",
        "![The same file as treeviz draws it](gallery/dot-after.png)",
    ]


def main(docs: Path) -> None:
    (docs / "gallery").mkdir(parents=True, exist_ok=True)
    page = ["# Gallery", "`python examples/gallery.py` redraws this page.", CREDITS]
    for name, (title, source, options) in entries().items():
        treeviz.save(source, docs / "gallery" / f"{name}.png", **options)
        shown = ", ".join(
            f"{key}={STAND_INS.get(key) or repr(value)}" for key, value in options.items()
        )
        page += [
            f"## {title}",
            f"`{shown}`" if shown else "No options.",
            f"![{title}](gallery/{name}.png)",
        ]
    page += redrawn(docs / "gallery")
    (docs / "gallery.md").write_text("\n\n".join(page) + "\n", "utf-8")


if __name__ == "__main__":
    main(HERE.parent / "docs")
