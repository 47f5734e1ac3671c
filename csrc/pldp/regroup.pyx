"""Compares PLDP's topics, and carries counts over to a layout in which some were merged, split or dropped.

Old topic k goes to `first[k]`, or nowhere if that is -1. If `second[k]` is not -1, the two share it.
"""

import numpy as np

from assigned cimport Assigned, assign, assigned_in, topic_at
from rng cimport next_below, next_bits, next_uniform, stream_of
from scalars cimport i32, i64, u8, u32, u64
from table cimport LINE

cdef enum:
    UNIT = 1 << 16

FIXED_POINT = UNIT

cdef float FAINT = 0.02  # tokens; a smaller count adds next to nothing to any pair's overlap
cdef double NUDGE = 0.6  # the halves of a split topic start this unlike, so that their words can drift apart


def overlaps(
    const i64[::1] offsets,
    const i32[::1] topics,
    const float[::1] counts,
    const i32[::1] roots,
    const u8[::1] changed,
    const i32[::1] groups,
    const i64[::1] first_topic,
    const i64[::1] first_pair,
    const i32[::1] labels,
    const i64[::1] label_offsets,
    i64 start,
    i64 stop,
):
    """Sums over rows (words or documents) of counts by topic, as integers: times FIXED_POINT.

    Topic k's counts are taken as `roots[k]`'s. Each result has a column of tokens and one of rows in use,
    where a count under 1 is the chance that its row is in use. They are for:

    - each topic;
    - each pair a < b with a `changed` topic: a b / (a + b) tokens, and the rows that both use. Topic a's
      pairs begin at `first_pair[a]`, first with every topic of its group and then with every latent topic;
    - each label and latent topic, over the rows with that label, if `label_offsets` are given.
    """
    cdef i64 num_topics = roots.shape[0], latent = first_topic.shape[0] - 2
    cdef i64 first_latent = first_topic[latent], latent_topics = num_topics - first_latent
    cdef bint labelled = label_offsets is not None
    shapes = num_topics, first_pair[num_topics], latent * latent_topics * labelled
    result = [np.zeros((size, 2), np.int64) for size in shapes]
    cdef i64[:, ::1] singles = result[0], pairs = result[1], inside = result[2]
    cdef float[::1] sums = np.zeros(num_topics, np.float32), values = np.empty(num_topics, np.float32)
    cdef i32[::1] used = np.empty(num_topics, np.int32)
    cdef i32[::1] unchanged = np.empty(num_topics, np.int32)  # places in `used`
    cdef i64 row, at, found, passed, other, place, latent_from, group, base
    cdef i32 topic
    with nogil:
        for row in range(start, stop):
            found = 0
            for at in range(offsets[row], offsets[row + 1]):
                if counts[at] < FAINT:
                    continue
                topic = roots[topics[at]]
                if sums[topic] == 0:
                    place = found
                    while place and used[place - 1] > topic:
                        used[place] = used[place - 1]
                        place -= 1
                    used[place] = topic
                    found += 1
                sums[topic] += counts[at]
            latent_from = 0
            for at in range(found):
                values[at], sums[used[at]] = sums[used[at]], 0
                add_single(&singles[used[at], 0], values[at])
                latent_from += used[at] < first_latent
            passed = 0
            for at in range(found):
                if not changed[used[at]]:
                    unchanged[passed], passed = at, passed + 1
                    continue
                group = groups[used[at]]
                for place in range(passed):
                    other = unchanged[place]
                    topic = used[other]
                    if groups[topic] == group or group == latent:
                        base = first_pair[topic] - first_topic[groups[topic]]
                        if groups[topic] != group:
                            base += first_topic[groups[topic] + 1] - first_latent
                        add_pair(&pairs[base + used[at], 0], values[other], values[at])
                base, other = first_pair[used[at]] - first_topic[group], at + 1
                while other < found and used[other] < first_topic[group + 1]:
                    add_pair(&pairs[base + used[other], 0], values[at], values[other])
                    other += 1
                if at < latent_from:
                    base += first_topic[group + 1] - first_latent
                    for other in range(latent_from, found):
                        add_pair(&pairs[base + used[other], 0], values[at], values[other])
            if labelled:
                for at in range(label_offsets[row], label_offsets[row + 1]):
                    base = labels[at] * latent_topics - first_latent
                    for other in range(latent_from, found):
                        add_single(&inside[base + used[other], 0], values[other])
    return result


cdef inline void add_single(i64* sums, float count) noexcept nogil:
    sums[0] += <i64>(count * UNIT)
    sums[1] += <i64>(min(count, <float>1) * UNIT)


cdef inline void add_pair(i64* sums, float one, float other) noexcept nogil:
    sums[0] += <i64>(one * other / (one + other) * UNIT)
    sums[1] += <i64>(min(one, <float>1) * min(other, <float>1) * UNIT)


cdef class _Lanes:
    """Finds the topics in a word's lanes of a count table."""

    cdef const i64[::1] offsets, first_topic, first_line
    cdef const i32[::1] labels, width
    cdef const u32[::1] first_lane
    cdef i32[::1] topics, lanes

    def __init__(self, cells):
        self.offsets, self.labels, self.first_topic = cells.offsets, cells.labels, cells.first_topic
        self.first_line, self.width, self.first_lane = cells.first_line, cells.width, cells.first_lane
        self.topics, self.lanes = np.empty((2, self.first_topic[len(self.first_topic) - 1]), np.int32)

    cdef i64 find(self, i64 word) noexcept nogil:
        """Fills `topics` and their `lanes`, and returns how many there are."""
        cdef i64 cell, group, lane, topic, found = 0
        for cell in range(self.offsets[word], self.offsets[word + 1] + 1):
            if cell < self.offsets[word + 1]:
                group, lane = self.labels[cell], self.first_lane[cell]
            else:
                group, lane = self.first_topic.shape[0] - 2, 0
            for topic in range(self.first_topic[group], self.first_topic[group + 1]):
                self.topics[found], self.lanes[found] = <i32>topic, <i32>lane
                found, lane = found + 1, lane + 1
        return found

    cdef inline i64 copies(self, i64 word) noexcept nogil:
        return (self.first_line[word + 1] - self.first_line[word]) // max(self.width[word], 1)


def move_words(
    old_cells,
    const u32[:, :] old_table,
    new_cells,
    u32[:, :] new_table,
    const i32[::1] first,
    const i32[::1] second,
    u64 seed,
    i64 start,
    i64 stop,
):
    """Writes these words' counts in the new table, and returns each new topic's sum of them."""
    cdef _Lanes old = _Lanes(old_cells), new = _Lanes(new_cells)
    result = np.zeros(new.topics.shape[0], np.int64)
    cdef i64[::1] totals = result, sums = np.zeros_like(result)
    cdef i64 word, at, copy, copies, count, part, topic, lane, line, found
    cdef u64 stream
    with nogil:
        for word in range(start, stop):
            found, copies = old.find(word), old.copies(word)
            for at in range(found):
                topic, lane, count = old.topics[at], old.lanes[at], 0
                for copy in range(copies):
                    line = old.first_line[word] + copy * old.width[word]
                    count += old_table[line + (lane >> 3), lane & (LINE - 1)]
                if second[topic] >= 0 and count:
                    stream = stream_of(seed, word, first[topic])
                    part = <i64>(count * (0.5 + NUDGE * (next_uniform(&stream) - 0.5)))
                    sums[second[topic]] += part
                    count -= part
                if first[topic] >= 0:
                    sums[first[topic]] += count
            copies = new.copies(word)
            for at in range(new.find(word)):
                topic, lane = new.topics[at], new.lanes[at]
                count = sums[topic] if copies == 1 else sums[topic] // copies
                totals[topic] += count * copies
                for copy in range(copies):
                    line = new.first_line[word] + copy * new.width[word]
                    new_table[line + (lane >> 3), lane & (LINE - 1)] = <u32>count
            for at in range(found):
                sums[max(first[old.topics[at]], 0)] = sums[max(second[old.topics[at]], 0)] = 0
    return result


def move_tokens(corpus, topics, layout, const i32[::1] first, const i32[::1] second, u64 seed):
    """Each token's topic in the new `layout`. One left with no open topic joins another of its document."""
    cdef const i64[::1] word_offsets = corpus.word_offsets, label_offsets = corpus.label_offsets
    cdef const i64[::1] first_topic = layout.offsets
    cdef const i32[::1] labels = corpus.labels, groups = layout.topic_groups
    cdef i64 latent = layout.latent, document, at, found, group
    result = np.empty(len(topics), np.uint16 if layout.num_topics <= 2**16 else np.int32)
    cdef Assigned old = assigned_in(topics), new = assigned_in(result)
    cdef i64[::1] last_user = np.full(latent + 1, -1, np.int64)
    cdef i32[:, ::1] room = np.empty((2, corpus.lengths.max()), np.int32)
    cdef i32[::1] moved = room[0], placed = room[1]
    cdef i32 topic
    cdef u64 stream
    with nogil:
        for document in range(word_offsets.shape[0] - 1):
            stream, found, group = stream_of(seed, 0, document), 0, latent
            last_user[latent] = document
            for at in range(label_offsets[document], label_offsets[document + 1]):
                group = labels[at]
                last_user[group] = document
            for at in range(word_offsets[document + 1] - word_offsets[document]):
                topic = topic_at(old, word_offsets[document] + at)
                topic = second[topic] if second[topic] >= 0 and next_bits(&stream) & 1 else first[topic]
                moved[at] = topic if topic >= 0 and last_user[groups[topic]] == document else -1
                placed[found] = moved[at]
                found += moved[at] >= 0
            for at in range(word_offsets[document + 1] - word_offsets[document]):
                topic = moved[at]
                if topic < 0:
                    topic = placed[next_below(&stream, found)] if found else <i32>first_topic[group]
                assign(new, word_offsets[document] + at, topic)
    return result
