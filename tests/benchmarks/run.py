"""Runs the benchmarks and prints Markdown tables: python tests/benchmarks/run.py [NAME ...]"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
sys.path.append(str(Path(__file__).parents[1]))

import growth
import interfaces
import peers
import room
import scale

REPORTS = {
    **scale.REPORTS,
    "interfaces": interfaces.interfaces,
    "growth": growth.growth,
    "slides": room.slides,
    "widths": room.widths,
}

if __name__ == "__main__":
    everything = [*peers.JOBS, *REPORTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(everything)}")
    parser.add_argument("--seed", type=int, default=0, help="picks other trees")
    arguments = parser.parse_args()
    names = arguments.names or everything
    if unknown := set(names) - set(everything):
        parser.error(f"unknown benchmark {unknown.pop()}")
    with TemporaryDirectory() as folder:
        if compared := [name for name in names if name in peers.JOBS]:
            peers.report(compared, arguments.seed, Path(folder))
        for name in names:
            if name in REPORTS:
                print()
                REPORTS[name](arguments.seed, Path(folder))
