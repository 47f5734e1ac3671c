"""How much CVB0 keeps of each document and each word. The input alone decides, since it changes the model."""

from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Bools, Int64s
from plda_cli.core.layout import Layout
from plda_cli.train.problem import Problem
from plda_cli.train.table import LINE, MAX_WORD_LINES, lines_for

LISTED_COST = 4  # a listed line takes as long as so many whole ones, as its lanes are fetched one by one
FEWEST_LISTED, TOKENS_PER_LISTED = 16, 3
STORED_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Shapes:
    """See csrc/cvb0/tile.pxd."""

    lines: Int64s  # of each document
    listed: Bools  # of each document
    packed: bool  # whether labels lie side by side in the table, unpadded, so that none can be whole


def shapes_of(problem: Problem, layout: Layout, scale: int) -> Shapes:
    """A document has fewer lanes than `scale`, or rounding could leave a token no topic at all."""
    corpus, group_lines = problem.corpus, lines_for(layout.sizes)
    whole = problem.sum_over_labels(group_lines) + group_lines[-1]
    wanted = np.minimum(problem.open_counts(layout), FEWEST_LISTED + corpus.lengths // TOKENS_PER_LISTED)
    as_list = np.minimum(_usual(lines_for(wanted)), scale // LINE)
    listed = (whole > LISTED_COST * as_list) | (whole > scale // LINE)
    labelled = corpus.lengths * (corpus.label_counts > 0)
    of_listed, of_all = problem.cluster.sum(np.array([labelled[listed].sum(), labelled.sum()]))
    packed = bool(2 * of_listed > of_all or group_lines.sum() >= MAX_WORD_LINES)
    listed |= packed & (labelled > 0)
    return Shapes(np.where(listed, as_list, whole), listed, packed)


def _usual(lines: Int64s) -> Int64s:
    """Rounds up to 1, 2, 3, 4, 6, 8, 12 and so on, so that many documents can share a tile."""
    usual = np.unique(np.outer(2 ** np.arange(24), [1, 3]))
    rounded: Int64s = usual[np.searchsorted(usual, lines)]
    return rounded


def stored_words(problem: Problem, shapes: Shapes) -> Bools:
    """The rarest words keep their entries' responsibilities, as far as the memory for those goes.

    A token's own share is most of a rare word's count, and has to be exact. A common word's is estimated.
    """
    documents = problem.frequencies.documents
    lines = int(problem.cluster.sum(np.array([shapes.lines @ problem.frequencies.distinct_words]))[0])
    entries = max(STORED_BYTES, problem.tokens) * int(documents.sum()) // (2 * LINE * lines)
    ascending = np.sort(documents)
    fitting = np.searchsorted(np.cumsum(ascending), entries, "right")
    return np.ones(len(documents), bool) if fitting == len(documents) else documents < ascending[fitting]
