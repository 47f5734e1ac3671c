"""Opens each input and picks its reader."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.parameters import spelled
from plda_cli.formats.corpus_reading import MAGIC, CorpusSource, corpus_in, corpus_source
from plda_cli.formats.lines import read_lines
from plda_cli.formats.options import NONE, ReadOptions
from plda_cli.formats.raw.layouts import FORMAT_OF_SUFFIX, head_of, layout_of
from plda_cli.formats.raw.names import asked_for
from plda_cli.formats.raw.plain import fasttext_records, mallet_records, plain_records
from plda_cli.formats.raw.table import Table
from plda_cli.formats.records import Notes, Record, Source
from plda_cli.formats.signatures import OLD_OFFICE, PARQUET, WORKBOOK_SUFFIXES, ZIP
from plda_cli.formats.streams import Path, begins_with, display_name, format_suffix, open_input

_TABLE_SUFFIXES = {*FORMAT_OF_SUFFIX, "csv", "tsv", "parquet", *WORKBOOK_SUFFIXES}


def open_sources(
    paths: Sequence[Path], options: ReadOptions, notes: Notes
) -> Iterator[Source | CorpusSource]:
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


def _sources(path: Path, name: str, options: ReadOptions, notes: Notes) -> Iterator[Source | CorpusSource]:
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
        if head := head_of(lines):
            yield from _text_sources(head, lines, name, format_suffix(path), options, notes)


def _text_sources(
    head: list[str], rest: Iterator[str], name: str, suffix: str, options: ReadOptions, notes: Notes
) -> Iterable[Source | CorpusSource]:
    lines = chain(head, rest)
    if head[0].startswith(MAGIC) or (len(head) == 1 and MAGIC.startswith(head[0])):
        _refuse_for_corpus(options, name)
        return [corpus_source(lines, name)]  # one that was saved again, or cut short
    layout = layout_of(head, name, suffix, options)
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


def _planned(tables: Iterable[Table], options: ReadOptions, notes: Notes) -> Iterator[Source]:
    from plda_cli.formats.raw.rows import table_source

    return (table_source(table, options, notes) for table in tables)


def _keeping_needed(options: ReadOptions) -> ReadOptions:
    needed = options.needed_column
    if needed is None or needed in options.keep_column:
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
