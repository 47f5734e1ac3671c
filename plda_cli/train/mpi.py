"""Ranks that share a corpus through MPI. Only this module imports mpi4py."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from plda_cli.core.cluster import Array, Cluster, Value
from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.core.threads import Processors

CHUNK = 2**20  # numbers in one all-reduce, which bounds MPI's own buffers
THREADS_OF_A_CORE = 2  # the system counts each hardware thread as a core
FAILURE_WAIT = 2.0  # seconds in which ranks that fail alike learn of one another


class MpiCluster(Cluster):
    def __init__(self) -> None:
        try:
            import mpi4py

            mpi4py.rc.thread_level = "funneled"  # only the main thread calls MPI; more is slower, or refused
            from mpi4py import MPI
            from mpi4py.util import pkl5
        except (ImportError, RuntimeError) as error:
            raise PldaError(
                f"{spelled('mpi')} needs mpi4py (this package's `mpi` extra) and an MPI library: load your"
                " cluster's, or `pip install mpich`"
            ) from error
        self._mpi: Any = MPI
        self._world = pkl5.Intracomm(MPI.COMM_WORLD)  # its messages may pass 2 GB
        self._failures = MPI.COMM_WORLD.Dup()
        self._neighbours = MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED).allgather(Processors.own())
        self.rank, self.size = self._world.rank, self._world.size
        self.bytes_summed = 0

    def sum(self, integers: Array) -> Array:
        rows = max(1, CHUNK // max(1, integers[:1].size))
        for start in range(0, len(integers), rows):
            part = np.ascontiguousarray(integers[start : start + rows])
            self._world.Allreduce(self._mpi.IN_PLACE, part)
            integers[start : start + rows] = part
        self.bytes_summed += integers.nbytes
        return integers

    def each(self, value: Value) -> Iterator[Value]:
        for rank in range(self.size):
            yield self._world.bcast(value, root=rank)

    def collect(self, items: Iterable[Value]) -> Iterator[Value]:
        if self.rank:
            for item in items:
                self._world.ssend([item], dest=0)
            self._world.ssend([], dest=0)
            return
        yield from items
        for rank in range(1, self.size):
            while message := self._world.recv(source=rank):
                yield message[0]

    def cores(self) -> int:
        return Processors.own().threads_among(self._neighbours)

    @property
    def cores_here(self) -> frozenset[int]:
        """Those that this machine's ranks may run on."""
        return frozenset().union(*(each.cores for each in self._neighbours))

    @property
    def is_crowded(self) -> bool:
        return len(self._neighbours) > len(self.cores_here)

    @property
    def is_pinned(self) -> bool:
        """Whether Open MPI's default of a core for each rank has left some of this machine's unused."""
        if "OMPI_COMM_WORLD_SIZE" not in os.environ or not hasattr(os, "sched_getaffinity"):
            return False
        has_one_core = len(Processors.own().cores) <= THREADS_OF_A_CORE
        return has_one_core and self.cores_here < os.sched_getaffinity(os.getppid())

    def fail(self, say_why: Callable[[], None], status: int) -> None:
        """Lets the lowest rank that failed speak. Returns only if all did; otherwise aborts the job."""
        failed = {self.rank}
        notes = [self._failures.isend(self.rank, dest=rank) for rank in range(self.size) if rank != self.rank]
        deadline = time.monotonic() + FAILURE_WAIT
        while len(failed) < self.size and time.monotonic() < deadline:
            if self._failures.iprobe():
                failed.add(self._failures.recv())
            else:
                time.sleep(0.01)
        if self.rank == min(failed):
            say_why()
        if len(failed) == self.size:
            self._mpi.Request.waitall(notes)
            return
        time.sleep(0.2 if self.rank == min(failed) else 2 * FAILURE_WAIT)  # for the message to get out
        self._world.Abort(status)
