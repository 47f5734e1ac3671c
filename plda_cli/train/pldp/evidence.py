"""How much the likelihood would lose if two topics were one.

Take the tokens of two topics as a table of words by documents. One topic says that the two are independent;
two say that they are not. The dependence that two topics explain, as Pearson's chi-squared per token (the
score test of that likelihood ratio), is exactly the product of two squared correlations: of the topic with
the word, and of the topic with the document. So the test needs the counts alone, and no pass over the tokens.
"""

from dataclasses import dataclass

import numpy as np

from plda_cli._kernels import regroup
from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, offsets_of, row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.train.problem import Problem

# In one Gibbs sample even two copies of a topic differ, as words and documents drift to one or the other.
DRIFT = 1.5  # strength for each free parameter per token
MOST_DRIFT = 0.17  # beyond it the allowance would hide real topics of small labels

MOST_PAIRS = 2**24  # in all threads' copies of the sums
BYTES_PER_PAIR = 240  # its sums, and the arrays that weighing them makes
TOKENS, ROWS = 0, 1  # the columns of what regroup.overlaps returns


@dataclass(frozen=True, eq=False)
class Evidence:
    """On every pair of topics in one group, and every pair of a label's topic and a latent one."""

    one: Int32s
    other: Int32s  # the later; latent if the two are in different groups
    by_word: Floats  # 0 if the two have the same words; 1 if they share none
    strength: Floats  # 0 if one topic would do as well; 1 if the two share no word and no document
    parameters: Floats  # that keeping them apart takes, per token: one for each word and document
    loss: Floats  # in proportion to the log likelihood that a merge would lose
    tokens: Floats  # of each topic
    inside: Floats  # labels by latent topics: the topic's tokens in the label's documents


def _first_pairs(layout: Layout) -> Int64s:
    groups = layout.topic_groups
    return offsets_of(layout.sizes[groups] + layout.sizes[layout.latent] * (groups != layout.latent))


def bytes_needed(layout: Layout) -> int:
    return BYTES_PER_PAIR * int(_first_pairs(layout)[-1])


class Scales:
    """Weighs one review's counts again and again, as topics are merged."""

    def __init__(
        self, problem: Problem, layout: Layout, words: SparseRows, documents: SparseRows, sampled: bool
    ) -> None:
        """`words` and `documents` hold float32 tokens by topic."""
        self.problem, self.layout, self.sampled = problem, layout, sampled
        self.words, self.documents = words, documents
        self.first_pair = _first_pairs(layout)
        self.one = row_of_each(self.first_pair)
        group, place = layout.topic_groups[self.one], np.arange(len(self.one)) - self.first_pair[self.one]
        size = layout.sizes[group]
        first_partner = np.where(place >= size, layout.offsets[-2] - size, layout.offsets[group])
        self.other = (first_partner + place).astype(np.int32)
        self.roots = np.full(layout.num_topics, -1, np.int32)
        self.word_pairs, self.document_pairs = np.zeros((2, len(self.one), 2))

    def weigh(self, roots: Int32s) -> Evidence:
        """Topic k counts as merged into `roots[k]`. Only the pairs that this changes are summed again."""
        changed = np.zeros(len(roots), bool)
        changed[roots[roots != self.roots]] = True
        self.roots, stale = roots, changed[self.one] | changed[self.other]
        corpus = self.problem.corpus
        word_singles, word_pairs, _ = self._overlaps(self.words, changed, None, None)
        singles, pairs, inside = self._overlaps(self.documents, changed, corpus.labels, corpus.label_offsets)
        self.word_pairs[stale], self.document_pairs[stale] = word_pairs[stale], pairs[stale]
        return self._evidence(word_singles, singles, inside)

    def _overlaps(
        self, rows: SparseRows, changed: Bools, labels: Int32s | None, label_offsets: Int64s | None
    ) -> list[Floats]:
        threads, cluster = self.problem.threads, self.problem.cluster
        topics = self.roots, changed, self.layout.topic_groups, self.layout.offsets, self.first_pair
        shared = rows.offsets, rows.columns, rows.values, *topics, labels, label_offsets
        ranges = even_ranges(rows.offsets, min(threads.count, 1 + MOST_PAIRS // len(self.one)))
        parts = threads.map(lambda part: regroup.overlaps(*shared, *part), ranges)
        sums = [sum(kind[1:], kind[0]) for kind in zip(*parts, strict=True)]
        # Every rank has all the words, but only its own documents.
        return [(each if labels is None else cluster.sum(each)) / regroup.FIXED_POINT for each in sums]

    def _evidence(self, word_singles: Floats, singles: Floats, inside: Floats) -> Evidence:
        layout, roots, one, other = self.layout, self.roots, self.one, self.other
        real = np.flatnonzero((one < other) & (roots[one] == one) & (roots[other] == other))
        one, other = one[real], other[real]
        word_pairs, pairs = self.word_pairs[real], self.document_pairs[real]
        group, latent_topics = layout.topic_groups[one], layout.sizes[layout.latent]
        across = group != layout.topic_groups[other]

        # A label's topic cannot meet a latent one outside the label's documents, so those are left out,
        # unless that leaves too little of the latent topic to judge by.
        of_other = singles[other]
        within = inside[(group * latent_topics + other - layout.offsets[-2])[across]]
        enough = within[:, TOKENS] >= singles[one[across], TOKENS] / 2
        of_other[np.flatnonzero(across)[enough]] = within[enough]
        by_word, word_chance = _squared_correlation(word_singles[one], word_singles[other], word_pairs)
        by_document, document_chance = _squared_correlation(singles[one], of_other, pairs)
        parameters = word_chance + document_chance
        strength = by_word * by_document
        if self.sampled:
            strength = strength - np.minimum(MOST_DRIFT, DRIFT * parameters)
        tokens = singles[:, TOKENS]
        # At full strength the loss is the entropy of the choice between the two, which this root follows.
        loss = strength * np.sqrt(tokens[one] * tokens[other])
        inside = inside[:, TOKENS].reshape(layout.latent, latent_topics)
        return Evidence(one, other, by_word, strength, parameters, loss, tokens, inside)


def _squared_correlation(one: Floats, other: Floats, both: Floats) -> tuple[Floats, Floats]:
    """Of a token's topic with its row, less what so many rows would explain by chance (adjusted R²)."""
    tokens = one[:, TOKENS] + other[:, TOKENS]
    rows = one[:, ROWS] + other[:, ROWS] - both[:, ROWS]
    variance = one[:, TOKENS] * other[:, TOKENS] / np.maximum(tokens, 1)
    left = both[:, TOKENS] * tokens / np.maximum(tokens - rows, 1)
    explained: Floats = np.maximum(variance - left, 0) / np.maximum(variance, 1)
    return explained, rows / np.maximum(tokens, 1)
