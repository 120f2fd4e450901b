"""Starts the command as quickly as Python allows."""

import gc


def main() -> None:
    gc.disable()
    from treeviz import cli

    gc.freeze()  # what imports made is here to stay, so the collector need not scan it
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
