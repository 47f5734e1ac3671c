"""Parquet, through arro3."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from arro3.io import read_parquet

from plda_cli.core.errors import PldaError
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.raw.values import Name, tidy_values


def parquet_table(stream: BinaryIO, path: str | None, source: str) -> Table:
    """With no `path` from which to read parts, the file is held whole, since its index comes last."""
    content = b"" if path else stream.read()
    if path:
        stream.seek(-4, os.SEEK_END)
    if (content[-4:] or stream.read()) != b"PAR1":
        raise PldaError("is a Parquet file that was cut short; copy it again", source)
    with _damage(source):
        batches = read_parquet(path or content)
        names = batches.schema.names
        classes = _class_names(batches.schema.metadata.get(b"huggingface", b"{}"))
    wanted = set(range(len(names)))

    def rows() -> Iterator[Row]:
        while True:
            with _damage(source):
                if (batch := next(batches, None)) is None:
                    return
                columns: list[Any] = [
                    batch.column(place).to_pylist() if place in wanted else [None] * batch.num_rows
                    for place in range(len(names))
                ]
            for place in wanted:
                if names[place] in classes:
                    columns[place] = _named(columns[place], classes[names[place]])
            yield from ((None, list(cells)) for cells in zip(*columns, strict=True))

    def tidy(table: Table, rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
        wanted.intersection_update(columns.used)
        return tidy_values(table, rows, columns)

    return Table(source, "Parquet", names, rows(), tidy)


def _class_names(metadata: bytes) -> dict[str, dict[int, Name]]:
    """Hugging Face stores labels as numbers, and their names beside the table."""
    features = json.loads(metadata).get("info", {}).get("features", {})
    classes = {}
    for name, feature in features.items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(inner, dict) and inner.get("_type") == "ClassLabel" and inner.get("names"):
            classes[name] = dict(enumerate(map(Name, inner["names"])))
    return classes


def _named(numbers: list[Any], names: dict[int, Name]) -> list[Any]:
    """The number -1 stands for no label."""
    return [_named(number, names) if isinstance(number, list) else names.get(number) for number in numbers]


@contextmanager
def _damage(source: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Rust's panics are no Exception.
        if isinstance(error, MemoryError) or not (
            isinstance(error, Exception) or "Panic" in type(error).__name__
        ):
            raise
        raise PldaError(f"cannot be read as Parquet ({error}); write it again", source) from error
