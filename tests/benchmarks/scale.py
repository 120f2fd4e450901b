"""How time and memory grow with the size and shape of a tree."""

import json
import time

import numpy as np

import treeviz
from peers import TREEVIZ, fitted
from support import layout_of
from timing import medians, peak_megabytes, program


def bushy(nodes, seed):
    """A nested dict with a random threshold at each split."""
    rng, holder = np.random.default_rng(seed), [None]
    leaves = [(holder, 0)]
    for pick, bound in rng.random((nodes // 2, 2)).tolist():
        at = int(pick * len(leaves))
        leaves[at], leaves[-1] = leaves[-1], leaves[at]
        (parent, side), answers = leaves.pop(), ["yes", "no"]
        parent[side] = {f"x{at % 20} <= {bound:.6f}": answers}
        leaves += [(answers, 0), (answers, 1)]
    return holder[0]


def chain(depth):
    node = "end"
    for level in range(depth):
        node = {f"f{level}": {"stop": "leaf", "on": node}}
    return node


def steps(source):
    tree = treeviz.load(source)

    def lay_out(layout):
        return layout_of(tree, layout=layout).boxes

    return [
        *(lambda: treeviz.load(source), lambda: lay_out("leaves"), lambda: lay_out("tidy")),
        *(lambda: treeviz.render(tree, "txt"), lambda: treeviz.render(tree, "dot")),
    ]


def sizes(seed, folder):
    print(
        "| Tree | Load, ms | Leaves layout | Tidy layout | Text | DOT |\n|---|--:|--:|--:|--:|--:|"
    )
    cases = [(f"{n:,} nodes", lambda n=n: bushy(n, seed)) for n in (31, 1_001, 100_001)]
    cases += [(f"Chain, {n:,} deep", lambda n=n: chain(n)) for n in (1_000, 10_000)]
    cases += [
        (f"Split, {n:,} wide", lambda n=n: {"k": dict.fromkeys(range(n), "leaf")})
        for n in (10_000, 100_000)
    ]
    for name, make in cases:
        times = medians(*steps(make()), seconds=2)
        print(
            f"| {name} | " + " | ".join(f"{taken * 1e3:,.1f}" for taken in times) + " |", flush=True
        )


def million(seed, folder):
    print(
        "| `treeviz draw`, from a JSON file | 100,001 nodes, s | 1,000,001 nodes, s "
        "| Growth | Peak MB |"
    )
    print("|---|--:|--:|--:|--:|")
    paths = [folder / "small.json", folder / "large.json"]
    for path, nodes in zip(paths, (100_001, 1_000_001)):
        path.write_text(json.dumps(bushy(nodes, seed)))
    for name, suffix, flags in [
        ("Text", "txt", []),
        ("DOT, leaves", "dot", []),
        ("DOT, tidy", "dot", ["--layout", "tidy"]),
    ]:
        jobs = [
            lambda p=p, s=suffix, f=flags: program(
                TREEVIZ, "draw", p, "-o", folder / f"out.{s}", *f
            )
            for p in paths
        ]
        small, large = medians(*jobs, seconds=0)
        print(
            f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} "
            f"| {peak_megabytes(jobs[1]):.0f} |",
            flush=True,
        )


def large(seed, folder):
    import lightgbm
    from sklearn.tree import ExtraTreeRegressor

    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100_000, 8))
    model = ExtraTreeRegressor(random_state=seed).fit(X, X[:, 0] + rng.normal(size=len(X)))
    booster = lightgbm.LGBMRegressor(n_estimators=5_000, verbose=-1, learning_rate=0.01).fit(
        X[:2_000], X[:2_000, 0] * X[:2_000, 1]
    )
    booster.booster_.save_model(folder / "model.txt")
    print("| Job | ms |\n|---|--:|")
    for name, job in {
        f"{model.tree_.node_count:,} nodes on a slide, as PDF": lambda: treeviz.render(
            model, "pdf", size="slide"
        ),
        "One tree of a 5,000-tree LightGBM file": lambda: treeviz.load(folder / "model.txt", 4_321),
    }.items():
        print(f"| {name} | {medians(job)[0] * 1e3:,.0f} |", flush=True)


# Runs an action, and answers once the frame after it has been painted.
_TIMED = """async ([selector, value]) => {
  const target = document.querySelector(selector), start = performance.now();
  if (value === undefined) target.dispatchEvent(new MouseEvent('click', {bubbles: true}));
  else Object.assign(target, {value}).dispatchEvent(new Event('input'));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def explorer(seed, folder):
    from xgboost import XGBClassifier

    from browser import chromium
    from support import chain

    print("| Explorer page | kB | Written | Usable | Fold | Search | Zoom step | Typed value |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    (small, X, y), (large, many_rows, labels) = fitted(2_001, seed), fitted(100_001, seed)
    booster = XGBClassifier(n_estimators=300, max_depth=6, learning_rate=0.02)
    booster.fit(many_rows[:50_000], labels[:50_000] > 0)
    cases = [
        ("2,001 nodes", small, {"row": X[0]}),
        ("2,001 nodes, with data", small, {"data": X, "target": y, "row": 0}),
        ("100,001 nodes", large, {"row": many_rows[0]}),
        ("300 trees of depth 6", booster, {"row": many_rows[0]}),
        ("A chain 2,000 deep, all open", chain(2_000), {"max_depth": 2_000}),
    ]
    with chromium() as browser:
        for name, model, options in cases:
            path, page = folder / "tree.html", browser.new_page()
            started = time.perf_counter()
            treeviz.save(model, path, **options)
            written = time.perf_counter()
            page.goto(path.as_uri())
            page.locator("body[data-ready]").wait_for()
            usable = time.perf_counter() - written
            if page.is_visible("#next-tree"):
                page.click("#next-tree")
            actions = (
                [["#toggle"]] * 6,
                [["#search", query] for query in ("feature 7", "0", "#1500", "0.25", "")],
                [["#zoom-out"]] * 12,
                [["#asked input", text] for text in ("-2", "2", "0.1", "-0.5")]
                * ("row" in options),
            )
            page.focus("#canvas")
            page.keyboard.press("ArrowUp")
            figures = [path.stat().st_size / 1e3, (written - started) * 1e3, usable * 1e3]
            figures += [max(page.evaluate(_TIMED, each) for each in own) for own in actions if own]
            cells = [f"{figure:,.0f}" for figure in figures] + [""] * (7 - len(figures))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            page.close()


REPORTS = {"sizes": sizes, "million": million, "large": large, "explorer": explorer}
