"""The reader's names, number formats and language."""

import ast
import re
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from support import ROOT, WATERMELON, loans, outline, run
from treeviz import TreevizError
from treeviz.wording.chinese import PHRASES

MODEL, ROWS, TARGET = loans()


def conditions(model, **options):
    return [
        line.split(" → ")[0] for line in outline(model, details=[], legend=False, **options)[1:]
    ]


def test_a_mapping_renames_for_display_and_rows_keep_their_columns():
    names = {"int_rate": "Interest rate"}
    text = treeviz.render(MODEL, feature_names=names, data=ROWS, row=3, width=300)
    assert ("Interest rate" in text, "int_rate" in text, "income" in text) == (True, False, True)
    tree = treeviz.load(MODEL, feature_names=names)
    assert list(tree.predict(ROWS)) == list(MODEL.predict(ROWS))
    with pytest.raises(TreevizError, match="int_rate"):
        treeviz.render(MODEL, feature_names={"int_rat": "Interest rate"})


def test_formats_shape_thresholds_and_predictions():
    rows = pd.DataFrame({"income": [20_000.0, 40_000.0, 60_000.0, 80_000.0]})
    model = DecisionTreeRegressor(max_depth=1).fit(rows, [0.1, 0.1, 0.35, 0.35])
    formats = {"income": "${:,.0f}", "prediction": "{:.0%}"}
    lines = outline(model, formats=formats, details=[], legend=False)
    assert lines[1:] == ["income ≤ $50,000 → 10%", "income > $50,000 → 35%"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [([10.5, 23.1], "17 µm"), ([16.7, 16.9], "≈17 µm"), ([1.5, 1.6, 1.7], "≈2 µm")],
)
def test_a_format_that_would_send_a_row_the_wrong_way_is_marked_as_rough(values, expected):
    rows = pd.DataFrame({"x": values})
    model = DecisionTreeRegressor().fit(rows, values)
    data = rows if len(values) == 2 else None
    assert conditions(model, formats={"x": "{:.0f} µm"}, data=data)[0] == f"x ≤ {expected}"


@pytest.mark.parametrize("formats", [{"income": "{:q}"}, {"incom": "{}"}, 3])
def test_a_bad_format_is_refused(formats):
    with pytest.raises(TreevizError, match="format"):
        treeviz.render(MODEL, formats=formats)


def test_precision_shortens_numbers_but_never_sends_a_row_the_wrong_way():
    rows = pd.DataFrame({"x": [1.2341, 1.2349]})
    model = DecisionTreeRegressor().fit(rows, [np.pi, np.e])
    lines = outline(model, precision=2, data=rows, details=[], legend=False)
    threshold, value = re.fullmatch(r"x ≤ (.*) → (.*)", lines[1]).groups()
    assert (value, 1.2341 <= float(threshold) < 1.2349) == ("3.1", True)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([False, False, True, True], ["x is no", "x is yes"]),
        ([0, 1, 2, 5], ["x ≤ 1", "x ≥ 2"]),
        ([-3.0, -2.0, -1.0, 4.0], ["x ≤ -2", "x ≥ -1"]),
        ([0, 1, 2, 5.5], ["x ≤ 1.5", "x > 1.5"]),
        (
            pd.to_datetime(["2020-01-01", "2020-03-01", "2020-03-03", "2021-01-01"]),
            ["x ≤ 2020-03-02", "x > 2020-03-02"],
        ),
    ],
)
def test_the_data_tells_what_kind_of_column_it_is(column, expected):
    rows = pd.concat([pd.DataFrame({"x": column})] * 10)
    model = DecisionTreeClassifier().fit(rows, list("aabb") * 10)
    assert conditions(model, data=rows) == expected


def test_the_command_takes_names_formats_and_a_language(tmp_path):
    (tmp_path / "tree.json").write_text(treeviz.load(MODEL).to_json(), "utf-8")
    done = run(
        *("draw", tmp_path / "tree.json", "--direction", "right", "--language", "zh"),
        *("--feature-names", "income=收入", "--formats", "income=${:,.0f}"),
    )
    assert "收入 ≤ $42,850" in done.out
    assert "全部样本" in done.out


def templates():
    """Every English text that the source hands to a Voice."""
    for path in (ROOT / "treeviz").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call):
                name, owner = getattr(call.func, "attr", ""), ast.unparse(call.func)
                texts = (
                    call.args[1:] if name == "counted" else call.args[:1] * owner.endswith("say")
                )
                yield from (text.value for text in texts if isinstance(text, ast.Constant))


def test_every_phrase_has_its_chinese_with_the_same_fields():
    def n_fields(text):
        return sum(field is not None for _, field, _, _ in Formatter().parse(text))

    assert len(set(templates())) > 150
    assert set(templates()) <= set(PHRASES)
    assert [english for english, own in PHRASES.items() if n_fields(english) != n_fields(own)] == []


def test_no_chinese_phrase_has_lost_its_english():
    sources = [*(ROOT / "treeviz").rglob("*.py"), *(ROOT / "backends").rglob("*.py")]
    written = {
        node.value
        for path in sources
        if path.name != "chinese.py"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant)
    }
    assert set(PHRASES) <= written


def test_pictures_in_chinese_hold_no_english():
    rows = ROWS.set_axis(["利率", "收入", "查询", "核实"], axis=1)
    target = np.where(TARGET == "Default", "违约", "还清")
    tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced").fit(rows, target)
    boosted = GradientBoostingClassifier(n_estimators=3).fit(rows, target)
    numbers = DecisionTreeRegressor(max_depth=2).fit(rows, rows["收入"])
    for source, options in [
        (WATERMELON, {"size": (3, 1.2)}),
        (WATERMELON, {"compare": {"纹理": {"清晰": "是", "模糊": "否"}}}),
        (tree, {"data": rows, "target": target, "row": 2, "max_depth": 2}),
        (tree, {"details": ["gini", "entropy", "share", "bar"], "direction": "right"}),
        (numbers, {"data": rows, "target": rows["收入"]}),
        (boosted, {"index": 1, "row": rows.iloc[0]}),
        (boosted, {"view": "why", "row": rows.iloc[0]}),
        (boosted, {"view": "overview"}),
    ]:
        words = " ".join(
            re.findall(r">([^<]*)</t", treeviz.render(source, "svg", language="zh", **options))
        )
        assert re.search("[一-鿿]", words)
        assert set(re.findall("[A-Za-z]{2,}", re.sub(r"&\w+;", "", words))) <= {
            "GradientBoostingClassifier"
        }
