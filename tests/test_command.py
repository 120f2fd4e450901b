"""The command, run for real: through pipes, files and a terminal."""

import csv
import io
import json
import os
import pickle
import subprocess
import sys

import pytest
from sklearn.datasets import load_diabetes, load_iris

import treeviz
from support import SKY, WATERMELON, fitted, run

TREE = {"sky": {"晴": "go", "rain": {"wind speed <= 2.5": ["go", "stay"]}}}
ROWS = [["id", "sky", "wind speed"], ["1", "晴", "9"], ["2", "rain", "2.25"], ["3", "rain", "2.75"]]


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(TREE))
    return tmp_path / "tree.json"


def saved(rows, separator=",", end="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=end).writerows(rows)
    return buffer.getvalue()


def predictions(done):
    header, *rows = csv.reader(io.StringIO(done.out))
    assert header[-1] == "prediction"
    return [row[-1] for row in rows]


def test_draw_to_several_files_and_from_standard_input(tmp_path):
    outputs = [tmp_path / f"t.{suffix}" for suffix in ("PNG", "dot", "txt", "svg", "pdf", "html")]
    done = run(
        "draw",
        "-",
        "--dpi",
        72,
        *(part for path in outputs for part in ("-o", path)),
        stdin=str(SKY),
    )
    assert (done.returncode, done.out, done.err) == (0, "", "")
    assert [path.read_bytes()[:4] for path in outputs[:2]] == [b"\x89PNG", b"digr"]
    assert sorted(tmp_path.iterdir()) == sorted(outputs)
    assert run("draw", "-", stdin=str(SKY)).out == outputs[2].read_text("utf-8")


def test_info_backends_and_version():
    text = run("info", WATERMELON).out
    assert "ID3" in text and "leaves:   8" in text and "depth:    4" in text
    assert {"ascii", "matplotlib", "graphviz", "svg", "html"} <= set(run("backends").out.split())
    assert treeviz.__version__ in run("--version").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["draw", "nowhere.json"], "cannot open nowhere.json"),
        (["draw", WATERMELON, "-o", "no/folder/t.png"], "folder does not exist"),
        (["draw", WATERMELON, "-o", "t"], "no suffix"),
        (["draw", WATERMELON, "--dpi", "300"], "does not apply to txt"),
        (["draw", WATERMELON, "--theme", "neon"], "neon"),
        (["draw", WATERMELON, "--row", "纹理=花"], "known values"),
        (["draw", WATERMELON, "--row", "3"], "needs data"),
        (["explain", WATERMELON], "--row"),
        (["classify", WATERMELON, "nowhere.csv"], "cannot open"),
        (["classify", WATERMELON, WATERMELON], "--columns"),
    ],
)
def test_errors_are_one_line(arguments, message, tmp_path):
    done = run(*arguments, cwd=tmp_path)
    assert done.returncode and not done.out
    assert message in done.err and done.err.count("\n") == 1


def test_a_failure_leaves_every_file_as_it_was(tree, tmp_path):
    (tmp_path / "old.txt").write_text("precious")
    assert run("draw", tree, "-o", tmp_path / "old.txt", "-o", tmp_path / "no" / "t.svg").returncode
    assert "also the input" in run("convert", tree, "-o", tree).err
    assert (tmp_path / "old.txt").read_text() == "precious" and json.loads(tree.read_text()) == TREE
    assert len(list(tmp_path.iterdir())) == 2


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({"k": dict.fromkeys(range(50_000), "leaf")}))
    for arguments in (["draw"], ["rules"], ["draw", "--format", "dot"]):
        command = [sys.executable, "-m", "treeviz", *arguments, tmp_path / "t.json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.read(10)
            process.stdout.close()
            assert process.stderr.read() == b""


def test_a_stream_without_unicode():
    done = run("draw", "-", stdin=str(TREE), PYTHONIOENCODING="cp1252")
    assert done.stdout.isascii() and "<= 2.5" in done.out and "\\u6674" in done.out


def on_a_terminal(arguments, stream="stdout", launch=("-m", "treeviz"), **environment):
    pty = pytest.importorskip("pty")
    leader, follower = pty.openpty()
    inherited = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    with subprocess.Popen(
        [sys.executable, *launch, *arguments],
        env={**inherited, "TERM": "xterm", **environment},
        **{stream: follower},
    ):
        os.close(follower)
        shown = b""
        try:
            while chunk := os.read(leader, 4096):
                shown += chunk
        except OSError:
            pass
    os.close(leader)
    return shown


def test_colour_only_on_a_terminal():
    assert b"\x1b[" in on_a_terminal(["draw", WATERMELON])
    assert b"\x1b" not in on_a_terminal(["draw", WATERMELON], NO_COLOR="1")
    assert "\x1b" not in run("draw", WATERMELON).out


def test_progress_shows_on_a_terminal_when_the_work_is_long(tree, tmp_path):
    (tmp_path / "t.csv").write_text(saved(ROWS), "utf-8")
    arguments = ["classify", tree, tmp_path / "t.csv", "-o", tmp_path / "out.csv"]
    program = "import treeviz.util.progress as p, treeviz.cli as t; p._QUIET_SECONDS = {}; t.main()"
    assert b"3 rows (100%)" in on_a_terminal(arguments, "stderr", ("-c", program.format(0)))
    assert on_a_terminal(arguments, "stderr", ("-c", program.format(1e9))) == b""


TABLES = {
    "clean": saved(ROWS).encode(),
    "bom and crlf": saved(ROWS, end="\r\n").encode("utf-8-sig"),
    "old mac": saved(ROWS, end="\r").encode(),
    "utf-16 tabs": saved(ROWS, "\t").encode("utf-16"),
    "pipes": saved(ROWS, "|").encode(),
    "decimal commas": saved(ROWS, ";").replace(".", ",").encode(),
    "quoted decimal commas": saved(
        [[cell.replace(".", ",") for cell in row] for row in ROWS]
    ).encode(),
    "title and blanks": (
        "sep=,\nWeather, by sky\n\n" + saved(ROWS).replace("\n", "\n \n\n")
    ).encode(),
    "reordered": saved([[*row[::-1], "x"] for row in ROWS]).encode(),
    "spaces and case": saved(ROWS).replace(",", " , ").upper().encode(),
}


@pytest.mark.parametrize("variant", TABLES)
def test_tables_as_people_save_them(variant, tree):
    done = run("classify", tree, "-", stdin=TABLES[variant])
    assert (predictions(done), done.returncode, done.err) == (["go", "go", "stay"], 0, "")


def test_a_gbk_table():
    table = "纹理,根蒂,色泽,触感\r\n清晰,蜷缩,青绿,硬滑\r\n稍糊,稍蜷,乌黑,硬滑\r\n".encode("gbk")
    for flags in ([], ["--encoding", "gbk"]):
        assert predictions(run("classify", WATERMELON, "-", *flags, stdin=table)) == [
            "好瓜",
            "坏瓜",
        ]


def test_a_table_with_no_header(tree):
    table = "rain\t3\tstay in\n晴\t1\tgo\n"
    assert "--columns" in run("classify", tree, "-", stdin=table).err
    done = run("classify", tree, "-", "--columns", "sky,wind speed,y", "--target", "y", stdin=table)
    assert predictions(done) == ["stay", "go"] and "accuracy 1/2" in done.err


@pytest.mark.parametrize("header", ["", "a b\n", "My data\nx y\n"])
def test_trees_of_column_numbers_read_tables_by_position(header, tmp_path):
    (tmp_path / "t").write_text("{'index': 1, 'value': 5, 'left': 'L', 'right': 'R'}")
    table = (header + "9 4\n0 6\n1 6\n").replace(" ", "\t").replace("My\t", "My ")
    assert predictions(run("classify", tmp_path / "t", "-", stdin=table)) == ["L", "R", "R"]


def test_the_index_that_pandas_writes_is_not_a_feature(tmp_path):
    (tmp_path / "t").write_text("{'index': 0, 'value': 5, 'left': 'L', 'right': 'R'}")
    assert predictions(run("classify", tmp_path / "t", "-", stdin=",x\n0,9\n1,2\n")) == ["R", "L"]


def test_a_first_row_of_column_numbers(tmp_path):
    (tmp_path / "t").write_text("{'index': 1, 'value': 5, 'left': 'L', 'right': 'R'}")
    for table in (",0,1\n0,2,9\n", "0,1,2,3\n2,9,0,0\n"):
        assert predictions(run("classify", tmp_path / "t", "-", stdin=table)) == ["R"]
    table = "0,1\n2,9\n"
    assert "a header or data" in run("classify", tmp_path / "t", "-", stdin=table).err
    for columns, expected in (("0,1", ["R"]), ("a,b", ["L", "R"])):
        done = run("classify", tmp_path / "t", "-", "--columns", columns, stdin=table)
        assert predictions(done) == expected


def test_bad_rows_keep_their_place(tree):
    table = 'sky,wind speed\nfog,1\n\n"two\nlines",1\nrain,fast\n'
    table += 'rain\nrain,1,2\nrain,"1,234"\nrain,\nrain,1\n'
    done = run("classify", tree, "-", stdin=table)
    assert predictions(done) == [""] * 7 + ["go"] and done.returncode == 1
    reasons = [
        "2: 'sky' is 'fog'",
        "4: 'sky'",
        "6: 'wind speed' must be a number",
        "7: the row has 1 cell",
    ]
    reasons += [
        "8: the row has 3 cells",
        "9: 'wind speed' is '1,234', which reads two ways",
        "10: 'wind speed' is missing",
    ]
    assert all(f"line {reason}" in done.err for reason in reasons), done.err
    for mark, expected in ((",", "go"), (".", "stay")):
        done = run("classify", tree, "-", "--decimal", mark, stdin='sky,wind speed\nrain,"1,234"\n')
        assert predictions(done) == [expected]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("sky;wind speed\nrain;1.234\nrain;1,234\nrain;3\n", ["", "go", "stay"]),
        ("sky;wind speed\nrain;1.234\nrain;0,5\n", ["stay", "go"]),
        ("sky;wind speed\nrain;1.234\nrain;0.5\n", ["go", "go"]),
        ("sky;wind speed\nrain;1.234\nrain;1\u00a0200,5\n", ["stay", "stay"]),
        ("sky;wind speed\nrain;1.234\nrain;1'200.5\n", ["go", "stay"]),
        ('sky,wind speed,rooms\nrain,1.234,"1,5"\n', [""]),
    ],
)
def test_the_decimal_mark_is_never_guessed(table, expected, tree):
    done = run("classify", tree, "-", stdin=table)
    assert predictions(done) == expected
    assert ("--decimal" in done.err) == ("" in expected)


def test_formulas_and_control_characters_are_written_inert(tree):
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=x", "-1.5", "+3", "-1e-5", "a\x1b[2J", "-"]
    done = run(
        "classify",
        tree,
        "-",
        stdin=saved([["=note", "sky", "wind speed"], *([c, "晴", "1"] for c in cells)]),
    )
    assert [row[0] for row in csv.reader(io.StringIO(done.out))] == [
        *(
            "'=note",
            "'=1+1",
            "'+cmd",
            "'-2+3",
            "'@SUM(A1)",
            "'\t=x",
            "-1.5",
            "+3",
            "-1e-5",
            "a\\x1b[2J",
            "-",
        )
    ]


@pytest.mark.parametrize(
    ("loader", "score"),
    [(load_iris, "accuracy 144/150"), (load_diabetes, "mean absolute error 46.5")],
)
def test_models_with_a_target(loader, score, tmp_path):
    model, data = fitted(loader, 2)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    data.frame.to_csv(tmp_path / "t.csv")
    assert (
        run("convert", tmp_path / "m.pkl", "--trust-pickle", "-o", tmp_path / "m.json").returncode
        == 0
    )
    done = run("classify", tmp_path / "m.json", tmp_path / "t.csv", "--target", "target")
    assert (
        list(map(float, predictions(done))) == model.predict(data.data).tolist()
        and score in done.err
    )
    drawn = run(
        "draw", tmp_path / "m.json", "--data", tmp_path / "t.csv", "--target", "target", "--row", 3
    ).out
    assert drawn == treeviz.render(model, data=data.frame, target="target", row=3, width=100)


def test_explain_and_rules(tree):
    expected = (
        "1. sky = rain\n2. wind speed = 2.75, so the branch > 2.5\nPrediction: stay (leaf #4)\n"
        "sky is rain, and wind speed 2.75 is over 2.5, so the tree gives stay.\n"
    )
    for row in ("sky=rain, wind speed=2.75", '{"sky": "rain", "wind speed": 2.75}'):
        assert run("explain", tree, "--row", row).out == expected
    assert run("explain", tree, "-", "--row", 2, stdin=saved(ROWS)).out == expected
    assert f"Row 2 (line 4)\n{expected}" in run("explain", tree, "-", stdin=saved(ROWS)).out
    assert "if sky is rain and wind speed > 2.5 then stay" in run("rules", tree).out
    assert run("rules", tree, "--format", "csv").out.startswith("leaf,rule,prediction")
