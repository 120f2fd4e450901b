"""The used glyphs of a font, embedded in the way that its kind of outlines requires."""

import re
from functools import cache
from itertools import islice
from typing import Any

import pydyf
import uharfbuzz as hb
from zlib_ng import zlib_ng

from treeviz_backends.fonts.faces import Face, postscript_name

_SUBSETTING = (
    hb.SubsetFlags.NO_HINTING
    | hb.SubsetFlags.NO_LAYOUT_CLOSURE
    | hb.SubsetFlags.DOWNGRADE_CFF2
    | hb.SubsetFlags.CFF_IDENTITY_CHARSET  # so that a glyph's code is its number in the subset
)
_UNUSED_TABLES = (b"GSUB", b"GPOS", b"GDEF", b"BASE", b"MATH", b"COLR", b"CPAL", b"kern", b"VORG")
_MAPPINGS_TOGETHER = 100  # the most that one block of a character map may hold
_SYMBOLIC = 4


def add_stream(document: Any, data: bytes, **entries: Any) -> Any:
    return _add(
        document, pydyf.Stream([zlib_ng.compress(data, 3)], {**entries, "Filter": "/FlateDecode"})
    )


def _add(document: Any, entry: Any) -> Any:
    document.add_object(entry)
    return entry.reference


@cache
def _opened(face: Face) -> Any:
    return hb.Face(hb.Blob.from_file_path(face.file), face.number)


class EmbeddedFont:
    """`texts` has what each glyph stands for. Glyphs go by their numbers in the whole font."""

    def __init__(self, key: str, face: Face, texts: dict[int, str]) -> None:
        whole, request = _opened(face), hb.SubsetInput()
        request.flags = _SUBSETTING
        request.glyph_set.update(hb.Set(texts))
        request.drop_table_tag_set.update(hb.Set(map(int.from_bytes, _UNUSED_TABLES)))
        request.pin_all_axes_to_default(whole)
        plan = hb.SubsetPlan(whole, request)
        self.subset, renumbered = plan.execute(), plan.old_to_new_glyph_mapping
        self.metrics = hb.Font(whole)
        self.metrics.scale = (1000, 1000)
        self.key, self.face, self.texts = key, face, texts
        self.numbers: dict[int, int] = {glyph: renumbered[glyph] for glyph in sorted(texts)}
        self.codes = {glyph: f"{number:04x}" for glyph, number in self.numbers.items()}
        self.widths: dict[int, int] = {g: self.metrics.get_glyph_h_advance(g) for g in texts}

    def add_to(self, document: Any) -> Any:
        """Returns a reference to the font."""
        name = f"/{self._tag()}+{re.sub(r'[^A-Za-z0-9-]', '', postscript_name(self.face))}"
        is_cff = "CFF " in self.subset.table_tags
        if is_cff:
            outlines = self.subset.reference_table("CFF ").data
            file = {"FontFile3": add_stream(document, outlines, Subtype="/CIDFontType0C")}
        else:
            outlines = self.subset.blob.data
            file = {"FontFile2": add_stream(document, outlines, Length1=len(outlines))}
        widths = (f"{number} [{self.widths[glyph]}]" for glyph, number in self.numbers.items())
        glyphs = {
            "Type": "/Font",
            "Subtype": "/CIDFontType0" if is_cff else "/CIDFontType2",
            "BaseFont": name,
            "CIDSystemInfo": "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
            "FontDescriptor": _add(document, pydyf.Dictionary(self._descriptor(name) | file)),
            "W": pydyf.Array(widths),
        } | ({} if is_cff else {"CIDToGIDMap": "/Identity"})
        font = {
            "Type": "/Font",
            "Subtype": "/Type0",
            "BaseFont": name,
            "Encoding": "/Identity-H",
            "DescendantFonts": pydyf.Array([_add(document, pydyf.Dictionary(glyphs))]),
            "ToUnicode": add_stream(document, self._character_map().encode()),
        }
        return _add(document, pydyf.Dictionary(font))

    def _tag(self) -> str:
        """Six capitals that tell this subset from others, when PDFs are merged."""
        checksum = zlib_ng.crc32(repr(list(self.numbers)).encode())
        return "".join(chr(ord("A") + checksum // 26**place % 26) for place in range(6))

    def _descriptor(self, name: str) -> dict[str, Any]:
        extents = self.metrics.get_font_extents("ltr")
        right = max(self.widths.values())
        return {
            "Type": "/FontDescriptor",
            "FontName": name,
            "Flags": _SYMBOLIC,
            "FontBBox": pydyf.Array([0, extents.descender, right, extents.ascender]),
            "ItalicAngle": 0,
            "Ascent": extents.ascender,
            "Descent": extents.descender,
            "CapHeight": extents.ascender,
            "StemV": 80,
        }

    def _character_map(self) -> str:
        """It makes the text searchable."""
        pairs = (
            f"<{code}> <{self.texts[glyph].encode('utf-16-be').hex()}>\n"
            for glyph, code in self.codes.items()
        )
        blocks = iter(lambda: list(islice(pairs, _MAPPINGS_TOGETHER)), [])
        return (
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
            "1 begincodespacerange <0000> <ffff> endcodespacerange\n"
            + "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
            + "endcmap CMapName currentdict /CMap defineresource pop end end"
        )
