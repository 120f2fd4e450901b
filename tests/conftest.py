import os

import pytest

pytest.register_assert_rewrite("support")

os.environ.setdefault("MPLBACKEND", "agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")
