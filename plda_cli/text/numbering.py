"""Lets several threads number forms, with the result that one thread would have."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from typing import TypeVar

import numpy as np

from plda_cli._kernels import scan
from plda_cli.core.threads import Threads

Item = TypeVar("Item")

_MOST_THREADS = 8  # the one thread that reads and writes cannot keep more busy, even with ICU
_MOST_FORMS = 120_000  # in a thread's own table, which then stays at 6 MB


class _Desk:
    """A thread's own table of forms, and their numbers in the shared one."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self.forms, self._numbers = scan.Strings(), array("i")
        self._shared: scan.Strings | None = None

    def renumber(self, rows: "tuple[bytearray, array[int]]", shared: scan.Strings) -> None:
        if shared is not self._shared:
            self._shared, self._numbers = shared, array("i")
        self._numbers.frombytes(shared.number_those_of(self.forms, len(self._numbers)))
        scan.renumber(np.frombuffer(rows[0], np.int32), self._numbers)
        if len(self.forms) > _MOST_FORMS:
            self._clear()


def numbered_in_order(
    items: Iterable[Item],
    number: Callable[[Item, scan.Strings], "tuple[bytearray, array[int]]"],
    shared: Callable[[], scan.Strings],
    threads: int,
) -> Iterator[tuple[Item, "tuple[bytearray, array[int]]"]]:
    """Each item with `number(item, shared())`. The shared table may be replaced between items."""
    if threads == 1:
        yield from ((item, number(item, shared())) for item in items)
        return
    pool = Threads(min(threads, _MOST_THREADS))
    desks = [_Desk() for _ in range(pool.count + 1)]  # as many as the items that the pool holds at once
    work = zip(items, cycle(desks))
    for item, desk, rows in pool.stream(lambda job: (*job, number(job[0], job[1].forms)), work):
        desk.renumber(rows, shared())
        yield item, rows
