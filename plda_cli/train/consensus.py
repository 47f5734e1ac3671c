"""The topics that several fits agree on, and how often a topic recurs among them."""

import heapq
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plda_cli.core import likeness
from plda_cli.core.arrays import Floats, Int64s, offsets_of, row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.likeness import Marks
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors

LEAST_LIKENESS = 0.2  # less says nothing about a theme, and leaving such pairs out keeps the work sparse
# Lower than likeness.SAME, as a chain is short and sees half the text. With this, the mean stability of real
# topics is about the share of them that a fresh fit gives back.
RECURS = 0.65
ROUNDS = 5  # of k-means, by when hardly a topic changes its cluster


def consensus(chains: Sequence[Topics], word_counts: Int64s) -> Topics:
    """The chains have one layout. Each group's topics are pooled and clustered, and each cluster averaged."""
    layout = chains[0].layout
    marks = [likeness.marks_of(chain, word_counts) for chain in chains]
    pool = Marks(
        np.concatenate([each.topics + number * layout.num_topics for number, each in enumerate(marks)]),
        np.concatenate([each.words for each in marks]),
        np.concatenate([each.weights for each in marks]),
        np.tile(layout.topic_groups, len(chains)),
    )
    clusters = _first_clusters(pool, layout)
    for _ in range(ROUNDS):
        clusters = _nearest(pool, _centres(pool, clusters, layout))
    return _means(chains, clusters)


def stability(topics: Topics, chains: Sequence[Topics], word_counts: Int64s) -> Floats:
    """The share of the chains in which each topic has a partner of its own."""
    marks = likeness.marks_of(topics, word_counts)
    matchings = (likeness.match(marks, likeness.marks_of(chain, word_counts), RECURS) for chain in chains)
    recurred: Floats = np.sum([matching.partners >= 0 for matching in matchings], axis=0) / len(chains)
    return recurred


def _first_clusters(pool: Marks, layout: Layout) -> Int64s:
    """Each cluster begins as the one topic that best stands for those which no earlier choice does."""
    pairs = likeness.compare(pool, pool, LEAST_LIKENESS)
    offsets = offsets_of(np.bincount(pairs.one, minlength=len(pool.groups))).tolist()
    worth, covered = pairs.likeness**2, np.zeros(len(pool.groups))
    clusters = np.full(len(pool.groups), -1)
    groups, unused, ends = pool.groups.tolist(), layout.offsets[:-1].tolist(), layout.offsets[1:].tolist()
    queue = sorted((-gain, topic) for topic, gain in enumerate(np.bincount(pairs.one, worth).tolist()))
    while queue:
        _, topic = heapq.heappop(queue)
        if unused[group := groups[topic]] == ends[group]:
            continue
        own = slice(offsets[topic], offsets[topic + 1])
        others = pairs.other[own]
        gain = float(np.maximum(worth[own] - covered[others], 0).sum())
        if queue and gain < -queue[0][0]:  # gains only fall, so the others' are upper bounds
            heapq.heappush(queue, (-gain, topic))
            continue
        covered[others] = np.maximum(covered[others], worth[own])
        clusters[topic] = unused[group]
        unused[group] += 1
    return clusters


def _centres(pool: Marks, clusters: Int64s, layout: Layout) -> Marks:
    members = clusters[pool.topics] >= 0
    keys, key_of = np.unique((clusters[pool.topics] << 32 | pool.words)[members], return_inverse=True)
    topics, sums = (keys >> 32).astype(np.int32), np.bincount(key_of, pool.weights[members])
    return Marks(
        topics, keys % 2**32, sums / np.sqrt(np.bincount(topics, sums**2))[topics], layout.topic_groups
    )


def _nearest(pool: Marks, centres: Marks) -> Int64s:
    """Each pooled topic's cluster, or -1 if it is like none."""
    pairs = likeness.compare(pool, centres, LEAST_LIKENESS)
    order = np.lexsort((-pairs.likeness, pairs.one))
    best = order[np.diff(pairs.one[order], prepend=-1) > 0]
    clusters = np.full(len(pool.groups), -1)
    clusters[pairs.one[best]] = pairs.other[best]
    return clusters


def _means(chains: Sequence[Topics], clusters: Int64s) -> Topics:
    """A cluster with no member is left empty, and so starts as from a seed."""
    layout, words = chains[0].layout, len(chains[0].counts)
    members = np.maximum(np.bincount(clusters + 1, minlength=layout.num_topics + 1)[1:], 1)
    keys, values = [], []
    for chain, cluster_of in zip(chains, np.split(clusters, len(chains)), strict=True):
        topics = cluster_of[chain.counts.columns]
        keys.append((row_of_each(chain.counts.offsets).astype(np.int64) << 32 | topics)[topics >= 0])
        values.append(chain.counts.values[topics >= 0])
    cells, cell_of = np.unique(np.concatenate(keys), return_inverse=True)
    columns = (cells % 2**32).astype(np.int32)
    means = np.ceil(np.bincount(cell_of, np.concatenate(values)) / members[columns]).astype(np.int64)
    counts = SparseRows(
        offsets_of(np.bincount(cells >> 32, minlength=words)), columns, means, layout.num_topics
    )
    alphas = np.concatenate([chain.alpha for chain in chains])
    alpha = np.bincount(clusters + 1, alphas, layout.num_topics + 1)[1:] / members
    alpha = priors.tidy(np.where(alpha > 0, alpha, chains[0].alpha))
    return replace(chains[0], counts=counts, alpha=alpha)
