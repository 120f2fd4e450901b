"""Trees, models and checks that several test files share."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import treeviz
from treeviz.analysis.gathering import gather_facts
from treeviz.api.reading import read_data
from treeviz.plugins.job import Job, Stream
from treeviz.tables.options import TableOptions
from treeviz.views.tree.view import TreeView

ROOT = Path(__file__).parent.parent
WATERMELON = ROOT / "examples" / "watermelon.json"
SAVED = ROOT / "tests" / "saved" / "version-1"
SKY = {"sky": {"sun": "go", "rain": {"wind": {"weak": "go", "strong": "stay"}}}}
WORDS = ["a", "yes", "好瓜", "petal width", "two\nlines", "W" * 14, "a much longer label " * 3]

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed")


def random_tree(seed, splits=14, widest=4, words=WORDS):
    """A nested dict, grown by turning random leaves into splits."""
    rng = random.Random(seed)
    holder = {"root": rng.choice(words)}
    leaves = [(holder, "root")]
    for _ in range(rng.randint(0, splits)):
        parent, key = leaves.pop(rng.randrange(len(leaves)))
        count = rng.randint(1, widest)
        branches = {f"{rng.choice(words)}{i}": rng.choice(words) for i in range(count)}
        parent[key] = {rng.choice(words): branches}
        leaves += [(branches, branch) for branch in branches]
    return holder["root"] if isinstance(holder["root"], dict) else {"f": {"only": "leaf"}}


def chain(depth):
    node = "end"
    for level in reversed(range(depth)):
        node = {f"f{level}": {"stop": f"leaf{level}", "on": node}}
    return node


def fitted(loader, depth=5, **parameters):
    """A tree on one of scikit-learn's data sets, with that data."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    data = loader(as_frame=True)
    kind = DecisionTreeClassifier if "target_names" in data else DecisionTreeRegressor
    model = kind(max_depth=depth, random_state=0, **parameters)
    return model.fit(data.data, data.target), data


def noisy_model(leaves, seed=0):
    from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(4 * leaves, 6))
    labels = (rows[:, 0] + rng.normal(size=len(rows)) > 0) + (rows[:, 1] > 0.5) * 1
    kind = DecisionTreeClassifier if leaves < 5_000 else ExtraTreeClassifier
    return kind(max_leaf_nodes=leaves, random_state=seed).fit(rows, labels), rows, labels


def run(*arguments, stdin=None, cwd=None, **environment):
    """The real command, in a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", "treeviz", *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "COLUMNS": "100", **environment},
        check=False,
    )
    done.out, done.err = (s.decode(errors="replace") for s in (done.stdout, done.stderr))
    assert "Traceback" not in done.err, done.err
    return done


def dot(source, *flags):
    done = subprocess.run(["dot", *flags], input=source.encode(), capture_output=True, check=True)
    return done.stdout


def width_in_dot(placed, gap=18):
    """In points, for the same boxes widened to their labels. The default gap is dot's own."""
    sizes = zip(np.maximum(placed.boxes[:, 2], placed.labels[:, 2]) / 72, placed.boxes[:, 3] / 72)
    nodes = "".join(f"{i} [width={w:.4f} height={h:.4f}];" for i, (w, h) in enumerate(sizes))
    edges = "".join(f"{p} -> {i};" for i, p in enumerate(placed.diagram.shape.parent) if i)
    settings = f'ordering=out nodesep={gap / 72:.4f} node [shape=box fixedsize=true label=""]'
    drawn = json.loads(dot(f"digraph {{ {settings} {nodes}{edges} }}", "-Tjson0"))
    return float(drawn["bb"].split(",")[2])


def pdf_lines(pdf):
    """Each line of text with its size and the box of its capitals, and the page."""
    import pymupdf

    page, found = pymupdf.open(stream=pdf)[0], []
    for line in (
        line for block in page.get_text("dict")["blocks"] for line in block.get("lines", ())
    ):
        spans, (left, _, right, _) = line["spans"], line["bbox"]
        size, baseline = min(span["size"] for span in spans), spans[0]["origin"][1]
        found.append(
            (
                "".join(span["text"] for span in spans),
                size,
                (left, baseline - 0.75 * size, right, baseline),
            )
        )
    return found, page.rect


def outline(source, **options):
    """The lines of the text drawing that are not blank, without their guides."""
    text = treeviz.render(source, direction="right", width=1000, **options)
    return [line.lstrip("│├└─ ") for line in text.splitlines() if line]


def job_of(source, **options):
    given, tree = treeviz.Options(**options), treeviz.load(source)
    data = (
        read_data(given.data, tree, TableOptions()) if isinstance(given.data, Path) else given.data
    )
    facts = gather_facts(tree, given.row, data, given.target)
    return Job(TreeView.of(facts, given), "svg", given, Stream())


def layout_of(source, ruler=None, **options):
    return job_of(source, **options).layout(ruler)


def overlapping(rectangles, slack=1e-6):
    """Pairs of (x, y, width, height) that share area."""
    near, far = rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]
    shared = np.minimum(far[:, None], far[None]) - np.maximum(near[:, None], near[None])
    return np.argwhere(np.triu((shared > slack).all(axis=2), 1))


def crossed(segments, rectangles, slack=1e-6):
    """Pairs of a segment and a rectangle whose inside it passes through."""
    start, step = segments[:, None, 0], (segments[:, 1] - segments[:, 0])[:, None]
    step = np.where(np.abs(step) < 1e-12, 1e-12, step)
    near, far = rectangles[:, :2] + slack, rectangles[:, :2] + rectangles[:, 2:] - slack
    times = np.stack([(near - start) / step, (far - start) / step])
    enter, leave = times.min(axis=0).max(axis=2), times.max(axis=0).min(axis=2)
    return np.argwhere(np.maximum(enter, 0) < np.minimum(leave, 1))


def assert_clear(placed):
    """No box or label meets another, leaves the canvas, or is crossed by any edge."""
    rectangles = np.concatenate([placed.boxes, placed.labels[placed.labels[:, 3] > 0]])
    assert not len(overlapping(rectangles))
    assert rectangles[:, :2].min() >= 0
    assert ((rectangles[:, :2] + rectangles[:, 2:]) <= (placed.width, placed.height)).all()
    segments = placed.edges()[:, [0, 1, 1, 2, 2, 3, 4, 5]].reshape(-1, 2, 2)
    assert not len(crossed(segments, rectangles))


def loans(**parameters):
    """An eight-leaf tree for an event that one row in twenty has, with its rows and targets."""
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier

    rng, size = np.random.default_rng(0), 8_000
    rows = pd.DataFrame(
        {
            "int_rate": rng.uniform(5, 28, size).round(2),
            "income": rng.lognormal(11, 0.6, size).round(-2),
            "inquiries": rng.poisson(0.8, size),
            "verified": rng.random(size) < 0.4,
        }
    )
    odds = rows.int_rate * 0.09 + (rows.inquiries > 1) * 0.7 + (rows.income < 4e4) * 0.6
    chance = 1 / (1 + np.exp(5.1 - odds - rows.verified * 0.5))
    target = np.where(rng.random(size) < chance, "Default", "Repaid")
    settings = {"max_leaf_nodes": 8, "min_samples_leaf": 120, "random_state": 0, **parameters}
    return DecisionTreeClassifier(**settings).fit(rows, target), rows, target
