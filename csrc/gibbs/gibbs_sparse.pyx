"""Exact collapsed Gibbs sampling that costs only the topics which a document is using.

Tokens are visited word by word, so no table of word counts exists. With the current word's probability
q_k = (n_kw + beta) / (n_k + V beta), a token's weights are n_dk q_k, over the document's short list of
topics, plus alpha_k q_k, whose sums are kept up to date.
"""

import numpy as np

from assigned cimport Assigned, assign, assigned_in, topic_at
from choice cimport (
    Product,
    at_most,
    bits_of,
    equal,
    first_of,
    gather_masked,
    int_in_lane,
    is_single,
    log_of,
    lowest_bit,
    multiply,
    next_share,
    scan_lanes,
    shifted_right,
    slot_at,
)
from rng cimport next_uniform, stream_of
from scalars cimport i32, i64, u32, u64
from simd cimport floats, ints, load_ints, prefetch, splat, splat_int, store, to_floats
from table cimport LINE

include "gibbs_factors.pxi"

cdef enum:
    AHEAD = 8  # tokens between a prefetch and its use

# A document's list has an entry, tokens << topic_bits | topic, for each topic in use. It fills whole lines;
# a spare entry has no tokens and the topic one past the last.
cdef struct List:
    u32 first_line
    u32 size

cdef struct Range:
    i32 start
    i32 stop


cdef class Sparse:
    cdef const i64[::1] word_offsets, label_offsets, word_starts, first_topic
    cdef const i32[::1] labels, topic_groups
    cdef i32[::1] places  # where each token of the corpus lies in word order
    cdef i32[::1] documents  # of each token in word order
    cdef u32[:, ::1] list_array
    cdef u32[::1] entries
    cdef object topic_arrays
    cdef Assigned topics, by_word
    cdef int topic_bits, block_bits
    cdef i64 most_lines

    def __init__(self, corpus, layout, topics, by_word, word_starts, first_lines, entries):
        """Fills `by_word` with `topics` in word order. A list needs room for one spare entry."""
        self.word_offsets, self.labels = corpus.word_offsets, corpus.labels
        self.label_offsets, self.word_starts = corpus.label_offsets, word_starts
        self.first_topic, self.topic_groups = layout.offsets, layout.topic_groups
        self.topic_arrays = topics, by_word
        self.topics, self.by_word = assigned_in(topics), assigned_in(by_word)
        self.topic_bits = layout.num_topics.bit_length()
        self.block_bits = int(layout.sizes.max()).bit_length() // 2
        self.entries, self.most_lines = entries, np.diff(first_lines).max()
        self.list_array = np.repeat(first_lines.astype(np.uint32)[:, None], 2, axis=1)
        self.places = np.empty(len(topics), np.int32)
        self.documents = np.zeros(len(topics) + 2 * AHEAD, np.int32)
        cdef const i32[::1] words = corpus.words
        cdef i64[::1] ends = word_starts.copy()
        cdef i64 document, token, place
        with nogil:
            for document in range(self.word_offsets.shape[0] - 1):
                for token in range(self.word_offsets[document], self.word_offsets[document + 1]):
                    place = ends[words[token]]
                    ends[words[token]] += 1
                    self.places[token], self.documents[place] = place, document
                    assign(self.by_word, place, topic_at(self.topics, token))

    def collect(self, i64 start, i64 stop):
        """Copies these documents' topics back to corpus order, and makes their lists afresh from them."""
        cdef u32 spare = self.topic_groups.shape[0], topic
        cdef u32[::1] counts = np.zeros(spare, np.uint32)
        cdef List* lists = <List*>&self.list_array[0, 0]
        cdef i64 document, token, size, at, room
        cdef u32* entries
        cdef Assigned topics = self.topics, by_word = self.by_word
        cdef const i32* places = &self.places[0]
        with nogil:
            for token in range(self.word_offsets[start], self.word_offsets[stop]):
                assign(topics, token, topic_at(by_word, places[token]))
            for document in range(start, stop):
                entries, size = &self.entries[0] + <i64>lists[document].first_line * LINE, 0
                for token in range(self.word_offsets[document], self.word_offsets[document + 1]):
                    topic = entries[size] = topic_at(topics, token)
                    size += counts[topic] == 0
                    counts[topic] += 1
                for at in range(size):
                    topic = entries[at]
                    entries[at] = counts[topic] << self.topic_bits | topic
                    counts[topic] = 0
                room = <i64>(lists[document + 1].first_line - lists[document].first_line) * LINE
                for at in range(size, room):
                    entries[at] = spare
                lists[document].size = size

    def sweep(
        self,
        const i64[::1] words,
        i32 first_document,
        i32 stop_document,
        const double[::1] alpha,
        double beta,
        i32[::1] totals,
        u64 seed,
        u64 number,
    ):
        """Redraws these words' tokens in these documents; returns the sum of log(total weight)."""
        cdef Factors factors
        _room = make_factors(
            &factors, alpha, beta, self.word_starts.shape[0] - 1, totals, self.topic_groups, self.block_bits
        )
        cdef float[::1] running = np.empty(self.most_lines * LINE, np.float32)
        cdef Product likelihood = Product(1, 0)
        cdef i64 row, first, last, start, stop
        cdef Range own_documents = Range(first_document, stop_document)
        cdef u64 stream
        with nogil:
            for row in range(words.shape[0]):
                first, last = self.word_starts[words[row]], self.word_starts[words[row] + 1]
                start = first_from(&self.documents[0], first, last, first_document)
                stop = first_from(&self.documents[0], start, last, stop_document)
                if start < stop:
                    enter_word(&factors, self.by_word, first, last)
                    stream = stream_of(seed, number, start)
                    self.redraw(&factors, start, stop, own_documents, stream, &running[0], &likelihood)
                    leave_word(&factors, self.by_word, first, last)
        return log_of(likelihood)

    cdef void redraw(
        self,
        const Factors* shared,
        i64 start,
        i64 stop,
        Range own_documents,
        u64 stream,
        float* rows,
        Product* likelihood,
    ) noexcept nogil:
        cdef Factors factors = shared[0]
        cdef Assigned by_word = self.by_word
        cdef List* lists = <List*>&self.list_array[0, 0]
        cdef u32* all_entries = &self.entries[0]
        cdef const i32* documents = &self.documents[0]
        cdef i64 latent = self.first_topic.shape[0] - 2, token, line, lines, at, prior, slot, own_slot
        cdef int bits = self.topic_bits
        cdef u32 one = 1u << bits, spare = self.topic_groups.shape[0]
        cdef i32 old, new, document
        cdef ints held, own, own_lane, own_line
        cdef floats running, before, point
        cdef float listed, total, share
        cdef u32* entries
        cdef List* topics
        cdef u64 hits
        for token in range(start, stop):
            prefetch(&lists[within(documents[token + 2 * AHEAD], own_documents)])
            topics = &lists[within(documents[token + AHEAD], own_documents)]
            entries = all_entries + <i64>topics.first_line * LINE
            for line in range(3):
                prefetch(entries + 2 * LINE * line)
            document, old = documents[token], topic_at(by_word, token)
            topics = &lists[document]
            entries, lines = all_entries + <i64>topics.first_line * LINE, (topics.size + LINE - 1) // LINE
            shift(&factors, old, -1)

            running, own_lane, own_line = splat(0), splat_int(0), splat_int(0)
            for line in range(lines):
                held = load_ints(entries + line * LINE)
                own = equal(held & splat_int(one - 1), splat_int(old))
                own_lane = own_lane | own
                own_line = own_line - equal(own_lane, splat_int(0))
                running = running + to_floats(shifted_right(held, bits) + own) * gather_masked(
                    factors.chances, entries + line * LINE, one - 1
                )
                store(rows + line * LINE, running)
            own_slot = lowest_bit(bits_of(own_lane))
            own_slot += int_in_lane(own_line, own_slot) * LINE
            listed = first_of(scan_lanes(running, &before))
            prior = factors.group_masses[latent]
            if latent:
                for at in range(self.label_offsets[document], self.label_offsets[document + 1]):
                    prior += factors.group_masses[self.labels[at]]
            total = listed + <float>prior * factors.per_mass
            multiply(likelihood, total)

            while True:
                share = total * next_share(&stream)
                if share >= listed:
                    new = self.draw_by_prior(&factors, document, prior, &stream)
                    slot = slot_of(entries, lines, new, one - 1)
                    if slot < 0:
                        slot = topics.size
                        entries[slot] = new
                        topics.size += 1
                    break
                point = splat(share) - before
                hits = bits_of(at_most(splat(0), point) ^ at_most(running, point))
                if is_single(hits):
                    slot = slot_at(rows, lines, point, lowest_bit(hits))
                    new = entries[slot] & (one - 1)
                    break

            shift(&factors, new, 1)
            assign(by_word, token, new)
            entries[own_slot] -= one
            entries[slot] += one
            if entries[own_slot] < one:
                topics.size -= 1
                entries[own_slot] = entries[topics.size]
                entries[topics.size] = spare

    cdef inline i32 draw_by_prior(
        self, const Factors* factors, i32 document, i64 mass, u64* stream
    ) noexcept nogil:
        cdef i64 point = min(<i64>(next_uniform(stream) * mass), mass - 1)
        cdef i64 group = self.first_topic.shape[0] - 2, at = self.label_offsets[document] if group else 0
        while point >= factors.group_masses[group]:
            point -= factors.group_masses[group]
            group = self.labels[at]
            at += 1
        return topic_from(factors, self.first_topic[group], point)


cdef inline i32 within(i32 document, Range documents) noexcept nogil:
    """Prefetching another thread's document would take its list out of that thread's cache."""
    cdef bint inside = <u32>(document - documents.start) < <u32>(documents.stop - documents.start)
    return document if inside else documents.start


cdef inline i64 slot_of(const u32* entries, i64 lines, i32 topic, u32 mask) noexcept nogil:
    """Where a list has a topic, or -1."""
    cdef i64 line
    cdef u64 hits
    for line in range(lines):
        hits = bits_of(equal(load_ints(entries + line * LINE) & splat_int(mask), splat_int(topic)))
        if hits:
            return line * LINE + lowest_bit(hits)
    return -1


cdef inline i64 first_from(const i32* documents, i64 start, i64 stop, i32 document) noexcept nogil:
    """The first of these tokens that is not in an earlier document."""
    if start == stop or documents[start] >= document:
        return start
    if documents[stop - 1] < document:
        return stop
    cdef i64 middle
    while start < stop:
        middle = (start + stop) // 2
        if documents[middle] < document:
            start = middle + 1
        else:
            stop = middle
    return start
