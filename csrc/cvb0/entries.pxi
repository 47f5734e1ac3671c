# The update of a tile's entries. A word's count is n_kw, and its document's line has three rows to read.

cdef enum:
    # With T = n_k + V beta, they are (n_dk + alpha) / T, alpha / T and 1 / T. The fourth sums the new n_dk.
    AFFINITY = 0
    FLOOR = 8
    INVERSE = 16
    NEW_COUNT = 24
    DOCUMENT_LINE = 32
    STREAM_AHEAD = 1024  # numbers of 16 bits between a prefetch and its use
    LOG_UNIT = 65536

# A word's repeats in a document are mostly no fresh evidence, so this part of each counts as a token's own.
cdef float REPEAT = 0.75

cdef extern from * nogil:
    """
    #include "simd.h"
    SIMD ints tokens_in(ints codes, int place_bits) { return (codes >> (place_bits + 1)) + 1; }
    SIMD ints first_lanes(ints v, int32_t count) { return v & ((ints){0, 1, 2, 3, 4, 5, 6, 7} < count); }
    """
    ints tokens_in(ints codes, int place_bits)
    ints first_lanes(ints v, i32 count)

ctypedef struct Shape:
    i64 latent, labelled, listed  # lines of a whole document, or else of a listed one
    bint stored  # whether the entries keep their responsibilities

# The entries that are being updated.
ctypedef struct Batch:
    i64 size
    const u16* codes
    const u16* distances
    u16* responsibilities
    float** rows  # each one's word in the table
    u32* words
    float** documents


cdef inline i64 lines_of(Shape shape) noexcept nogil:
    return shape.latent + shape.labelled + shape.listed


cdef inline float* table_line(Batch batch, i64 entry, i64 line, Shape shape) noexcept nogil:
    if line >= shape.latent:
        line = batch.distances[entry * shape.labelled + line - shape.latent]
    return batch.rows[entry] + line * ROW


cdef inline floats word_counts(Work* work, Batch batch, i64 entry, i64 line, Shape shape) noexcept nogil:
    if shape.listed:
        return load(work.weights + (entry * shape.listed + line) * LANES)
    return load(table_line(batch, entry, line, shape))


cdef inline floats weight_of(
    floats count, const float* document, floats own, floats beta, bint is_exact
) noexcept nogil:
    """(n_kw - own + beta) (n_dk - own + alpha) / (n_k - own + V beta).

    The own share in the divisor counts to first order, and not at all where it is only an estimate.
    """
    cdef floats part = own * load(document + INVERSE)
    cdef floats of_word = greater(count - own, splat(0)) + beta
    cdef floats of_document = greater(load(document + AFFINITY) - part, load(document + FLOOR))
    return (of_word * (part + splat(1)) if is_exact else of_word) * of_document


cdef inline void normalise(Work* work, Batch batch, const float* sums, float* factors) noexcept nogil:
    cdef i64 entry
    for entry in range(0, batch.size, 8):
        store(factors + entry, splat(work.scale) / sum_rows(sums + entry * LANES))


cdef inline void fetch(Work* work, Batch batch, Batch following, Shape shape) noexcept nogil:
    """Copies the counts of listed topics to where their weights will be, and notes where each came from."""
    cdef i64 lanes = shape.listed * LANES, entry, line, lane
    cdef const i32* topics
    cdef const i32* next_topics
    cdef const u32* place_of = work.place_of
    cdef u32* places = work.places
    cdef float* counts = work.weights
    cdef const float* row
    cdef u32 place
    for entry in range(batch.size):
        find_topics(work, batch.words[entry])
        topics, row = work.tile_topics + place_in(batch.codes[entry]) * lanes, batch.rows[entry]
        next_topics = work.tile_topics + place_in(following.codes[entry]) * lanes
        for line in range(shape.listed):
            prefetch(next_topics + line * LANES)
            for lane in range(LANES):
                place = place_of[topics[lane]]
                places[lane], counts[lane] = place, row[place]
            topics, places, counts = topics + LANES, places + LANES, counts + LANES


cdef inline void estimate(Work* work, Batch batch, float* sums, float* factors, Shape shape) noexcept nogil:
    """An entry that keeps no responsibilities takes its own to be n_kw times its affinity, normalised."""
    cdef i64 entry, line
    cdef floats total
    for entry in range(batch.size):
        total = splat(1e-20)  # a word may have no count in these topics
        for line in range(lines_of(shape)):
            total += word_counts(work, batch, entry, line, shape) * load(
                batch.documents[entry] + line * DOCUMENT_LINE + AFFINITY
            )
        store(sums + entry * LANES, total)
    normalise(work, batch, sums, factors)


cdef inline void weigh(
    Work* work, Batch batch, Batch following, float* sums, const float* factors, Shape shape
) noexcept nogil:
    """`factors` scale the own shares. Meanwhile the following batch's lines are brought into the cache."""
    cdef i64 lines = lines_of(shape), entry, line, at
    cdef float* weights = work.weights
    cdef const float* document
    cdef floats beta = splat(work.beta), count, own, weight, total
    for entry in range(batch.size):
        total = splat(0)
        for line in range(lines):
            at, document = (entry * lines + line) * LANES, batch.documents[entry] + line * DOCUMENT_LINE
            if shape.listed:
                prefetch(following.documents[entry] + line * DOCUMENT_LINE)
                prefetch(following.documents[entry] + line * DOCUMENT_LINE + INVERSE)
            else:
                prefetch(table_line(following, entry, line, shape))
            count = word_counts(work, batch, entry, line, shape)
            if shape.stored:
                if line % 4 == 0:
                    prefetch(batch.responsibilities + at + 2 * STREAM_AHEAD)
                own = to_floats(load_shorts(batch.responsibilities + at)) * splat(factors[entry])
            else:
                own = count * (load(document + AFFINITY) * splat(factors[entry]))
            weight = weight_of(count, document, own, beta, shape.stored)
            store(weights + at, weight)
            total += weight
        store(sums + entry * LANES, total)


cdef inline void add(
    Work* work, Batch batch, const i32* tokens, const float* factors, Shape shape
) noexcept nogil:
    """Adds each entry's new responsibilities to its word's sums and its document's.

    Those that are stored are one token's. The others' `factors` are for all their tokens.
    """
    cdef i64 lines = lines_of(shape), entry, line, lane, at
    cdef float* weights = work.weights
    cdef const u32* places = work.places
    cdef float* row
    cdef float* document
    cdef bint damped = shape.stored and work.damped
    cdef floats factor, exact
    cdef ints share, times
    for entry in range(batch.size):
        factor, times = splat(factors[entry]), splat_int(tokens[entry])
        document = batch.documents[entry]
        for line in range(lines):
            at = (entry * lines + line) * LANES
            exact = load(weights + at) * factor
            if damped:
                exact = (exact + to_floats(load_shorts(batch.responsibilities + at))) * splat(0.5)
            share = rounded(exact)
            if shape.stored:
                store_shorts(batch.responsibilities + at, share)
                share = share * times
            add_to_ints(document + line * DOCUMENT_LINE + NEW_COUNT, share)
            if shape.listed:
                store_ints(weights + at, share)
            else:
                add_to_ints(table_line(batch, entry, line, shape) + LANES, share)
    if shape.listed:
        for entry in range(batch.size):
            row = batch.rows[entry] + LANES
            for line in range(lines):
                for lane in range(LANES):
                    (<i32*>row)[places[lane]] += (<i32*>weights)[lane]
                places, weights = places + LANES, weights + LANES


cdef inline i64 locate(
    Work* work, const Tile* tile, Batch batch, i64 size, i64 head, Shape shape
) noexcept nogil:
    """Finds the words and documents of so many entries. Returns the last one's head."""
    cdef const u32* heads = <const u32*>tile.heads
    cdef i64 entry
    cdef float* table = work.table
    cdef float* documents = work.documents
    cdef u16 code
    for entry in range(size):
        code = batch.codes[entry]
        head += begins_run(code)
        batch.rows[entry] = table + <i64>heads[2 * head if shape.listed else head] * ROW
        batch.documents[entry] = documents + place_in(code) * lines_of(shape) * DOCUMENT_LINE
        if shape.listed:
            batch.words[entry] = heads[2 * head + 1]
    return head


cdef inline i64 update_entries(
    Work* work, const Tile* tile, Cut start, i64 entries, u16* responsibilities, Shape shape
) noexcept nogil:
    """Returns the sum over tokens of the log of their weights' total, in LOG_UNITs."""
    cdef i64 lines = lines_of(shape), log_sum = 0, entry
    cdef i64 size = BATCH if lines <= 3 else BATCH // 2 if lines <= 8 else BATCH // 4  # to stay in the cache
    cdef float* rows[2 * BATCH]
    cdef float* documents[2 * BATCH]
    cdef u32[2 * BATCH] words
    cdef float[BATCH * LANES] sums
    cdef float[BATCH] factors
    cdef i32[BATCH] tokens
    cdef i32[LANES] logs
    cdef const u16* codes = <const u16*>tile.codes + start.entry
    cdef const u16* distances = <const u16*>tile.distances + start.entry * shape.labelled
    cdef Batch batch = Batch(0, codes, distances, responsibilities, &rows[0], &words[0], &documents[0])
    cdef Batch following = Batch(0, NULL, NULL, NULL, &rows[BATCH], &words[BATCH], &documents[BATCH])
    cdef i64 head = locate(work, tile, batch, size, start.head - 1, shape)
    cdef floats factor
    cdef ints times, log_sums
    for entry in range(size):
        store(&sums[entry * LANES], splat(1))

    while entries > 0:
        batch.size = min(entries, size)
        following.codes, following.distances = batch.codes + size, batch.distances + size * shape.labelled
        following.responsibilities = batch.responsibilities + size * lines * LANES * shape.stored
        prefetch(batch.codes + STREAM_AHEAD)
        for entry in range(0, size * shape.labelled, 32):
            prefetch(batch.distances + entry + STREAM_AHEAD)
        head = locate(work, tile, following, size, head, shape)
        if shape.listed:
            fetch(work, batch, following, shape)
        if not shape.stored:
            estimate(work, batch, sums, factors, shape)
        for entry in range(0, batch.size, 8):
            times = tokens_in(load_shorts(batch.codes + entry), PLACE_BITS)
            store_ints(&tokens[entry], first_lanes(times, <i32>(batch.size - entry)))
            factor = to_floats(times) * splat(REPEAT) + splat(1 - REPEAT)
            store(&factors[entry], factor if shape.stored else factor * load(&factors[entry]))
        weigh(work, batch, following, sums, factors, shape)
        normalise(work, batch, sums, factors)
        if shape.listed and work.has_scouts:
            for entry in range(batch.size):
                scout(
                    work,
                    place_in(batch.codes[entry]),
                    batch.words[entry],
                    batch.rows[entry],
                    factors[entry],
                    tokens[entry],
                )
        log_sums = splat_int(0)
        for entry in range(0, batch.size, 8):
            times, factor = load_ints(&tokens[entry]), load(&factors[entry])
            log_sums = log_sums + times * truncated(logarithm(factor) * splat(LOG_UNIT))
            if not shape.stored:
                store(&factors[entry], factor * to_floats(times))
        store_ints(logs, log_sums)
        for entry in range(LANES):
            log_sum -= logs[entry]
        add(work, batch, tokens, factors, shape)
        batch, following, entries = following, batch, entries - size
    return log_sum


cdef inline i64 update_shape(
    Work* work, const Tile* tile, Cut start, i64 entries, u16* own, bint stored
) noexcept nogil:
    """Calls a copy of the loop that was compiled for this tile's shape, if there is one."""
    cdef i64 latent = work.latent_lines, labelled = tile.lines - latent
    if tile.listed:
        return update_entries(work, tile, start, entries, own, Shape(0, 0, max(tile.lines, 1), stored))
    if latent == 1 and labelled == 1:
        return update_entries(work, tile, start, entries, own, Shape(1, 1, 0, stored))
    if latent == 1 and labelled == 2:
        return update_entries(work, tile, start, entries, own, Shape(1, 2, 0, stored))
    if latent == 1 and labelled == 3:
        return update_entries(work, tile, start, entries, own, Shape(1, 3, 0, stored))
    if labelled == 0:
        return update_entries(work, tile, start, entries, own, Shape(latent, 0, 0, stored))
    return update_entries(work, tile, start, entries, own, Shape(latent, labelled, 0, stored))
