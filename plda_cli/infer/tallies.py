"""Sums of sparse rows under keys, in about the memory of the result."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from plda_cli._kernels import pairs
from plda_cli.core.arrays import Floats, Int64s, offsets_of
from plda_cli.core.rows import stacked
from plda_cli.core.sparse import SparseRows


class Tally(NamedTuple):
    keys: list[Any]
    totals: Floats  # keys by terms
    sums: SparseRows  # keys by columns; its values are entries by terms


def summed(
    totals: Floats, sums: SparseRows, keys: Sequence[Hashable], members: Int64s | None = None
) -> Tally:
    """Adds row `members[i]`, by default row i, to the row of `keys[i]`."""
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    order = np.argsort(groups, kind="stable")
    members = order if members is None else members[order]
    offsets = offsets_of(np.bincount(groups))
    found = pairs.sum_rows(sums.offsets, sums.columns, sums.values, sums.width, offsets, members)
    added = np.add.reduceat(totals[members], offsets[:-1]) if numbers else totals[:0]
    return Tally(list(numbers), added, SparseRows(*found, sums.width))


class RunningSum:
    """Merges its tallies whenever they have doubled in size, which keeps the time linear."""

    def __init__(self) -> None:
        self._held: list[Tally] = []
        self._size = self._limit = 0

    def add(self, tally: Tally) -> None:
        self._held.append(tally)
        self._size += _size(tally)
        if self._size > self._limit:
            self._held = [_joined(self._held)]
            self._size = _size(self._held[0])
            self._limit = 2 * self._size

    def total(self) -> Tally | None:
        return _joined(self._held) if self._held else None


def _size(tally: Tally) -> int:
    return len(tally.keys) + len(tally.sums.columns)


def _joined(tallies: list[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    return summed(
        np.concatenate([tally.totals for tally in tallies]),
        stacked([tally.sums for tally in tallies], tallies[0].sums.width),
        [key for tally in tallies for key in tally.keys],
    )
