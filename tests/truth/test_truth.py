"""Random trees, whose words are followed to the leaves that their own libraries give.

TRUTH_CASES sets how many there are, and TRUTH_FIRST the first seed.
"""

import copy
import csv
import json
import os
import re
from collections import Counter
from functools import cached_property
from operator import ge, gt, le, lt

import jsonschema
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import fontManager
from scipy import sparse
from sklearn.utils.class_weight import compute_sample_weight

import databases
import treeviz
from support import ROOT
from treeviz.cli import command
from truth.awkward import N_TRAINING
from truth.cases import case_of
from truth.reader import Reader, as_read, last_digit, named, read_outline

pytestmark = pytest.mark.filterwarnings("ignore")

_FIRST = int(os.environ.get("TRUTH_FIRST", "0"))
SEEDS = [*range(_FIRST, _FIRST + int(os.environ.get("TRUTH_CASES", "96")))]
_ONCE_FAILED = [196, 404, 461, 803, 1069, 1340, 1348, 6788, 13263, 14036, 14917, 18428, 32076]
_ONCE_FAILED += [32808, 37220]
SEEDS += [seed for seed in _ONCE_FAILED if not _FIRST and seed not in SEEDS]
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "docs" / "portable-format.schema.json").read_bytes())
)


class Trial:
    def __init__(self, case):
        self.case, self.tree = case, treeviz.load(case.source, index=case.index)
        columns = {name: list(map(as_read, case.table[name].array)) for name in case.table}
        if hasattr(case.source, "steps") and "city" in columns:  # None is a value to its steps
            columns["city"] = ["None" if c is None else as_read(c) for c in case.table["city"]]
        self.rows = [dict(zip(columns, row)) for row in zip(*columns.values())]
        self.known = {name: set(values[:N_TRAINING]) for name, values in columns.items()}
        for name in case.table.select_dtypes("category"):
            self.known[name] |= set(case.table[name].cat.categories)

    @cached_property
    def rules(self):
        return self.tree.rules()

    def drawn(self, **options):
        text = treeviz.render(self.tree, direction="right", width=2000, **options)
        root, notes = read_outline(text)
        return root, Reader(notes, self.known)

    def leaves_of(self, root):
        """Each drawn leaf's id, in the library's numbering."""
        ends = [node for node in root.walk() if not node.children]
        assert len(ends) == len(self.rules)
        return {id(node): rule.leaf for node, rule in zip(ends, self.rules)}

    @cached_property
    def is_in_raw_terms(self):
        root, reader = self.drawn()
        tested = {node.heading for node in root.walk() if node.children}
        return not any(map(reader.is_computed, tested)) and all(map(reader.is_in_range, self.rows))

    def leaves_without_types(self, keeps_float32):
        """Rows and files have one kind of blank, and a file has no float32."""
        if self.case.route is None:
            return self.case.leaves
        table = self.case.table.copy()
        if "city" in table and "None" not in self.known["city"]:
            table["city"] = table["city"].mask(table["city"].isna(), np.nan)
        if "single" in table and not keeps_float32:
            table["single"] = [float(str(cell)) for cell in table["single"].to_numpy()]
        return self.case.route(table)


def path_of(root, reader, row):
    """It ends early where the words do not say which way to go."""
    path = [root]
    while path[-1].children and (child := reader.child(path[-1], row[path[-1].heading])):
        path.append(child)
    return path


def is_near_a_threshold(path, reader, row):
    for node in (node for node in path if node.children):
        value = reader.prepared(node.heading, row[node.heading])
        value = reader.filled(node.heading) if value is None else value
        value = float(value.asm8.astype(np.int64)) if isinstance(value, pd.Timestamp) else value
        for shown in filter(None, (last_digit(child.label) for child in node.children)):
            if isinstance(value, float) and abs(value - shown[0]) <= shown[1]:
                return True
    return False


def check_labels(trial):
    root, reader = trial.drawn()
    ids = trial.leaves_of(root)
    for row, leaf in zip(trial.rows, trial.case.leaves):
        path = path_of(root, reader, row)
        if path[-1].children:
            assert reader.prepared(path[-1].heading, row[path[-1].heading]) is None, row
        elif ids[id(path[-1])] != leaf:
            assert is_near_a_threshold(path, reader, row), row


def check_labels_with_data(trial):
    root, reader = trial.drawn(data=trial.case.given, target=trial.case.target)
    ids = trial.leaves_of(root)
    for row, leaf in zip(trial.rows, trial.case.leaves):
        assert ids.get(id(path_of(root, reader, row)[-1])) == leaf, row


def check_rules(trial):
    lines = str(trial.rules).splitlines()
    reader = Reader(lines[len(trial.rules) :], trial.known)

    def leads_to(leaf, row):
        verdicts = {rule.leaf: reader.meets(line, row) for rule, line in zip(trial.rules, lines)}
        has_gaps = any(reader.prepared(name, value) is None for name, value in row.items())
        is_met = verdicts.pop(leaf)
        return (is_met or (is_met is None and has_gaps)) and not any(verdicts.values())

    for row, leaf in zip(trial.rows, trial.case.leaves):
        # Rules say that they are true to 7 digits, and only these two columns have more.
        long = {name: row[name] or reader.filled(name) for name in {"noise", "single"} & {*row}}
        nudges = (1 - 3e-7, 1 + 3e-7)
        nudged = (row | {name: long[name] * by} for name in long if long[name] for by in nudges)
        assert leads_to(leaf, row) or any(leads_to(leaf, near) for near in nudged), row


def check_explanations(trial):
    _, reader = trial.drawn()
    for at in range(0, len(trial.rows), 9):
        row, given = trial.rows[at], trial.case.given
        lines = str(trial.tree.explain(given[at : at + 1])).splitlines()
        assert f"(leaf #{trial.case.leaves[at]}" in "".join(lines)
        for name, shown, limits in re.findall(
            r"(\w+) ([-\d.e+]+) is ((?:over|at|under) [^,]*\d)", lines[-1].split(". Of ")[0]
        ):
            for word, limit in re.findall(r"(over|least|most|under) ([-\d.e+]*\d)", limits):
                holds = {"over": gt, "least": ge, "most": le, "under": lt}[word]
                assert holds(float(shown), float(limit)), (name, lines[-1])
        for step in filter(None, (re.match(r"\d+\. (.*?) = (.*)", line) for line in lines)):
            feature, (shown, _, label) = step[1], step[2].partition(", so the branch ")
            shown = re.sub(r"^1 \(yes\)$|^0 \(no\)$", lambda found: found[0][0], shown)
            value = reader.prepared(feature, row[feature])
            if label and value is None:
                assert reader.takes(label, feature, None), step[0]
            elif label:
                assert reader.takes(label, feature, value) is not False, step[0]
                if isinstance(row[feature], float) and last_digit(label):
                    assert float(shown) == pytest.approx(value, rel=1e-3), step[0]
                    assert reader.takes(label, feature, float(shown)), step[0]


def _assert_percent(shown, share):
    places = len(shown.partition(".")[2])
    assert abs(float(shown.lstrip("<>")) - 100 * share) <= 10.0**-places + 1e-9


def _rows_under(trial, root, whole):
    """For each node of a folded drawing, the rows that its library puts below it."""
    ids = trial.leaves_of(whole)
    pairs = [(root, whole)]
    for node, unfolded in pairs:
        pairs += zip(node.children, unfolded.children)
        below = [ids[id(end)] for end in unfolded.walk() if not end.children]
        yield node, np.flatnonzero(np.isin(trial.case.leaves, below))


def _assert_sizes_and_rates(node, rows, n_rows, y, weights=None):
    assert re.search(r"n=(\d+)", node.details)[1] == str(len(rows))
    if found := re.search(r"(\S+)% of rows", node.details):
        _assert_percent(found[1], len(rows) / n_rows)
    if found := re.match(r"(\S+)% class (\d+)( by weight)?", node.details):
        by = weights[rows] if found[3] else None
        _assert_percent(found[1], np.average(y[rows] == int(found[2]), weights=by))
    if found := re.match(r"mean ([^,]+)", node.details):
        assert float(found[1]) == pytest.approx(
            y[rows].mean(), rel=1e-3, abs=np.abs(y).max() * 1e-6
        )


def check_figures_of_data(trial, depth):
    case, whole = trial.case, trial.drawn()[0]
    root, _ = trial.drawn(data=case.given, target=case.target, max_depth=depth)
    for node, rows in _rows_under(trial, root, whole):
        _assert_sizes_and_rates(node, rows, len(case.leaves), case.target)
        if found := re.search(r"(\S+)% right", node.details):
            _assert_percent(found[1], np.mean(case.target[rows] == int(node.heading)))
        elif found := re.search(r"MAE (\S+)", node.details):
            shown = float(node.heading.lstrip("≈ "))
            error = np.abs(case.target[rows] - shown).mean()
            assert float(found[1]) == pytest.approx(error, rel=0.01, abs=abs(shown) * 1e-3 + 1e-9)
        else:
            assert (
                case.target is None or node.children or not len(rows) or "% class" in node.details
            )


def check_figures_of_training(trial, depth):
    case, whole = trial.case, trial.drawn()[0]
    y, weights = case.target[:N_TRAINING], case.weights
    if getattr(case.source, "class_weight", None):
        weights = compute_sample_weight("balanced", y)
    for node, rows in _rows_under(trial, trial.drawn(max_depth=depth)[0], whole):
        rows = rows[rows < N_TRAINING]
        _assert_sizes_and_rates(node, rows, N_TRAINING, y, weights)
        if node.children or "% class" in node.details:
            continue
        found = re.search(r"(\S+)% right( by weight)?", node.details)
        share, weighted = found.groups() if found else (None, None)
        if y.dtype.kind == "f":
            mean = float(node.heading.lstrip("≈ "))
            assert mean == pytest.approx(y[rows].mean(), rel=1e-3, abs=np.abs(y).max() * 1e-6)
        else:
            by = weights[rows] if weighted else None
            _assert_percent(share or "100.00", np.average(y[rows] == int(node.heading), weights=by))


def check_only_what_arrives_is_named(trial):
    root, reader = trial.drawn()
    ids, rules = trial.leaves_of(root), {rule.leaf: rule for rule in trial.rules}
    pending = [(root, [])]
    for node, above in pending:
        for child in node.children:
            pending.append((child, [*above, (node.heading, child.label)]))
            earlier = [label for feature, label in above if feature == node.heading]
            for name in set(named(child.label)) & trial.known[node.heading]:
                assert False not in [reader.takes(label, node.heading, name) for label in earlier]
            if "missing" in named(child.label):
                below = (rules[ids[id(end)]] for end in child.walk() if not end.children)
                asked = (c for rule in below for c in rule.conditions if c.feature == node.heading)
                assert any(condition.missing for condition in asked), child.label


def check_every_way_in(trial, folder):
    case, tree = trial.case, trial.tree
    np.testing.assert_array_equal(tree.apply(case.given), case.leaves)
    np.testing.assert_array_equal(tree.apply(case.table), case.leaves)
    if not trial.is_in_raw_terms:
        return
    SCHEMA.validate(document := json.loads(tree.to_json()))
    portable = treeviz.load(document)
    try:
        np.testing.assert_array_equal(portable.apply(case.given), case.leaves)
    except treeviz.TreevizError as error:  # only the live steps know which type they compute in
        assert "depends on its type" in str(error) and case.table.dtypes.nunique() > 1
        return
    assert str(portable.rules()) == str(trial.rules)
    records = [
        dict(zip(case.table, row)) for row in zip(*(case.table[c].array for c in case.table))
    ]
    for either in (tree, portable):
        np.testing.assert_array_equal(either.apply(records), trial.leaves_without_types(True))

    (folder / "tree.json").write_text(tree.to_json())
    case.table.assign(id=range(len(case.table))).to_csv(folder / "in.csv", index=False)
    files = [str(folder / name) for name in ("tree.json", "in.csv", "out.csv")]
    assert command.main(["classify", *files[:2], "-o", files[2]], standalone_mode=False) == 0
    with open(files[2], encoding="utf-8", newline="") as written:
        found = [row["prediction"] for row in csv.DictReader(written)]
    predictions = {rule.leaf: str(rule.prediction) for rule in trial.rules}
    assert found == [predictions[leaf] for leaf in trial.leaves_without_types(False)]


def check_sql(trial):
    """A database has one kind of blank, and SQLite has neither float32 nor dates."""
    table = trial.case.table
    if "day" in table or sparse.issparse(trial.case.given):
        return
    try:
        sql = trial.tree.to_sql(output="leaf")
    except treeviz.TreevizError:  # it needs a live step, or names that the model lost
        return
    table = table.assign(
        **{
            name: [float(str(cell)) for cell in table[name].to_numpy()]
            for name in {"single"} & set(table)
        }
    )
    names = trial.tree.feature_names if not trial.tree.inputs.named else list(table)
    with databases.opened("sqlite") as database:
        database.fill(table.set_axis(list(names), axis=1))
        np.testing.assert_array_equal(database.select(sql), trial.leaves_without_types(False))


def check_segments_and_regions(trial):
    case = trial.case
    found = trial.tree.rules(case.given, case.target).to_frame()
    assert dict(zip(found.leaf[found.rows > 0], found.rows[found.rows > 0])) == Counter(case.leaves)
    if not trial.tree.outcomes.linear:
        picture = treeviz.render(
            trial.tree, "svg", view="regions", data=case.given, target=case.target, row=1
        )
        assert "The tree over" in picture


def _state(case):
    given = case.given.toarray() if sparse.issparse(case.given) else case.given
    return (
        pd.DataFrame(given).to_csv(),
        repr(case.target),
        copy.deepcopy(case.source) if isinstance(case.source, dict) else None,
        dict(dict.items(matplotlib.rcParams)),  # reading the backend would choose one
        list(fontManager.ttflist),
    )


def check_the_whole_model(case):
    """Each tree routes as it does alone, and contributions add up to what those trees give."""
    model = treeviz.load(case.source)
    if not isinstance(model, treeviz.Ensemble):
        return
    try:
        alone = np.column_stack([tree.apply(case.given) for tree in model])
    except treeviz.TreevizError:  # another tree tests a column that these rows cannot give
        with pytest.raises(treeviz.TreevizError):
            model.apply(case.given)
        return
    np.testing.assert_array_equal(model.apply(case.given), alone)
    if hasattr(case.source, "get_params") and model.classes is None:
        expected = case.source.predict(copy.deepcopy(case.given))
        np.testing.assert_allclose(model.predict(case.given), expected, 1e-4, 1e-4)
        if not model.forest.outcomes.linear and "Ada" not in model.source:
            found = model.contributions(case.given)
            np.testing.assert_allclose(found.values.sum(axis=1) + found.base, expected, 1e-4, 1e-4)
    elif hasattr(case.source, "predict_proba"):
        expected = case.source.predict_proba(copy.deepcopy(case.given))
        np.testing.assert_allclose(model.predict_proba(case.given), expected, 1e-4, 1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_drawn_is_true(seed, tmp_path):
    case = case_of(seed, tmp_path)
    before, trial = _state(case), Trial(case)
    if trial.tree.n_nodes == 1:
        assert set(trial.tree.apply(case.given)) == set(case.leaves)
        return
    if "The model gives only the codes" in str(trial.rules):
        with pytest.raises(treeviz.TreevizError, match="whose category names are whose"):
            trial.tree.apply(case.given)
        return
    check_every_way_in(trial, tmp_path)
    check_the_whole_model(case)
    for depth in (None, 1 + seed % 3):
        check_figures_of_data(trial, depth)
        if case.counted:
            check_figures_of_training(trial, depth)
    check_segments_and_regions(trial)
    if trial.is_in_raw_terms:
        check_sql(trial)
        check_labels(trial)
        check_labels_with_data(trial)
        check_rules(trial)
        check_explanations(trial)
        check_only_what_arrives_is_named(trial)
    if seed % 5 == 0:
        treeviz.render(
            trial.tree, "pdf" if seed % 2 else "png", data=case.given, row=0, max_depth=2
        )
    assert _state(case) == before
