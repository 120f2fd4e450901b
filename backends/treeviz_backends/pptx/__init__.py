"""One PowerPoint slide of native shapes, whose connectors follow their boxes."""

import io

from treeviz.plugins import CanvasLimit, Job, OutputError
from treeviz_backends import INSTALL_PPTX

_LONGEST_SIDE = 56 * 72
_LIMIT = CanvasLimit(_LONGEST_SIDE**2, _LONGEST_SIDE, "to fit the largest slide")


def draw(job: Job) -> bytes:
    try:
        from treeviz_backends.pptx.slide import Slide
    except ModuleNotFoundError:
        raise OutputError(f"PPTX needs python-pptx; {INSTALL_PPTX}") from None
    scene = job.scene(room=_LIMIT)
    if max(scene.width, scene.height) > _LONGEST_SIDE:
        raise OutputError("a slide may be at most 56 inches a side; give a smaller size")
    output = io.BytesIO()
    Slide(scene, job.options.font).save(output)
    return output.getvalue()
