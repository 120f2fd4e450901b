"""Third-party plugins, found through real entry points."""

import re

import pytest

import treeviz
from support import ROOT, SKY, WATERMELON, run
from treeviz.plugins import CONTENT, Backend
from treeviz.plugins.registry import registry
from treeviz.testing import check_backend

HOOK = "from treeviz.plugins import *\n@hookimpl\ndef {}():\n    return [{}]\n"


def install(folder, name, code):
    (folder / f"{name}.py").write_text(code)
    (folder / f"{name}-1.dist-info").mkdir()
    (folder / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    (folder / f"{name}-1.dist-info" / "entry_points.txt").write_text(
        f"[treeviz]\n{name} = {name}\n"
    )


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import not_installed", "not_installed"),
        ("raise SystemExit(3)", "SystemExit"),
        (HOOK.format("treeviz_backend", ""), "unknown hook"),
        (HOOK.format("treeviz_backends", "1 / 0"), "ZeroDivisionError"),
        (HOOK.format("treeviz_backends", "'text'"), "list of Backend"),
        (HOOK.format("treeviz_readers", "Reader('faulty', 'a:b', lambda s: s.gone)"), "gone"),
        (HOOK.format("treeviz_backends", "Backend('ascii', 'a:b', {})"), "already taken"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(code, reason, tmp_path):
    install(tmp_path, "faulty", code)
    done = run("draw", WATERMELON, PYTHONPATH=str(tmp_path))
    assert done.returncode == 0 and "好瓜" in done.out
    assert "'faulty' is broken" in done.err and reason in done.err


def test_a_backend_whose_code_is_broken(tmp_path):
    install(
        tmp_path, "lazy", HOOK.format("treeviz_backends", "Backend('lazy', 'gone:draw', {'x': ()})")
    )
    assert (
        "'lazy' is broken" in run("draw", WATERMELON, "--format", "x", PYTHONPATH=str(tmp_path)).err
    )
    assert re.search(r"lazy +x +cannot run", run("backends", PYTHONPATH=str(tmp_path)).out)


def test_the_reader_in_the_manual(tmp_path):
    [code] = re.findall(
        r"```python\n(# stump_reader.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.S
    )
    install(tmp_path, "stump_reader", code)
    (tmp_path / "a.stump").write_text("STUMP age 30 1.5 2.5")
    assert (
        "if age ≤ 30 then 1.5" in run("rules", tmp_path / "a.stump", PYTHONPATH=str(tmp_path)).out
    )


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("def draw(job): return ' '.join(node.text for node in job.diagram())", "'sun' is lost"),
        ("import random\ndef draw(job): return str(random.random())", "different output"),
        ("def draw(job): return ' '.join(n.text + n.edge for n in job.diagram())", "option title"),
    ],
)
def test_check_backend_catches_faults(code, fault, tmp_path, monkeypatch):
    (tmp_path / f"{tmp_path.name}.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(
        registry().backends, "poor", Backend("poor", f"{tmp_path.name}:draw", {"x": CONTENT})
    )
    with pytest.raises(AssertionError, match=fault):
        check_backend("poor")


def test_the_mermaid_plugin(tmp_path):
    pytest.importorskip("treeviz_mermaid", reason="examples/mermaid is not installed")
    check_backend("mermaid", lambda text: re.sub(r"#(\d+);", lambda code: chr(int(code[1])), text))
    assert run("draw", WATERMELON, "-o", tmp_path / "tree.mmd").returncode == 0
    assert 'n0 -->|"清晰"| n1' in (tmp_path / "tree.mmd").read_text("utf-8")
    assert "==>" in treeviz.render(SKY, "mmd", row={"sky": "sun"})
