"""Synchronous CVB0 (Asuncion et al., 2009) restricted to each document's topics (Ramage et al., 2011):

    responsibility(k)  ∝  (n_kw - own + beta) (n_dk - own + alpha_k) / (n_k - own + V beta)

Responsibilities are integers that sum to about `scale`, and counts are their exact sums. Addition then
commutes, so no order of visits, and no number of threads or ranks, can change a bit. See tile.pxd.
"""

import numpy as np

from lanewise cimport greater, lesser, positive_part
from libc.string cimport memset
from scalars cimport i32, i64, u8, u16, u32
from simd cimport (
    LANES,
    add_to_ints,
    floats,
    gather,
    ints,
    load,
    load_ints,
    load_shorts,
    logarithm,
    prefetch,
    rounded,
    splat,
    splat_int,
    store,
    store_ints,
    store_shorts,
    sum_rows,
    to_floats,
    truncated,
)
from tile cimport BATCH, PLACE_BITS, ROW, Cut, Tile, begins_run, lowest_lane, offer, place_in

from plda_cli.core.arrays import aligned_zeros

cdef extern from "<sched.h>" nogil:
    int sched_yield()

cdef extern from * nogil:
    i64 __sync_fetch_and_add(i64* counter, i64 amount)
    i64 __sync_lock_test_and_set(i64* lock, i64 value)
    void __sync_lock_release(i64* lock)

# What one thread works with.
ctypedef struct Work:
    float* table
    const i64* cell_offsets
    const i32* cell_labels
    const u32* first_lane
    const i64* first_topic
    i64 latent, latent_lines
    i64 padding  # the topic, one past the last, of lanes that stand for none; its alpha of 0 turns them off
    const float* floors  # alpha / (n_k + V beta) of each topic
    float scale, beta
    bint damped  # whether responsibilities move only half way
    float* documents  # the tile's lines
    float* weights  # of one batch
    # Only for listed documents:
    const i32* tile_topics
    u32* places  # where in its word's lines each weight's count is
    u32* place_of  # the same for each topic of `found_word`
    i64 found_word
    bint has_scouts
    i64* first_candidate  # of each document of the tile; only scouts have any
    i32* candidates
    i32* scores
    u8* is_listed

include "momentum.pxi"
include "lists.pxi"
include "entries.pxi"

LOG_FIXED_POINT = LOG_UNIT


cdef class Worker:
    """One thread's part of the sweeps.

    A thread takes whole tiles, so their documents are its own. Words are cut into groups, each with a lock,
    so their lines are its own too, and nothing is copied.
    """

    cdef Work work
    cdef list arrays  # that `work` points into
    cdef const i64[:, ::1] tiles
    cdef const i64[:, :, ::1] cuts
    cdef const i64[::1] order, label_offsets
    cdef const i32[::1] labels
    cdef i32[::1] lane_topics, lane_counts
    cdef float[::1] lanes_ahead
    cdef u16[::1] responsibilities
    cdef u8[::1] visited
    cdef i64 first_stored, first_document

    def __init__(self, tiles, problem, table, responsibilities, lane_counts, lanes_ahead):
        cells, corpus, topics = tiles.cells, problem.corpus, tiles.layout.num_topics
        self.tiles, self.cuts, self.order = tiles.descriptions, tiles.cuts, tiles.order
        self.labels, self.label_offsets = corpus.labels, corpus.label_offsets
        self.lane_topics, self.lane_counts, self.lanes_ahead = tiles.lane_topics, lane_counts, lanes_ahead
        self.responsibilities, self.first_stored = responsibilities, tiles.first_stored_group
        self.first_document, self.visited = problem.first_document, np.empty(tiles.groups, np.uint8)
        self.arrays = [tiles]
        cdef Work* work = &self.work
        work.table, work.first_topic = <float*>self.hold(table), <i64*>self.hold(cells.first_topic)
        work.cell_offsets, work.cell_labels = <i64*>self.hold(cells.offsets), <i32*>self.hold(cells.labels)
        work.first_lane = <u32*>self.hold(cells.first_lane)
        work.latent, work.latent_lines, work.padding = tiles.layout.latent, cells.latent_lines, topics
        work.documents = <float*>self.room(DOCUMENT_LINE // LANES * tiles.most_lanes)
        work.weights = <float*>self.room(BATCH * tiles.widest)
        work.places = <u32*>self.room(BATCH * tiles.widest)
        work.place_of, work.is_listed = <u32*>self.room(topics + LANES), <u8*>self.room(topics + 1)
        work.first_candidate = <i64*>self.room(2 * ((1 << PLACE_BITS) + 1))
        work.candidates = <i32*>self.room(tiles.most_candidates)
        work.scores = <i32*>self.room(tiles.most_candidates)
        find_group(work, work.latent, 0)
        work.found_word = -1

    cdef void* hold(self, array) except? NULL:
        self.arrays.append(np.asarray(array))
        return <void*><size_t>np.asarray(array).ctypes.data

    cdef void* room(self, i64 numbers) except? NULL:
        return self.hold(aligned_zeros(numbers, np.int32))

    def sweep(
        self,
        const float[::1] floors,
        const float[::1] inverses,
        float beta,
        float momentum,
        float scale,
        bint damped,
        i64 scout_interval,
        i64 scout_turn,
        i64[::1] turns,
        i64 first_group,
    ):
        """Returns this thread's sums of each topic's count, and last of the log weights.

        Threads count off the tiles in `turns[0]`; the locks follow, a cache line apart. A document scouts
        if its number leaves `scout_turn` when divided by the interval.
        """
        result = np.zeros(self.work.padding + 2, np.int64)
        cdef i64[::1] sums = result
        cdef Work work = self.work
        cdef const Tile* tile
        cdef const Cut* cuts
        cdef i64 number, log_sum = 0
        work.floors, work.beta, work.scale, work.damped = &floors[0], beta, scale, damped
        with nogil:
            while True:
                number = __sync_fetch_and_add(&turns[0], 1)
                if number >= self.tiles.shape[0]:
                    break
                tile = <const Tile*>&self.tiles[number, 0]
                self.load_documents(&work, tile, &inverses[0], momentum)
                work.has_scouts = tile.listed and self.enlist_scouts(&work, tile, scout_interval, scout_turn)
                cuts = <const Cut*>&self.cuts[number, 0, 0]
                log_sum += self.update_groups(&work, tile, cuts, &turns[0], first_group)
                self.store_documents(&work, tile, &sums[0])
        result[work.padding] = log_sum
        return result[: work.padding + 1]

    cdef void load_documents(
        self, Work* work, const Tile* tile, const float* inverses, float momentum
    ) noexcept nogil:
        cdef i64 line, at
        cdef float* document
        cdef const u32* topics
        cdef floats floor, inverse, counts
        work.tile_topics = &self.lane_topics[tile.first_lane]
        for line in range(tile.documents * tile.lines):
            at, document = tile.first_lane + line * LANES, work.documents + line * DOCUMENT_LINE
            topics = <const u32*>&self.lane_topics[at]
            floor, inverse = gather(work.floors, topics), gather(inverses, topics)
            counts = to_floats(load_ints(&self.lane_counts[at]))
            look_ahead(&self.lanes_ahead[at], counts, momentum, work.scale)
            store(document + AFFINITY, load(&self.lanes_ahead[at]) * inverse + floor)
            store(document + FLOOR, floor)
            store(document + INVERSE, inverse)
            store_ints(document + NEW_COUNT, splat_int(0))

    cdef bint enlist_scouts(self, Work* work, const Tile* tile, i64 interval, i64 turn) noexcept nogil:
        cdef i64 place, document, first, count, end = 0
        cdef const i32* labels
        for place in range(tile.documents):
            document = self.order[tile.first_document + place]
            if (self.first_document + document) % interval == turn:
                first = self.label_offsets[document]
                count = self.label_offsets[document + 1] - first
                labels = &self.labels[first] if count else NULL
                end = enlist_scout(work, labels, count, tile.lines * LANES, end)
            work.first_candidate[place + 1] = end
        return end > 0

    cdef i64 update_groups(
        self, Work* work, const Tile* tile, const Cut* cuts, i64* turns, i64 group
    ) noexcept nogil:
        """Visits each group of words when no other thread has it."""
        cdef i64 groups = self.visited.shape[0], left = groups, misses = 0, log_sum = 0, entries, earlier
        cdef i64* lock
        cdef u16* own = &self.responsibilities[0]
        memset(&self.visited[0], 0, groups)
        while left:
            lock, entries = turns + (group + 1) * LANES, cuts[group + 1].entry - cuts[group].entry
            if not self.visited[group] and __sync_lock_test_and_set(lock, 1) == 0:
                if entries and group >= self.first_stored:
                    earlier = (cuts[group].entry - cuts[self.first_stored].entry) * tile.lines * LANES
                    own = &self.responsibilities[tile.first_responsibility + earlier]
                    log_sum += update_shape(work, tile, cuts[group], entries, own, True)
                elif entries:
                    log_sum += update_shape(work, tile, cuts[group], entries, own, False)
                __sync_lock_release(lock)
                self.visited[group], left, misses = True, left - 1, 0
            else:
                misses += 1
                if misses % groups == 0:
                    sched_yield()
            group = group + 1 if group + 1 < groups else 0
        return log_sum

    cdef void store_documents(self, Work* work, const Tile* tile, i64* topic_sums) noexcept nogil:
        cdef i64 lanes = tile.lines * LANES, line, lane, place
        cdef i32* topics = &self.lane_topics[tile.first_lane]
        cdef i32* counts = &self.lane_counts[tile.first_lane]
        for line in range(tile.documents * tile.lines):
            store_ints(counts + line * LANES, load_ints(work.documents + line * DOCUMENT_LINE + NEW_COUNT))
        for lane in range(tile.documents * lanes):
            topic_sums[topics[lane]] += counts[lane]
        for place in range(tile.documents if work.has_scouts else 0):
            if work.first_candidate[place] < work.first_candidate[place + 1]:
                relist(work, place, topics + place * lanes, counts + place * lanes, lanes)
