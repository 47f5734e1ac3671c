"""The held-out tag Jaccard score (Ramage, Manning and Dumais, 2011, sections 3.2 and 3.3)."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plda_cli._kernels import pairs
from plda_cli.core.arrays import Bools, Floats, Int64s, offsets_of, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import kept_entries
from plda_cli.core.rows import stacked
from plda_cli.core.sample import count_pairs
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.infer.answers import Answers
from plda_cli.infer.matching import Documents, ranges_of

PAIRS = 20_000  # a mean overlap is then good to about 0.001

Pairs = tuple[Int64s, Int64s]


class Tag(NamedTuple):
    name: str
    documents: int
    htjs: float


class HeldOutTags:
    """All that HTJS says without a model. Only documents that have a held-out tag take part."""

    def __init__(
        self, corpus: Corpus, modelled: set[str], max_share: float, seed: int, count: int = PAIRS
    ) -> None:
        self._corpus, self._seed, self._count = corpus, seed, count
        tags = SparseRows(
            corpus.label_offsets, corpus.labels, np.ones(len(corpus.labels)), len(corpus.label_names)
        )
        is_modelled = np.array([name in modelled for name in corpus.label_names], bool)
        rare = np.bincount(corpus.labels, minlength=tags.width) <= max_share * len(corpus)
        self._held_out = kept_entries(tags, (rare & ~is_modelled)[corpus.labels])
        self._modelled = kept_entries(tags, is_modelled[corpus.labels])
        self.takes_part: Bools = np.diff(self._held_out.offsets) > 0

    def _pairs_among(self, members: Int64s) -> Pairs:
        """Every pair of distinct members if there are few; otherwise a sample, with replacement."""
        size = len(members)
        if size * (size - 1) // 2 <= self._count:
            first, second = np.triu_indices(size, 1)
        else:
            random = np.random.default_rng([self._seed, size])
            first = np.repeat(
                np.arange(size), np.bincount(random.integers(size, size=self._count), minlength=size)
            )
            second = (first + random.integers(1, size, self._count)) % size
        return members[first], members[second]

    @cached_property
    def random_pairs(self) -> Pairs:
        return self._pairs_among(np.flatnonzero(self.takes_part))

    @cached_property
    def random_scores(self) -> Floats:
        return _jaccard(self._held_out, self.random_pairs)

    def within(self, names: list[str], groups: np.ndarray, members: np.ndarray, least: int) -> dict[int, Tag]:
        """The mean score in each group that has at least so many documents."""
        groups, members = groups[self.takes_part[members]], members[self.takes_part[members]].astype(np.int64)
        members, sizes = members[np.argsort(groups, kind="stable")], np.bincount(groups, minlength=len(names))
        offsets, found = offsets_of(sizes), {}
        for group in np.flatnonzero(sizes >= least).tolist():
            scores = _jaccard(self._held_out, self._pairs_among(members[offsets[group] : offsets[group + 1]]))
            found[group] = Tag(names[group], int(sizes[group]), float(scores.mean()))
        return found

    @cached_property
    def tags(self) -> list[Tag]:
        modelled = self._modelled
        return sorted(
            self.within(self._corpus.label_names, modelled.columns, row_of_each(modelled.offsets), 2).values()
        )

    def correlation(self, similarities: Floats) -> float | None:
        """Pearson's, over the random pairs. None if either side is constant."""
        if np.ptp(similarities) < 1e-12 or np.ptp(self.random_scores) < 1e-12:
            return None
        return float(np.corrcoef(similarities, self.random_scores)[0, 1])

    @cached_property
    def baselines(self) -> tuple[float | None, float | None]:
        """The correlations of tf-idf cosine and of the modelled tags' Jaccard score."""
        by_words = cosines(_tf_idf(self._corpus), self.random_pairs)
        return self.correlation(by_words), self.correlation(_jaccard(self._modelled, self.random_pairs))


def _dots(rows: SparseRows, between: Pairs) -> Floats:
    return pairs.dots(rows.offsets, rows.columns, rows.values, rows.width, *between)


def _jaccard(sets: SparseRows, between: Pairs) -> Floats:
    common = _dots(sets, between)
    sizes = sum(sets.offsets[rows + 1] - sets.offsets[rows] for rows in between)
    return np.asarray(common / np.maximum(sizes - common, 1))


def cosines(vectors: SparseRows, between: Pairs) -> Floats:
    norms = np.sqrt(_dots(vectors, (between[0],) * 2) * _dots(vectors, (between[1],) * 2))
    return np.asarray(_dots(vectors, between) / np.maximum(norms, 1e-300))


def _tf_idf(corpus: Corpus) -> SparseRows:
    width = max(len(corpus.vocabulary), 1)
    parts = []
    for start, stop in ranges_of(corpus.word_offsets, 1, 1 << 16):
        offsets = corpus.word_offsets[start : stop + 1]
        parts.append(
            count_pairs(row_of_each(offsets), corpus.words[offsets[0] : offsets[-1]], stop - start, width)
        )
    counts = stacked(parts, width)
    weights = np.log(len(corpus) / np.maximum(np.bincount(counts.columns, minlength=width), 1))
    return replace(counts, values=counts.values * weights[counts.columns])


def signatures(answers: Answers, documents: Documents, threads: Threads) -> SparseRows:
    """Each document's topic shares."""
    ranges = ranges_of(documents.word_offsets, answers.width)
    parts = threads.map(lambda rows: answers.topic_shares(documents.part(*rows)), ranges)
    return stacked(parts, parts[0].width)
