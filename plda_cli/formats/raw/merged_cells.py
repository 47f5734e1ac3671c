"""The cells of an OpenDocument workbook that span several rows, of which calamine cannot tell."""

import io
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell's row and column, from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANNED = "number-rows-spanned"


def merged_ranges(content: bytes) -> dict[str, list[Range]]:
    """By the sheet's name."""
    xml = ZipFile(io.BytesIO(content)).read("content.xml")
    if _SPANNED.encode() not in xml:
        return {}
    sheets = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    return {sheet.get(f"{_TABLE}name", ""): list(_ranges(sheet)) for sheet in sheets}


def _ranges(sheet: ElementTree.Element) -> Iterator[Range]:
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            if (height := _count(cell, _SPANNED)) > 1:
                yield (top, left), (top + height - 1, left)
            left += _count(cell, "number-columns-repeated")
        top += _count(row, "number-rows-repeated")


def _count(element: ElementTree.Element, name: str) -> int:
    return int(element.get(_TABLE + name, 1))
