"""Lays out the count table that table.pxd describes, and reads it out. A table is u32[lines, 8]."""

import numpy as np

from scalars cimport i32, i64, u8, u32, u64
from table cimport LINE


cdef extern from *:
    int __builtin_clzll(u64 bits) nogil


cdef inline i64 lines_for(i64 lanes) noexcept nogil:
    return (lanes + LINE - 1) // LINE


cdef class Cells:
    cdef readonly const i64[::1] offsets  # word w has the cells from offsets[w] up to offsets[w + 1]
    cdef readonly const i32[::1] labels  # of each cell, ascending within a word
    cdef readonly const i64[::1] first_topic  # of each group; the latent class is the last
    cdef readonly const u8[::1] narrow  # of each label
    cdef readonly u32[::1] first_lane  # of each cell, counted from its word's first
    cdef readonly i64[::1] first_line  # of each word, and the end of the last
    cdef readonly i32[::1] width  # lines of each word; there is room for whole copies after them
    cdef readonly i64 latent_topics, latent_lines

    def __init__(self, offsets, labels, first_topic, narrow, const i64[::1] copies):
        """Word w gets `copies[w]` copies of its lines. Its counts are their sum, which may pass 32 bits."""
        self.offsets, self.labels, self.first_topic, self.narrow = offsets, labels, first_topic, narrow
        self.first_lane = np.empty(len(labels), np.uint32)
        self.first_line = np.zeros(len(offsets), np.int64)
        self.width = np.empty(len(copies), np.int32)
        self.latent_topics = first_topic[len(narrow) + 1] - first_topic[len(narrow)]
        self.latent_lines = lines_for(self.latent_topics)
        cdef i64 word, cell, lane, size, label
        cdef u8 packed
        with nogil:
            for word in range(copies.shape[0]):
                lane = self.latent_lines * LINE
                for packed in range(2):
                    for cell in range(self.offsets[word], self.offsets[word + 1]):
                        label = self.labels[cell]
                        if self.narrow[label] == packed:
                            size = self.first_topic[label + 1] - self.first_topic[label]
                            self.first_lane[cell] = <u32>lane
                            lane += size if packed else lines_for(size) * LINE
                self.width[word] = <i32>lines_for(lane)
                self.first_line[word + 1] = self.first_line[word] + self.width[word] * copies[word]

    @property
    def lines(self):
        return self.first_line[self.width.shape[0]]

    def spread(
        self,
        u32[:, :] table,
        const i64[::1] label_tokens,
        const i64[::1] word_tokens,
        double scale,
        rows,
        const u8[::1] given,
        const double[::1] doubts,
        i64 start,
        i64 stop,
    ):
        """Gives each topic an equal part of its group's plain counts of these words, times `scale`.

        What a word then has in the `given` topics is shared out as in its sparse row, if it has one. With
        `doubts`, which are added to every row, nothing moves from one group to another.
        Returns each topic's sum over these words.
        """
        cdef bint by_group = doubts is not None
        cdef i64[::1] totals = np.zeros(given.shape[0], np.int64)
        cdef i64[::1] counts = np.zeros(np.max(self.width[start:stop], initial=0) * LINE + 1, np.int64)
        cdef const double[::1] least = doubts if by_group else np.zeros(given.shape[0])
        cdef double[::1] wanted = np.array(least)
        cdef const i64[::1] offsets = rows.offsets, values = rows.values
        cdef const i32[::1] topics = rows.columns
        cdef i64 word, cell, first, size, lane, at, tokens, count
        cdef double held, asked
        cdef i64* lanes
        with nogil:
            for word in range(start, stop):
                for lane in range(self.width[word] * LINE):
                    counts[lane] = 0
                for at in range(offsets[word], offsets[word + 1]):
                    wanted[topics[at]] += values[at]
                held = asked = 0
                for cell in range(self.offsets[word], self.offsets[word + 1] + 1):
                    first, size, lanes = topics_of(self, word, cell, &counts[0])
                    tokens = label_tokens[cell] if cell < self.offsets[word + 1] else word_tokens[word]
                    count = <i64>(tokens * scale / max(size, 1))
                    for lane in range(size):
                        lanes[lane] = count
                        held, asked = held + count * given[first + lane], asked + wanted[first + lane]
                    if by_group and asked:
                        share_out(lanes, &wanted[first], &given[first], size, held / asked)
                    if by_group:
                        held = asked = 0
                for cell in range(self.offsets[word], self.offsets[word + 1] + 1):
                    first, size, lanes = topics_of(self, word, cell, &counts[0])
                    if asked and size:
                        share_out(lanes, &wanted[first], &given[first], size, held / asked)
                    for lane in range(size):
                        totals[first + lane] += lanes[lane]
                share_among_copies(self, table, word, counts)
                for at in range(offsets[word], offsets[word + 1]):
                    wanted[topics[at]] = least[topics[at]]
        return np.asarray(totals)

    def pack(
        self,
        u32[:, :] table,
        const i64[::1] label_tokens,
        const i64[::1] word_tokens,
        i64 scale,
        u64[::1] packed,
        bint unpacking,
        i64 start,
        i64 stop,
    ):
        """Copies these words' counts to `packed`, which is zero, or back. Returns how much of it they take.

        Each count has just the bits for all its group's tokens of the word, so that packed counts can be
        summed over ranks without one carrying into the next.
        """
        cdef i64[::1] counts = np.empty(np.max(self.width[start:stop], initial=0) * LINE, np.int64)
        cdef i64 word, cell, group, first, lane, tokens, bits, at = 0, used = 0
        with nogil:
            for word in range(start, stop):
                sum_copies(self, table, word, counts)
                for cell in range(self.offsets[word], self.offsets[word + 1] + 1):
                    group, first = group_of(self, word, cell), lane_of(self, word, cell)
                    tokens = label_tokens[cell] if cell < self.offsets[word + 1] else word_tokens[word]
                    bits = 64 - __builtin_clzll(tokens * scale | 1)
                    for lane in range(first, first + self.first_topic[group + 1] - self.first_topic[group]):
                        if used + bits > 64:
                            at, used = at + 1, 0
                        if unpacking:
                            counts[lane] = packed[at] >> used & ((<u64>1 << bits) - 1)
                        else:
                            packed[at] |= <u64>counts[lane] << used
                        used += bits
                if unpacking:
                    share_among_copies(self, table, word, counts)
        return at + 1

    def histogram(self, const u32[:, :] table, u32 scale, i64 bins, i64 start, i64 stop):
        """How many lanes of these words hold each count, in units of 1 / scale like the counts.

        A fraction is shared between the counts on either side of it; the last bin takes all above it.
        """
        result = np.zeros(bins + 1, np.int64)
        cdef i64[::1] weights = result
        cdef i64[::1] counts = np.empty(np.max(self.width[start:stop], initial=0) * LINE, np.int64)
        cdef i64 word, lane, count, whole, small = 0, top = (bins - 1) * scale
        cdef double per_unit = 1.0 / scale
        with nogil:
            for word in range(start, stop):
                sum_copies(self, table, word, counts)
                for lane in range(self.width[word] * LINE):
                    count = min(counts[lane], top)
                    if count <= scale:
                        small += count
                    else:
                        whole = <i64>((count + 0.5) * per_unit)
                        weights[whole] += (whole + 1) * scale - count
                        weights[whole + 1] += count - whole * scale
            weights[1] += small
        return result[:bins]

    def export(
        self,
        const u32[:, :] table,
        const i64[::1] word_totals,
        i64[::1] ends,
        i32[::1] topics,
        i64[::1] values,
        i64 start,
        i64 stop,
        const i64[::1] least=None,
        double least_part=0,
    ):
        """Writes these words' counts as sparse rows, each scaled to sum to its word's total.

        A count is left out if it is no more than its topic's `least`, nor than `least_part` of its word's;
        the sum of those is returned.
        Without `topics` and `values`, `ends[w + 1]` gets the length of row w; with them, `ends` are offsets.
        """
        cdef i64[::1] counts = np.empty(np.max(self.width[start:stop], initial=0) * LINE, np.int64)
        cdef i64[::1] kept = np.empty(len(counts) + 1, np.int64), kept_topics = np.empty_like(kept)
        cdef i64 word, cell, group, lane, topic, at, running, written, value, total, found, of_word, count
        cdef i64 whole, left_out = 0
        cdef double factor
        cdef bint filling = topics is not None, is_kept
        if least is None:
            least = np.zeros(self.first_topic[self.narrow.shape[0] + 1], np.int64)
        with nogil:
            for word in range(start, stop):
                whole = sum_copies(self, table, word, counts)
                of_word = <i64>(whole * least_part)
                found = total = count = 0
                for lane in range(self.width[word] * LINE):
                    count = max(count, counts[lane])
                of_word = min(of_word, count // 16)  # a word that is spread evenly stays whole
                for cell in range(self.offsets[word], self.offsets[word + 1] + 1):
                    group, lane = group_of(self, word, cell), lane_of(self, word, cell)
                    for topic in range(self.first_topic[group], self.first_topic[group + 1]):
                        count, lane = counts[lane], lane + 1
                        is_kept = count > min(least[topic], of_word)
                        kept[found], kept_topics[found] = count, topic
                        found, total = found + is_kept, total + count * is_kept
                factor, left_out = word_totals[word] / <double>max(total, 1), left_out + whole - total
                at = ends[word] if filling else 0
                running = written = 0
                for lane in range(found):
                    running += kept[lane]  # rounding the running sum, not each count, loses no mass
                    value = <i64>(running * factor + 0.5) - written
                    if filling and at < ends[word + 1]:
                        topics[at], values[at] = <i32>kept_topics[lane], value
                    at, written = at + (value != 0), written + value
                if not filling:
                    ends[word + 1] = at
        return left_out


cdef inline void share_out(
    i64* counts, const double* wanted, const u8* given, i64 size, double factor
) noexcept nogil:
    cdef i64 lane
    for lane in range(size):
        if given[lane]:
            counts[lane] = <i64>(wanted[lane] * factor)


cdef inline (i64, i64, i64*) topics_of(Cells cells, i64 word, i64 cell, i64* counts) noexcept nogil:
    """A cell's first topic, its number of topics, and their place among the word's counts."""
    cdef const i64* first = &cells.first_topic[group_of(cells, word, cell)]
    return first[0], first[1] - first[0], counts + lane_of(cells, word, cell)


cdef inline i64 group_of(Cells cells, i64 word, i64 cell) noexcept nogil:
    """The cell past a word's last stands for the latent class."""
    return cells.labels[cell] if cell < cells.offsets[word + 1] else cells.narrow.shape[0]


cdef inline i64 lane_of(Cells cells, i64 word, i64 cell) noexcept nogil:
    return cells.first_lane[cell] if cell < cells.offsets[word + 1] else 0


cdef inline i64 sum_copies(Cells cells, const u32[:, :] table, i64 word, i64[::1] counts) noexcept nogil:
    """Puts the count of each of a word's lanes in `counts`, and returns their sum."""
    cdef i64 line, lane, at = 0, total = 0, lanes = cells.width[word] * LINE
    cdef const u32* source
    for lane in range(lanes):
        counts[lane] = 0
    for line in range(cells.first_line[word], cells.first_line[word + 1]):
        source = &table[line, 0]
        for lane in range(LINE):
            counts[at + lane] += source[lane]
            total += source[lane]
        at = at + LINE if at + LINE < lanes else 0
    return total


cdef inline void share_among_copies(Cells cells, u32[:, :] table, i64 word, i64[::1] counts) noexcept nogil:
    """The inverse of sum_copies."""
    cdef i64 width = cells.width[word], line, lane, copy
    cdef i64 copies = (cells.first_line[word + 1] - cells.first_line[word]) // max(width, 1)
    cdef u32* target
    for copy in range(copies):
        for line in range(width):
            target = &table[cells.first_line[word] + copy * width + line, 0]
            if copies == 1:
                for lane in range(LINE):
                    target[lane] = <u32>counts[line * LINE + lane]
            else:
                for lane in range(LINE):
                    target[lane] = <u32>((counts[line * LINE + lane] + copy) // copies)
