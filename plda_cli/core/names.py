"""From names, such as words and labels, to their places in a list."""

from collections.abc import Collection, Iterable
from itertools import count, repeat

import numpy as np

from plda_cli.core.arrays import Int32s


def numbered(names: Iterable[str]) -> dict[str, int]:
    return dict(zip(names, count()))


def numbers_of(names: Collection[str], numbers: dict[str, int]) -> Int32s:
    """-1 for a name that has no number."""
    return np.fromiter(map(numbers.get, names, repeat(-1)), np.int32, len(names))
