"""A plain message in place of the errors that an older matplotlib would give."""

from importlib import metadata

from treeviz.plugins import OutputError

_LEAST = (3, 11)


def require_matplotlib() -> None:
    """Hosted notebooks import their own matplotlib before pip can replace it."""
    import matplotlib  # slow to import, and the other backends do without it

    if matplotlib.__version_info__[:2] >= _LEAST:
        return
    running, needed = matplotlib.__version__, ".".join(map(str, _LEAST))
    installed = metadata.version("matplotlib")
    fix = f"run pip install 'matplotlib>={needed}'"
    if installed != running:
        fix = f"{installed} is installed, so restart Python or the notebook's kernel"
    raise OutputError(f"treeviz needs matplotlib {needed}, but {running} is loaded; {fix}")
