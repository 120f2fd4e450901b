"""Portable files that 0.1.0 wrote keep opening, whole, and follow the published schema."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest

import treeviz
from support import ROOT, SAVED
from treeviz import TreevizError

ANSWERS = json.loads((SAVED.parent / "version-1-answers.json").read_bytes())
SCHEMA = json.loads((ROOT / "docs" / "portable-format.schema.json").read_bytes())
ROWS = pd.read_csv(SAVED / "rows.csv")


def document(name):
    return json.loads((SAVED / f"{name}.json").read_bytes())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_version_1_file_gives_the_answers_that_it_gave(name):
    tree, answers = treeviz.load(SAVED / f"{name}.json"), ANSWERS[name]
    if answers["predictions"] is None:
        with pytest.raises(TreevizError, match="cannot route"):
            tree.predict(ROWS)
    else:
        assert tree.predict(ROWS, default=None).tolist() == answers["predictions"]
    if answers["leaves"] is not None:
        assert tree.apply(ROWS).tolist() == answers["leaves"]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_version_1_file_loses_nothing_when_it_is_written_again(name):
    jsonschema.validate(document(name), SCHEMA)
    assert json.loads(treeviz.load(document(name)).to_json()) == document(name)


def test_fields_that_the_schema_does_not_require_may_be_left_out():
    short = document("regressor")
    short["origin"] = {"source": "by hand"}
    short["outcomes"] = {"kind": "value", "linear": []}
    short["features"] = [{"name": f["name"], "column": f["column"]} for f in short["features"]]
    jsonschema.validate(short, SCHEMA)
    assert treeviz.load(short).apply(ROWS).tolist() == ANSWERS["regressor"]["leaves"]


def test_class_names_and_pipeline_conditions_are_kept():
    tree = treeviz.load(SAVED / "churn.json")
    rows = [
        {"tenure": 32, "city": "Lima"},
        {"tenure": 33, "city": "Lima"},
        {"tenure": None, "city": "Nowhere"},
    ]
    assert tree.predict(rows).tolist() == ["leaves", "stays", "stays"]
    assert "is not Lima" in treeviz.render(tree)


def test_a_later_version_asks_for_an_upgrade():
    with pytest.raises(TreevizError, match=r"format version 99.*upgrade"):
        treeviz.load({**document("churn"), "treeviz": 99})


def test_saved_models_give_the_answers_that_their_libraries_gave():
    folder, rows = SAVED.with_name("version-2"), pd.read_csv(SAVED / "rows.csv")[:12]
    answers = json.loads((folder / "answers.json").read_text())
    booster, forest = (treeviz.load(folder / f"{name}.json") for name in ("booster", "forest"))
    np.testing.assert_allclose(booster.predict_proba(rows), answers["booster"], 1e-5)
    np.testing.assert_allclose(forest.predict(rows), answers["forest"], 1e-12)
