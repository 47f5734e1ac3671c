"""Which labels a new document may have, and a prior over them.

A model's topics were fitted given the labels, so they say little about which labels a document has: a
small label's topic will take any stray word. This first look settles that, at a cost that does not depend
on the number of topics. The constants were chosen on held-out parts of four training corpora.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import foldin
from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, offsets_of, row_of_each, take_rows
from plda_cli.core.model import Model
from plda_cli.core.ranking import ranked_entries, rows_of
from plda_cli.core.rows import values_at
from plda_cli.core.sample import count_pairs
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.infer.matching import Documents

OWN_WEIGHT = 0.3  # of a large label's word frequencies, in their mixture with the corpus's
SMALL_LABEL = 2000  # tokens at which a label gets half that weight
RARE_WORD = 10  # tokens at which a word's spread over the labels is half believed
KEYWORD = 4  # how much more a word that marks a label counts
EVIDENCE_WEIGHT = 1.7  # of the words, against the log of the label's frequency
TEMPERATURE = 0.5
TAIL = 12  # the prior falls off as this power of the score, so that a second subject can still be found
FITTED = 6  # labels that are fitted, beside those for labels per document and for length
ALWAYS_FITTED = 2  # the others must have LEAST_ODDS against the first
LEAST_ODDS = 1e-2
TOKENS_PER_LABEL = 100
MOST_FITTED = 500
RANKED = 32  # labels that are at least ranked
STEP = 2.0**-20  # the table holds whole numbers
CACHED_COUNTS = 2**16  # the table is built in pieces that stay in cache


class OpenGroups(NamedTuple):
    """Each document's groups, ascending. A prior of 0 leaves a group's weight to its topics' alpha."""

    groups: Int32s
    offsets: Int64s
    priors: Floats
    fitted: Bools


class _Evidence(NamedTuple):
    table: foldin.Table  # words by labels
    word_weights: NDArray[np.float32]


class Shortlist:
    """For a model with no suggester, from the labels' plain word counts."""

    def __init__(self, model: Model, ranked: int = 0) -> None:
        """`ranked` asks for more than RANKED labels, which changes none of the others' priors."""
        self._ranked = min(ranked, model.layout.latent)
        assert model.label_words
        self._model, self._counts = model, model.label_words
        tokens = np.maximum(self._counts.column_sums(), 1)
        own = OWN_WEIGHT * tokens / (tokens + SMALL_LABEL)
        self._per_token, self._label_shares = own / (1 - own) / tokens, tokens / tokens.sum()
        self._floor, self._all_tokens = np.log1p(-own).astype(np.float32), max(model.word_counts.sum(), 1)
        self._frequencies = np.log(np.maximum(model.label_documents, 1e-9))
        self._usual, self._unweighed = _usual(model), len(self._counts.values) // 2

    def _evidence_for(self, words: Int32s) -> _Evidence:
        """Small inputs get rows only for their own words, until that has cost half as much as all rows."""
        counts = self._counts
        if self._unweighed > 0:
            lengths = np.diff(counts.offsets) * (np.bincount(words, minlength=len(counts)) > 0)
            self._unweighed -= int(lengths.sum()) + len(counts)
        if self._unweighed <= 0:
            return self._whole_evidence
        rows = rows_of(counts, np.flatnonzero(lengths))
        return self._evidence_of(replace(rows, offsets=offsets_of(lengths)))

    @cached_property
    def _whole_evidence(self) -> _Evidence:
        return self._evidence_of(self._counts)

    def _evidence_of(self, counts: SparseRows) -> _Evidence:
        steps, word_weights = np.empty(len(counts.values), np.int64), np.empty(len(counts), np.float32)
        for start, stop in even_ranges(counts.offsets, len(steps) // CACHED_COUNTS + 1):
            cells = slice(counts.offsets[start], counts.offsets[stop])
            offsets = counts.offsets[start : stop + 1] - cells.start
            part = SparseRows(offsets, counts.columns[cells], counts.values[cells], counts.width)
            words = row_of_each(offsets)
            gains = self._gains(part.values, self._model.word_counts[start:stop][words], part.columns)
            steps[cells] = np.rint(gains / STEP)
            word_weights[start:stop] = _informativeness(part, words, self._label_shares)
        scale = np.full(counts.width, STEP, np.float32)
        return _Evidence(
            foldin.Table(counts.offsets, counts.columns, steps, scale, self._floor), word_weights
        )

    def _gains(self, counts: Int64s, word_tokens: Int64s, labels: Int32s) -> Floats:
        """log((1 - own) + own * p(word | label) / p(word)), less its floor, and more for a keyword."""
        gains = np.log1p(counts * self._per_token[labels] / (np.maximum(word_tokens, 1) / self._all_tokens))
        return np.asarray(gains * _emphasis(counts, word_tokens, self._model.label_documents[labels]))

    def _own_evidence(self, documents: Documents, word_weights: NDArray[np.float32]) -> Floats:
        """Documents by labels: the part of the score that is there only because they were in training."""
        model, table = self._model, self._counts
        entries = count_pairs(
            row_of_each(documents.word_offsets), documents.words, len(documents), len(table)
        )
        owners, words, repeats = row_of_each(entries.offsets), entries.columns, entries.values
        weights, tokens = word_weights[words] * np.sqrt(repeats), model.word_counts[words]
        weights /= np.sqrt(np.bincount(owners, weights**2) + 1e-20)[owners]
        own = np.zeros((len(documents), table.width))

        def add(at: Int64s, labels: Int32s, before: Floats, after: Floats) -> None:
            np.add.at(
                own.ravel(),
                owners[at].astype(np.int64) * table.width + labels,
                weights[at] * (before - after),
            )

        # A rare word was rarer still, which made it tell more of every label that has it.
        is_rare, others = tokens < RARE_WORD * repeats, np.maximum(tokens - repeats, 0)
        rare = rows_of(table, words[is_rare])
        at = np.flatnonzero(is_rare)[row_of_each(rare.offsets)]
        add(
            at, rare.columns, *(self._gains(rare.values, each[at], rare.columns) for each in (tokens, others))
        )
        rows = row_of_each(documents.label_offsets)
        at, offsets = take_rows(np.arange(len(words)), entries.offsets, rows)
        labels, tokens = np.repeat(documents.labels, np.diff(offsets)), np.where(is_rare, others, tokens)
        counts = values_at(table, words[at], labels)
        without = np.maximum(counts - repeats[at], 0)
        add(at, labels, self._gains(counts, tokens[at], labels), self._gains(without, others[at], labels))
        own *= EVIDENCE_WEIGHT
        fewer = np.log(np.maximum(model.label_documents[documents.labels] - 1, 1e-9))
        own[rows, documents.labels] += self._frequencies[documents.labels] - fewer
        return own

    def of(self, documents: Documents) -> OpenGroups:
        table, word_weights = self._evidence_for(documents.words)
        evidence = foldin.weigh_evidence(table, documents.words, documents.word_offsets, word_weights)
        scores = EVIDENCE_WEIGHT * evidence + self._frequencies
        if documents.trained is not None and documents.trained.any():
            scores[documents.trained] -= self._own_evidence(documents.select(documents.trained), word_weights)
        scores = (scores / TEMPERATURE).ravel()
        width = table.width
        matrix = SparseRows(np.arange(len(documents) + 1) * width, np.empty(0, np.int32), scores, width)
        weighed = np.maximum(self._usual + _for_length(documents), RANKED)
        entries, offsets = ranked_entries(matrix, np.maximum(weighed, self._ranked))
        rows = row_of_each(offsets)
        odds = (1 + (scores[entries[offsets[:-1]]][rows] - scores[entries]) / TAIL) ** -TAIL
        labels = (entries - rows.astype(np.int64) * width).astype(np.int32)
        return _groups_of(labels, offsets, odds, documents, self._usual, weighed)


def suggested_groups(model: Model, probabilities: SparseRows, documents: Documents) -> OpenGroups:
    """The same from a suggester's probabilities. It ranks labels itself, so only the fitted ones are kept."""
    entries, offsets = ranked_entries(probabilities)
    values, rows = probabilities.values[entries], row_of_each(offsets)
    odds = values / values[offsets[rows]]
    found = _groups_of(
        probabilities.columns[entries], offsets, odds, documents, _usual(model), np.diff(offsets)
    )
    kept = found.fitted
    return OpenGroups(found.groups[kept], offsets_of(kept)[offsets], found.priors[kept], kept[kept])


def _usual(model: Model) -> int:
    return FITTED + math.ceil(2 * int(model.label_documents.sum()) / max(model.documents, 1))


def _for_length(documents: Documents) -> Int64s:
    return np.minimum(documents.lengths // TOKENS_PER_LABEL, MOST_FITTED)


def _groups_of(
    labels: Int32s, offsets: Int64s, odds: Floats, documents: Documents, usual: int, weighed: Int64s
) -> OpenGroups:
    """From ranked labels and their odds against the first. The first `weighed` of a row share its prior."""
    rows = row_of_each(offsets)
    ranks, extra = np.arange(len(labels)) - offsets[rows], _for_length(documents)[rows]
    fitted = ((odds >= LEAST_ODDS) | (ranks < ALWAYS_FITTED + extra)) & (ranks < usual + extra)
    priors = odds / np.bincount(rows, odds * (ranks < weighed[rows]))[rows]
    order = np.argsort(rows.astype(np.int64) << 32 | labels)
    return OpenGroups(labels[order], offsets, priors[order], fitted[order])


def _emphasis(counts: Int64s, word_tokens: Int64s, label_documents: Int64s) -> Floats:
    """Up to 1 + KEYWORD, for a word that nearly only and nearly always comes with the label."""
    precision = np.minimum(counts / (word_tokens + RARE_WORD), 1)
    recall = np.minimum(counts / np.maximum(label_documents, 1), 1)
    return np.asarray(1 + KEYWORD * precision**2 * recall)


def _informativeness(counts: SparseRows, words: Int32s, usual: Floats) -> Floats:
    """The root of the distance between a word's spread over the labels and all words' spread."""
    totals = np.bincount(words, counts.values, len(counts))
    squares = np.bincount(
        words, counts.values * (counts.values - 2 * totals[words] * usual[counts.columns]), len(counts)
    )
    distances = np.sqrt(np.maximum(squares + totals**2 * (usual**2).sum(), 0)) / (totals + RARE_WORD)
    return np.asarray(np.sqrt(distances))
