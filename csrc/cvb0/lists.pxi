# Listed documents. Now and then one scouts: it also weighs every other topic that is open to it, and those
# that would get more of its tokens than a listed topic has take that one's lane.

cdef extern from * nogil:
    """
    #include "simd.h"
    /* Where eight lanes of a word lie from this one on, past the sums that follow every eight counts. */
    SIMD ints places_from(int32_t lane) {
        ints lanes = lane + (ints){0, 1, 2, 3, 4, 5, 6, 7};
        return lanes + (lanes & ~7);
    }
    """
    ints places_from(i32 lane)


cdef inline void find_group(Work* work, i64 group, i64 first_lane) noexcept nogil:
    """May write past the group's end, so groups must come in order."""
    cdef i64 first = work.first_topic[group], topic
    for topic in range(0, work.first_topic[group + 1] - first, 8):
        store_ints(work.place_of + first + topic, places_from(<i32>(first_lane + topic)))


cdef inline void find_topics(Work* work, i64 word) noexcept nogil:
    """Makes `place_of` say where in this word's lines each of its topics is."""
    cdef i64 cell, first_latent
    if word == work.found_word:
        return
    work.found_word, first_latent = word, work.first_topic[work.latent]
    for cell in range(work.cell_offsets[word], work.cell_offsets[word + 1]):
        find_group(work, work.cell_labels[cell], work.first_lane[cell])
    store_ints(work.place_of + first_latent, places_from(0))
    work.place_of[work.padding] = 0


cdef i64 enlist_scout(Work* work, const i32* labels, i64 count, i64 lanes, i64 at) noexcept nogil:
    """Lays out a document's open topics from `at` on, if it has no lanes for all. Returns their end."""
    cdef i64 first_latent = work.first_topic[work.latent], end = at, label, topic
    cdef i64 open_topics = work.padding - first_latent
    for label in range(count):
        open_topics += work.first_topic[labels[label] + 1] - work.first_topic[labels[label]]
    if open_topics <= lanes:
        return at
    for topic in range(first_latent, first_latent + work.latent_lines * LANES):
        work.candidates[end], end = <i32>min(topic, work.padding), end + 1
    for label in range(count):
        for topic in range(work.first_topic[labels[label]], work.first_topic[labels[label] + 1]):
            work.candidates[end], end = <i32>topic, end + 1
    while end % LANES:
        work.candidates[end], end = <i32>work.padding, end + 1
    memset(work.scores + at, 0, (end - at) * sizeof(i32))
    return end


cdef inline void scout(
    Work* work, i64 place, i64 word, const float* row, float factor, i32 tokens
) noexcept nogil:
    """Adds to each candidate's score what it would get of an entry if the document had no count of it."""
    cdef i64 first = work.first_candidate[place], end = work.first_candidate[place + 1], line, lane, at
    if first == end:
        return
    cdef const float* latent_floors = work.floors + work.first_topic[work.latent]
    cdef const u32* topics
    cdef u32[LANES] places
    cdef floats beta = splat(work.beta), times = splat(factor * tokens), most = splat(work.scale * tokens)
    cdef floats weight
    cdef i32* scores = work.scores
    for line in range(work.latent_lines):
        weight = (load(row + line * ROW) + beta) * load(latent_floors + line * LANES)
        add_to_ints(scores + first + line * LANES, truncated(lesser(weight * times, most)))
    find_topics(work, word)
    for at in range(first + work.latent_lines * LANES, end, 8):
        topics = <const u32*>work.candidates + at
        for lane in range(LANES):
            places[lane] = work.place_of[topics[lane]]
        weight = (gather(row, places) + beta) * gather(work.floors, topics)
        add_to_ints(scores + at, truncated(lesser(weight * times, most)))


cdef void relist(Work* work, i64 place, i32* topics, const i32* counts, i64 lanes) noexcept nogil:
    """A newcomer takes over its lane's count, so the document keeps all its tokens."""
    cdef i32* values = <i32*>work.weights
    cdef i64 lane, at, lowest
    for lane in range(lanes):
        values[lane], work.places[lane] = counts[lane], topics[lane]
        work.is_listed[topics[lane]] = True
    lowest = lowest_lane(values, lanes)
    for at in range(work.first_candidate[place], work.first_candidate[place + 1]):
        if work.scores[at] > values[lowest] and not work.is_listed[work.candidates[at]]:
            lowest = offer(topics, values, lanes, lowest, work.candidates[at], work.scores[at])
    for lane in range(lanes):
        work.is_listed[work.places[lane]] = False
