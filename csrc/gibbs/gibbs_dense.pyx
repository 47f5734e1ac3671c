"""Collapsed Gibbs sampling that weighs every open topic: Eq. 3 of Ramage, Manning and Dumais (2011)."""

import numpy as np

from assigned cimport Assigned, assign, assigned_in, topic_at
from births cimport Births
from choice cimport (
    Product,
    at_most,
    bits_of,
    either,
    first_lanes,
    first_of,
    gather_ints,
    int_in_lane,
    is_single,
    log_of,
    lowest_bit,
    multiply,
    next_share,
    ones_where,
    only_lane,
    scan_lanes,
    slot_at,
)
from cpython.pycapsule cimport PyCapsule_GetPointer
from rng cimport stream_of
from scalars cimport i32, i64, u8, u16, u32, u64
from simd cimport (
    add_to_ints,
    floats,
    ints,
    load,
    load_ints,
    prefetch,
    splat,
    splat_int,
    store,
    store_ints,
    to_floats,
)
from table cimport LINE, find_cell

include "gibbs_tokens.pxi"


cdef class Dense:
    """The count table and the tokens' topics, which its methods change in place."""

    cdef const i32[::1] words, labels, cell_labels
    cdef const i64[::1] word_offsets, label_offsets, first_topic, first_line, cell_offsets
    cdef const i64[::1] wide_starts, narrow_starts, slot_starts
    cdef const u32[::1] first_lane
    cdef const u8[::1] narrow
    cdef u16[::1] wide_cells
    cdef u32[::1] narrow_lanes
    cdef u32[:, ::1] table
    cdef float[::1] slot_counts
    cdef object topic_array
    cdef Assigned topics
    cdef i64 most_slots, longest

    def __init__(self, corpus, cells, table, topics, wide_starts, narrow_starts, slot_starts):
        """The starts are documents' offsets among (token, wide label), (token, narrow topic) and slots."""
        self.words, self.word_offsets = corpus.words, corpus.word_offsets
        self.labels, self.label_offsets = corpus.labels, corpus.label_offsets
        self.cell_offsets, self.cell_labels, self.first_lane = cells.offsets, cells.labels, cells.first_lane
        self.first_topic, self.first_line, self.narrow = cells.first_topic, cells.first_line, cells.narrow
        self.table, self.topic_array, self.topics = table, topics, assigned_in(topics)
        self.wide_starts, self.narrow_starts, self.slot_starts = wide_starts, narrow_starts, slot_starts
        self.slot_counts = np.zeros(slot_starts[len(corpus)] + 1, np.float32)
        self.wide_cells = np.zeros(wide_starts[len(corpus)] + 1, np.uint16)
        self.narrow_lanes = np.zeros(narrow_starts[len(corpus)] + LINE, np.uint32)
        self.most_slots, self.longest = np.diff(slot_starts).max(), corpus.lengths.max()

    def find_cells(self, const i32[::1] documents, const i32[::1] labels, const i64[::1] columns):
        """For pairs of a document and a label, best sorted by label, notes where each token's cell lies.

        A pair's column is its place among the document's wide labels, or among its narrow topics. Every pair
        with a token must have been seen before anything else is called.
        """
        cdef i64[:, ::1] latest = np.full((self.first_line.shape[0], 2), -1, np.int64)  # (label, first lane)
        cdef i64 pair, document, first, length, token, word, at, step, lane, size, cell
        cdef const i64* starts
        cdef i32 label
        with nogil:
            for pair in range(documents.shape[0]):
                document, label = documents[pair], labels[pair]
                first = self.word_offsets[document]
                length = self.word_offsets[document + 1] - first
                starts = &self.wide_starts[document]
                if self.narrow[label]:
                    starts = &self.narrow_starts[document]
                at, step = starts[0] + columns[pair], (starts[1] - starts[0]) // max(length, 1)
                size = self.first_topic[label + 1] - self.first_topic[label]
                for token in range(first, first + length):
                    word = self.words[token]
                    if latest[word, 0] != label:
                        cell = find_cell(&self.cell_offsets[0], &self.cell_labels[0], word, label)
                        latest[word, 0], latest[word, 1] = label, self.first_lane[cell]
                    if self.narrow[label]:
                        for lane in range(size):
                            self.narrow_lanes[at + lane] = <u32>(latest[word, 1] + lane)
                    else:
                        self.wide_cells[at] = <u16>(latest[word, 1] // LINE)
                    at += step

    def count(self, const i64[::1] documents):
        """Adds these documents' tokens to the table and to their own counts."""
        cdef Visit visit
        _room = self.make_room(&visit)
        cdef i64 row, token, slot
        cdef u32* word
        with nogil:
            for row in range(documents.shape[0]):
                if row + 1 < documents.shape[0]:
                    self.prefetch_document(documents[row + 1])
                for token in range(choose_tokens(&visit, self.lay_out(&visit, documents[row]), NULL, 0)):
                    prefetch_token(&visit, token + AHEAD, visit.wide_lines, NULL)
                    word = word_of(&visit, token)
                    slot = visit.topic_slot[topic_at(visit.topics, visit.first_token + token)]
                    visit.counts[slot] += 1
                    if slot < visit.wide_lines * LINE:
                        word = line_of(&visit, word, visit.wide_cells + token * visit.wide_labels, slot >> 3)
                        word[slot & 7] += 1
                    else:
                        slot -= visit.wide_lines * LINE
                        word[visit.narrow_lanes[token * visit.narrow_topics + slot]] += 1

    def sweep(
        self,
        const i64[::1] documents,
        float[::1] alpha,
        double beta,
        i32[::1] totals,
        u64 seed,
        u64 number,
        const u8[::1] word_groups=None,
        u8 group=0,
        births=None,
        i64 resume=0,
    ):
        """Redraws these documents' tokens, or only those whose word is in `group`.

        Returns the sum of the logarithms of the tokens' total weights, and None. If `births` (see births.pxd)
        ends the sweep, the second is (row, token): call again with `documents[row:]` and `resume=token`.
        """
        cdef Visit visit
        _room = self.make_room(&visit)
        cdef Births* hook = NULL if births is None else <Births*>PyCapsule_GetPointer(births, "births")
        cdef const u8* groups = NULL
        if word_groups is not None:
            groups = &word_groups[0]
        cdef float all_beta = beta * (self.first_line.shape[0] - 1)
        cdef i64 row = 0, length, at = 0, stop
        cdef i32 topic
        cdef bint going = True
        visit.beta, visit.likelihood = beta, Product(1, 0)
        visit.watched = hook.watched if hook else NULL
        with nogil:
            while going and row < documents.shape[0]:
                if row + 1 < documents.shape[0]:
                    self.prefetch_document(documents[row + 1])
                length = self.lay_out(&visit, documents[row])
                visit.stream = stream_of(seed, number + (<u64>group << 32), documents[row] + (resume << 32))
                stop = choose_tokens(&visit, length, groups, group)
                take_out(&visit, stop, &totals[0], all_beta)
                at, resume = resume, 0
                while going and at < stop:
                    load_alpha(&visit, &alpha[0])
                    at = sample_tokens(&visit, at, stop)
                    if at < stop:
                        topic = visit.slot_topic[visit.slots[at]]
                        going = hook.on_birth(hook.context, topic, &alpha[0], &visit.stream)
                        at += 1
                put_back(&visit, stop, &totals[0])
                row += going
        return log_of(visit.likelihood), None if going else (row, at)

    cdef inline void prefetch_document(self, i64 document) noexcept nogil:
        """Documents are not visited in the order in which they are stored."""
        cdef i64 first = self.word_offsets[document], length = self.word_offsets[document + 1] - first
        cdef i64 topic_bytes = 4 if self.topics.wide else 2, cells = self.wide_starts[document]
        cdef i64 slots = self.slot_starts[document]
        prefetch_bytes(&self.slot_counts[slots], 4 * (self.slot_starts[document + 1] - slots))
        prefetch_bytes(&self.words[first], 4 * length)
        prefetch_bytes(<char*>self.topics.values + first * topic_bytes, length * topic_bytes)
        prefetch_bytes(&self.wide_cells[cells], 2 * (self.wide_starts[document + 1] - cells))

    cdef object make_room(self, Visit* visit):
        """Points `visit` at new working space, which lasts as long as the result."""
        cdef i64 slots = self.most_slots, num_topics = self.first_topic[self.narrow.shape[0] + 1]
        cdef i32[::1] room = np.empty(7 * slots + num_topics + 2 * self.longest + AHEAD + 2 * LINE, np.int32)
        cdef i32* start = &room[0] + (-<size_t>&room[0] % 64) // 4
        visit.alpha, visit.others = <float*>start, <float*>(start + slots)
        visit.weights, visit.running = <float*>(start + 2 * slots), <float*>(start + 3 * slots)
        visit.slot_topic, visit.line_label = start + 4 * slots, start + 5 * slots
        visit.line_within, visit.topic_slot = start + 6 * slots, start + 7 * slots
        visit.slots = visit.topic_slot + num_topics
        visit.chosen = visit.slots + self.longest
        visit.table, visit.first_line, visit.topics = &self.table[0, 0], &self.first_line[0], self.topics
        return room

    cdef i64 lay_out(self, Visit* visit, i64 document) noexcept nogil:
        """Gives the document's topics their slots, and returns its length."""
        cdef i64 latent = self.narrow.shape[0], at, line, first, slot
        cdef i32 label
        slot = pad(visit, place(visit, 0, &self.first_topic[latent]))
        visit.latent_lines, visit.wide_labels = slot // LINE, 0
        for at in range(self.label_offsets[document], self.label_offsets[document + 1]):
            label = self.labels[at]
            if not self.narrow[label]:
                first = slot // LINE
                slot = pad(visit, place(visit, slot, &self.first_topic[label]))
                for line in range(first, slot // LINE):
                    visit.line_label[line], visit.line_within[line] = visit.wide_labels, line - first
                visit.wide_labels += 1
        visit.wide_lines = slot // LINE
        for at in range(self.label_offsets[document], self.label_offsets[document + 1]):
            if self.narrow[self.labels[at]]:
                slot = place(visit, slot, &self.first_topic[self.labels[at]])
        visit.narrow_topics = slot - visit.wide_lines * LINE
        visit.lines = pad(visit, slot) // LINE
        visit.first_token = self.word_offsets[document]
        visit.counts = &self.slot_counts[self.slot_starts[document]]
        visit.words = &self.words[visit.first_token]
        visit.wide_cells = &self.wide_cells[self.wide_starts[document]]
        visit.narrow_lanes = &self.narrow_lanes[self.narrow_starts[document]]
        return self.word_offsets[document + 1] - visit.first_token


cdef inline void prefetch_bytes(const void* start, i64 size) noexcept nogil:
    """The processor follows a longer run by itself."""
    cdef i64 at
    for at in range(0, min(size, 768), 64):
        prefetch(<const char*>start + at)


cdef inline i64 place(Visit* visit, i64 slot, const i64* bounds) noexcept nogil:
    """Puts the topics from `bounds[0]` up to `bounds[1]` in the next slots, and returns the slot after."""
    cdef i64 topic
    for topic in range(bounds[0], bounds[1]):
        visit.slot_topic[slot], visit.topic_slot[topic] = topic, slot
        slot += 1
    return slot


cdef inline i64 pad(Visit* visit, i64 slot) noexcept nogil:
    while slot % LINE:
        visit.slot_topic[slot] = -1
        slot += 1
    return slot


cdef inline i64 choose_tokens(Visit* visit, i64 length, const u8* word_groups, u8 group) noexcept nogil:
    cdef const i32* words = visit.words
    cdef i32* chosen = visit.chosen
    cdef i64 token, found = 0
    if word_groups == NULL:
        for token in range(length):
            chosen[token] = token
        found = length
    else:
        for token in range(length):
            chosen[found] = token
            found += word_groups[words[token]] == group
    for token in range(AHEAD):
        chosen[found + token] = chosen[found - 1] if found else 0
        prefetch_token(visit, token, visit.wide_lines, NULL)
    return found


cdef inline void take_out(Visit* visit, i64 chosen, i32* totals, float all_beta) noexcept nogil:
    """Finds the chosen tokens' slots, and takes the whole document out of the topics' totals."""
    cdef Assigned topics = visit.topics
    cdef i64 slot, at
    cdef i32 topic
    for at in range(chosen):
        visit.slots[at] = visit.topic_slot[topic_at(topics, visit.first_token + visit.chosen[at])]
    for slot in range(visit.lines * LINE):
        topic = visit.slot_topic[slot]
        visit.others[slot] = 1
        if topic >= 0:
            totals[topic] -= <i32>visit.counts[slot]
            visit.others[slot] = <float>totals[topic] + all_beta


cdef inline void put_back(const Visit* visit, i64 chosen, i32* totals) noexcept nogil:
    cdef Assigned topics = visit.topics
    cdef i64 slot, at
    for at in range(chosen):
        assign(topics, visit.first_token + visit.chosen[at], visit.slot_topic[visit.slots[at]])
    for slot in range(visit.lines * LINE):
        if visit.slot_topic[slot] >= 0:
            totals[visit.slot_topic[slot]] += <i32>visit.counts[slot]


cdef inline void load_alpha(Visit* visit, const float* alpha) noexcept nogil:
    cdef i64 slot
    for slot in range(visit.lines * LINE):
        visit.alpha[slot] = alpha[visit.slot_topic[slot]] if visit.slot_topic[slot] >= 0 else 0
