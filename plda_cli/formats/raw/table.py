"""What each format with columns is turned into, before anything is decided about their meaning."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

Row = tuple[int | None, list[Any]]  # the line on which it starts, if it has one, and its cells


class Columns(NamedTuple):
    """Positions, from 0."""

    id: int | None
    labels: Sequence[int]
    texts: Sequence[int]
    kept: Sequence[int]
    is_own_layout: bool = False  # id, labels and text, with no header

    @property
    def used(self) -> set[int]:
        return {*([] if self.id is None else [self.id]), *self.labels, *self.texts, *self.kept}


class Table(NamedTuple):
    """`tidy` takes the rows and the columns chosen, and gives one row for each document.

    In those rows the texts are strings, and so is the id if there is one.
    """

    source: str
    kind: str  # the format, as the summary calls it
    names: Sequence[str]  # all empty if there is no header
    rows: Iterator[Row]
    tidy: Callable[["Table", Iterable[Row], Columns], Iterator[Row]]
    header_line: int | None = None
    usual: Mapping[str, Sequence[str]] = MappingProxyType({})  # the format's own choice, by option

    @property
    def has_header(self) -> bool:
        return self.header_line is not None or any(self.names)
