"""Fills the tiles that tile.pxd describes, and gives their documents topics and counts."""

import numpy as np

from rng cimport next_below, stream_of
from scalars cimport i32, i64, u16, u32, u64
from table cimport LINE, find_cell
from tile cimport BATCH, PLACE_BITS, RUN_TOKENS, Cut, Tile, code_of, offer

cdef extern from *:
    i64 __sync_fetch_and_add(i64* counter, i64 amount) nogil
    void __builtin_prefetch(const void* address) nogil

cdef enum:
    NEAR = 16  # cells; so many fill a cache line

ctypedef fused Key:
    u32
    u64

# A word gets a copy of its lines for each so many tokens, so that no sum can pass 31 bits.
TOKENS_PER_COPY = RUN_TOKENS
MOST_DOCUMENTS = 1 << PLACE_BITS  # in a tile


cdef class Filler:
    cdef const i32[::1] words, labels, cell_labels, width, rank_of, ranked_words
    cdef const i64[::1] word_offsets, label_offsets, order, cell_offsets, first_topic, first_line, first_ranks
    cdef const u32[::1] first_lane
    cdef i64[::1] placed  # tokens of each word
    cdef i64 latent_lines
    cdef double per_label

    def __init__(self, corpus, cells, order, ranked_words, first_ranks):
        """Entries follow the order of `ranked_words`, in which the groups begin at `first_ranks`."""
        self.words, self.word_offsets, self.order = corpus.words, corpus.word_offsets, order
        self.labels, self.label_offsets = corpus.labels, corpus.label_offsets
        self.cell_offsets, self.cell_labels, self.first_lane = cells.offsets, cells.labels, cells.first_lane
        self.first_topic, self.first_line, self.width = cells.first_topic, cells.first_line, cells.width
        self.latent_lines, self.first_ranks = cells.latent_lines, first_ranks
        self.per_label = 1.0 / max(len(cells.narrow), 1)
        self.placed = np.zeros(len(ranked_words), np.int64)
        rank_of = np.empty_like(ranked_words)
        rank_of[ranked_words] = np.arange(len(ranked_words))
        self.ranked_words, self.rank_of = ranked_words, rank_of

    def fill(self, i64[::1] description, i64[:, ::1] cuts):
        """Sets one tile's cuts. Returns its records and heads, which its description now points to."""
        cdef Tile* tile = <Tile*>&description[0]
        cdef i64 place, document, tokens = 0
        for place in range(tile.documents):
            document = self.order[tile.first_document + place]
            tokens += self.word_offsets[document + 1] - self.word_offsets[document]
        if self.rank_of.shape[0] << tile.place_bits <= 2**32:  # short keys sort twice as fast
            return fill[u32](self, tile, <Cut*>&cuts[0, 0], np.empty(tokens, np.uint32))
        return fill[u64](self, tile, <Cut*>&cuts[0, 0], np.empty(tokens, np.uint64))

    cdef inline i64 line_for(self, i64 word, i64 tokens) noexcept nogil:
        """Which copy a run lands in depends on the threads' timing, but the copies' sum does not."""
        cdef i64 line = self.first_line[word]
        if self.first_line[word + 1] - line > self.width[word]:
            line += __sync_fetch_and_add(&self.placed[word], tokens) // RUN_TOKENS * self.width[word]
        return line

    cdef inline i64 cell_of(self, i64 word, i32 label) noexcept nogil:
        """Looks first where it would be among evenly spread labels, which saves most reads from memory."""
        cdef i64 first = self.cell_offsets[word], end = self.cell_offsets[word + 1]
        cdef i64 guess = first + <i64>(label * self.per_label * (end - first))
        cdef i64[2] near = [max(guess - NEAR, first), min(guess + NEAR, end)]
        __builtin_prefetch(&self.first_lane[guess])
        if self.cell_labels[near[0]] <= label <= self.cell_labels[near[1] - 1]:
            return find_cell(near, &self.cell_labels[0], 0, label)
        return find_cell(&self.cell_offsets[0], &self.cell_labels[0], word, label)


cdef fill(Filler self, Tile* tile, Cut* cuts, Key[::1] keys):
    cdef i64 bits = tile.place_bits, tokens = keys.shape[0], place, document, token, at = 0
    cdef i64 fields = 1 if tile.listed else 1 + tile.lines - self.latent_lines
    # For each of a document's lines of labels: the label, and the line's number in it.
    cdef i32[:, :, ::1] lines = np.empty((tile.documents, fields, 2), np.int32)
    cdef i64 field, label, line
    with nogil:
        for place in range(tile.documents):
            document, field = self.order[tile.first_document + place], 1
            for token in range(self.word_offsets[document], self.word_offsets[document + 1]):
                keys[at] = <Key>self.rank_of[self.words[token]] << bits | <Key>place
                at += 1
            token = self.label_offsets[document]
            while field < fields:
                label, token = self.labels[token], token + 1
                for line in range((self.first_topic[label + 1] - self.first_topic[label] + LINE - 1) // LINE):
                    lines[place, field, 0], lines[place, field, 1], field = <i32>label, <i32>line, field + 1
    keys.base.sort()

    # Sweeps look ahead by two batches.
    record_array = np.empty((tokens + 2 * BATCH) * fields, np.uint16)
    head_array = np.empty((min(tokens, self.rank_of.shape[0]) + tokens // RUN_TOKENS) * 2, np.uint32)
    cdef u16[::1] records = record_array
    cdef u32[::1] heads = head_array
    cdef i32[:, ::1] found = np.full((self.first_topic.shape[0], 2), -1, np.int32)  # a word, its label's line
    cdef i64 most_tokens = 1 << (15 - bits), group = 0, entries = 0, runs = 0, start = 0, stop, end, rank
    cdef i32 word
    cdef bint begins
    with nogil:
        while True:
            rank = keys[start] >> bits if start < tokens else self.rank_of.shape[0]
            while group < self.first_ranks.shape[0] and self.first_ranks[group] <= rank:
                cuts[group], group = Cut(entries, runs), group + 1
            if start == tokens:
                break
            word, end, begins = self.ranked_words[rank], start + 1, True
            while end < tokens and keys[end] >> bits == <Key>rank and end - start < RUN_TOKENS:
                end += 1
            heads[runs << tile.listed] = <u32>self.line_for(word, end - start)
            heads[(runs << tile.listed) + 1] = word
            runs += 1
            while start < end:
                place, stop = keys[start] & ((1 << bits) - 1), start + 1
                while stop < end and keys[stop] == keys[start] and stop - start < most_tokens:
                    stop += 1
                records[entries * fields] = code_of(begins, place, stop - start, bits)
                for field in range(1, fields):
                    label = lines[place, field, 0]
                    if found[label, 0] != word:
                        at = self.cell_of(word, <i32>label)
                        found[label, 0], found[label, 1] = word, self.first_lane[at] // LINE
                    records[entries * fields + field] = <u16>(found[label, 1] + lines[place, field, 1])
                entries, start, begins = entries + 1, stop, False
    record_array[entries * fields : (entries + 2 * BATCH) * fields] = 0
    kept = record_array[: (entries + 2 * BATCH) * fields].copy(), head_array[: runs << tile.listed].copy()
    tile.records, tile.heads = kept[0].ctypes.data, kept[1].ctypes.data
    return kept


def seat(
    tiles,
    problem,
    i32[::1] lane_counts,
    const i64[::1] largest,
    const i64[::1] rarity,
    rows,
    move,
    i64 start,
    i64 stop,
):
    """Gives the documents of these tiles their lanes' topics and counts; listed ones keep the greatest.

    A topic's count is random, between a quarter of its `largest` and all of it, though only one in its
    `rarity` gets so much and the others a thousandth. The counts in the documents' `rows` are added, in the
    topics that `move` takes them to.
    """
    cdef const i64[:, ::1] descriptions = tiles.descriptions
    cdef const i64[::1] order = tiles.order, first_topic = tiles.layout.offsets
    cdef const i64[::1] label_offsets = problem.corpus.label_offsets, row_offsets
    cdef const i32[::1] labels = problem.corpus.labels, row_topics, row_counts, first, second
    cdef i32[::1] lane_topics = tiles.lane_topics, carried = np.zeros(largest.shape[0] + 1, np.int32)
    cdef bint moving = move is not None
    if moving:
        row_offsets, row_topics, row_counts = rows.offsets, rows.columns, rows.values
        first, second = move.first, move.second
    cdef u64 seed = problem.settings.random_seed % 2**64, stream
    cdef i64 first_document = problem.first_document, latent = tiles.layout.latent
    cdef i64 number, place, document, lanes, lane, lowest, at, group, topic
    cdef i32 padding = largest.shape[0], count, half
    cdef const Tile* tile
    cdef i32* topics
    cdef i32* counts
    with nogil:
        for number in range(start, stop):
            tile = <const Tile*>&descriptions[number, 0]
            lanes = tile.lines * LINE
            for place in range(tile.documents):
                document, at = order[tile.first_document + place], tile.first_lane + place * lanes
                topics, counts, lowest = &lane_topics[at], &lane_counts[at], 0
                for lane in range(lanes):
                    topics[lane], counts[lane] = padding, -1
                if moving:  # a dropped topic goes to -1, and so to the first of `carried`, which none reads
                    for at in range(row_offsets[document], row_offsets[document + 1]):
                        topic, count = row_topics[at], row_counts[at]
                        half = count // 2 if second[topic] >= 0 else 0
                        carried[first[topic] + 1] += count - half
                        carried[second[topic] + 1] += half
                stream, lane = stream_of(seed, 0, first_document + document), 0
                for at in range(label_offsets[document] - 1, label_offsets[document + 1]):
                    group = latent if at < label_offsets[document] else labels[at]
                    for topic in range(first_topic[group], first_topic[group + 1]):
                        count = <i32>(largest[topic] - next_below(&stream, largest[topic] * 3 // 4))
                        if rarity[topic] > 1 and next_below(&stream, rarity[topic]):
                            count //= 1000
                        count += carried[topic + 1]
                        if tile.listed:
                            lowest = offer(topics, counts, lanes, lowest, <i32>topic, count)
                        else:
                            topics[lane], counts[lane], lane = <i32>topic, count, lane + 1
                    lane = (lane + LINE - 1) // LINE * LINE
                for lane in range(lanes):
                    counts[lane] = max(counts[lane], 0)
                if moving:
                    for at in range(row_offsets[document], row_offsets[document + 1]):
                        carried[first[row_topics[at]] + 1] = carried[second[row_topics[at]] + 1] = 0


def document_rows(tiles, const i32[::1] lane_counts, const i64[::1] places):
    """Sparse rows (offsets, topics, counts) of the documents with these places in the order; -1 for none."""
    cdef const i64[::1] first_lane = tiles.first_lane
    cdef const i32[::1] lane_topics = tiles.lane_topics
    cdef i64 row, lane, found = 0
    for row in range(places.shape[0]):
        if places[row] >= 0:
            found += first_lane[places[row] + 1] - first_lane[places[row]]
    result = np.zeros(len(places) + 1, np.int64), np.empty(found + 1, np.int32), np.empty(found + 1, np.int32)
    cdef i64[::1] offsets = result[0]
    cdef i32[::1] topics = result[1], counts = result[2]
    with nogil:
        found = 0
        for row in range(places.shape[0]):
            if places[row] >= 0:
                for lane in range(first_lane[places[row]], first_lane[places[row] + 1]):
                    topics[found], counts[found] = lane_topics[lane], lane_counts[lane]
                    found += counts[found] != 0
            offsets[row + 1] = found
    return result[0], result[1][:found], result[2][:found]
