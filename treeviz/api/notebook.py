"""Output for Jupyter."""

import sys
from html import escape

_MIME = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def display(content: str | bytes, format: str) -> None:
    if format not in ("html", *_MIME):
        print(content, end="")
        return
    from IPython.display import display as publish

    if format == "html":
        # A frame of its own keeps each explorer's script, styles and ids from every other's.
        frame = (
            f'<iframe srcdoc="{escape(str(content))}" title="Decision tree explorer" '
            'sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
            'style="width:100%;height:600px;border:0"></iframe>'
        )
        bundle: dict[str, str | bytes] = {"text/html": frame}
    else:
        bundle = {_MIME[format]: content}
    publish({**bundle, "text/plain": "<decision tree>"}, raw=True)
