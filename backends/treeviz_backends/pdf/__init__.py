"""PDF written straight from the Scene, with selectable text and its fonts embedded."""

import io

import pydyf

from treeviz.plugins import Scene, Texts
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.pdf.embedding import add_stream
from treeviz_backends.pdf.operators import page
from treeviz_backends.pdf.typesetting import Typesetter


def pdf(scene: Scene, ruler: FontRuler) -> bytes:
    texts = [item for item in scene.items if isinstance(item, Texts)]
    setter = Typesetter(ruler, (line for item in texts for line in item.text.compacted().values))
    width, height = round(scene.width, 2), round(scene.height, 2)
    document = pydyf.PDF()
    resources = pydyf.Dictionary(
        {font.key: font.add_to(document) for font in setter.fonts.values()}
    )
    document.add_page(
        pydyf.Dictionary(
            {
                "Type": "/Page",
                "Parent": document.pages.reference,
                "MediaBox": pydyf.Array([0, 0, width, height]),
                "Resources": pydyf.Dictionary({"Font": resources}),
                "Contents": add_stream(document, page(scene, setter.operators).encode()),
            }
        )
    )
    document.info["Title"] = pydyf.String(scene.title)
    output = io.BytesIO()
    document.write(output)
    return output.getvalue()
