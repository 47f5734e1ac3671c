# The topics that conditional_score.pyx reads.

cdef enum:
    DENSE_AT_ONE_IN = 4  # with counts in so many of its places, a row is copied faster than it is scattered
    CACHE_LINE = 16  # floats
    MOST_PREFETCHED = 16  # lines; the processor notices a longer run by itself


cdef class ClassTable:
    """Word counts, read as rows of K lines of `stride` classes and then the K shared topics.

    A word's mark in a topic is its count there times the square of its purity, the share of its tokens that
    are in that topic's class.
    """

    cdef const i64[::1] offsets
    cdef const i64[::1] topic_places  # each topic's place in a row
    cdef const i32[::1] columns
    cdef i32[::1] places
    cdef float[::1] values, totals
    cdef float[::1] mark_scales  # 1 / the Euclidean length of each topic's marks
    cdef i32[::1] dense_row  # -1 for a word that few topics have
    cdef float[:, ::1] dense
    cdef readonly i64 classes, topics, stride, width

    def __init__(self, counts, double unit, i64 classes, i64 topics):
        self.offsets, self.classes, self.topics = counts.offsets, classes, topics
        self.stride = (classes + LANES - 1) // LANES * LANES
        self.width = topics * self.stride + (topics + LANES - 1) // LANES * LANES
        group, k = np.divmod(np.arange((classes + 1) * topics, dtype=np.int64), topics)
        topic_places = np.where(group < classes, k * self.stride + group, topics * self.stride + k)
        self.topic_places, self.columns = topic_places, counts.columns
        self.places = topic_places.astype(np.int32)[counts.columns]
        is_dense = np.diff(counts.offsets) * DENSE_AT_ONE_IN >= self.width
        self.dense_row = np.where(is_dense, np.cumsum(is_dense) - 1, -1).astype(np.int32)
        self.dense = np.zeros((np.count_nonzero(is_dense), self.width), np.float32)
        self.values = np.empty(len(counts.values), np.float32)
        cdef const i64[::1] values = counts.values
        cdef double[::1] totals = np.zeros(self.width), squares = np.zeros(self.width)
        cdef i64 word, at
        with nogil:
            for word in range(self.dense_row.shape[0]):
                for at in range(self.offsets[word], self.offsets[word + 1]):
                    self.values[at] = values[at] / unit
                    totals[self.places[at]] += self.values[at]
                    if self.dense_row[word] >= 0:
                        self.dense[self.dense_row[word], self.places[at]] = self.values[at]
                self.add_squared_marks(word, &squares[0])
        self.totals = np.asarray(totals, np.float32)
        self.mark_scales = (1 / np.sqrt(np.asarray(squares) + LEAST_FACTOR)).astype(np.float32)

    cdef void add_squared_marks(self, i64 word, double* squares) noexcept nogil:
        """A word's topics ascend, so those of one class lie together."""
        cdef i64 at, first = self.offsets[word], last, stop = self.offsets[word + 1], next_class
        cdef double tokens = 0, own, purity, mark
        for at in range(first, stop):
            tokens += self.values[at]
        while first < stop:
            last, own, next_class = first, 0, (self.columns[first] // self.topics + 1) * self.topics
            while last < stop and self.columns[last] < next_class:
                own += self.values[last]
                last += 1
            purity = own / (tokens + PURITY_PRIOR)
            for at in range(first, last):
                mark = self.values[at] * purity * purity
                squares[self.places[at]] += mark * mark
            first = last

    cdef inline void read(self, i64 word, float* row) noexcept nogil:
        cdef i64 at
        if self.dense_row[word] >= 0:
            memcpy(row, &self.dense[self.dense_row[word], 0], self.width * sizeof(float))
        else:
            memset(row, 0, self.width * sizeof(float))
            for at in range(self.offsets[word], self.offsets[word + 1]):
                row[self.places[at]] = self.values[at]

    cdef inline void look_ahead(self, i64 word) noexcept nogil:
        cdef i64 line
        if self.dense_row[word] >= 0:
            for line in range(min(self.width // CACHE_LINE, MOST_PREFETCHED)):
                prefetch(&self.dense[self.dense_row[word], CACHE_LINE * line])
        else:
            prefetch(&self.places[0] + self.offsets[word])
            prefetch(&self.values[0] + self.offsets[word])

    cdef inline float sum_classes(self, const float* row, float* own) noexcept nogil:
        """Puts each class's sum over its topics in `own`, and returns the sum of the whole row."""
        cdef i64 block, k
        cdef floats part, total = splat(0)
        for block in range(self.stride // LANES):
            part = splat(0)
            for k in range(self.topics):
                part = part + load(row + k * self.stride + block * LANES)
            store(own + block * LANES, part)
            total = total + part
        for k in range(self.topics * self.stride // LANES, self.width // LANES):
            total = total + load(row + k * LANES)
        return sum_lanes(total)

    cdef inline void take_out(self, float* row, i64 label, const float* held, i64 lanes) noexcept nogil:
        cdef i64 k
        for k in range(self.topics):
            row[k * self.stride + label] -= held[k]
            row[self.topics * self.stride + k] -= held[lanes + k]
