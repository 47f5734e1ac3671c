"""log p(words | class) under fixed topics, left to right, with the classes across the lanes.

Each token is predicted from the expected components of those before it, and then adds its own.
"""

import numpy as np

from lanewise cimport positive_part
from libc.math cimport sqrtf
from libc.string cimport memcpy, memset
from scalars cimport i32, i64, u8
from simd cimport LANES, floats, load, logarithm, prefetch, splat, store, sum_lanes

cdef float LEAST_TOKENS = 0.02  # less than this of a word is what rounding left of a document's own counts
cdef float COMPLEMENT_PRIOR = 1  # Laplace's
cdef float PURITY_PRIOR = 10  # tokens of no class, so that a few stray uses do not mark a small class
cdef float LIKENESS_FLOOR = 0.01  # a cosine that chance gives; differences below it should count for little
cdef float FEW_WORDS = 10  # a cosine of about so few is mostly chance, and counts for less
cdef float LEAST_FACTOR = 1e-20  # keeps a divisor above 0
cdef i64 LOOK_AHEAD = 4  # entries, in which time a row arrives from memory


def count_entries(const i32[::1] words, const i64[::1] offsets, const i64[::1] documents, i64 vocabulary):
    """These documents' distinct words in order of first use: their offsets, words and counts."""
    cdef i64[::1] ends = np.zeros(documents.shape[0] + 1, np.int64), place = np.zeros(vocabulary, np.int64)
    cdef i32[::1] found = np.empty(words.shape[0], np.int32), counts = np.empty(words.shape[0], np.int32)
    cdef i64 at, token, word, size = 0
    with nogil:
        for at in range(documents.shape[0]):
            for token in range(offsets[documents[at]], offsets[documents[at] + 1]):
                word = words[token]
                if place[word] <= ends[at]:
                    found[size], counts[size] = <i32>word, 0
                    size += 1
                    place[word] = size
                counts[place[word] - 1] += 1
            ends[at + 1] = size
    return np.asarray(ends), np.asarray(found)[:size].copy(), np.asarray(counts)[:size].copy()


include "conditional_table.pxi"
include "conditional_learned.pxi"


cdef struct Step:
    # One token under eight classes. The arrays have a line for each component.
    float* factors  # p(word | component)
    const float* source  # alpha plus the tokens so far
    float* target  # where the token's own are added; left to right, the same as `source`
    float weight


cdef inline void mix_by_lambda(
    Step* step, const float* own, const float* shared, floats share, i64 topics, i64 stride
) noexcept nogil:
    cdef i64 k
    cdef floats factor, rest = splat(1) - share
    for k in range(topics):
        factor = load(own + k * stride)
        store(step.factors + k * LANES, factor)
        store(step.factors + (topics + k) * LANES, factor * rest + splat(shared[k]) * share)


cdef inline floats mass_of(Step* step, i64 topics) noexcept nogil:
    cdef i64 k
    cdef floats first = splat(0), second = splat(0)
    for k in range(topics):
        first = first + load(step.source + k * LANES) * load(step.factors + k * LANES)
        second = second + load(step.source + (topics + k) * LANES) * load(step.factors + (topics + k) * LANES)
    return first + second


cdef inline void add_token(Step* step, floats mass, i64 topics) noexcept nogil:
    cdef i64 j
    cdef floats gain = splat(step.weight) / mass
    for j in range(2 * topics):
        add(step.target + j * LANES, load(step.source + j * LANES) * load(step.factors + j * LANES) * gain)


cdef inline void add(float* target, floats values) noexcept nogil:
    store(target, load(target) + values)


cdef class ClassReader:
    """Reads some documents under a table. It holds scratch space, so each thread makes its own.

    A block is eight classes. `lambdas` is [trials, stride]. `transform`, which replaces it if given, is
    [topics, blocks * components, 8]. With `classes` and `held`, a document's own counts are taken out first.
    """

    cdef ClassTable table
    cdef const i64[::1] offsets
    cdef const i32[::1] words, repeats, classes
    cdef const float[::1] weights
    cdef const float[:, :, ::1] held
    cdef const float[:, ::1] lambdas
    cdef Mixer mixer
    cdef float[::1] row, inverse, own, others, overlaps, factors, state, spare
    cdef float alpha, beta
    cdef i64 blocks

    def __init__(self, ClassTable table, entries, alpha, beta, lambdas, transform, classes=None, held=None):
        self.table, self.alpha, self.beta = table, alpha, beta
        self.lambdas = lambdas
        self.mixer = None if transform is None else Mixer(table, entries.words, beta, transform)
        self.offsets, self.words = entries.offsets, entries.words
        self.repeats, self.weights = entries.repeats, entries.weights
        self.classes, self.held, self.blocks = classes, held, table.stride // LANES
        self.row, self.inverse, self.overlaps = np.zeros((3, table.width), np.float32)
        self.own, self.others = np.zeros((2, table.stride), np.float32)
        self.factors = np.zeros(2 * table.topics * LANES, np.float32)
        self.state, self.spare = np.zeros((2, len(lambdas) * 2 * table.topics * table.stride), np.float32)

    def scores(self):
        """[documents, trials + 2, stride]: the log likelihood under each trial, the complement, the likeness.

        The complement is minus the log likelihood under the words outside the class's own topics. The
        likeness is the log of the document's cosine with the marks of the class's nearest topic.
        """
        result = np.zeros((len(self.offsets) - 1, len(self.lambdas) + 2, self.table.stride), np.float32)
        cdef float[:, :, ::1] scores = result
        cdef i64 document
        with nogil:
            for document in range(scores.shape[0]):
                self.begin(document)
                self.read(document, &self.state[0], NULL, &scores[document, 0, 0], NULL)
                self.find_likeness(document, &scores[document, scores.shape[1] - 1, 0])
        return result

    def components(self, const u8[:, ::1] wanted, int passes):
        """[documents, blocks, components, 8]: alpha plus the tokens in each component, for the blocks wanted.

        Passes of EM follow the one from left to right, which places the first tokens badly.
        """
        result = np.zeros((wanted.shape[0], self.blocks, 2 * self.table.topics, LANES), np.float32)
        cdef float[:, :, :, ::1] found = result
        cdef i64 document, _pass, size = self.state.shape[0] * sizeof(float)
        with nogil:
            for document in range(wanted.shape[0]):
                self.begin(document)
                self.read(document, &self.state[0], &wanted[document, 0], NULL, NULL)
                for _pass in range(passes):
                    self.spare[:] = self.alpha
                    self.read(document, &self.spare[0], &wanted[document, 0], NULL, NULL)
                    memcpy(&self.state[0], &self.spare[0], size)
                memcpy(&found[document, 0, 0, 0], &self.state[0], size)
        return result

    def slopes(self, const float[:, ::1] factors):
        """The gradient by `transform` of the sum of log likelihoods times `factors`, [documents, stride].

        It leaves out how the transform moves the components of earlier tokens.
        """
        self.mixer.begin_gradient()
        cdef const u8[:, ::1] wanted = np.reshape(factors, (-1, self.blocks, LANES)).any(2).view(np.uint8)
        cdef const u8[::1] counting = np.max(wanted, axis=1)
        cdef i64 document
        with nogil:
            for document in range(factors.shape[0]):
                if counting[document]:
                    self.begin(document)
                    self.read(document, &self.state[0], &wanted[document, 0], NULL, &factors[document, 0])
        return self.mixer.end_gradient()

    cdef void find_likeness(self, i64 document, float* likeness) noexcept nogil:
        cdef i64 entry, block, k, at
        cdef float tokens, square = LEAST_FACTOR
        cdef float words = self.offsets[document + 1] - self.offsets[document]
        cdef floats nearest, cosine, credence = splat(sqrtf(words / (words + FEW_WORDS)))
        for entry in range(self.offsets[document], self.offsets[document + 1]):
            tokens = self.weights[entry] * self.repeats[entry]
            square += tokens * tokens
        for block in range(self.blocks):
            nearest = splat(0)
            for k in range(self.table.topics):
                at = k * self.table.stride + block * LANES
                cosine = load(&self.overlaps[at]) * load(&self.table.mark_scales[at]) / splat(sqrtf(square))
                nearest = nearest + positive_part(cosine - nearest)
            store(likeness + block * LANES, logarithm(nearest + splat(LIKENESS_FLOOR)) * credence)

    cdef void take_out(self, float* row, i64 document, i64 entry) noexcept nogil:
        self.table.take_out(row, self.classes[document], &self.held[entry, 0, 0], self.held.shape[2])

    cdef void begin(self, i64 document) noexcept nogil:
        cdef float* totals = &self.inverse[0]
        cdef i64 entry, at, _line, words = self.table.dense_row.shape[0]
        memcpy(totals, &self.table.totals[0], self.table.width * sizeof(float))
        if self.held is not None:
            for entry in range(self.offsets[document], self.offsets[document + 1]):
                self.take_out(totals, document, entry)
        cdef float total = self.table.sum_classes(totals, &self.others[0])
        for at in range(self.table.stride):
            self.others[at] = 1 / (max(total - self.others[at], 0) + words * COMPLEMENT_PRIOR)
        for _line in range(self.table.width // LANES):
            store(totals, splat(1) / (positive_part(load(totals)) + splat(words * self.beta)))
            totals += LANES
        self.state[:] = self.alpha
        self.overlaps[:] = 0

    cdef void read(
        self, i64 document, float* target, const u8* wanted, float* scores, const float* factors
    ) noexcept nogil:
        if self.table.topics == LANES and self.mixer is None:
            read_entries(self, document, target, wanted, scores, NULL, LANES, False)
        else:
            read_entries(
                self, document, target, wanted, scores, factors, self.table.topics, self.mixer is not None
            )


cdef inline void weigh_word(ClassReader reader, float tokens, float* complement, i64 topics) noexcept nogil:
    """Adds so many tokens of the word in `row`, which holds counts, to the complement and the overlaps."""
    cdef i64 block, k, at, stride = reader.table.stride
    cdef float* row = &reader.row[0]
    cdef float total = reader.table.sum_classes(row, &reader.own[0])
    cdef float* overlaps = &reader.overlaps[0]
    cdef floats own, outside, purity, gain
    for block in range(reader.blocks):
        at = block * LANES
        own = load(&reader.own[at])
        outside = (positive_part(splat(total) - own) + splat(COMPLEMENT_PRIOR)) * load(&reader.others[at])
        add(complement + at, splat(-tokens) * logarithm(outside))
        purity = own * splat(1 / (total + PURITY_PRIOR))
        gain = purity * purity * splat(tokens)
        for k in range(topics):
            add(overlaps + at + k * stride, load(row + at + k * stride) * gain)


cdef inline void add_pull(Step* step, float* pull, floats gain, i64 topics) noexcept nogil:
    """The slope of log(mass) by a component's factor is its weight over the mass."""
    cdef i64 j
    for j in range(2 * topics):
        add(pull + j * LANES, gain * load(step.source + j * LANES))


cdef inline void read_entries(
    ClassReader reader, i64 document, float* target, const u8* wanted, float* scores, const float* factors,
    i64 topics, bint learned,
) noexcept nogil:
    cdef i64 entry, at, trial, block, _repeat, stride = reader.table.stride, trials = reader.lambdas.shape[0]
    cdef float* row = &reader.row[0]
    cdef float* mixed = NULL
    cdef float length = 2 * topics * reader.alpha
    cdef floats mass, share, gain, per_token
    cdef Step step
    step.factors = &reader.factors[0]
    for entry in range(reader.offsets[document], reader.offsets[document + 1]):
        reader.table.look_ahead(reader.words[min(entry + LOOK_AHEAD, reader.words.shape[0] - 1)])
        reader.table.read(reader.words[entry], row)
        step.weight = reader.weights[entry]
        if reader.held is not None:
            reader.take_out(row, document, entry)
            if reader.table.sum_classes(row, &reader.own[0]) < LEAST_TOKENS:
                continue
        if scores != NULL:
            weigh_word(reader, step.weight * reader.repeats[entry], scores + trials * stride, topics)
        for block in range(reader.table.width // LANES):
            at = block * LANES
            store(row + at, (positive_part(load(row + at)) + splat(reader.beta)) * load(&reader.inverse[at]))
        if learned:
            mixed = reader.mixer.factors(entry, -1 if reader.held is None else reader.classes[document], row)
        for _repeat in range(reader.repeats[entry]):
            per_token = splat(1 / length)
            length += step.weight
            for trial in range(trials):
                for block in range(reader.blocks):
                    if wanted != NULL and not wanted[block]:
                        continue
                    at = (trial * reader.blocks + block) * LANES
                    step.source, step.target = &reader.state[2 * topics * at], target + 2 * topics * at
                    if learned:
                        step.factors = mixed + 2 * topics * block * LANES
                    else:
                        share = load(&reader.lambdas[trial, block * LANES])
                        mix_by_lambda(
                            &step, row + block * LANES, row + topics * stride, share, topics, stride
                        )
                    mass = mass_of(&step, topics)
                    if scores != NULL:
                        add(scores + at, splat(step.weight) * logarithm(mass * per_token))
                    if factors != NULL:
                        gain = load(factors + at) * splat(step.weight) / mass
                        add_pull(&step, &reader.mixer.pull[2 * topics * block, 0], gain, topics)
                    add_token(&step, mass, topics)
        if factors != NULL:
            reader.mixer.take_pull(entry)
