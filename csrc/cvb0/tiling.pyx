"""Fills the tiles that tile.pxd describes, and gives their documents topics and counts."""

import numpy as np

from rng cimport next_below, stream_of
from scalars cimport i32, i64, u16, u32, u64
from table cimport LINE
from tile cimport (
    ENTRY_TOKENS,
    PLACE_BITS,
    RUN_TOKENS,
    SPARE_ENTRIES,
    Cut,
    Tile,
    begins_run,
    code_of,
    offer,
    place_in,
)

cdef extern from *:
    i64 __sync_fetch_and_add(i64* counter, i64 amount) nogil
    void __builtin_prefetch(const void* address) nogil

cdef enum:
    AHEAD = 16  # entries between a prefetch and its use

ctypedef fused Key:
    u32
    u64

ctypedef struct Run:
    i32 word, tokens, end  # the last is the entry after it

# A word gets a copy of its lines for each so many tokens, so that no sum can pass 31 bits.
TOKENS_PER_COPY = RUN_TOKENS
MOST_DOCUMENTS = 1 << PLACE_BITS  # in a tile


cdef class Filler:
    cdef const i32[::1] words, labels, cell_labels, width, rank_of, ranked_words
    cdef const i64[::1] word_offsets, label_offsets, order, cell_offsets, first_topic, first_line, first_ranks
    cdef const u32[::1] first_lane
    cdef i64[::1] placed  # tokens of each word
    cdef u32[::1] slots  # a hash table for each word, two for each cell: the label plus one, and its distance
    cdef i64 latent_lines

    def __init__(self, corpus, cells, order, ranked_words, first_ranks):
        """Entries follow the order of `ranked_words`, in which the groups begin at `first_ranks`."""
        self.words, self.word_offsets, self.order = corpus.words, corpus.word_offsets, order
        self.labels, self.label_offsets = corpus.labels, corpus.label_offsets
        self.cell_offsets, self.cell_labels, self.first_lane = cells.offsets, cells.labels, cells.first_lane
        self.first_topic, self.first_line, self.width = cells.first_topic, cells.first_line, cells.width
        self.latent_lines, self.first_ranks = cells.latent_lines, first_ranks
        self.slots = np.zeros(2 * len(cells.labels) + 1, np.uint32)
        self.placed = np.zeros(len(ranked_words), np.int64)
        rank_of = np.empty_like(ranked_words)
        rank_of[ranked_words] = np.arange(len(ranked_words))
        self.ranked_words, self.rank_of = ranked_words, rank_of

    def fill(self, i64[::1] description, i64[:, ::1] cuts):
        """Sets one tile's cuts. Returns the arrays that its description now points to."""
        cdef Tile* tile = <Tile*>&description[0]
        cdef i64 place, document, tokens = 0, place_bits = int(tile.documents - 1).bit_length()
        for place in range(tile.documents):
            document = self.order[tile.first_document + place]
            tokens += self.word_offsets[document + 1] - self.word_offsets[document]
        if self.rank_of.shape[0] << place_bits <= 2**32:  # short keys sort twice as fast
            codes, runs = entries_of[u32](self, tile, np.empty(tokens, np.uint32), place_bits)
        else:
            codes, runs = entries_of[u64](self, tile, np.empty(tokens, np.uint64), place_bits)
        heads, distances = self.heads_of(tile, runs, <Cut*>&cuts[0, 0]), self.distances_of(tile, codes, runs)
        tile.codes, tile.distances, tile.heads = codes.ctypes.data, distances.ctypes.data, heads.ctypes.data
        return codes, distances, heads

    cdef heads_of(self, const Tile* tile, const i32[:, ::1] run_array, Cut* cuts):
        cdef const Run* runs = <const Run*>&run_array[0, 0]
        cdef i64 count = run_array.shape[0] - 1, run, word, rank, group = 0
        cdef u32[:, ::1] heads = np.empty((count, 1 + tile.listed), np.uint32)
        with nogil:
            for run in range(count + 1):
                word = runs[run].word
                rank = self.rank_of[word] if run < count else self.rank_of.shape[0]
                while group < self.first_ranks.shape[0] and self.first_ranks[group] <= rank:
                    cuts[group], group = Cut(runs[run - 1].end if run else 0, run), group + 1
                if run < count:
                    heads[run, tile.listed] = <u32>word
                    heads[run, 0] = <u32>self.line_for(word, runs[run].tokens)
        return np.asarray(heads)

    cdef distances_of(self, const Tile* tile, const u16[::1] codes, const i32[:, ::1] run_array):
        cdef i64 width = 0 if tile.listed else tile.lines - self.latent_lines
        cdef u16[::1] distances = np.zeros(codes.shape[0] * width + 1, np.uint16)
        if width == 0:
            return np.asarray(distances)
        cdef const Run* runs = <const Run*>&run_array[0, 0]
        cdef i32[:, :, ::1] lines = self.lines_of_labels(tile, width)
        cdef i64 entries = codes.shape[0] - SPARE_ENTRIES, entry, run = -1, later_run = -1, line, word
        cdef const i32* own
        with nogil:
            for entry in range(-AHEAD, entries):
                later_run += begins_run(codes[entry + AHEAD])
                word, own = runs[later_run].word, &lines[place_in(codes[entry + AHEAD]), 0, 0]
                for line in range(width):
                    __builtin_prefetch(&self.slots[self.first_slot(word, own[2 * line])])
                if entry >= 0:
                    run += begins_run(codes[entry])
                    word, own = runs[run].word, &lines[place_in(codes[entry]), 0, 0]
                    for line in range(width):
                        distances[entry * width + line] = <u16>(
                            self.slot_of(word, own[2 * line], own[2 * line] + 1)[0] + own[2 * line + 1]
                        )
        return np.asarray(distances)

    cdef lines_of_labels(self, const Tile* tile, i64 width):
        """For each of a document's lines of labels: the label, and the line's number in it."""
        cdef i32[:, :, ::1] lines = np.empty((tile.documents, width, 2), np.int32)
        cdef i64 place, at, filled, label, line
        for place in range(tile.documents):
            at, filled = self.label_offsets[self.order[tile.first_document + place]], 0
            while filled < width:
                label, at = self.labels[at], at + 1
                for line in range((self.first_topic[label + 1] - self.first_topic[label] + LINE - 1) // LINE):
                    lines[place, filled, 0], lines[place, filled, 1] = <i32>label, <i32>line
                    filled += 1
        return lines

    cdef inline i64 line_for(self, i64 word, i64 tokens) noexcept nogil:
        """Which copy a run lands in depends on the threads' timing, but the copies' sum does not."""
        cdef i64 line = self.first_line[word]
        if self.first_line[word + 1] - line > self.width[word]:
            line += __sync_fetch_and_add(&self.placed[word], tokens) // RUN_TOKENS * self.width[word]
        return line

    def index_cells(self, i64 start, i64 stop):
        """Enters these words' cells in `slots`. Whole documents need all before any tile is filled."""
        cdef i64 word, cell
        cdef i32 label
        with nogil:
            for word in range(start, stop):
                for cell in range(self.cell_offsets[word], self.cell_offsets[word + 1]):
                    label = self.cell_labels[cell]
                    self.slot_of(word, label, 0)[0] = <u32>(label + 1) << 16 | self.first_lane[cell] // LINE

    cdef inline i64 first_slot(self, i64 word, u32 label) noexcept nogil:
        cdef i64 first = 2 * self.cell_offsets[word]
        return first + (<u32>(label * 0x9E3779B9U) * (2 * self.cell_offsets[word + 1] - first) >> 32)

    cdef inline u32* slot_of(self, i64 word, u32 label, u32 mark) noexcept nogil:
        """The first of the word's slots, from the label's on, that has this in its upper half."""
        cdef i64 slot = self.first_slot(word, label)
        while self.slots[slot] >> 16 != mark:
            slot = slot + 1 if slot + 1 < 2 * self.cell_offsets[word + 1] else 2 * self.cell_offsets[word]
        return &self.slots[slot]


cdef entries_of(Filler self, const Tile* tile, Key[::1] keys, i64 place_bits):
    """A tile's codes, and its runs and an empty one. Branches here would be hard to foresee."""
    cdef i64 place, document, token, at = 0
    with nogil:
        for place in range(tile.documents):
            document = self.order[tile.first_document + place]
            for token in range(self.word_offsets[document], self.word_offsets[document + 1]):
                keys[at] = <Key>self.rank_of[self.words[token]] << place_bits | <Key>place
                at += 1
    keys.base.sort()

    cdef i64 most_runs = min(at, self.rank_of.shape[0]) + at // (RUN_TOKENS - ENTRY_TOKENS)
    cdef u16[::1] codes = np.empty(at + SPARE_ENTRIES, np.uint16)
    cdef i32[:, ::1] run_array = np.empty((most_runs + 1, 3), np.int32)
    cdef Run* runs = <Run*>&run_array[0, 0]
    cdef i64 key, last_key = -1, entry = -1, run = -1, in_entry = 0, in_run = 0, first_of_run = 0
    cdef i64 new_entry, new_run
    with nogil:
        for at in range(keys.shape[0]):
            key = keys[at]
            new_entry = (key != last_key) | (in_entry == ENTRY_TOKENS)
            new_run = (key >> place_bits != last_key >> place_bits) | (in_run > RUN_TOKENS - ENTRY_TOKENS)
            new_run &= new_entry
            entry, in_entry = entry + new_entry, (in_entry & new_entry - 1) + 1
            run, in_run = run + new_run, (in_run & new_run - 1) + 1
            first_of_run, last_key = first_of_run & new_entry - 1 | new_run, key
            codes[entry] = code_of(first_of_run, key & (1 << place_bits) - 1, in_entry)
            runs[run] = Run(self.ranked_words[key >> place_bits], <i32>in_run, <i32>entry + 1)
    runs[run + 1] = Run(0, 0, <i32>entry + 1)
    codes[entry + 1 : entry + 1 + SPARE_ENTRIES] = 0
    return np.array(codes[: entry + 1 + SPARE_ENTRIES]), run_array[: run + 2]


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
