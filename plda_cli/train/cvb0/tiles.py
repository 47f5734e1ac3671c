"""Groups documents into the tiles that CVB0 sweeps; csrc/cvb0/tile.pxd describes them."""

from functools import cached_property

import numpy as np

from plda_cli._kernels import tally, tiling
from plda_cli.core.arrays import Int32s, Int64s, aligned_zeros, offsets_of, spans
from plda_cli.core.layout import Layout
from plda_cli.train.problem import Problem
from plda_cli.train.table import LINE, lay_out_cells, lines_for

# A tile's size is its documents' lines. Small tiles keep those in the first-level cache; large ones use
# each cell more often while it is near, which matters once the count table outgrows all caches.
SMALL_TILE, LARGE_TILE = 512, 16384
CACHED_TABLE_LINES = 2**21
ENTRIES_PER_DOCUMENT = 256  # longer documents make for fewer in a tile
GROUPS_PER_THREAD, FEWEST_GROUPS = 3, 12
SPARE_RECORDS = 65  # the kernel looks ahead past the last
_FIRST_FIELD, _ENTRIES = 5, 7  # columns of the descriptions, which are the rows of `Tile`


class Tiles:
    """Creating it only plans, which tells the memory needed; `fill` allocates.

    The size of a tile changes the order of the entries and the speed, but no result.
    """

    def __init__(self, problem: Problem, layout: Layout, tile_size: int | None = None) -> None:
        self._problem, self._layout = problem, layout
        copies = -(-problem.frequencies.tokens // tiling.TOKENS_PER_COPY)
        self.cells = lay_out_cells(problem, layout, copies)
        self.latent_lines = self.cells.latent_lines
        sizes, is_narrow = layout.sizes[: layout.latent], np.asarray(self.cells.narrow, bool)
        wide = problem.sum_over_labels(lines_for(sizes) * ~is_narrow)
        narrow = lines_for(problem.sum_over_labels(sizes * is_narrow))
        most_entries = problem.frequencies.distinct_words + problem.corpus.lengths // tiling.TOKENS_PER_COPY

        # The widest come first, so that threads end a sweep on cheap tiles and finish together.
        order = problem.by_label_set()
        self.order = order = order[np.lexsort((-narrow[order], -wide[order]))]
        wide, narrow, most_entries = wide[order], narrow[order], most_entries[order]
        self._lines = lines = self.latent_lines + wide + narrow
        fields = 2 + (wide + 1) // 2 + LINE * narrow
        self._first_lane = offsets_of(LINE * lines)
        first_field = offsets_of(most_entries * fields)
        first_responsibility = offsets_of(LINE * most_entries * lines)
        self.lanes, self.responsibilities = int(self._first_lane[-1]), int(first_responsibility[-1])
        self._fields = int(first_field[-1] + SPARE_RECORDS * fields.max(initial=1))

        self.tile_size = tile_size or self._best_tile_size()
        by_lines = self._first_lane[:-1] // (LINE * self.tile_size)
        by_entries = first_responsibility[:-1] // (LINE * self.tile_size * ENTRIES_PER_DOCUMENT)
        starts = np.flatnonzero(np.diff([wide, narrow, by_lines, by_entries], prepend=-1).any(axis=0))
        documents = np.diff(starts, append=len(order))
        columns = wide, narrow, self._first_lane, first_field, first_responsibility
        self.descriptions = np.stack([starts, documents, *(each[starts] for each in columns), 0 * starts], 1)
        self._record_sizes = fields[starts]
        self.widest = LINE * int(lines.max(initial=0))
        self.most_lanes = LINE * int((documents * lines[starts]).max(initial=0))

    def bytes_needed(self) -> int:
        return 4 * (self._fields + self.lanes)

    def fill(self) -> None:
        problem, padding = self._problem, self._layout.num_topics
        self.lane_topics = np.full(self.lanes, padding, np.int32)
        self.records = aligned_zeros(self._fields, np.uint32)
        filler = tiling.Filler(problem.corpus, self.cells, self.order, self._tokens_in_earlier_ranks())
        problem.threads.map(lambda tile: filler.fill(tile, self.lane_topics, self.records), self.descriptions)
        self.group_cuts = self._cut_into_groups()

    def random_counts(self, rarity: Int64s, largest: int) -> Int32s:
        """A count for each lane that depends only on the seed, the document's number and the lane."""
        numbers, seed = self.order + self._problem.first_document, self._problem.settings.random_seed
        return tiling.random_counts(seed, numbers, self._first_lane, self.lane_topics, rarity, largest)

    def lanes_of(self, documents: Int64s) -> tuple[Int64s, Int64s]:
        """These documents' lanes, padding included, and how many each has."""
        places = self._places[documents]
        counts = self._first_lane.take(places + 1, mode="clip") - self._first_lane[places]
        return spans(self._first_lane[places], counts), counts

    @cached_property
    def _places(self) -> Int64s:
        places = np.full(len(self._problem.corpus), len(self.order))  # empty documents have no place
        places[self.order] = np.arange(len(self.order))
        return places

    def _best_tile_size(self) -> int:
        """More threads cut a tile into more groups, so it grows with them, while each still gets several."""
        threads = self._problem.threads.count
        size = LARGE_TILE if self.cells.lines > CACHED_TABLE_LINES else SMALL_TILE * threads
        return max(1, min(size, LARGE_TILE, self.lanes // (4 * LINE * threads)))

    def _tokens_in_earlier_ranks(self) -> Int64s:
        corpus, cluster = self._problem.corpus, self._problem.cluster
        earlier = np.zeros(len(corpus.vocabulary), np.int64)
        if cluster.size > 1:
            own = tally.word_frequencies(corpus.words, corpus.word_offsets, len(earlier))[0]
            for rank, tokens in enumerate(cluster.each(own)):
                earlier += tokens * (rank < cluster.rank)
        return earlier

    def _cut_into_groups(self) -> Int64s:
        """For each tile, the entries at which groups of words with about equal work begin, and its end."""
        threads = self._problem.threads.count
        groups = 1 if threads == 1 else max(GROUPS_PER_THREAD * threads, FEWEST_GROUPS)
        work = offsets_of(self._problem.frequencies.documents)
        first_words = np.searchsorted(work, work[-1] * np.arange(groups + 1) // groups)
        first_lines = np.asarray(self.cells.first_line)[first_words].astype(np.uint32)
        cuts = np.empty((len(self.descriptions), groups + 1), np.int64)
        for row, tile, fields in zip(cuts, self.descriptions, self._record_sizes, strict=True):
            row[:] = np.searchsorted(
                self.records[tile[_FIRST_FIELD] :: fields][: tile[_ENTRIES]], first_lines
            )
        return cuts
