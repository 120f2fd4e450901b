"""Starts the command as quickly as Python allows."""

import gc


def main() -> None:
    # The command makes millions of small objects and almost no cycles, so collecting is waste.
    gc.disable()
    from treeviz import cli

    gc.freeze()  # so that `classify`, which collects by hand, need not scan what imports made
    cli.main()


if __name__ == "__main__":
    main()
