"""Results as TSV, CSV, JSON Lines, or aligned for a terminal."""

import codecs
import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

from plda_cli._kernels import numtext
from plda_cli.core.arrays import offsets_of
from plda_cli.formats.escapes import escape, escape_item
from plda_cli.formats.streams import format_suffix, is_terminal

FORMATS = ("tsv", "csv", "jsonl")
ALIGNED = "aligned"
DELIMITERS = {"tsv": "\t", "csv": ","}
SUFFIXES = {"tsv": "tsv", "tab": "tsv", "csv": "csv", "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl"}
HELD_BYTES = 1 << 24  # of a CSV table that waits in memory; the rest waits in a temporary file

# Some locales' spreadsheets start a new cell at a semicolon, and some at a tab, whatever the quotes say.
_FORMULA = r"^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])"
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
_LINE_BREAKS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}


def table_format(chosen: str | None, output: str) -> str:
    """`--format`, or else what the output's suffix or its being a terminal suggests."""
    if output == "-":
        return chosen or (ALIGNED if is_terminal(sys.stdout) else "tsv")
    return chosen or SUFFIXES.get(format_suffix(output), "tsv")


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def to_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text if text.isascii() else text.translate(_LINE_BREAKS)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return re.sub(_CONTROL, lambda found: found[0].encode("unicode_escape").decode(), text)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _tsv_cell(text: str) -> str:
    """pandas takes a quote at a cell's start to open a string, and R one anywhere."""
    return _quoted(escape(text)) if '"' in text else escape(text)


def _csv_cell(text: str) -> str:
    text = re.sub(_FORMULA, "'", text)
    return _quoted(text) if re.search('[",;\t\r\n]', text) else text


# For each format: what may need escaping, and how. JSON's quotes are left to the caller.
_ESCAPES: dict[str, tuple[str, Callable[[str], str]]] = {
    "tsv": (r'["\\\t\n\r]', _tsv_cell),
    "csv": (r'[",;\t\r\n=+\-@＝＋－＠]', _csv_cell),
    "jsonl": ('["\\\\\x00-\x1f\x85\u2028\u2029]', lambda text: to_json(text)[1:-1]),
    ALIGNED: (_CONTROL, printable),
}


@cache
def _escapes(style: str) -> tuple[Callable[[str], object], Callable[[str], str]]:
    pattern, escape_one = _ESCAPES[style]
    return re.compile(pattern).search, escape_one


def escaped(strings: Sequence[str], style: str) -> Sequence[str]:
    """Strings as cells of a format."""
    needs_escape, escape_one = _escapes(style)
    if not needs_escape("".join(strings)):
        return strings
    return [escape_one(text) if needs_escape(text) else text for text in strings]


def pieces(cells: Sequence[str]) -> numtext.Pieces:
    """Finished cells in the form that the compiled writers take."""
    joined = "".join(cells)
    lengths = map(len, cells if joined.isascii() else map(encoded, cells))
    return numtext.Pieces(encoded(joined), offsets_of(list(lengths)))


def with_header(names: Sequence[str], lines: Iterable[bytes], style: str) -> Iterator[bytes]:
    """A whole table, from its finished lines."""
    header = DELIMITERS[style].join(escaped(names, style)) + "\n" if style in DELIMITERS else ""
    chunks = chain([encoded(header)], lines)
    return _marked(chunks) if style == "csv" else chunks


def _marked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Excel reads UTF-8 only after a byte-order mark. Some scripts trip on one, so ASCII goes without."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(HELD_BYTES) as held:
        for chunk in chunks:
            held.write(chunk)
            if not chunk.isascii():
                yield codecs.BOM_UTF8
                break
        held.seek(0)
        yield from iter(partial(held.read, 1 << 20), b"")
    yield from chunks


def column_names(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    """Prefixes `label:` to those names that the table's own columns have, until all differ."""
    taken = set(taken)
    used = taken | set(names)

    def renamed(name: str) -> str:
        while name in used:
            name = f"label:{name}"
        used.add(name)
        return name

    return [renamed(name) if name in taken else name for name in names]


def table_chunks(names: Sequence[str], rows: Iterable[Iterable[Any]], style: str) -> Iterator[bytes]:
    """A table whose cells are strings, numbers, None or lists of strings."""
    if style == ALIGNED:
        yield encoded(aligned([names, *map(tuple, rows)]))
        return
    if style == "jsonl":
        lines = (to_json(dict(zip(names, row, strict=True))) for row in rows)
    else:
        lines = (DELIMITERS[style].join([_cell(value, style) for value in row]) for row in rows)
    yield from with_header(names, (encoded(line + "\n") for line in lines), style)


def _cell(value: Any, style: str) -> str:
    if isinstance(value, list):
        if style == "tsv":
            items = " ".join(map(escape_item, value))
            return _quoted(items) if '"' in items else items
        value = " ".join(value)
    if isinstance(value, str):
        return escaped([value], style)[0]
    if isinstance(value, bool):
        return str(value).lower()
    if style == ALIGNED and value is not None:
        return _shown_number(value)
    return "" if value is None else str(value)


def _shown_number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.1e}" if 0 < abs(value) < 0.0001 else f"{value:,.{4 if abs(value) < 100 else 1}f}"


def shown_width(text: str) -> int:
    """How many of a terminal's columns the text fills."""
    if text.isascii():
        return len(text)
    spacing = (mark for mark in text if unicodedata.category(mark) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(mark) in "WF" else 1 for mark in spacing)


def aligned(rows: Sequence[Sequence[Any]]) -> str:
    """Rows of equal length in columns: text to the left, numbers to the right."""
    columns = []
    for values in zip(*rows, strict=True):
        cells = [_cell(value, ALIGNED) for value in values]
        widths = list(map(shown_width, cells))
        widest, numeric = max(widths), any(isinstance(value, int | float) for value in values)
        gaps = (" " * (widest - width) for width in widths)
        columns.append([gap + cell if numeric else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    return "".join("  ".join(cells).rstrip(" ") + "\n" for cells in zip(*columns, strict=True))
