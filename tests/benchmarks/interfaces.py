"""Pages and formats, each through Python and through the command."""

from functools import partial

import pandas as pd

import treeviz
from peers import TREEVIZ, fitted
from timing import medians, program


def interfaces(seed, folder):
    small, large, other = (folder / f"{name}.json" for name in ("small", "large", "other"))
    for path, nodes in ((small, 31), (large, 511), (other, 15)):
        model, X, y = fitted(nodes, seed, rows=5_000)
        path.write_text(treeviz.load(model).to_json(), "utf-8")
    data = folder / "rows.csv"
    pd.DataFrame(X.round(4)).add_prefix("feature ").assign(y=y).to_csv(data, index=False)
    with_data = {"data": data, "target": "y"}

    def report(job, in_python, command):
        times = [
            time
            for path in (small, large)
            for time in medians(partial(in_python, path), partial(program, TREEVIZ, *command, path))
        ]
        print(f"| {job} | " + " | ".join(f"{time * 1e3:,.0f}" for time in times) + " |", flush=True)

    print("| Job, ms | Python, 31 nodes | Command, 31 | Python, 511 | Command, 511 |")
    print("|---|--:|--:|--:|--:|")
    for job, format, options in (
        ("PPTX", "pptx", {}),
        ("TikZ", "tex", {}),
        ("EPS", "eps", {}),
        ("HTML", "html", {}),
        ("HTML with 5,000 rows", "html", with_data),
        ("SVG, with 2 decimals", "svg", {"precision": 2}),
        ("SVG, with impurity", "svg", {"details": "count,impurity"}),
        ("PDF of a given width", "pdf", {"size": "3.4x"}),
        ("PDF in a column", "pdf", {"size": "3.4x2.6"}),
        ("PDF on a slide, in Chinese", "pdf", {"size": "slide", "language": "zh"}),
        ("Text, folded to 21 nodes", "txt", {"max_nodes": 21}),
        ("SVG, beside a smaller tree", "svg", {"compare": other}),
        ("Segments of 5,000 rows, to PNG", "png", {"view": "segments", **with_data}),
        ("Regions of 5,000 rows, to PNG", "png", {"view": "regions", **with_data}),
    ):
        output = folder / f"tree.{format}"
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        report(
            job,
            lambda p, o=output, k=options: treeviz.save(p, o, **k),
            ["draw", "-o", output, *flags],
        )
    report(
        "Table of segments",
        lambda path: str(treeviz.load(path).rules(data, "y")),
        ["rules", "--data", data, "--target", "y"],
    )
    report(
        "The same in Markdown",
        lambda path: treeviz.load(path).rules(data, "y").to_markdown(),
        ["rules", "--data", data, "--target", "y", "-o", folder / "rules.md"],
    )
    report(
        "Explain a row",
        lambda path: str(treeviz.load(path).explain(X[0])),
        ["explain", "--row", ",".join(map(str, X[0])).join("[]")],
    )
    report("SQL", lambda path: treeviz.load(path).to_sql(), ["convert", "--table", "rows"])
