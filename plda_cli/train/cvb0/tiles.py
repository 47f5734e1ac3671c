"""Groups documents into the tiles that CVB0 sweeps; csrc/cvb0/tile.pxd describes them."""

from functools import cached_property

import numpy as np

from plda_cli._kernels import tiling
from plda_cli.core.arrays import Bools, Int32s, Int64s, distinct, offsets_of
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.train.cvb0.shapes import shapes_of, stored_words
from plda_cli.train.engine import Relayout
from plda_cli.train.problem import Problem
from plda_cli.train.table import LINE, lay_out_cells, over_words

# A tile's size is its documents' lines. Small tiles keep those in the first-level cache; large ones use
# each cell more often while it is near, which matters once the count table outgrows all caches.
SMALL_TILE, LARGE_TILE = 384, 8192
CACHED_TABLE_LINES = 2**21
LISTED_TILE = 32768  # each tile of lists has to find all its words' topics again
TOKENS_PER_DOCUMENT = 512  # longer documents make for fewer in a tile, which is sorted in one piece
MOST_CANDIDATES = 2**21  # of a tile's scouts, at 8 bytes each in every thread
GROUPS_PER_THREAD, FEWEST_GROUPS = 3, 12  # with fewer, threads wait for each other's words
_FIRST_RESPONSIBILITY = 8  # a column of the descriptions, which are the rows of `Tile`


class Tiles:
    """Creating it only plans, which tells the memory needed; `fill` allocates.

    The size of a tile changes the order of the entries and the speed, but no result.
    """

    def __init__(self, problem: Problem, layout: Layout, scale: int, threads: int | None = None) -> None:
        """Tiles are cut for so many `threads`, or else for those that the problem has."""
        self._problem, self.layout, self.threads = problem, layout, threads or problem.threads.count
        shapes = shapes_of(problem, layout, scale)
        self.stored_words, self._is_packed = stored_words(problem, shapes), shapes.packed
        copies = np.maximum(-(-problem.frequencies.tokens // tiling.TOKENS_PER_COPY), 1)
        self.cells = lay_out_cells(problem, layout, np.full(layout.latent, shapes.packed), copies)
        self.has_lists = any(list(problem.cluster.each(bool(shapes.listed.any()))))

        # The widest come first, so that threads end a sweep on cheap tiles and finish together.
        order = problem.by_label_set()
        self.order = order = order[np.argsort(-(shapes.lines + (shapes.listed << 32))[order], kind="stable")]
        lines, listed = shapes.lines[order], shapes.listed[order]
        self.first_lane = offsets_of(LINE * lines)
        self.lanes, self.widest = int(self.first_lane[-1]), LINE * int(lines.max(initial=0))
        candidates = offsets_of((problem.open_counts(layout)[order] + 2 * LINE) * listed)
        starts = self._tile_starts(lines, listed, candidates)
        documents, unset = np.diff(starts, append=len(order)), 0 * starts
        described = starts, documents, lines[starts], listed[starts], self.first_lane[starts]
        self.descriptions = np.stack([*described, *[unset] * 4], 1)
        self.most_lanes = LINE * int((documents * lines[starts]).max(initial=0))
        self.most_candidates = int((candidates[starts + documents] - candidates[starts]).max(initial=0))

        entries, of_words = problem.frequencies.distinct_words[order], problem.frequencies.documents
        fields = int(entries @ np.where(listed, 1, 1 + lines - self.cells.latent_lines))
        stored_part = int(of_words[self.stored_words].sum()) / max(int(of_words.sum()), 1)
        in_tile = np.add.reduceat(entries, starts) if len(starts) else starts
        heads = int(np.minimum(in_tile // 2, problem.vocabulary_size).sum())
        self.entry_bytes = 2 * (fields + int(LINE * int(entries @ lines) * stored_part)) + 4 * heads  # about

    def _tile_starts(self, lines: Int64s, listed: Bools, candidates: Int64s) -> Int64s:
        """More threads cut a tile into more groups, so it grows with them, while each still gets several."""
        size = LARGE_TILE if self.cells.lines > CACHED_TABLE_LINES else SMALL_TILE * self.threads
        fair = max(1, self.lanes // (LINE * (3 * self.threads - 2)))
        most = np.clip(
            np.minimum(np.where(listed, LISTED_TILE, min(size, LARGE_TILE)), fair) // lines,
            1,
            tiling.MOST_DOCUMENTS,
        )
        number = np.arange(len(lines))
        first_alike = np.maximum.accumulate(number * np.diff([lines, listed], prepend=-1).any(axis=0))
        tokens = offsets_of(self._problem.corpus.lengths[self.order])[:-1]
        keys = (
            first_alike,
            (number - first_alike) // most,
            (tokens - tokens[first_alike]) // (most * TOKENS_PER_DOCUMENT + 2**16),
            (candidates[:-1] - candidates[first_alike]) // MOST_CANDIDATES,
        )
        return np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))

    def fill(self) -> None:
        problem = self._problem
        ranked_words = np.argsort(self.stored_words, kind="stable").astype(np.int32)
        first_ranks = self._cut_into_groups(ranked_words)
        self.lane_topics = np.empty(self.lanes, np.int32)
        self.cuts = np.empty((len(self.descriptions), len(first_ranks), 2), np.int64)
        filler = tiling.Filler(problem.corpus, self.cells, self.order, ranked_words, first_ranks)
        if not self._is_packed:
            over_words(problem, self.cells, filler.index_cells)
        self.entries = problem.threads.map(
            lambda tile: filler.fill(*tile), zip(self.descriptions, self.cuts, strict=True)
        )
        stored = self.cuts[:, -1, 0] - self.cuts[:, self.first_stored_group, 0]
        first = offsets_of(stored * self.descriptions[:, 2] * LINE)
        self.descriptions[:, _FIRST_RESPONSIBILITY], self.responsibilities = first[:-1], int(first[-1])

    def seat(
        self,
        lane_counts: Int32s,
        largest: Int64s,
        rarity: Int64s,
        rows: SparseRows | None = None,
        move: Relayout | None = None,
    ) -> None:
        """See tiling.seat."""
        given = self, self._problem, lane_counts, largest, rarity, rows, move
        first_lanes = np.append(self.first_lane[self.descriptions[:, 0]], self.lanes)
        self._problem.threads.over_rows(lambda *tiles: tiling.seat(*given, *tiles), first_lanes)

    def rows(self, lane_values: Int32s, start: int = 0, stop: int | None = None) -> SparseRows:
        """These documents' values by topic, without zeros. Columns need not ascend."""
        rows = tiling.document_rows(self, lane_values, self._places[start:stop])
        return SparseRows(*rows, self.layout.num_topics)

    @cached_property
    def _places(self) -> Int64s:
        places = np.full(len(self._problem.corpus), -1)  # empty documents have no place
        places[self.order] = np.arange(len(self.order))
        return places

    def _cut_into_groups(self, ranked_words: Int32s) -> Int64s:
        """Where groups of words with about equal work begin, and their end. No group is stored in part."""
        threads = self._problem.threads.count
        groups = 1 if threads == 1 else max(GROUPS_PER_THREAD * threads, FEWEST_GROUPS)
        work = offsets_of(self._problem.frequencies.documents[ranked_words])
        first_stored = np.count_nonzero(~self.stored_words)
        even = np.searchsorted(work, work[-1] * np.arange(groups) // groups)
        first_ranks: Int64s = distinct(np.append(even, [first_stored, len(ranked_words)]))
        self.groups = len(first_ranks) - 1
        self.first_stored_group = int(np.searchsorted(first_ranks, first_stored))
        return first_ranks
