"""Gibbs sampling of new documents under fixed topics, and the likelihood of a sample.

A token's weights are split as in SparseLDA (Yao, Mimno and McCallum, 2009). The left-to-right estimate is
that of Wallach, Murray, Salakhutdinov and Mimno (2009).
"""

from cpython.array cimport array
from libc.math cimport log

from rng cimport next_uniform, stream_of
from scalars cimport i32, i64, u64


cdef class DocumentSampler:
    """The topics of one document's tokens at a time. Each thread needs a sampler of its own.

    The table gives, for each word, count / (tokens + V beta) in each topic that has it; `floors` is
    beta / (tokens + V beta). Documents are numbered from `first`, and each has its own random stream.
    """

    cdef const i64[::1] starts
    cdef const i32[::1] columns
    cdef const double[::1] table, floors, alpha
    cdef double[::1] weights, sums  # alpha + the document's tokens; running sums of one word's row
    cdef i32[::1] counts, topics
    cdef double floor_mass, empty_floor_mass, alpha_sum
    cdef u64 seed, stream

    def __init__(self, starts, columns, table, floors, alpha, seed, longest):
        self.starts, self.columns, self.table, self.floors, self.alpha = starts, columns, table, floors, alpha
        self.weights, self.sums = alpha.copy(), alpha.copy()
        self.counts, self.topics = array("i", [0]) * len(alpha), array("i", [0]) * (longest + 1)
        self.floor_mass = self.empty_floor_mass = (floors * alpha).sum()
        self.alpha_sum, self.seed = alpha.sum(), seed

    cdef inline void count(self, i32 topic, int change) noexcept nogil:
        self.counts[topic] += change
        self.weights[topic] = self.alpha[topic] + self.counts[topic]
        self.floor_mass += change * self.floors[topic]

    cdef inline double draw(self, i64 place, i32 word) noexcept nogil:
        """Gives a token that is not counted a topic, and returns the sum of its weights."""
        cdef i64 start = self.starts[word], length = self.starts[word + 1] - start, entry
        cdef const i32* columns = &self.columns[0] + start
        cdef const double* row = &self.table[0] + start
        cdef double* weights = &self.weights[0]
        cdef double* sums = &self.sums[0]
        cdef double mass = 0, point, total
        cdef i32 topic = 0
        for entry in range(length):
            mass += row[entry] * weights[columns[entry]]
            sums[entry] = mass
        total = mass + self.floor_mass
        point = next_uniform(&self.stream) * total
        if point < mass:
            entry = 0
            while sums[entry] <= point:
                entry += 1
            topic = columns[entry]
        else:
            point -= mass + self.floors[0] * weights[0]
            while point >= 0 and topic < self.weights.shape[0] - 1:
                topic += 1
                point -= self.floors[topic] * weights[topic]
        self.topics[place] = topic
        self.count(topic, 1)
        return total

    cdef inline void redraw(self, const i32* words, i64 length) noexcept nogil:
        cdef i64 place
        for place in range(length):
            self.count(self.topics[place], -1)
            self.draw(place, words[place])

    cdef inline void clear(self, i64 length) noexcept nogil:
        cdef i64 place
        for place in range(length):
            self.count(self.topics[place], -1)
        self.floor_mass = self.empty_floor_mass  # so that no rounding passes to the next document

    def tally(
        self, const i32[::1] words, const i64[::1] offsets, i64 first, sweeps, double[:, ::1] tallies,
        i32[::1] last_topics,
    ):
        """Adds each document's tokens in each topic to its row, after each sweep in the range `sweeps`.

        `last_topics` gets each token's topic after the last of them.
        """
        cdef i64 start = sweeps.start, last = sweeps[len(sweeps) - 1], step = sweeps.step
        cdef i64 document, length, place, sweep
        cdef const i32* own
        with nogil:
            for document in range(offsets.shape[0] - 1):
                length = offsets[document + 1] - offsets[document]
                if length == 0:
                    continue
                own = &words[offsets[document]]
                self.stream = stream_of(self.seed, first + document, 0)
                for place in range(length):
                    self.draw(place, own[place])
                for sweep in range(last + 1):
                    if sweep:
                        self.redraw(own, length)
                    if sweep >= start and (sweep - start) % step == 0:
                        for place in range(length):
                            tallies[document, self.topics[place]] += 1
                for place in range(length):
                    last_topics[offsets[document] + place] = self.topics[place]
                self.clear(length)

    def left_to_right(
        self, const i32[::1] words, const i64[::1] offsets, i64 first, i64 particles, bint resample,
        double[::1] probabilities,
    ):
        """Adds each particle's probability of each token, given the tokens before it."""
        cdef i64 document, start, length, place, _particle
        with nogil:
            for document in range(offsets.shape[0] - 1):
                start, length = offsets[document], offsets[document + 1] - offsets[document]
                self.stream = stream_of(self.seed, first + document, 0)
                for _particle in range(particles):
                    for place in range(length):
                        if resample:
                            self.redraw(&words[start], place)
                        probabilities[start + place] += (
                            self.draw(place, words[start + place]) / (self.alpha_sum + place)
                        )
                    self.clear(length)

    def draw_from_shares(
        self, const i32[::1] words, const i64[::1] offsets, i64 first, const i64[::1] share_offsets,
        const i32[::1] open_topics, const double[::1] shares, i32[::1] drawn,
    ):
        """Draws each token's topic in proportion to its document's share times the word's probability."""
        cdef i64 document, token, start, length, choice, entry, end
        cdef i32 topic
        cdef double mass
        with nogil:
            for document in range(offsets.shape[0] - 1):
                start, length = share_offsets[document], share_offsets[document + 1] - share_offsets[document]
                self.stream = stream_of(self.seed, first + document, 0)
                for token in range(offsets[document], offsets[document + 1]):
                    entry, end, mass = self.starts[words[token]], self.starts[words[token] + 1], 0
                    for choice in range(length):
                        topic = open_topics[start + choice]
                        entry = self.seek(entry, end, topic)
                        mass += shares[start + choice] * self.floors[topic]
                        if entry < end and self.columns[entry] == topic:
                            mass += shares[start + choice] * self.table[entry]
                            entry += 1
                        self.sums[choice] = mass
                    mass *= next_uniform(&self.stream)
                    choice = 0
                    while choice < length - 1 and self.sums[choice] <= mass:
                        choice += 1
                    drawn[token] = open_topics[start + choice]

    cdef inline i64 seek(self, i64 entry, i64 end, i32 topic) noexcept nogil:
        """The first entry from here on whose topic is not lower."""
        cdef i64 middle
        while entry < end and self.columns[entry] < topic:
            middle = (entry + end) // 2
            if self.columns[middle] < topic:
                entry = middle + 1
            else:
                end = middle
        return entry


def log_rising(const i32[::1] topics, const i64[::1] offsets, const double[::1] prior):
    """The sum, over rows and topics, of lgamma(prior + the row's tokens in the topic) - lgamma(prior)."""
    cdef i32[::1] seen = array("i", [0]) * prior.shape[0]
    cdef double total = 0, product = 1
    cdef i64 row, token
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for token in range(offsets[row], offsets[row + 1]):
                product *= prior[topics[token]] + seen[topics[token]]
                seen[topics[token]] += 1
                if not 1e-150 < product < 1e150:
                    total, product = total + log(product), 1
            for token in range(offsets[row], offsets[row + 1]):
                seen[topics[token]] = 0
    return total + log(product)
