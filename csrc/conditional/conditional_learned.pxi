# Components that mix all topics by a learned transform, for conditional_score.pyx.

cdef class Mixer:
    """p(word | component j of class c) = sum over topics t of T[c, t, j] p(word | t), and its gradient by T.

    The sum is worked out once for each distinct word, over the topics that have counts of it. A document
    whose own counts are taken out changes only 2K terms, which are put right for each of its entries.

    Values by class and component lie in `size` lines: block by block, a line for each component.
    """

    cdef ClassTable table
    cdef const float[:, :, ::1] transform  # [topics, size, 8]
    cdef float[:, :, ::1] gradient  # likewise
    cdef const i64[::1] words, slots  # the distinct words, and each entry's place among them
    cdef float[:, :, ::1] mixed, pulls  # [words, size, 8]: the sums, and the objective's slopes by them
    cdef float[:, ::1] corrected, pull  # [size, 8]: the same for one entry
    cdef const float[::1] inverse  # 1 / (tokens + V beta), by topic
    cdef float[::1] plain, changes  # the table's own row for a word, and the 2K changes to its probabilities
    cdef float beta
    cdef i64 size, label

    def __init__(self, ClassTable table, words, double beta, transform):
        self.table, self.transform, self.beta, self.size = table, transform, beta, transform.shape[1]
        self.words, self.slots = np.unique(words.astype(np.int64), return_inverse=True)
        totals = np.asarray(table.totals)[table.topic_places] + table.dense_row.shape[0] * beta
        self.inverse = (1 / totals).astype(np.float32)
        self.mixed = np.zeros((len(self.words), self.size, LANES), np.float32)
        self.corrected, self.pull = np.zeros((2, self.size, LANES), np.float32)
        self.plain, self.changes = np.zeros(table.width, np.float32), np.zeros(2 * table.topics, np.float32)
        self.pulls = self.gradient = None
        cdef i64 slot, topic, at
        with nogil:
            for topic in range(self.inverse.shape[0]):
                self.add_to(&self.corrected[0, 0], beta * self.inverse[topic], &self.transform[topic, 0, 0])
            for slot in range(self.words.shape[0]):
                memcpy(&self.mixed[slot, 0, 0], &self.corrected[0, 0], self.size * LANES * sizeof(float))
                for at in range(table.offsets[self.words[slot]], table.offsets[self.words[slot] + 1]):
                    topic = table.columns[at]
                    self.add_to(
                        &self.mixed[slot, 0, 0], table.values[at] * self.inverse[topic],
                        &self.transform[topic, 0, 0],
                    )

    cdef inline void add_to(self, float* target, float factor, const float* source) noexcept nogil:
        cdef i64 line
        for line in range(self.size):
            add(target + line * LANES, splat(factor) * load(source + line * LANES))

    cdef inline i64 changed_topic(self, i64 j) noexcept nogil:
        """The document's class's topics, and then the shared ones."""
        cdef i64 topics = self.table.topics
        return self.label * topics + j if j < topics else self.table.classes * topics + j - topics

    cdef float* factors(self, i64 entry, i64 label, const float* row) noexcept nogil:
        """With a `label` of 0 or more, `row` has p(word | topic) without the document's own counts."""
        cdef i64 j, topic, place
        self.label = label
        if label < 0:
            return &self.mixed[self.slots[entry], 0, 0]
        memcpy(&self.corrected[0, 0], &self.mixed[self.slots[entry], 0, 0], self.size * LANES * sizeof(float))
        self.table.read(self.words[self.slots[entry]], &self.plain[0])
        for j in range(self.changes.shape[0]):
            topic = self.changed_topic(j)
            place = self.table.topic_places[topic]
            self.changes[j] = row[place] - (self.plain[place] + self.beta) * self.inverse[topic]
            self.add_to(&self.corrected[0, 0], self.changes[j], &self.transform[topic, 0, 0])
        for j in range(self.size):  # the difference of two sums may round to nothing
            store(&self.corrected[j, 0], positive_part(load(&self.corrected[j, 0])) + splat(LEAST_FACTOR))
        return &self.corrected[0, 0]

    def begin_gradient(self):
        self.gradient, self.pulls = np.zeros_like(self.transform), np.zeros_like(self.mixed)

    cdef void take_pull(self, i64 entry) noexcept nogil:
        """Books `pull`, the slopes by the factors that were last given, and clears it."""
        cdef i64 j
        self.add_to(&self.pulls[self.slots[entry], 0, 0], 1, &self.pull[0, 0])
        if self.label >= 0:
            for j in range(self.changes.shape[0]):
                self.add_to(&self.gradient[self.changed_topic(j), 0, 0], self.changes[j], &self.pull[0, 0])
        memset(&self.pull[0, 0], 0, self.size * LANES * sizeof(float))

    def end_gradient(self):
        cdef ClassTable table = self.table
        cdef i64 slot, topic, at
        with nogil:
            for slot in range(self.words.shape[0]):
                self.add_to(&self.pull[0, 0], 1, &self.pulls[slot, 0, 0])
                for at in range(table.offsets[self.words[slot]], table.offsets[self.words[slot] + 1]):
                    topic = table.columns[at]
                    self.add_to(
                        &self.gradient[topic, 0, 0], table.values[at] * self.inverse[topic],
                        &self.pulls[slot, 0, 0],
                    )
            for topic in range(self.inverse.shape[0]):
                self.add_to(&self.gradient[topic, 0, 0], self.beta * self.inverse[topic], &self.pull[0, 0])
        return np.asarray(self.gradient)
