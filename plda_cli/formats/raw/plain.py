"""One document to a line, with no columns: plain text, MALLET's lines and fastText's."""

import re
from collections.abc import Iterable, Iterator

from plda_cli.formats.options import ReadOptions
from plda_cli.formats.records import Notes, Record

FASTTEXT_LABEL = "__label__"


def plain_records(lines: Iterable[str]) -> Iterator[Record]:
    return ((None, (), line, (), number) for number, line in enumerate(lines, 1))


def mallet_records(lines: Iterable[str], source: str, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    from plda_cli.formats.raw.labels import LabelColumn

    column = LabelColumn("", (), options, source, notes, is_own=True)
    for number, line in _filled(lines, notes):
        # Between tabs, the label may be missing or be several; splitting at spaces would shift the text.
        fields = line.split("\t", 2)
        if len(fields) < 3 or " " in fields[0].strip():
            fields = line.split(None, 2)
        identifier, labels, text = [*fields, "", ""][:3]
        yield identifier.strip(), column.labels(labels, number), text, (), number
    column.finish()


def fasttext_records(lines: Iterable[str], notes: Notes) -> Iterator[Record]:
    """A label may stand anywhere in its line."""
    label = re.compile(rf"{FASTTEXT_LABEL}(\S*)")
    for number, line in _filled(lines, notes):
        parts = label.split(line)
        yield None, parts[1::2], "".join(parts[::2]).strip(), (), number


def _filled(lines: Iterable[str], notes: Notes) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            yield number, line
        else:
            notes.skipped["blank line"] += 1
