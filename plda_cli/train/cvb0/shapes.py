"""How much CVB0 keeps of each document and each word. The input alone decides, since it changes the model."""

from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, distinct
from plda_cli.core.layout import Layout
from plda_cli.train.problem import Problem
from plda_cli.train.table import LINE, MAX_WORD_LINES, lines_for

FULL_SCALE = 2**15  # a whole token, in the integers that responsibilities are kept as
LARGE_CORPUS, ITS_SCALE = (
    2**26,
    2**11,
)  # in so many tokens the rounding is lost, and ranks exchange fewer bits
LISTED_COST = 4  # a listed line takes as long as so many whole ones, as its lanes are fetched one by one
FEWEST_LISTED, TOKENS_PER_LISTED = 16, 3  # topics; with half as many, perplexity was 1% higher
HEAVY_ALPHA = 0.1  # its sum against a document's tokens; at 0.25 lists cost 4% of perplexity
STORED_BYTES = 2**25  # more gain nothing on real text
SAMPLE_BYTES = 4  # for each token of the whole, which needs more later; most of a sample's counts are small


@dataclass(frozen=True, eq=False)
class Shapes:
    """See csrc/cvb0/tile.pxd."""

    lines: Int64s  # of each document
    listed: Bools  # of each document
    packed: bool  # whether labels lie side by side in the table, unpadded, so that none can be whole


def scale_of(problem: Problem) -> int:
    """The integer that stands for a whole token. A document's counts have 31 bits."""
    longest = max(problem.cluster.each(int(problem.corpus.lengths.max(initial=1))))
    return min(FULL_SCALE if problem.tokens < LARGE_CORPUS else ITS_SCALE, (2**31 - 2**24) // longest)


def has_heavy_alpha(problem: Problem) -> bool:
    """Whether a given alpha lends a real share to the topics that a document does not use."""
    settings = problem.settings
    if settings.alpha is None or settings.fits_alpha or settings.abilities.grows:
        return False
    return settings.alpha * problem.mean_open_topics > HEAVY_ALPHA * problem.tokens / problem.documents


def shapes_of(problem: Problem, layout: Layout, scale: int) -> Shapes:
    """A document has fewer lanes than `scale`, or rounding could leave a token no topic at all."""
    corpus, group_lines = problem.corpus, lines_for(layout.sizes)
    whole = problem.sum_over_labels(group_lines) + group_lines[-1]
    wanted = problem.open_counts(layout)
    if not has_heavy_alpha(problem):
        wanted = np.minimum(wanted, FEWEST_LISTED + corpus.lengths // TOKENS_PER_LISTED)
    as_list = np.minimum(_usual(lines_for(wanted)), scale // LINE)
    listed = (whole > LISTED_COST * as_list) | (whole > scale // LINE)
    labelled = corpus.lengths * (corpus.label_counts > 0)
    of_listed, of_all = problem.cluster.sum(np.array([labelled[listed].sum(), labelled.sum()]))
    packed = bool(2 * of_listed > of_all or group_lines.sum() >= MAX_WORD_LINES)
    listed |= packed & (labelled > 0)
    return Shapes(np.where(listed, as_list, whole), listed, packed)


def _usual(lines: Int64s) -> Int64s:
    """Rounds up to 1, 2, 3, 4, 6, 8, 12 and so on, so that many documents can share a tile."""
    usual = distinct(np.outer(2 ** np.arange(24), [1, 3]))
    rounded: Int64s = usual[np.searchsorted(usual, lines)]
    return rounded


def stored_words(problem: Problem, shapes: Shapes) -> Bools:
    """The rarest words keep their entries' responsibilities, as far as the memory for those goes.

    A token's own share is most of a rare word's count, and has to be exact. A common word's is estimated.
    """
    documents = problem.frequencies.documents
    lines = int(problem.cluster.sum(np.array([shapes.lines @ problem.frequencies.distinct_words]))[0])
    entries = (
        max(STORED_BYTES, SAMPLE_BYTES * problem.whole_tokens) * int(documents.sum()) // (2 * LINE * lines)
    )
    ascending = np.sort(documents)
    fitting = np.searchsorted(np.cumsum(ascending), entries, "right")
    return np.ones(len(documents), bool) if fitting == len(documents) else documents < ascending[fitting]
