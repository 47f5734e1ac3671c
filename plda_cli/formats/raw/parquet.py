"""Parquet, through pyarrow."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, BinaryIO

from plda_cli.core.errors import PldaError
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.raw.values import Name, tidy_values

_ROWS_AT_ONCE, _BUFFER = 1024, 1 << 20


def parquet_table(stream: BinaryIO, source: str) -> Table:
    """A pipe's content is held whole, since the index comes last."""
    if not find_spec("pyarrow"):
        raise PldaError("reading it needs the `parquet` extra: pip install pyarrow", source)
    from pyarrow.parquet import ParquetFile

    stream = stream if stream.seekable() else io.BytesIO(stream.read())
    stream.seek(-4, io.SEEK_END)
    if stream.read() != b"PAR1":
        raise PldaError("is a Parquet file that was cut short; copy it again", source)
    with _damage(source):
        file = ParquetFile(stream, buffer_size=_BUFFER, pre_buffer=False, page_checksum_verification=True)
        names = file.schema_arrow.names
        classes = _class_names((file.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    wanted = set(range(len(names)))

    def rows() -> Iterator[Row]:
        with _damage(source):
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                columns = [
                    _values(column, classes.get(names[place])) if place in wanted else [None] * len(column)
                    for place, column in enumerate(batch.columns)
                ]
                yield from ((None, list(cells)) for cells in zip(*columns, strict=True))

    def tidy(table: Table, rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
        wanted.intersection_update(columns.used)
        return tidy_values(table, rows, columns)

    return Table(source, "Parquet", names, rows(), tidy)


def _values(column: Any, classes: dict[int, Name] | None) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type) and column.type.unit == "ns":  # Python's have no nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    values: list[Any] = column.to_pylist()
    return _named(values, classes) if classes else values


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
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise PldaError(f"cannot be read as Parquet ({cause}); write it again", source) from error
