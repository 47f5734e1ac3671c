"""Even samples of documents, which need no random state and so are the same on every rank."""

import numpy as np

from plda_cli.core.arrays import Floats, Int64s


def even_lots(numbers: Int64s) -> Floats:
    """Multiples of the golden ratio fall evenly in [0, 1), whatever pattern the documents' order has."""
    return np.asarray(numbers * 0.6180339887498949 % 1)
