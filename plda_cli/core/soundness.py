"""Checks a corpus before a kernel sees it, since kernels run without bounds checks."""

from typing import Any

import numpy as np

from plda_cli.core.arrays import row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError


def check_corpus(corpus: Corpus) -> None:
    _check_rows("words", corpus.words, corpus.word_offsets, len(corpus), corpus.vocabulary)
    _check_rows("labels", corpus.labels, corpus.label_offsets, len(corpus), corpus.label_names)
    pairs = np.sort(row_of_each(corpus.label_offsets).astype(np.int64) << 32 | corpus.labels)
    if not np.diff(pairs).all():
        raise PldaError("the corpus is not sound: a document has the same label twice")


def _is_flat(array: Any, kind: type) -> bool:
    return (
        isinstance(array, np.ndarray) and array.dtype == kind and array.ndim == 1 and array.flags.c_contiguous
    )


def _check_rows(what: str, values: Any, offsets: Any, rows: int, names: list[str]) -> None:
    if not (_is_flat(values, np.int32) and _is_flat(offsets, np.int64)):
        fault = "are not flat arrays of int32, with offsets of int64"
    elif (
        len(offsets) != rows + 1
        or offsets[0]
        or offsets[-1] != len(values)
        or (offsets[1:] < offsets[:-1]).any()
    ):
        fault = "have offsets that do not fit its documents"
    elif len(values) and values.view(np.uint32).max() >= len(names):
        fault = "have numbers with no name"
    elif len(set(names)) < len(names):
        fault = "have a name twice"
    else:
        return
    raise PldaError(f"the corpus is not sound: its {what} {fault}")
