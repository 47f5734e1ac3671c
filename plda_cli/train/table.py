"""The table of word counts that the dense samplers share; csrc/common/table.pxd describes its layout."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import cells, regroup
from plda_cli.core.arrays import Bools, Int64s
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.parameters import spelled
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Result, even_ranges
from plda_cli.train.engine import Relayout
from plda_cli.train.priors import HISTOGRAM_BINS
from plda_cli.train.problem import Problem

Cells = cells.Cells
Table = NDArray[np.uint32]  # lines by LINE; the lines need not be adjacent

LINE = 8  # lanes in a vector
WIDEST_NARROW_LABEL = 3  # topics; four fill half a line, which is still quicker than fetching each
NARROW_LABELS_PER_TOPIC = 4  # labels of K topics are packed where documents have 4 K of them
MAX_WORD_LINES = 2**16  # a wide cell is addressed by 16 bits from its word's first line
MAX_LINES = 2**32  # a word's first line is addressed by 32 bits
LINES_AT_ONCE = 2**15  # that ranks exchange; they stay in the cache from packing to unpacking
REAL_PART = 0.005  # of a word's tokens is never left out; rare words predict best when spread thinly


def lines_for(lanes: Int64s) -> Int64s:
    return -(-lanes // LINE)


def narrow_labels(problem: Problem, layout: Layout) -> Bools:
    """The labels whose topics are packed with other labels' rather than padded to whole lines.

    Packed lanes are fetched one at a time, which pays only when documents have many small labels.
    """
    sizes = layout.sizes[: layout.latent]
    if lines_for(layout.sizes).sum() >= MAX_WORD_LINES:
        return np.ones(len(sizes), bool)
    small: Bools = sizes <= WIDEST_NARROW_LABEL
    per_document = int(problem.label_documents[small].sum()) / problem.documents
    return small & (sizes * NARROW_LABELS_PER_TOPIC <= per_document)


def lay_out_cells(problem: Problem, layout: Layout, narrow: Bools, copies: Int64s | None = None) -> Cells:
    if copies is None:
        copies = np.ones(problem.vocabulary_size, np.int64)
    rows = problem.label_words
    laid_out = Cells(rows.offsets, rows.columns, layout.offsets, narrow.view(np.uint8), copies)
    if laid_out.lines >= MAX_LINES:
        cure = f"use fewer topics or raise {spelled('min_doc_freq')}"
        raise PldaError(f"the table of word counts is too large; {cure}")
    return laid_out


def over_words(
    problem: Problem, laid_out: Cells, kernel: Callable[..., Result], *first: object
) -> list[Result]:
    """Calls `kernel(*first, start, stop)` in each thread, on words with about equally many lines."""
    return problem.threads.over_rows(lambda *words: kernel(*first, *words), np.asarray(laid_out.first_line))


def sum_over_ranks(problem: Problem, laid_out: Cells, table: Table, scale: int) -> None:
    """Replaces each rank's counts, which have `scale` for a token, with those of all."""
    if problem.cluster.size == 1:
        return
    first_line = np.asarray(laid_out.first_line)
    pack = partial(laid_out.pack, table, problem.label_words.values, problem.frequencies.tokens, scale)

    def packed(words: tuple[int, int]) -> NDArray[np.uint64]:
        room = np.zeros(LINE * (first_line[words[1]] - first_line[words[0]]) + 1, np.uint64)
        return room[: pack(room, False, *words)]

    blocks, threads = even_ranges(first_line, laid_out.lines // LINES_AT_ONCE + 1), problem.threads
    sums = zip(map(problem.cluster.sum, threads.stream(packed, blocks)), blocks, strict=True)
    for _ in threads.stream(lambda block: pack(block[0], True, *block[1]), sums):
        pass


def word_histogram(problem: Problem, laid_out: Cells, table: Table, scale: int) -> Int64s:
    """How many (word, topic) pairs have each count, times `scale`, for fitting beta."""
    histogram: Int64s = np.add.reduce(
        over_words(problem, laid_out, laid_out.histogram, table, scale, HISTOGRAM_BINS)
    )
    return histogram


def carry_words(
    problem: Problem, move: Relayout, old: tuple[Cells, Table], new: tuple[Cells, Table], seed: int
) -> Int64s:
    """Fills the new table from the old, and returns each new topic's total."""
    parts = over_words(problem, old[0], regroup.move_words, *old, *new, move.first, move.second, seed)
    totals: Int64s = np.add.reduce(parts)
    return totals


def model_counts(problem: Problem, layout: Layout, laid_out: Cells, table: Table) -> SparseRows:
    """A table in any unit, such as a sum of samples, as a model's counts. A word's add up to its tokens."""
    return counts_above(problem, layout, laid_out, table, None)[0]


def counts_above(
    problem: Problem, layout: Layout, laid_out: Cells, table: Table, least: Int64s | None
) -> tuple[SparseRows, int]:
    """The same without the counts up to their topic's `least`, and the sum of those in the table's unit."""
    totals = problem.frequencies.tokens * COUNT_UNIT
    export = partial(laid_out.export, table, totals, least=least, least_part=REAL_PART)
    offsets = np.zeros(problem.vocabulary_size + 1, np.int64)
    over_words(problem, laid_out, export, offsets, None, None)
    np.cumsum(offsets, out=offsets)
    topics, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int64)
    left_out = sum(over_words(problem, laid_out, export, offsets, topics, values))
    return SparseRows(offsets, topics, values, layout.num_topics), left_out
