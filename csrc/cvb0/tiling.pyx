"""Fills the tiles that tile.pxd describes."""

import numpy as np

from rng cimport next_below, stream_of
from scalars cimport i32, i64, u8, u16, u32, u64
from table cimport LINE, find_cell
from tile cimport MAX_ENTRY_TOKENS, ROW, Tile, record_fields

cdef extern from *:
    i64 __sync_fetch_and_add(i64* counter, i64 amount) nogil

# A word gets a copy of its lines for each so many tokens, so that no sum can pass 31 bits.
TOKENS_PER_COPY = MAX_ENTRY_TOKENS


cdef class Filler:
    cdef const i32[::1] words, labels, cell_labels, width
    cdef const i64[::1] word_offsets, label_offsets, order, cell_offsets, first_topic, first_line
    cdef const u32[::1] first_lane
    cdef const u8[::1] narrow
    cdef i64[::1] placed
    cdef i64 latent_lines

    def __init__(self, corpus, cells, order, tokens_placed):
        """`tokens_placed` counts each word's tokens in earlier ranks' documents, and then in ours."""
        self.words, self.word_offsets, self.order = corpus.words, corpus.word_offsets, order
        self.labels, self.label_offsets = corpus.labels, corpus.label_offsets
        self.cell_offsets, self.cell_labels, self.first_lane = cells.offsets, cells.labels, cells.first_lane
        self.first_topic, self.first_line, self.width = cells.first_topic, cells.first_line, cells.width
        self.narrow, self.latent_lines, self.placed = cells.narrow, cells.latent_lines, tokens_placed

    def fill(self, i64[::1] description, i32[::1] lane_topics, u32[::1] records):
        """Writes one tile's records and its documents' topics, and sets its number of entries."""
        cdef Tile* tile = <Tile*>&description[0]
        cdef i64 place, document, token, at = 0, tokens = 0
        cdef i64 lanes = (self.latent_lines + tile.wide_lines + tile.narrow_lines) * LINE
        for place in range(tile.documents):
            document = self.order[tile.first_document + place]
            tokens += self.word_offsets[document + 1] - self.word_offsets[document]
        key_array = np.empty(tokens, np.uint64)
        cdef u64[::1] keys = key_array
        with nogil:
            for place in range(tile.documents):
                document = self.order[tile.first_document + place]
                self.name_lanes(tile, document, &lane_topics[tile.first_lane + place * lanes])
                for token in range(self.word_offsets[document], self.word_offsets[document + 1]):
                    keys[at] = <u64>self.words[token] << 16 | place
                    at += 1
        key_array.sort()

        cdef i64 fields = record_fields(tile.wide_lines, tile.narrow_lines), start = 0, stop
        with nogil:
            tile.entries = 0
            while start < tokens:
                stop = start + 1
                while stop < tokens and keys[stop] == keys[start] and stop - start < MAX_ENTRY_TOKENS:
                    stop += 1
                self.write_record(
                    tile, keys[start], stop - start, &records[tile.first_field + tile.entries * fields]
                )
                tile.entries += 1
                start = stop

    cdef void name_lanes(self, const Tile* tile, i64 document, i32* topics) noexcept nogil:
        cdef i64 latent = self.narrow.shape[0], at, label, topic, size
        cdef i64 wide_lane = self.latent_lines * LINE, narrow_lane = wide_lane + tile.wide_lines * LINE
        cdef i64 lane
        for topic in range(self.first_topic[latent], self.first_topic[latent + 1]):
            topics[topic - self.first_topic[latent]] = <i32>topic
        for at in range(self.label_offsets[document], self.label_offsets[document + 1]):
            label = self.labels[at]
            size = self.first_topic[label + 1] - self.first_topic[label]
            if self.narrow[label]:
                lane, narrow_lane = narrow_lane, narrow_lane + size
            else:
                lane, wide_lane = wide_lane, wide_lane + (size + LINE - 1) // LINE * LINE
            for topic in range(size):
                topics[lane + topic] = <i32>(self.first_topic[label] + topic)

    cdef inline void write_record(self, const Tile* tile, u64 key, i64 tokens, u32* record) noexcept nogil:
        cdef i64 word = key >> 16, place = key & 0xFFFF, line = self.first_line[word]
        cdef i64 document = self.order[tile.first_document + place], at, first, lane, stop
        cdef i32 label
        if self.first_line[word + 1] - line > self.width[word]:
            # Which copy an entry lands in depends on the threads' timing, but the copies' sum does not.
            line += __sync_fetch_and_add(&self.placed[word], tokens) // MAX_ENTRY_TOKENS * self.width[word]
        record[0] = <u32>line
        record[1] = <u32>(tokens << 16 | place)
        cdef u16* wide = <u16*>&record[2]
        cdef u32* narrow = &record[record_fields(tile.wide_lines, 0)]
        for at in range(self.label_offsets[document], self.label_offsets[document + 1]):
            label = self.labels[at]
            first = self.first_lane[find_cell(&self.cell_offsets[0], &self.cell_labels[0], word, label)]
            stop = first + self.first_topic[label + 1] - self.first_topic[label]
            if self.narrow[label]:
                for lane in range(first, stop):
                    narrow[0] = <u32>(lane // LINE * ROW + lane % LINE)
                    narrow += 1
            else:
                for line in range(first // LINE, (stop + LINE - 1) // LINE):
                    wide[0] = <u16>line
                    wide += 1


def random_counts(
    u64 seed,
    const i64[::1] documents,
    const i64[::1] first_lane,
    const i32[::1] topics,
    const i64[::1] rarity,
    u64 largest,
):
    """For each lane but the padding, a count between a quarter of `largest` and all of it.

    Only one in `rarity[topic]` gets so much; the others get a thousandth.
    """
    result = np.zeros(topics.shape[0], np.int32)
    cdef i32[::1] counts = result
    cdef i64 place, lane
    cdef u64 stream
    with nogil:
        for place in range(documents.shape[0]):
            stream = stream_of(seed, 0, documents[place])
            for lane in range(first_lane[place], first_lane[place + 1]):
                if topics[lane] < rarity.shape[0]:
                    counts[lane] = <i32>(largest - next_below(&stream, largest * 3 // 4))
                    if rarity[topics[lane]] > 1 and next_below(&stream, rarity[topics[lane]]):
                        counts[lane] //= 1000
    return result
