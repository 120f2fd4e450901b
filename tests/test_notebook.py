"""A real notebook, executed by a real kernel."""

import nbformat
from nbclient import NotebookClient

from support import SKY


def test_a_notebook_shows_its_trees():
    sources = [
        f"import treeviz\ntree = treeviz.load({SKY})\ntree",
        "treeviz.show(tree, theme='dark')",
        "treeviz.show(tree, format='html')",
        "treeviz.load({'k': dict.fromkeys(range(9_000), 'leaf')})",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    [itself], [still], [explorer], [huge] = (cell.outputs for cell in notebook.cells)
    for output in (itself, still):
        svg = output.data["image/svg+xml"]
        assert ">stay</text>" in svg
        assert not any(shared in svg for shared in (" id=", "<style", " class=", "<script"))
    assert explorer.data["text/html"].startswith("<iframe srcdoc=")
    assert list(huge.data) == ["text/plain"] and "format='html'" in huge.data["text/plain"]
