"""Reading files and writing large results, at a usual size and at ten times that."""

import json
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import export_graphviz, export_text

import treeviz
from peers import TREEVIZ, fitted
from timing import medians, peak_megabytes, program


def _record(tree, node=0):
    if tree.children_left[node] < 0:
        return {"label": int(tree.value[node].argmax())}
    return {
        "feature": int(tree.feature[node]),
        "threshold": tree.threshold[node],
        "left": _record(tree, tree.children_left[node]),
        "right": _record(tree, tree.children_right[node]),
    }


def _decision_list(depth):
    """As JSON text, which `json.dumps` could not write so deep."""
    levels = (f'{{"f{level}": {{"stop": "leaf", "on": ' for level in range(depth))
    return "".join(levels) + '"end"' + "}}" * depth


def _by_label(low, high):
    if high - low == 1:
        return f"label {low}"
    middle = (low + high) // 2
    return {f"x <= {middle - 0.5}": [_by_label(low, middle), _by_label(middle, high)]}


def _cases(seed, folder, times):
    """Each job's name, with the job in Python and the command's arguments."""
    from catboost import CatBoostClassifier
    from xgboost import XGBClassifier

    def written(name, text):
        (folder / name).write_text(text, "utf-8")
        return folder / name

    def loading(name, path):
        return name, partial(treeviz.load, path), ["convert", path, "-o", folder / "out.json"]

    model, X, y = fitted(500 * times + 1, seed, rows=5_000 * times)
    table = pd.DataFrame(X.round(4)).add_prefix("feature ")
    yield loading("Load scikit-learn's DOT, 501 nodes", written("a.dot", export_graphviz(model)))
    printed = export_text(model, max_depth=1_000, decimals=6)
    yield loading("Load its `export_text`", written("a.txt", printed))
    yield loading("Load left/right records", written("a.json", json.dumps(_record(model.tree_))))

    booster = XGBClassifier(n_estimators=30 * times, max_depth=4).fit(table[:5_000], y[:5_000] > 0)
    booster.get_booster().dump_model(folder / "dump.txt", with_stats=True)
    yield loading("Load XGBoost's text dump, 30 trees", folder / "dump.txt")
    booster.save_model(path := folder / "xgb.json")
    sql = ["convert", path, "--table", "rows"]
    yield "SQL of those trees", lambda: treeviz.load(path).to_sql(), sql

    words = table.iloc[:, :4].assign(city=np.char.add("c", (X[:, 0] * 9).astype(int).astype(str)))
    cat = CatBoostClassifier(
        30 * times, verbose=0, allow_writing_files=False, cat_features=["city"]
    )
    cat.fit(words[:5_000], y[:5_000] > 0).save_model(str(cbm := folder / "a.cbm"))
    yield loading("Load CatBoost's `.cbm`, 30 trees", cbm)
    words[:5_000].to_csv(folder / "words.csv", index=False)
    job = ["classify", cbm, folder / "words.csv", "-o", folder / "out.csv"]
    yield (
        "Route 5,000 rows by its statistics",
        lambda: treeviz.load(cbm).predict(words[:5_000]),
        job,
    )

    def drawing(name, source, output, **options):
        flags = [f"--{option}={value}" for option, value in options.items()]
        in_python = partial(treeviz.save, source, folder / output, **options)
        return name, in_python, ["draw", source, "-o", folder / output, *flags]

    small = written("small.json", treeviz.load(fitted(31, seed)[0]).to_json())
    table.to_excel(folder / "rows.xlsx", index=False)
    table.to_parquet(folder / "rows.parquet")
    for kind, name in (("Excel", "rows.xlsx"), ("Parquet", "rows.parquet")):
        yield drawing(f"Text with 5,000 rows from {kind}", small, "out.txt", data=folder / name)

    whole = written("whole.json", treeviz.load(model).to_json())
    yield "Rules of 501 nodes", lambda: str(treeviz.load(whole).rules()), ["rules", whole]
    ranges = {f"{low}..{low + 9}": "leaf" for low in range(0, 2_000 * times, 10)}
    yield drawing(
        "Text of a split with 200 ranges",
        written("ranges.json", json.dumps({"x": ranges})),
        "out.txt",
    )
    wide = written(
        "wide.json", json.dumps({"x": {f"v{at}": at % 7 for at in range(1_000 * times)}})
    )
    sql = ["convert", wide, "--table", "rows"]
    yield "SQL of a split with 1,000 values", lambda: treeviz.load(wide).to_sql(), sql

    levels = written("list.py", _decision_list(1_000 * times))
    yield drawing("HTML of a decision list, 1,000 levels", levels, "out.html")
    numbers = np.arange(2_000 * times) // 2
    rows = pd.DataFrame({"x": numbers, "y": [f"label {number}" for number in numbers]})
    rows.to_csv(data := folder / "labels.csv", index=False)
    labelled = written("labels.json", json.dumps(_by_label(0, 1_000 * times)))
    yield drawing("HTML with data, 1,000 leaf labels", labelled, "out.html", data=data, target="y")


def growth(seed, folder):
    print(
        "| Job, ms | Python | Ten times the size | Command | Ten times | Command, MB | Ten times |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in "ab":
        (folder / name).mkdir()
    for small, large in zip(_cases(seed, folder / "a", 1), _cases(seed, folder / "b", 10)):
        commands = [partial(program, TREEVIZ, *case[2]) for case in (small, large)]
        times = medians(small[1], large[1], *commands, seconds=0, least=5)
        figures = [*(time * 1e3 for time in times), *map(peak_megabytes, commands)]
        print(f"| {small[0]} | " + " | ".join(f"{f:,.0f}" for f in figures) + " |", flush=True)
