"""Opens each input and picks its reader."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats.corpus import MAGIC, corpus_source
from plda_cli.formats.lines import read_lines
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.records import Notes, Record, Source
from plda_cli.formats.streams import Path, display_name, format_suffix, open_input

_HEAD_LINES, _HEAD_CHARACTERS = 2000, 1_000_000
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|\}|$)|\s*\[\s*$')


def open_sources(paths: Sequence[Path], options: ReadOptions, notes: Notes) -> Iterator[Source]:
    """Each source stays open until the next is asked for."""
    if list(paths).count("-") + options.files.count("-") > 1:
        raise UsageError("standard input can be read only once")
    for path in paths:  # a misspelt last name should not show only after a long wait
        if path != "-" and not os.path.exists(path):
            raise PldaError("there is no such file or folder", display_name(path))
    found = False
    for path in paths:
        name = display_name(path)
        if path != "-" and os.path.isdir(path):
            from plda_cli.formats.raw.folders import folder_records

            _refuse_columns(options, name, "a folder")
            found = True
            yield Source(name, folder_records(path, options.encoding, notes))
            continue
        with open_input(path) as stream:
            lines = read_lines(stream, name, options.encoding)
            if head := _head(lines):
                found = True
                yield _source(head, lines, name, format_suffix(path), options, notes)
            elif path == "-" or not os.path.isfile(path):
                raise PldaError("is empty; if another command should have written it, that one failed", name)
            else:
                notes.doubt("the file is empty", name)
    if not found:
        raise PldaError("is empty; it should hold documents", display_name(paths[0]))


def _head(lines: Iterator[str]) -> list[str]:
    """Enough lines to tell the layout by; none if all are blank."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line) if size or line.strip() else 0
        if size and (len(head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS or head[0].startswith(MAGIC)):
            break
    return head if size else []


def _source(
    head: list[str], rest: Iterator[str], name: str, suffix: str, options: ReadOptions, notes: Notes
) -> Source:
    lines = chain(head, rest)
    if head[0].startswith(MAGIC) or (len(head) == 1 and MAGIC.startswith(head[0])):
        _refuse_columns(options, name, "a corpus")
        if options.label_separator:
            raise UsageError("is a corpus, whose labels are split already; leave out --label-separator", name)
        return corpus_source(lines, name)
    if head[0].startswith("#plda-model"):
        raise PldaError("is a model, not documents; a model goes after -m", name)
    input_format = options.input_format
    if input_format == "lines":
        _refuse_columns(options, name, "plain lines")
        return Source(name, ((None, (), line, (), number) for number, line in enumerate(lines, 1)))
    if input_format == "mallet":
        _refuse_columns(options, name, "MALLET's lines")
        return Source(name, _mallet_records(lines, name, options, notes))
    if options.needed_column not in (None, *options.keep_column):
        options = replace(options, keep_column=(*options.keep_column, str(options.needed_column)))
    columns = list(options.keep_column)
    is_json = suffix in ("jsonl", "ndjson") or _JSON_START.match(next(filter(str.strip, head)))
    if input_format == "jsonl" or (input_format is None and is_json):
        from plda_cli.formats.raw.jsonl import jsonl_records

        return Source(name, jsonl_records(lines, name, options, notes), columns)
    from plda_cli.formats.raw.table import table_records

    return Source(name, table_records(head, rest, name, suffix, options, notes), columns)


def _refuse_columns(options: ReadOptions, name: str, kind: str) -> None:
    if options.id_column or options.label_column or options.text_column or options.keep_column:
        raise UsageError(f"is read as {kind}, with no columns to choose; leave out the column options", name)


def _mallet_records(lines: Iterable[str], name: str, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    from plda_cli.formats.raw.labels import LabelSplitter

    split_labels = LabelSplitter(options, name, notes).split
    for number, line in enumerate(lines, 1):
        # Between tabs, the label may be missing or be several; splitting at spaces would shift the text.
        fields = line.split("\t", 2)
        if len(fields) < 3 or " " in fields[0].strip():
            fields = line.split(None, 2)
        if not line.strip():
            notes.skipped["blank line"] += 1
            continue
        identifier, labels, text = [*fields, "", ""][:3]
        yield identifier.strip(), split_labels(labels, number), text, (), number
