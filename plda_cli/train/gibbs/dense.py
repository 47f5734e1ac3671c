"""The Gibbs sampler that weighs all of a document's topics for every token."""

import math
from collections.abc import Callable

import numpy as np

from plda_cli._kernels import gibbs_dense, regroup
from plda_cli.core.arrays import Floats, Int32s, Int64s, aligned_zeros, offsets_of, row_of_each
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.train import table
from plda_cli.train.engine import Relayout
from plda_cli.train.gibbs.blocks import group_count, group_words, sweep_blocks
from plda_cli.train.gibbs.chain import Gibbs
from plda_cli.train.sampler import State, saved_like
from plda_cli.train.table import LINE, Table

DRAW_COST = 6  # of a token apart from weighing it, in lines
RESCORE_INTERVAL = 10  # sweeps; documents with no choice only add to the curve


class DenseGibbs(Gibbs):
    kernel: gibbs_dense.Dense
    counts: Table
    kept: Table | None  # the sum of the kept samples' counts
    moving: Int64s  # the documents whose tokens have a choice, in the order of a sweep
    settled: Int64s  # those with one open topic
    settled_score: float  # their part of `redraw`, which only the curve needs; NaN when out of date

    def _document_shapes(self) -> tuple[Int64s, Int64s, Int64s]:
        """Each document's wide labels, narrow topics and lines."""
        problem, layout = self.problem, self.layout
        narrow, lines = table.narrow_labels(problem, layout), table.lines_for(layout.sizes)
        narrow_topics = problem.sum_over_labels(layout.sizes[:-1] * narrow)
        wide_lines = problem.sum_over_labels(lines[:-1] * ~narrow) + lines[-1]
        wide_labels = problem.sum_over_labels((~narrow).astype(np.int64))
        return wide_labels, narrow_topics, wide_lines + table.lines_for(narrow_topics)

    def token_costs(self) -> Int64s:
        """The work of weighing a token of each document, in lines. Narrow topics are fetched one by one."""
        _, narrow_topics, lines = self._document_shapes()
        return lines + narrow_topics // 2

    def bytes_needed(self) -> int:
        problem, layout = self.problem, self.layout
        wide_labels, narrow_topics, lines = self._document_shapes()
        of_documents = int(
            problem.corpus.lengths @ (2 * wide_labels + 4 * narrow_topics) + 4 * LINE * lines.sum()
        )
        lanes = table.lines_for(layout.sizes) * LINE
        lanes[:-1] = np.where(table.narrow_labels(problem, layout), layout.sizes[:-1], lanes[:-1])
        cells = np.bincount(problem.label_words.columns, minlength=len(lanes))
        cells[layout.latent] = problem.vocabulary_size
        counts = 4 * int(cells @ lanes)
        model = 12 * min(counts // 4, 2 * problem.tokens)
        return self.topic_type.itemsize * problem.tokens + counts + max(of_documents + counts, model)

    def build(self) -> None:
        problem, lengths = self.problem, self.problem.corpus.lengths
        self.cells = table.lay_out_cells(problem, self.layout, table.narrow_labels(problem, self.layout))
        self.counts = aligned_zeros(self.cells.lines * LINE, np.uint32).reshape(-1, LINE)
        self.kept, self.settled_score = None, math.nan
        wide_labels, narrow_topics, lines = self._document_shapes()
        starts = map(offsets_of, (lengths * wide_labels, lengths * narrow_topics, lines * LINE))
        self.kernel = gibbs_dense.Dense(problem.corpus, self.cells, self.counts, self.topics, *starts)
        self._find_cells()
        order = problem.by_label_set()
        self.kernel.count(order)
        has_choice = problem.open_counts(self.layout)[order] > 1
        self.moving, self.settled = order[has_choice], order[~has_choice]
        groups = group_count(problem, int(lengths[self.moving].sum()))
        costs = offsets_of((lengths * (self.token_costs() + DRAW_COST))[self.moving])
        self.document_groups = [self.moving[start:stop] for start, stop in even_ranges(costs, groups)]
        self._word_groups = group_words(problem, groups)

    def _find_cells(self) -> None:
        corpus = self.problem.corpus
        documents = row_of_each(corpus.label_offsets)
        narrow = np.asarray(self.cells.narrow, bool)[corpus.labels]
        wide_before, narrow_before = (
            places[:-1] - places[corpus.label_offsets[documents]]
            for places in (offsets_of(~narrow), offsets_of(narrow * self.layout.sizes[corpus.labels]))
        )
        order = np.argsort(corpus.labels, kind="stable")
        documents, labels = documents[order], corpus.labels[order]
        columns = np.where(narrow, narrow_before, wide_before)[order]
        self.problem.threads.over_rows(
            lambda a, b: self.kernel.find_cells(documents[a:b], labels[a:b], columns[a:b]),
            offsets_of(corpus.lengths[documents]),
        )

    def redraw(self, number: int) -> float:
        alpha, beta = self.alpha.astype(np.float32), self.beta_of(number)

        def redraw_block(documents: int, words: int, totals: Int32s) -> float:
            rows = self.document_groups[documents]
            return self.kernel.sweep(rows, alpha, beta, totals, self.seed, number, self._word_groups, words)[
                0
            ]

        moved = sweep_blocks(self.problem, len(self.document_groups), self.totals, redraw_block)
        if math.isnan(self.settled_score) or number % RESCORE_INTERVAL == 1:
            self.settled_score, _ = self.kernel.sweep(self.settled, alpha, self.beta, self.totals, 0, number)
        return moved + self.settled_score

    def refit_alpha(self) -> None:
        super().refit_alpha()
        self.settled_score = math.nan

    def refit_beta(self) -> None:
        super().refit_beta()
        self.settled_score = math.nan

    def keep_sample(self) -> None:
        if self.kept is None:
            self.kept = self.counts.copy()
        else:
            self.kept += self.counts

    def state(self) -> State:
        kept = {} if self.kept is None else {"kept": self.kept}
        return super().state() | kept | {"settled_score": np.array([self.settled_score])}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.settled_score = float(saved_like(state, "settled_score", np.zeros(1))[0])
        if "kept" in state:
            self.kept = saved_like(state, "kept", self.counts).copy()

    def word_statistics(self) -> tuple[Floats, Floats]:
        histogram = table.word_histogram(self.problem, self.cells, self.counts, 1)
        return histogram.astype(np.float64), self.totals.astype(np.float64)

    def word_rows(self) -> SparseRows:
        """The present counts, as a model has them."""
        return table.model_counts(self.problem, self.layout, self.cells, self.counts)

    def lay_out(self, move: Relayout, seed: int, check_memory: Callable[[], None]) -> None:
        """Carries the tokens over. `check_memory` is called before anything is allocated."""
        old_cells, old_kept = self.cells, self.kept
        topics = regroup.move_tokens(
            self.problem.corpus, self.topics, move.layout, move.first, move.second, seed
        )
        del self.kernel, self.counts
        self.layout = move.layout
        check_memory()
        self.adopt(topics)
        if old_kept is not None:
            self.kept = np.zeros_like(self.counts)
            table.carry_words(self.problem, move, (old_cells, old_kept), (self.cells, self.kept), seed)

    def averaged_counts(self) -> SparseRows:
        summed = self.counts if self.kept is None else self.kept
        del self.kernel, self.counts, self.kept
        return table.model_counts(self.problem, self.layout, self.cells, summed)
