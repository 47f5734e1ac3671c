"""How alike two topics are, and which topics of one fit are which of another.

A topic is known by its marks: the words that it uses more than the corpus does, each weighed by that excess.
Plain probabilities would make any two topics of common words alike, even in text that has no themes.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, Int32s, Int64s, row_of_each, spans
from plda_cli.core.model import Model, Topics
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.ranking import ColumnTops, kept_entries

MARKS = 20  # words of a topic; further ones are rare, and differ between fits of the same theme
FAINTEST = 1e-4  # of a topic's tokens: no rarer word is among its marks, so it is not ranked
SAME = 0.75  # the likeness from which two topics are one theme: about 7 of their 10 top words in common
PRODUCTS_AT_ONCE = 1 << 21  # bounds the memory of a comparison


@dataclass(frozen=True, eq=False)
class Marks:
    """Topic `topics[i]` has `words[i]`. Topics ascend, and the squares of each one's weights add up to 1."""

    topics: Int32s
    words: Int64s
    weights: Floats
    groups: Int32s  # of each topic; only topics of one group are compared


class Pairs(NamedTuple):
    one: Int64s
    other: Int64s
    likeness: Floats


class Matching(NamedTuple):
    """For each topic of one fit."""

    partners: Int64s  # its topic in the other fit, or -1
    likeness: Floats  # to that partner, from 0 to 1; 0 without one


def marks_of(topics: Topics, word_counts: Int64s) -> Marks:
    """`word_counts` are the tokens of each word in the corpus that the topics were fitted to."""
    counts, totals = topics.counts, topics.counts.column_sums()
    counts = kept_entries(counts, counts.values >= (FAINTEST * totals)[counts.columns])
    usual = word_counts / max(int(word_counts.sum()), 1)
    excess = counts.values / totals[counts.columns] - usual[row_of_each(counts.offsets)]
    if topics.layout.num_topics == 1:  # it is the corpus, so it has no excess
        excess = counts.values / totals[counts.columns]
    tops = ColumnTops(counts.width, MARKS)
    tops.add(0, replace(counts, values=excess))
    weights = np.sqrt(tops.scores / np.bincount(tops.columns, tops.scores)[tops.columns])
    return Marks(tops.columns, tops.rows, weights, topics.layout.topic_groups)


def compare(one: Marks, other: Marks, least: float = 0) -> Pairs:
    """Every pair of topics in one group that share a mark and have at least this likeness.

    Likeness is the cosine of their weights: 1 for the same marks, and 0 for none in common.
    """
    own_keys, keys = (each.groups[each.topics].astype(np.int64) << 32 | each.words for each in (one, other))
    by_key = np.argsort(keys, kind="stable")
    starts, stops = (np.searchsorted(keys[by_key], own_keys, side) for side in ("left", "right"))
    products = np.cumsum(np.bincount(one.topics, stops - starts, len(one.groups)))
    cuts = np.flatnonzero(np.diff(products[one.topics] // PRODUCTS_AT_ONCE)) + 1
    found = []
    for entries in np.split(np.arange(len(own_keys)), cuts):
        lengths = (stops - starts)[entries]
        own, theirs = np.repeat(entries, lengths), by_key[spans(starts[entries], lengths)]
        pairs, pair_of = np.unique(
            one.topics[own].astype(np.int64) << 32 | other.topics[theirs], return_inverse=True
        )
        likeness = np.minimum(np.bincount(pair_of, one.weights[own] * other.weights[theirs]), 1.0)
        kept = likeness >= least
        found.append((pairs[kept] >> 32, pairs[kept] % 2**32, likeness[kept]))
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def match(one: Marks, other: Marks, least: float = SAME) -> Matching:
    """Pairs topics off, the most alike first. Each has at most one partner, of at least this likeness."""
    pairs = compare(one, other, least)
    order = np.lexsort((pairs.one != pairs.other, -pairs.likeness))  # twins keep their own numbers
    partners, likeness = [-1] * len(one.groups), [0.0] * len(one.groups)
    taken: set[int] = set()
    for topic, partner, alike in zip(*(each[order].tolist() for each in pairs), strict=True):
        if partners[topic] < 0 and partner not in taken:
            partners[topic], likeness[topic] = partner, alike
            taken.add(partner)
    return Matching(np.array(partners, np.int64), np.array(likeness))


def match_models(one: Model, other: Model, least: float = SAME) -> Matching:
    """Label by label, for models of any two corpora. Words and labels are known by their names."""
    by_stem = one.stemmer == other.stemmer
    words = _numbers(*(model.vocabulary if by_stem else model.shown_words for model in (one, other)))
    groups = _numbers(one.layout.group_names, other.layout.group_names).astype(np.int32)
    theirs = marks_of(other.topics, other.word_counts)
    renamed = Marks(theirs.topics, words[theirs.words], theirs.weights, groups[theirs.groups])
    return match(marks_of(one.topics, one.word_counts), renamed, least)


def _numbers(known: list[str], names: list[str]) -> Int64s:
    """Where each name stands among the known ones; the others get numbers past those."""
    numbers = numbers_of(names, numbered(known))
    return np.where(numbers < 0, len(known) + np.arange(len(names)), numbers)
