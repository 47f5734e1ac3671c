"""Synchronous CVB0 (Asuncion et al., 2009) restricted to each document's topics (Ramage et al., 2011):

    responsibility(k)  ∝  (n_kw - own + beta) (n_dk - own + alpha_k) / (n_k - own + V beta)

Responsibilities are integers that sum to about `scale`, and counts are their exact sums. Addition then
commutes, so no order of visits, and no number of threads or ranks, can change a bit. See tile.pxd.
"""

import numpy as np

from lanewise cimport positive_part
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
from tile cimport ROW, Tile, record_fields

cdef extern from "<sched.h>" nogil:
    int sched_yield()

cdef extern from * nogil:
    i64 __sync_fetch_and_add(i64* counter, i64 amount)
    i64 __sync_lock_test_and_set(i64* lock, i64 value)
    void __sync_lock_release(i64* lock)

cdef enum:
    BATCH = 32  # entries that are weighed, then normalised, then added, so that no long chain of waits forms
    AHEAD = 64  # lines between a prefetch and its use
    STREAM_AHEAD = 2048  # responsibilities, likewise
    LOG_UNIT = 65536

LOG_FIXED_POINT = LOG_UNIT
BATCH_ENTRIES = BATCH

ctypedef struct Work:
    float* table
    float* documents  # three rows for each document of the tile: n_dk + alpha, n_k + V beta, the new n_dk
    float* weights  # of one batch
    float scale
    i64 latent_lines

ctypedef struct Shape:
    i64 latent, wide, narrow  # lines


cdef inline floats look_ahead(floats counts, float* earlier, float momentum, float scale) noexcept nogil:
    """Nesterov's step: the counts plus a part of their last change. They become the earlier ones.

    No count moves by more than half of its excess over one token. Further down, it might not hold a token's
    own share; further up, rare words would feed on their own last change and never settle.
    """
    cdef floats step = (counts - load(earlier)) * splat(momentum)
    cdef floats slack = positive_part(counts - splat(scale)) * splat(0.5)
    store(earlier, counts)
    return counts - slack + positive_part(slack + slack - positive_part(slack - step))


cdef inline float* wide_line(float* word, const u32* record, i64 line, Shape shape) noexcept nogil:
    if line < shape.latent:
        return word + line * ROW
    return word + <i64>(<const u16*>(record + 2))[line - shape.latent] * ROW


cdef inline const u32* narrow_places(const u32* record, i64 line, Shape shape) noexcept nogil:
    return record + record_fields(shape.wide, line - shape.latent - shape.wide)


cdef inline floats word_counts(float* word, const u32* record, i64 line, Shape shape) noexcept nogil:
    if shape.narrow == 0 or line < shape.latent + shape.wide:
        return load(wide_line(word, record, line, shape))
    return gather(word, narrow_places(record, line, shape))


cdef inline void add_to_word(float* word, const u32* record, i64 line, Shape shape, ints more) noexcept nogil:
    cdef i32[LANES] lanes
    cdef const u32* places
    cdef i64 lane
    if shape.narrow == 0 or line < shape.latent + shape.wide:
        add_to_ints(wide_line(word, record, line, shape) + LANES, more)
    else:
        store_ints(lanes, more)
        places = narrow_places(record, line, shape)
        for lane in range(LANES):
            (<i32*>word + LANES)[places[lane]] += lanes[lane]


cdef inline i64 update_entries(
    const Work* work, const u32* records, u16* responsibilities, i64 entries, Shape shape
) noexcept nogil:
    """Returns the sum over tokens of the log of their weights' total, in LOG_UNITs."""
    cdef i64 lines = shape.latent + shape.wide + shape.narrow, lanes = lines * LANES
    cdef i64 fields = record_fields(shape.wide, shape.narrow)
    cdef i64 ahead = max(2, AHEAD // lines) * fields, log_sum = 0, batch, entry, line, lane
    cdef float* table = work.table
    cdef float* documents = work.documents
    cdef float* word
    cdef float* document
    cdef float* weights
    cdef const u32* record
    cdef u16* responsibility
    cdef float[BATCH * LANES] sums
    cdef float[BATCH] factors
    cdef i32[BATCH] logs, tokens
    cdef floats scale = splat(work.scale), own, weight, total, factor
    cdef ints share, times
    for entry in range(BATCH):
        store(&sums[entry * LANES], scale)

    while entries > 0:
        batch = min(entries, BATCH)
        record, responsibility, weights = records, responsibilities, work.weights
        for entry in range(batch):
            prefetch(record + STREAM_AHEAD // 2)
            word = table + <i64>record[0] * ROW
            document = documents + <i64>(<const u16*>record)[2] * 3 * lanes
            tokens[entry] = (<const u16*>record)[3]
            total = splat(0)
            for line in range(lines):
                lane = line * LANES
                if line % 4 == 0:
                    prefetch(responsibility + lane + STREAM_AHEAD)
                if shape.narrow == 0:
                    prefetch(wide_line(table + <i64>record[ahead] * ROW, record + ahead, line, shape))
                own = to_floats(load_shorts(responsibility + lane))
                weight = (word_counts(word, record, line, shape) - own) * (load(document + lane) - own)
                weight = weight / (load(document + lanes + lane) - own)
                store(weights + lane, weight)
                total = total + weight if line else weight
            store(&sums[entry * LANES], total)
            record, responsibility, weights = record + fields, responsibility + lanes, weights + lanes

        for lane in range(0, BATCH, 8):
            store(&factors[lane], scale / sum_rows(&sums[lane * LANES]))

        record, responsibility, weights = records, responsibilities, work.weights
        for entry in range(batch):
            word = table + <i64>record[0] * ROW
            document = documents + <i64>(<const u16*>record)[2] * 3 * lanes + 2 * lanes
            factor, times = splat(factors[entry]), splat_int(tokens[entry])
            for line in range(lines):
                lane = line * LANES
                share = rounded(load(weights + lane) * factor)
                store_shorts(responsibility + lane, share)
                add_to_ints(document + lane, share * times)
                add_to_word(word, record, line, shape, share * times)
            record, responsibility, weights = record + fields, responsibility + lanes, weights + lanes

        for lane in range(0, BATCH, 8):
            store_ints(&logs[lane], truncated(logarithm(load(&factors[lane])) * splat(LOG_UNIT)))
        for entry in range(batch):
            log_sum -= <i64>tokens[entry] * logs[entry]
        records, responsibilities, entries = record, responsibility, entries - batch
    return log_sum


cdef i64 update_range(
    const Work* work, const Tile* tile, const u32* records, u16* responsibilities, i64 start, i64 stop
) noexcept nogil:
    """Calls a copy of the loop that was compiled for this tile's shape, if there is one."""
    cdef i64 latent = work.latent_lines, wide = tile.wide_lines, narrow = tile.narrow_lines
    cdef const u32* first = records + tile.first_field + start * record_fields(wide, narrow)
    cdef u16* own = responsibilities + tile.first_responsibility + start * (latent + wide + narrow) * LANES
    cdef i64 entries = stop - start
    if narrow:
        return update_entries(work, first, own, entries, Shape(latent, wide, narrow))
    if latent == 1 and wide == 1:
        return update_entries(work, first, own, entries, Shape(1, 1, 0))
    if latent == 1 and wide == 2:
        return update_entries(work, first, own, entries, Shape(1, 2, 0))
    if latent == 1 and wide == 3:
        return update_entries(work, first, own, entries, Shape(1, 3, 0))
    if latent == 1:
        return update_entries(work, first, own, entries, Shape(1, wide, 0))
    if latent == 0 and wide == 1:
        return update_entries(work, first, own, entries, Shape(0, 1, 0))
    if wide == 0:
        return update_entries(work, first, own, entries, Shape(latent, 0, 0))
    return update_entries(work, first, own, entries, Shape(latent, wide, 0))


def sweep(
    tiles,
    u16[::1] responsibilities,
    i32[::1] document_counts,
    float[::1] earlier_counts,
    float[::1] table,
    const float[::1] alpha,
    const float[::1] totals,
    float momentum,
    float scale,
    i64[::1] turns,
    float[::1] scratch,
    i64 first_group,
):
    """One thread's part of a sweep. Returns its sums of each topic's count and of the log weights.

    A thread takes whole tiles, counted off in `turns[0]`, so their documents are its own. Words are cut
    into groups, each with a lock in `turns`, so their lines are its own too, and nothing is copied.
    """
    cdef const i64[:, ::1] descriptions = tiles.descriptions, cuts = tiles.group_cuts
    cdef const u32[::1] records = tiles.records
    cdef const i32[::1] lane_topics = tiles.lane_topics
    cdef i64 groups = cuts.shape[1] - 1, log_sum = 0, number, lanes, lane, at, group, left, misses
    cdef i64 place, first, last
    cdef i32 count
    cdef floats counts
    cdef float* row
    cdef const u32* topics
    cdef i64* lock
    cdef const Tile* tile
    cdef u8[::1] visited = np.empty(groups, np.uint8)
    new_totals = np.zeros(alpha.shape[0], np.int64)
    cdef i64[::1] topic_sums = new_totals
    cdef Work work = Work(&table[0], &scratch[0], NULL, scale, tiles.latent_lines)
    with nogil:
        while True:
            number = __sync_fetch_and_add(&turns[0], 1)
            if number >= descriptions.shape[0]:
                break
            tile = <const Tile*>&descriptions[number, 0]
            lanes = (work.latent_lines + tile.wide_lines + tile.narrow_lines) * LANES
            work.weights = &scratch[(3 * tile.documents * lanes + ROW - 1) // ROW * ROW]
            for place in range(tile.documents):
                for lane in range(0, lanes, 8):
                    at, row = tile.first_lane + place * lanes + lane, &scratch[3 * place * lanes + lane]
                    topics = <const u32*>&lane_topics[at]
                    counts = to_floats(load_ints(&document_counts[at]))
                    counts = look_ahead(counts, &earlier_counts[at], momentum, scale)
                    store(row, counts + gather(&alpha[0], topics))
                    store(row + lanes, gather(&totals[0], topics))
                    store_ints(row + 2 * lanes, splat_int(0))

            for group in range(groups):
                visited[group] = 0
            group, left, misses = first_group, groups, 0
            while left:
                lock = &turns[(group + 1) * LANES]
                if not visited[group] and __sync_lock_test_and_set(lock, 1) == 0:
                    first, last = cuts[number, group], cuts[number, group + 1]
                    log_sum += update_range(&work, tile, &records[0], &responsibilities[0], first, last)
                    __sync_lock_release(lock)
                    visited[group], left, misses = 1, left - 1, 0
                else:
                    misses += 1
                    if misses % groups == 0:
                        sched_yield()
                group = group + 1 if group + 1 < groups else 0

            for place in range(tile.documents):
                for lane in range(lanes):
                    at = tile.first_lane + place * lanes + lane
                    count = (<i32*>&scratch[(3 * place + 2) * lanes])[lane]
                    document_counts[at] = count
                    topic_sums[lane_topics[at]] += count
    return new_totals, log_sum


def publish(
    cells, float[::1] table, float[::1] earlier, float beta, float momentum, float scale, i64 start, i64 stop
):
    """Turns these words' sums, plus beta, into the floats that the next sweep reads, and clears the sums."""
    cdef const i64[::1] first_line = cells.first_line
    cdef const i32[::1] width = cells.width
    cdef i64 word, line, copy, lane
    cdef i64[LANES] total
    cdef float[LANES] rounded_total
    cdef floats counts
    cdef float* row
    with nogil:
        for word in range(start, stop):
            if first_line[word + 1] - first_line[word] == width[word]:
                for line in range(first_line[word], first_line[word + 1]):
                    row = &table[line * ROW]
                    counts = to_floats(load_ints(row + LANES))
                    store(row, look_ahead(counts, &earlier[line * LANES], momentum, scale) + splat(beta))
                    store_ints(row + LANES, splat_int(0))
                continue
            for line in range(first_line[word], first_line[word] + width[word]):
                for lane in range(LANES):
                    total[lane] = 0
                copy = line
                while copy < first_line[word + 1]:
                    for lane in range(LANES):
                        total[lane] += (<i32*>&table[copy * ROW + LANES])[lane]
                    copy += width[word]
                for lane in range(LANES):
                    rounded_total[lane] = <float>total[lane]
                counts = look_ahead(load(rounded_total), &earlier[line * LANES], momentum, scale)
                while copy > line:
                    copy -= width[word]
                    store(&table[copy * ROW], counts + splat(beta))
                    store_ints(&table[copy * ROW + LANES], splat_int(0))


def totals_ahead(float[::1] totals, float[::1] earlier, float momentum, float scale):
    """Moves the topics' totals on in place. There must be whole lines of them."""
    cdef i64 at
    for at in range(0, totals.shape[0], LANES):
        store(&totals[at], look_ahead(load(&totals[at]), &earlier[at], momentum, scale))
