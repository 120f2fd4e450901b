"""Starts the command as quickly as Python allows."""

import gc
import os


def main() -> None:
    # The command makes millions of small objects and almost no cycles, so collecting is waste.
    gc.disable()
    # numpy would start a spinning thread for each core, for matrix work that trees do not need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from treeviz import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Python collects once more as it exits


if __name__ == "__main__":
    main()
