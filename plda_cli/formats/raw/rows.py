"""A table's rows as records, by its plan, which is stated in words and kept for a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from plda_cli.formats.options import NONE, ReadOptions
from plda_cli.formats.raw.labels import LabelColumn
from plda_cli.formats.raw.names import TEXT, folded
from plda_cli.formats.raw.plan import Planner
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.raw.values import MISSING, Cell, label_cell, size_of, string, well_formed
from plda_cli.formats.records import Notes, Record, Source, first_of, listed

# The plan is made from so many rows, or from fewer if they hold so many characters.
FIRST_ROWS, _FIRST_CHARACTERS = 5_000, 2_000_000
_MISSING_TEXT = MISSING - {"None", "null"}  # those may be someone's whole answer


def table_source(table: Table, options: ReadOptions, notes: Notes) -> Source:
    first_rows = first_of(table.rows, FIRST_ROWS, _FIRST_CHARACTERS, lambda row: size_of(row[1]))
    planner = Planner(table, first_rows, options)
    columns = planner.columns()
    remembered = {folded(name): mark for name, mark in (options.model_plan or {}).get("labels", {}).items()}
    names = {place: planner.name(place) for place in columns.labels}
    label_columns = {
        name: LabelColumn(
            name if table.has_header else f"column_{name}" * (len(names) > 1),
            _label_cells(first_rows, [place for place in names if names[place] == name]),
            options,
            table.source,
            notes,
            is_own=table.kind == "TSV" and not table.has_header and (columns.id, name) == (0, "2"),
            is_shared=len(set(names.values())) > 1,
            remembered=remembered.get(folded(name)),
        )
        for name in dict.fromkeys(names.values())
    }
    plan: dict[str, Any] = {
        "id": [] if columns.id is None else [planner.name(columns.id)],
        "text": list(dict.fromkeys(map(planner.name, columns.texts))),
        "labels": {name: column.separator for name, column in label_columns.items()},
    }
    if not table.has_header:
        plan["width"] = len(table.names)
    if not table.usual and options.label_column != (NONE,):
        unread = (name.strip() for place, name in enumerate(table.names) if place not in columns.used)
        notes.unread_columns.update(dict.fromkeys(map(well_formed, filter(None, unread))))

    def finish() -> None:
        for column in label_columns.values():
            column.finish()
        model = options.model_plan
        if model is None or not (columns.is_own_layout or plan["text"] in ([TEXT], model.get("text"))):
            notes.plans.setdefault(_in_words(table, plan, label_columns), {})[table.source] = None

    rows = table.tidy(table, chain(_drained(first_rows), table.rows), columns)
    missing = frozenset(options.missing_value) or (_MISSING_TEXT if table.has_header else frozenset())
    records = _records(
        rows, columns, [label_columns[name].labels for name in names.values()], missing, finish
    )
    is_default = columns.is_own_layout and options.label_separator is None
    return Source(table.source, records, list(options.keep_column), plan={} if is_default else plan)


def _drained(rows: list[Row]) -> Iterator[Row]:
    yield from rows
    rows.clear()


def _label_cells(rows: Iterable[Row], places: Sequence[int]) -> Iterator[Cell]:
    for _, cells in rows:
        for place in places:
            try:
                yield cells[place] if type(cells[place]) is str else label_cell(cells[place])
            except LookupError:
                continue  # a short row or a nameless object is reported when it is read


def _records(
    rows: Iterable[Row],
    columns: Columns,
    splitters: Sequence[Callable[[Any, int | None], Sequence[str]]],
    missing: frozenset[str],
    finish: Callable[[], None],
) -> Iterator[Record]:
    id_at, texts_at, kept_at = columns.id, columns.texts, columns.kept
    labels_at = list(zip(columns.labels, splitters, strict=True))
    text_at = texts_at[0] if len(texts_at) == 1 else None
    label_at, split = labels_at[0] if len(labels_at) == 1 else (0, None)
    short = max(map(len, missing), default=-1)  # spares hashing each text
    for line, cells in rows:
        if text_at is None or len(text := cells[text_at]) <= short:
            texts = [cells[place] for place in texts_at]
            text = "\n\n".join(
                [text for text in texts if len(text) > short or (text and text not in missing)]
            )
        if split:
            labels = split(cells[label_at], line)
        else:
            labels = [label for place, each in labels_at for label in each(cells[place], line)]
        id_ = None if id_at is None else cells[id_at]
        yield id_, labels, text, [string(cells[place]) for place in kept_at] if kept_at else (), line
    finish()


def _in_words(table: Table, plan: dict[str, Any], label_columns: dict[str, LabelColumn]) -> str:
    def named(names: list[str]) -> str:
        if all(map(str.isdecimal, names)):
            return f"column{'s' * (len(names) > 1)} {', '.join(names)}"
        return listed(names)

    by_reading: dict[str, list[str]] = {}
    for name, column in label_columns.items():
        by_reading.setdefault(column.description(), []).append(name)
    parts = [f"ids from {named(plan['id'])}"] if plan["id"] else []
    parts.append(f"text from {named(plan['text'])}")
    labels = [f"labels from {named(names)}{reading}" for reading, names in by_reading.items()]
    return f"{table.kind}: {'; '.join(parts + (labels or ['no labels']))}"
