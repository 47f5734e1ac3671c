"""Threads over kernels that release the GIL."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from plda_cli.core import cgroups
from plda_cli.core.arrays import Int64s

Item = TypeVar("Item")
Result = TypeVar("Result")


class Processors(NamedTuple):
    """What one process may use."""

    cores: frozenset[int]  # those that it may run on
    quotas: dict[str, float]  # the cores' worth of time of each control group that it is in

    @classmethod
    def own(cls) -> "Processors":
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
        return cls(frozenset(cores), _cpu_quotas())

    def threads_among(self, everyone: Sequence["Processors"]) -> int:
        """Each core and each quota is divided among the processes that have it, this one included."""
        cores = sum(1 / sum(core in each.cores for each in everyone) for core in self.cores)
        quotas = [
            math.ceil(quota) // sum(group in each.quotas for each in everyone)
            for group, quota in self.quotas.items()
        ]
        return max(1, min([int(round(cores, 6)), *quotas]))


_cpu_quotas = cache(cgroups.cpu_quotas)  # a call from Python on one short document has no time to ask again


def available_cores() -> int:
    own = Processors.own()
    return own.threads_among([own])


def even_ranges(offsets: Int64s, parts: int) -> list[tuple[int, int]]:
    """Cuts rows into `parts` ranges (start, stop) with about equally many values. Some may be empty."""
    cuts = np.searchsorted(offsets, offsets[-1] * np.arange(1, parts) // parts)
    return list(pairwise([0, *cuts.tolist(), len(offsets) - 1]))


class Threads:
    """A pool whose results come in input order. With one thread, all runs in the caller's."""

    def __init__(self, count: int = 1) -> None:
        self.resize(count)

    def resize(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(map(work, items) if self.count == 1 else self._pool.map(work, items))

    def over_rows(self, work: Callable[[int, int], Result], offsets: Int64s) -> list[Result]:
        """Calls `work(start, stop)` once per thread, on ranges of rows of about equal size."""
        return self.map(lambda rows: work(*rows), even_ranges(offsets, self.count))

    def stream(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but holds only about one item per thread at a time."""
        if self.count == 1:
            yield from map(work, items)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(work, item))
            if len(pending) > self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
