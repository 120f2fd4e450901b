"""The wheel, used from outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import zipfile

from support import ROOT, WATERMELON


def test_the_wheel_draws_everything(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {"treeviz/py.typed", "treeviz_backends/py.typed"} <= set(wheel.namelist())
    outputs = [tmp_path / f"tree.{suffix}" for suffix in ("png", "dot", "txt", "html")]
    # Without `site`, the editable install's path file is not read: only the wheel can answer.
    paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    command = [
        sys.executable,
        "-S",
        "-m",
        "treeviz",
        "draw",
        WATERMELON,
        *(f"-o{path}" for path in outputs),
    ]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": paths}, check=True)
    assert all(path.stat().st_size > 500 for path in outputs)
