"""Whether a topic's top words occur in the same documents, and whether they are its own."""

from typing import NamedTuple

import numpy as np

from plda_cli._kernels import pairs
from plda_cli.core.arrays import Bools, Floats, Int64s, ratio, row_of_each
from plda_cli.core.model import Model
from plda_cli.core.ranking import ColumnTops, rows_of
from plda_cli.core.threads import Threads
from plda_cli.infer.matching import Documents

TOP_WORDS = 10
EPSILON = 1e-12  # stands in for the probability of a pair that never occurs, as in gensim
PLENTY = 10_000  # documents in which the top words of all but the smallest topics get to meet
CHUNK_PAIRS = 1 << 18


class Coherence(NamedTuple):
    """For each list of words. NaN for one with fewer than two words in the documents."""

    npmi: Floats
    umass: Floats


def is_small_sample(documents: int, model: Model) -> bool:
    """Then most top words never meet, and coherence is low however good the topics are."""
    return documents < min(model.documents / 2, PLENTY)


def word_lists(tops: ColumnTops) -> Int64s:
    """Topics by ranks: the words, and then -1s."""
    lengths = np.diff(tops.offsets)
    lists = np.full((len(lengths), max(lengths.max(), 1)), -1)
    lists[np.arange(lists.shape[1]) < lengths[:, None]] = tops.rows
    return lists


def coherence(
    lists: Int64s, documents: Documents, vocabulary: int, threads: Threads | None = None
) -> Coherence:
    """NPMI and UMass as gensim defines them, with the whole document as the window."""
    postings = pairs.Postings(documents.words, documents.word_offsets, vocabulary)
    total = max(int(np.count_nonzero(documents.lengths)), 1)
    later, earlier = np.tril_indices(lists.shape[1], -1)

    def means(some: Int64s) -> Floats:
        counts = postings.together(some)
        alone, together = np.diagonal(counts, axis1=1, axis2=2), counts[:, later, earlier]
        logs, seen = np.log(np.maximum(alone, 1) / total), (alone > 0)[:, earlier] & (alone > 0)[:, later]
        joint = np.log(together / total + EPSILON)
        umass = joint - logs[:, earlier]
        # Two words that are in every document are as coherent as can be, where the formula has 0 / 0.
        npmi = np.where(together == total, 1.0, (umass - logs[:, later]) / -joint)
        return np.array([ratio(each.sum(axis=1, where=seen), seen.sum(axis=1)) for each in (npmi, umass)])

    step = max(CHUNK_PAIRS // lists.shape[1] ** 2, 1)
    chunks = (lists[start : start + step] for start in range(0, len(lists), step))
    return Coherence(*np.hstack((threads or Threads()).map(means, chunks)))


def exclusivity(model: Model, tops: ColumnTops, rivals: Bools) -> Floats:
    """For each topic, the mean over its top words of p(word | topic) / the sum of that over the rivals."""
    scale, floor = model.topics.smoothing
    words, places = np.unique(tops.rows, return_inverse=True)
    counts = rows_of(model.topics.counts, words)
    sums = np.bincount(
        row_of_each(counts.offsets), counts.values * (scale * rivals)[counts.columns], len(words)
    )
    own = tops.scores * scale[tops.columns] + floor[tops.columns]
    shares = own / (sums[places] + floor[rivals].sum() + own * ~rivals[tops.columns])
    return ratio(np.bincount(tops.columns, shares, len(scale)), np.diff(tops.offsets))


def distinct_share(lists: Int64s) -> float:
    """Of all the places in these lists, the share that it takes to hold each of their words once."""
    words = lists[lists >= 0]
    return len(np.unique(words)) / max(len(words), 1)
