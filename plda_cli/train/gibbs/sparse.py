"""The Gibbs sampler for documents with many open topics. Its memory follows the tokens, not the topics."""

import numpy as np

from plda_cli._kernels import assignments, gibbs_sparse
from plda_cli.core.arrays import Floats, Int32s, Int64s, aligned_zeros, offsets_of
from plda_cli.core.errors import PldaError
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.train.engine import pair_keys
from plda_cli.train.gibbs.blocks import group_count, group_words, sweep_blocks
from plda_cli.train.gibbs.chain import Gibbs, batches
from plda_cli.train.loop import MAX_SWEEPS
from plda_cli.train.priors import HISTOGRAM_BINS
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State
from plda_cli.train.table import LINE, lines_for

SETTLED_TOPICS, ROAMING = 1.75, 0.11  # as measured with 5,000 topics
KEPT = ("kept_offsets", "kept_topics", "kept_tokens")


def fits_lists(problem: Problem) -> bool:
    """Whether a topic and its tokens in one document always fit in 32 bits together."""
    return problem.layout.num_topics.bit_length() + int(problem.corpus.lengths.max()).bit_length() <= 32


class SparseGibbs(Gibbs):
    kept: tuple[Int64s, Int32s, Int32s] | None  # the sum of the kept samples' counts, as from count_rows

    def _list_lines(self) -> Int64s:
        return lines_for(np.minimum(self.problem.corpus.lengths, self.problem.open_counts(self.layout)) + 1)

    def _topics_per_token(self) -> float:
        """In the kept samples. A token roams as far as a given alpha outweighs its document."""
        problem, settings = self.problem, self.problem.settings
        prior = 0 if settings.fits_alpha else self.alpha[0] * problem.mean_open_topics
        samples = len(self.sampled_sweeps(settings.num_iterations or MAX_SWEEPS))
        return float(
            SETTLED_TOPICS + ROAMING * samples * prior / (prior + problem.tokens / problem.documents)
        )

    def bytes_needed(self) -> int:
        tokens = self.problem.tokens
        pairs = min(
            int(self._topics_per_token() * tokens), self.problem.vocabulary_size * self.layout.num_topics
        )
        chain = (8 + 2 * self.topic_type.itemsize) * tokens + 4 * LINE * int(self._list_lines().sum())
        return chain + 16 * pairs

    def build(self) -> None:
        problem, corpus = self.problem, self.problem.corpus
        self.by_word, self.word_starts = np.empty_like(self.topics), offsets_of(problem.frequencies.tokens)
        first_lines = offsets_of(self._list_lines())
        entries = aligned_zeros(int(first_lines[-1]) * LINE, np.uint32)
        self.kernel = gibbs_sparse.Sparse(
            corpus, self.layout, self.topics, self.by_word, self.word_starts, first_lines, entries
        )
        problem.threads.over_rows(self.kernel.collect, corpus.word_offsets)
        self.kept = None
        groups = group_count(problem, problem.tokens)
        self._document_groups = even_ranges(corpus.word_offsets, groups)
        words, word_groups = np.arange(problem.vocabulary_size), group_words(problem, groups)
        self._words = [words if word_groups is None else words[word_groups == g] for g in range(groups)]

    def redraw(self, number: int) -> float:
        def redraw_block(documents: int, words: int, totals: Int32s) -> float:
            rows = self._document_groups[documents]
            return self.kernel.sweep(
                self._words[words], *rows, self.alpha, self.beta_of(number), totals, self.seed, number
            )

        result = sweep_blocks(self.problem, len(self._words), self.totals, redraw_block)
        self.problem.threads.map(lambda rows: self.kernel.collect(*rows), self._document_groups)
        return result

    def keep_sample(self) -> None:
        self.kept = assignments.count_rows(self.by_word, self.word_starts, self.layout.num_topics, self.kept)

    def state(self) -> State:
        return super().state() | dict(zip(KEPT, self.kept or (), strict=False))

    def restore(self, state: State) -> None:
        super().restore(state)
        if KEPT[0] in state:
            offsets, topics, tokens = self.kept = state[KEPT[0]], state[KEPT[1]], state[KEPT[2]]
            whole = len(offsets) == len(self.word_starts) and offsets[-1] == len(topics) == len(tokens)
            ordered = whole and offsets[0] == 0 and (np.diff(offsets) > 0).all() and tokens.min() > 0
            known = ordered and 0 <= topics.min() <= topics.max() < self.layout.num_topics
            if not (known and np.diff(np.sort(pair_keys(offsets, topics))).all()):
                raise PldaError("the saved state's samples are damaged")

    def word_statistics(self) -> tuple[Floats, Floats]:
        histogram = np.zeros(HISTOGRAM_BINS)
        for start, stop in batches(self.word_starts):
            starts = self.word_starts[start : stop + 1]
            _, _, tokens = assignments.count_rows(self.by_word, starts, self.layout.num_topics)
            histogram += np.bincount(np.minimum(tokens, HISTOGRAM_BINS - 1), minlength=HISTOGRAM_BINS)
        return histogram, self.totals.astype(np.float64)

    def averaged_counts(self) -> SparseRows:
        if self.kept is None:
            self.keep_sample()
        assert self.kept is not None
        offsets, topics, tokens = self.kept
        del self.kernel, self.by_word, self.kept
        samples = int(tokens.sum(dtype=np.int64)) // self.problem.tokens
        values = np.empty(len(topics), np.int64)
        for start, stop in batches(offsets):
            part = slice(offsets[start], offsets[stop])
            order = np.argsort(pair_keys(offsets[start : stop + 1], topics[part]))
            topics[part] = topics[part][order]
            # Rounding the running sum, not each count, loses no mass.
            values[part] = np.diff(offsets_of(tokens[part][order]) * COUNT_UNIT // samples)
        return SparseRows(offsets, topics, values, self.layout.num_topics)
