# The current word's side of gibbs_sparse.pyx. A topic's mass is alpha_k q_k in fixed point, so that the sums
# over groups and blocks of topics stay exact however often they change.

cdef struct Factors:
    float* chances  # q_k, and 0 for the spare topic
    i32* word_counts
    i32* totals
    i32* touched
    const i32* groups
    const float* scaled_alpha
    i64* masses
    i64* block_masses
    i64* group_masses
    int block_bits
    float beta, all_beta
    float per_mass


cdef object make_factors(
    Factors* factors,
    const double[::1] alpha,
    double beta,
    i64 vocabulary_size,
    i32[::1] totals,
    const i32[::1] groups,
    int block_bits,
):
    """Starts with no word. The space that `factors` points at lasts as long as the result."""
    cdef i64 topics = alpha.shape[0], topic
    cdef double scale = 2.0 ** 61 / np.sum(alpha)  # as q_k <= 1, no sum overflows
    cdef float[::1] chances = np.zeros(topics + 1, np.float32)
    cdef float[::1] scaled_alpha = (np.asarray(alpha) * scale).astype(np.float32)
    cdef i32[:, ::1] counts = np.zeros((2, topics + 1), np.int32)
    cdef i64[:, ::1] masses = np.zeros((3, topics + 1), np.int64)
    factors.chances, factors.scaled_alpha, factors.per_mass = &chances[0], &scaled_alpha[0], 1 / scale
    factors.word_counts, factors.touched = &counts[0, 0], &counts[1, 0]
    factors.masses, factors.block_masses, factors.group_masses = &masses[0, 0], &masses[1, 0], &masses[2, 0]
    factors.totals, factors.groups, factors.block_bits = &totals[0], &groups[0], block_bits
    factors.beta, factors.all_beta = beta, beta * vocabulary_size
    for topic in range(topics):
        refresh(factors, topic, 0, totals[topic])
    return chances, scaled_alpha, counts, masses


cdef inline void refresh(const Factors* factors, i64 topic, i32 word_count, i32 total) noexcept nogil:
    cdef float chance = (<float>word_count + factors.beta) / (<float>total + factors.all_beta)
    cdef i64 mass = <i64>(chance * factors.scaled_alpha[topic]) + 1
    cdef i64 change = mass - factors.masses[topic]
    factors.chances[topic], factors.masses[topic] = chance, mass
    factors.block_masses[topic >> factors.block_bits] += change
    factors.group_masses[factors.groups[topic]] += change


cdef inline void shift(const Factors* factors, i64 topic, i32 tokens) noexcept nogil:
    cdef i32 word_count = factors.word_counts[topic] + tokens, total = factors.totals[topic] + tokens
    factors.word_counts[topic], factors.totals[topic] = word_count, total
    refresh(factors, topic, word_count, total)


cdef inline void enter_word(const Factors* factors, Assigned by_word, i64 start, i64 stop) noexcept nogil:
    cdef i64 at, found = 0
    cdef i32 topic
    for at in range(start, stop):
        topic = factors.touched[found] = topic_at(by_word, at)
        found += factors.word_counts[topic] == 0
        factors.word_counts[topic] += 1
    for at in range(found):
        shift(factors, factors.touched[at], 0)


cdef inline void leave_word(const Factors* factors, Assigned by_word, i64 start, i64 stop) noexcept nogil:
    cdef i64 at, found = 0
    cdef i32 topic
    for at in range(start, stop):
        topic = factors.touched[found] = topic_at(by_word, at)
        found += factors.word_counts[topic] != 0
        factors.word_counts[topic] = 0
    for at in range(found):
        shift(factors, factors.touched[at], 0)


cdef inline i32 topic_from(const Factors* factors, i64 topic, i64 point) noexcept nogil:
    """The topic that lies at `point` when masses are laid end to end from `topic` on."""
    cdef i64 block = 1 << factors.block_bits
    while topic & (block - 1) and point >= factors.masses[topic]:
        point -= factors.masses[topic]
        topic += 1
    if topic & (block - 1) == 0:
        while point >= factors.block_masses[topic >> factors.block_bits]:
            point -= factors.block_masses[topic >> factors.block_bits]
            topic += block
        while point >= factors.masses[topic]:
            point -= factors.masses[topic]
            topic += 1
    return topic
