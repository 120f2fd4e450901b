"""Files that earlier XGBoost and LightGBM releases wrote, against the leaves that those gave."""

import json

import pandas as pd
import pytest

import treeviz
from support import ROOT, outline, run
from treeviz import TreevizError

FOLDER = ROOT / "tests" / "saved" / "old-models"
ROWS = pd.read_csv(FOLDER / "rows.csv").astype({"pclass": "category", "port": "category"})
LEAVES = {
    f"{path.name.removesuffix('.leaves.json')}-{name}": leaves
    for path in sorted(FOLDER.glob("*.leaves.json"))
    for name, leaves in json.loads(path.read_text()).items()
}
LOSES_ITS_MARKER = "xgboost-2.1-missing.json"


@pytest.mark.parametrize("name", sorted(LEAVES.keys() - {LOSES_ITS_MARKER}))
def test_every_tree_routes_as_its_library_did(name):
    for index, leaves in enumerate(LEAVES[name]):
        tree = treeviz.load(FOLDER / name, index=index)
        assert tree.apply(ROWS).tolist() == leaves
        assert treeviz.load(json.loads(tree.to_json())).apply(ROWS).tolist() == leaves


def test_a_marker_for_missing_values_is_honoured_where_the_file_has_it():
    assert "-999 counts as missing in: male, age, fare" in "".join(
        outline(FOLDER / "xgboost-1.7-missing.json")
    )
    unmarked = ROWS.assign(fare=ROWS["fare"].mask(ROWS["fare"] == -999))
    assert (
        treeviz.load(FOLDER / LOSES_ITS_MARKER, 0).apply(unmarked).tolist()
        == LEAVES[LOSES_ITS_MARKER][0]
    )


@pytest.mark.parametrize("version", ["1.7", "2.1"])
def test_codes_are_called_codes_and_only_codes_are_routed(version):
    name = f"xgboost-{version}-categories.json"
    tree = treeviz.load(FOLDER / name, 0)
    assert "pclass is code 1" in str(tree.rules()) and "pclass is 1" not in str(tree.rules())
    codes = ROWS.assign(pclass=ROWS["pclass"].cat.codes, port=ROWS["port"].cat.codes)
    assert tree.apply(codes.to_numpy(float)).tolist() == LEAVES[name][0]
    with pytest.raises(TreevizError, match="only its category codes"):
        tree.apply(ROWS.to_dict("records"))
    done = run("classify", FOLDER / name, FOLDER / "rows.csv")
    assert done.returncode == 1 and "only its category codes" in done.err and not done.out


@pytest.mark.parametrize("version", ["3.3", "4.5"])
def test_lightgbm_names_its_categories_and_routes_a_csv(version):
    name = f"lightgbm-{version}-categories.txt"
    tree = treeviz.load(FOLDER / name, 0)
    assert "pclass is 2" in str(tree.rules()) and "male ≤ 0" in str(tree.rules())
    lines = run("classify", FOLDER / name, FOLDER / "rows.csv", "--index", 0).out.splitlines()
    assert [float(line.split(",")[-1]) for line in lines[1:]] == tree.predict(ROWS).tolist()
    assert treeviz.load(FOLDER / f"lightgbm-{version}-one-leaf.txt").predict(ROWS)[0] == 2


def test_a_lightgbm_file_from_before_its_end_marker(tmp_path):
    name = "lightgbm-3.3-categories.txt"
    text = (FOLDER / name).read_text().replace("end of trees\n", "")
    (tmp_path / "old.txt").write_text(text.replace("feature_importances:", "feature importances:"))
    assert treeviz.load(tmp_path / "old.txt", index=1).apply(ROWS).tolist() == LEAVES[name][1]
