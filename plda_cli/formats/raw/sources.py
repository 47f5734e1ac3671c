"""Opens each input and picks its reader."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.parameters import spelled
from plda_cli.formats.chunks import DOCUMENT_COLUMN
from plda_cli.formats.corpus_reading import MAGIC, corpus_in, corpus_source
from plda_cli.formats.lines import read_lines
from plda_cli.formats.options import NONE, ReadOptions
from plda_cli.formats.raw.names import asked_for
from plda_cli.formats.raw.plain import FASTTEXT_LABEL, fasttext_records, mallet_records, plain_records
from plda_cli.formats.raw.table import Table
from plda_cli.formats.records import Notes, Record, Source
from plda_cli.formats.signatures import OLD_OFFICE, PARQUET, ZIP, text_problem
from plda_cli.formats.streams import Path, begins_with, display_name, format_suffix, open_input

_HEAD_LINES, _HEAD_CHARACTERS = 2000, 1_000_000
_PREAMBLE = r"((?>%.*|\w+:.*|[^\t,;|\n]*)\n)*?"  # lines that no table would begin with
_STARTS = {
    "json": r'(\[\s*)?\{\s*("|\}|$)|\[\s*$|\[\s*\[|\[\s*"[^\t]*$',
    "ris": rf"{_PREAMBLE}TY  - ",
    "bibtex": _PREAMBLE + r"\s*@\w+\s*\{[^\n]*([,=]\s*\n|=\s*[{\"])",
    "fasttext": rf"{_PREAMBLE}{FASTTEXT_LABEL}|[^\t\n]* {FASTTEXT_LABEL}\S+ *(\n|$)",
}
_FORMAT_OF_SUFFIX = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "ris": "ris", "bib": "bibtex"}
_TABLE_SUFFIXES = {*_FORMAT_OF_SUFFIX, "csv", "tsv", "parquet", "xlsx", "xls", "ods"}


def open_sources(paths: Sequence[Path], options: ReadOptions, notes: Notes) -> Iterator[Source]:
    """Each source stays open until the next is asked for."""
    if list(paths).count("-") + options.files.count("-") > 1:
        raise UsageError("standard input can be read only once")
    for path in paths:  # a misspelt last name should not show only after a long wait
        if path != "-" and not os.path.exists(path):
            raise PldaError("there is no such file or folder", display_name(path))
    found = False
    for path in chain.from_iterable(_parts(path) for path in paths):
        name, is_empty = display_name(path), True
        for source in _sources(path, name, options, notes):
            found, is_empty = True, False
            yield source
        if is_empty and (path == "-" or not os.path.isfile(path)):
            raise PldaError("is empty; if another command should have written it, that one failed", name)
        if is_empty:
            notes.doubt("the file is empty", name)
    if not found:
        raise PldaError("is empty; it should hold documents", display_name(paths[0]))


def _parts(path: Path) -> list[Path]:
    """A folder of nothing but tables, as Spark writes one, stands for those tables."""
    if path != "-" and os.path.isdir(path):
        names = sorted(name for name in os.listdir(path) if not name.startswith((".", "_", "~$")))
        parts: list[Path] = [os.path.join(path, name) for name in names]
        if parts and all(format_suffix(part) in _TABLE_SUFFIXES and os.path.isfile(part) for part in parts):
            return parts
    return [path]


def _sources(path: Path, name: str, options: ReadOptions, notes: Notes) -> Iterator[Source]:
    if path != "-" and os.path.isdir(path):
        from plda_cli.formats.raw.folders import folder_records

        yield _without_columns(folder_records(path, options.encoding, notes), name, "a folder", options)
        return
    with open_input(path) as stream:
        if begins_with(stream, ZIP) or begins_with(stream, OLD_OFFICE):
            from plda_cli.formats.raw.workbooks import workbook_tables

            options = _keeping_needed(options)
            yield from _planned(workbook_tables(stream.read(), name, options, notes), options, notes)
            return
        if options.sheet:
            raise UsageError(f"is not a workbook; leave out {spelled('sheet')}", name)
        if begins_with(stream, MAGIC.encode()):
            _refuse_for_corpus(options, name)
            yield corpus_in(stream, name)
            return
        if begins_with(stream, PARQUET):
            from plda_cli.formats.raw.parquet import parquet_table

            yield from _planned([parquet_table(stream, name)], _keeping_needed(options), notes)
            return
        lines = read_lines(stream, name, options.encoding)
        if head := _head(lines):
            yield from _text_sources(head, lines, name, format_suffix(path), options, notes)


def _head(lines: Iterator[str]) -> list[str]:
    """Enough lines to tell the layout by; none if all are blank."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line) if size or line.strip() else 0
        if size and (len(head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS or head[0].startswith(MAGIC)):
            break
    return head if size else []


def _text_sources(
    head: list[str], rest: Iterator[str], name: str, suffix: str, options: ReadOptions, notes: Notes
) -> Iterable[Source]:
    lines = chain(head, rest)
    if head[0].startswith(MAGIC) or (len(head) == 1 and MAGIC.startswith(head[0])):
        _refuse_for_corpus(options, name)
        return [corpus_source(lines, name)]  # one that was saved again, or cut short
    layout = _layout(head, name, suffix, options)
    if layout == "lines":
        return [_without_columns(plain_records(lines), name, "plain lines", options)]
    if layout == "mallet":
        return [
            _without_columns(mallet_records(lines, name, options, notes), name, "MALLET's lines", options)
        ]
    if layout == "fasttext":
        if options.model_plan is None:
            notes.plans.setdefault("fastText's lines", {})[name] = None
        return [_without_columns(fasttext_records(lines, notes), name, "fastText's lines", options)]
    options = _keeping_needed(options)
    tables: Iterable[Table]
    if layout in ("json", "jsonl"):
        from plda_cli.formats.raw.objects import json_tables

        tables = json_tables(head, rest, name, options.input_format or suffix, options, notes)
    elif layout in ("ris", "bibtex"):
        from plda_cli.formats.raw.references import reference_tables

        tables = reference_tables(lines, name, layout == "ris", options, notes)
    else:
        from plda_cli.formats.raw.grids import delimited_table

        tables = [delimited_table(head, rest, name, suffix, options, notes)]
    return _planned(tables, options, notes)


def _layout(head: list[str], name: str, suffix: str, options: ReadOptions) -> str | None:
    """None for TSV or CSV."""
    start = "\n".join(line[:1000] for line in islice(filter(str.strip, head), 30)).lstrip()
    if start.startswith("#plda-model"):
        raise PldaError("is a model, not documents; a model goes after -m", name)
    if options.input_format:
        return options.input_format
    for layout, pattern in _STARTS.items():
        may_be = layout == "json" or suffix not in ("csv", "tsv")
        if suffix in _FORMAT_OF_SUFFIX and layout == _FORMAT_OF_SUFFIX[suffix].removesuffix("l"):
            return _FORMAT_OF_SUFFIX[suffix]
        if may_be and re.match(pattern, start) and not (layout == "fasttext" and any(asked_for(options))):
            return layout
    if problem := text_problem(start):
        raise PldaError(problem, name)
    return None


def _planned(tables: Iterable[Table], options: ReadOptions, notes: Notes) -> Iterator[Source]:
    from plda_cli.formats.raw.rows import table_source

    return (table_source(table, options, notes) for table in tables)


def _keeping_needed(options: ReadOptions) -> ReadOptions:
    needed = options.needed_column
    if needed is None or needed in options.keep_column or (options.chunk_size and needed == DOCUMENT_COLUMN):
        return options
    return replace(options, keep_column=(*options.keep_column, needed))


def _without_columns(records: Iterator[Record], name: str, kind: str, options: ReadOptions) -> Source:
    _refuse_columns(options, name, kind)
    if options.label_column == (NONE,):
        records = ((id_, (), text, kept, line) for id_, _, text, kept, line in records)
    return Source(name, records)


def _refuse_for_corpus(options: ReadOptions, name: str) -> None:
    _refuse_columns(options, name, "a corpus")
    for option in "label_separator", "label_column":
        if getattr(options, option):
            raise UsageError(f"is a corpus, whose labels are settled; leave out {spelled(option)}", name)


def _refuse_columns(options: ReadOptions, name: str, kind: str) -> None:
    for option, _ in asked_for(options):
        raise UsageError(f"is read as {kind}, with no columns to choose; leave out {spelled(option)}", name)
