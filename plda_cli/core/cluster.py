"""The processes that share a corpus. This one is alone; train.mpi has the other kind."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from numpy.typing import NDArray

from plda_cli.core.arrays import Bools
from plda_cli.core.threads import available_cores

Value = TypeVar("Value")
Array = TypeVar("Array", bound=NDArray[Any])


class Cluster:
    """Every rank must make the same calls in the same order. Only integers are summed, as they commute."""

    rank = 0
    size = 1

    def sum(self, integers: Array) -> Array:
        """Replaces the array with its sum over the ranks, and returns it."""
        return integers

    def each(self, value: Value) -> Iterator[Value]:
        """Every rank's value in turn, on every rank. It must be read to the end."""
        yield value

    def count(self, flags: Bools) -> int:
        """How many are set, over all ranks."""
        return sum(self.each(int(flags.sum())))

    def collect(self, items: Iterable[Value]) -> Iterator[Value]:
        """On rank 0, every rank's items in turn; elsewhere none. It must be read to the end."""
        yield from items

    def cores(self) -> int:
        """How many threads this rank should run."""
        return available_cores()
