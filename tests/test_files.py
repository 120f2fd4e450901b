"""Tree files, opened by their content."""

import json
import os
import pickle
import pprint
import random
import warnings
from collections import OrderedDict, defaultdict

import joblib
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.datasets import load_iris

import treeviz
from support import SKY, WATERMELON, fitted, random_tree
from test_models import fit_catboost, frame
from treeviz import TreevizError
from treeviz.plugins import FileContent

MELON = json.loads(WATERMELON.read_bytes())


def opened(data, **options):
    return treeviz.load(
        FileContent("tree.txt", data.encode() if isinstance(data, str) else data), **options
    )


def same(tree, source):
    return tree.to_json() == treeviz.load(source).to_json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MELON, ensure_ascii=False),
        json.dumps(MELON, indent=2).replace("\n", "\r\n"),
        str(MELON),
        f"```python\n// pasted\n{MELON}\n```\n",
        f"# 西瓜 # {{\nmyTree = {pprint.pformat(MELON, width=30, sort_dicts=False)};  # done\n",
    ],
    ids=["json", "escaped", "str", "fenced", "pasted"],
)
def test_text_files(text, encoding):
    assert same(opened(text.encode(encoding)), MELON)


def test_an_encoding_can_be_named():
    assert opened("{'é': {'a': 'b'}}".encode("cp850"), encoding="cp850").feature_names == ("é",)
    with pytest.raises(TreevizError, match="unknown encoding"):
        opened("{}", encoding="klingon")


@pytest.mark.parametrize("seed", range(20))
def test_literals_read_as_python_reads_them(seed):
    source = random_tree(
        seed, words=["it's", 'a "b"', "\\n\\", "#", "{:,}", "é\x00😀", "long text " * 9]
    )
    assert same(opened(pprint.pformat(source, sort_dicts=False)), source)


def test_numpy_and_collections_reprs():
    text = "{'wet': {np.int64(0): np.str_('go'), np.int64(1): array(['stay'], dtype=object)}}"
    assert same(opened(text), {"wet": {0: "go", 1: "stay"}})
    inner = defaultdict(lambda: 0, wind=OrderedDict(weak="go", strong="stay"))
    assert same(opened(str({"sky": {"sun": "go", "rain": inner}})), SKY)
    assert same(
        opened("{'a': {np.True_: array([1.5]), False: array(['x'], dtype='<U1')}}"),
        {"a": {True: 1.5, False: "x"}},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tree"),
        ("{'a': {'x': open('f', 'w')}}", r"open\(\.\.\.\) is code"),
        ("{'a': {'x': go}}", "line 1, column 13: .*put text in quotes"),
        ("{'a': {'x': 1\n 'y': 2}}", "line 2, column 2: expected ','"),
        ("{'a': {'x': 1", "ends before a closing '}'"),
        ('{"a": {"x": 1, "x": 2}}', "'x' appears twice"),
        ("{'a': {'x': 1}} {'b': 2}", "expected the end of the file"),
        ("[" * 40_000, "limit of 30,010 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text(text, message):
    with pytest.raises(TreevizError, match=message):
        opened(text)


def test_a_json_file_at_the_depth_limit():
    assert opened('{"f": {"on": ' * 10_000 + '"end"' + "}}" * 10_000).depth == 10_000


@pytest.mark.parametrize("protocol", range(6))
def test_plain_pickles(protocol):
    inner = defaultdict(
        dict,
        {"风": OrderedDict({np.float64(0.5): np.array(["go"], object), np.True_: np.array([7])})},
    )
    source = {np.str_("sky"): {np.int64(0): np.str_("好"), 13: inner, None: 2.5}}
    assert same(opened(pickle.dumps(source, protocol)), source)
    assert same(opened(pickle.dumps(MELON, protocol)), MELON)


def test_python_2_pickles():
    data = b"(dp0\nS'\\xe5\\xa4\\xa9'\np1\n(dp2\nI0\nS'no'\np3\nsI1\ng3\nss."
    for saved in (data, data.replace(b"\n", b"\r\n")):
        assert same(opened(saved), {"天": {0: "no", 1: "no"}})


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_that_would_call_a_function_does_not(protocol, tmp_path):
    class Caller:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for source in (Caller(), {"a": {"b": Caller()}}):
        with pytest.raises(TreevizError, match=r"mkdir.*could run any code.*--trust-pickle"):
            opened(pickle.dumps(source, protocol))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("compress", [0, 3, ("gzip", 3), ("xz", 3), None])
def test_model_pickles_need_trust(compress, tmp_path):
    model, path = fitted(load_iris)[0], tmp_path / "model"
    if compress is None:
        path.write_bytes(pickle.dumps(model))
    else:
        joblib.dump(model, path, compress)
    with pytest.raises(TreevizError, match="trust_pickle=True"):
        treeviz.load(path)
    assert same(treeviz.load(path, trust_pickle=True), model)


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(TreevizError, match="limit of 1,024 MiB"):
        treeviz.load(tmp_path / "big")


def valid_file(kind, folder):
    table, signal, labels = frame()
    if kind == "catboost":
        model = fit_catboost("CatBoostClassifier", table.iloc[:, :2], labels)
        model.save_model(str(folder / "m"), format="json")
        document = json.loads((folder / "m").read_bytes())
        return json.dumps({**document, "model_info": {}}).encode()
    if kind == "lightgbm":
        model = lightgbm.LGBMRegressor(n_estimators=1, num_leaves=6, verbose=-1).fit(table, signal)
        return model.booster_.model_to_string().partition("\nparameters")[0].encode()
    booster = xgboost.XGBRegressor(n_estimators=1, max_depth=2, enable_categorical=True).fit(
        table, signal
    )
    return {
        "json": json.dumps(MELON, ensure_ascii=False).encode(),
        "literal": b"t = {'spInd': 1, 'spVal': np.float64(2.5), 'left': array([1.5]), "
        b"'right': {'spInd': 0, 'spVal': 1, 'left': 2, 'right': 3}}",
        "pickle 0": pickle.dumps({"a": {np.int64(1): "x", 2: SKY}}, 0),
        "pickle 4": pickle.dumps({"a": {np.int64(1): np.array(["x"]), 2: SKY}}, 4),
        "portable": treeviz.load(booster, 0).to_json().encode(),
        "portable model": treeviz.load(booster).to_json().encode(),
        "portable classes": treeviz.load(fitted(load_iris, 2)[0]).to_json().encode(),
        "xgboost json": bytes(booster.get_booster().save_raw("json")),
        "xgboost ubj": bytes(booster.get_booster().save_raw("ubj")),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        "json",
        "literal",
        "pickle 0",
        "pickle 4",
        "portable",
        "portable model",
        "portable classes",
        "xgboost json",
        "xgboost ubj",
        "lightgbm",
        "catboost",
    ],
)
def test_damaged_files_give_a_tree_or_a_clear_error(kind, tmp_path):
    valid, rng, refused = valid_file(kind, tmp_path), random.Random(kind), 0
    assert treeviz.load(opened(valid), 0).n_nodes > 1
    for _ in range(int(os.environ.get("MUTATIONS", 400))):
        at = rng.randrange(len(valid))
        patch = rng.choice(
            [
                rng.randbytes(1),
                b"",
                b"-",
                b"9",
                b"0",
                b"99999999999",
                b"e999",
                b"[",
                valid[at // 2 :][:9],
            ]
        )
        data = (
            valid[:at]
            if rng.random() < 0.1
            else valid[:at] + patch + valid[at + rng.randrange(3) :]
        )
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = opened(data)
                treeviz.render(tree, "svg")
                str(treeviz.load(tree, 0).rules())
                rows = [dict.fromkeys(tree.feature_names[:50], 1)]
                tree.predict(rows, default=None)
                treeviz.render(tree, "svg", view="overview")
                if isinstance(tree, treeviz.Ensemble):
                    str(tree.explain(rows[0]))
        except TreevizError:
            refused += 1
    assert refused > 40
