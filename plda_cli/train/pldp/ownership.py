"""Which group a topic belongs in. Sweeps can leave a label's topic in the latent class, and the reverse."""

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.train.pldp.evidence import Evidence
from plda_cli.train.pldp.process import group_sums

STRAYING = 0.1  # not 0, since a label's topic lends a few tokens to any document that can use it
MAIN_WORD = 0.001  # of a topic's tokens; rarer words add little to a cosine
ALIKE = 0.8  # the cosine of two topics' words; copies that were fitted apart differ by sampling alone
EVERYWHERE = 0.75  # of the labels' tokens; not all, since small labels cannot afford a copy


def at_home(evidence: Evidence, label_shares: Floats) -> Bools:
    """Labels by latent topics: whether it has under STRAYING of what chance would put in other documents."""
    tokens = evidence.tokens[len(evidence.tokens) - evidence.inside.shape[1] :]
    keeps_to_label: Bools = tokens - evidence.inside < STRAYING * tokens * (1 - label_shares[:, None])
    return keeps_to_label


def homes(layout: Layout, evidence: Evidence, label_shares: Floats, kept: Bools, free: Bools) -> Int32s:
    """Each topic's group, once latent topics that keep to a label's documents have gone to that label."""
    groups, first_latent = layout.topic_groups.copy(), layout.offsets[-2]
    belongs = at_home(evidence, label_shares) & kept[first_latent:] & free[:-1, None] & free[-1]
    leaves = np.logical_or.reduce(belongs)
    if leaves.any():
        if np.array_equal(leaves, kept[first_latent:]):
            leaves[leaves.argmax()] = False  # documents with no label need a latent topic
        rarest = np.where(belongs, label_shares[:, None], np.inf).argmin(axis=0)
        groups[first_latent:][leaves] = rarest[leaves]
    return groups


def common_topics(layout: Layout, words: SparseRows, label_shares: Floats, kept: Bools) -> list[Int32s]:
    """Sets of topics that are one latent topic, of which nearly every label has made its own copy.

    The commonest label must have a copy too, so only its topics are compared with the others.
    """
    if layout.latent < 2 or not layout.sizes[layout.latent]:
        return []
    groups, count = layout.topic_groups, layout.num_topics
    free = kept & (groups != layout.latent)
    least = np.where(free, MAIN_WORD * np.bincount(words.columns, words.values, count), np.inf)
    main = np.flatnonzero(words.values >= least[words.columns])
    rows, topics, values = row_of_each(words.offsets)[main], words.columns[main], words.values[main]
    values = values / np.sqrt(np.bincount(topics, values * values, count))[topics]
    found = []
    for topic in np.flatnonzero(free & (groups == label_shares.argmax())):
        own = np.bincount(rows[topics == topic], values[topics == topic], len(words))
        copies = free & (np.bincount(topics, values * own[rows], count) > ALIKE)
        copies &= (group_sums(layout, free & ~copies) > 0)[groups]  # a label keeps a topic
        has_copy = group_sums(layout, copies)[:-1] > 0
        if has_copy.sum() > 1 and label_shares[has_copy].sum() >= EVERYWHERE * label_shares.sum():
            found.append(np.flatnonzero(copies).astype(np.int32))
            free &= ~copies
    return found
