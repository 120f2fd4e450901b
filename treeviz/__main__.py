"""Starts the command as quickly as Python allows."""

import gc
import os


def main() -> None:
    # treeviz does no linear algebra, and starting BLAS's threads is a third of importing numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    from treeviz import cli

    gc.freeze()  # what imports made is here to stay, so the collector need not scan it
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
