# The sweeps of conditional_fit.pyx. Each returns the weighted sum of the tokens' log probabilities given all
# other tokens, times FIXED_POINT.

cdef struct Sweep:
    u32* table
    u16* shares
    i32* changes
    float* components  # [2, lanes]: the document's tokens
    const float* alpha  # [2, lanes], with 0 in spare lanes
    float* totals  # [2, lanes]: the units in the class's topics and in the shared ones
    float* ways  # [BATCH, PARTS, lanes]
    i32* moved  # [2, lanes]: the document's changes to the totals
    float* masses  # for each of the document's entries, the sum of its ways
    float beta, all_betas  # in units
    float shared  # lambda


cdef inline void sum_components(
    Placed placed, const u16* shares, i64 document, float* counts, i64 lanes
) noexcept nogil:
    """Adds a document's tokens in each component to counts[2, lanes]."""
    cdef i64 entry, k
    cdef floats per_share, first, second
    cdef ints mixed
    cdef const u16* row
    for k in range(lanes // LANES):
        first = second = splat(0)
        for entry in range(placed.offsets[document], placed.offsets[document + 1]):
            row = shares + entry * PARTS * lanes + k * LANES
            per_share = splat(placed.weights[entry] * placed.repeats[entry] * <float>(1.0 / WHOLE))
            first = first + to_floats(load_shorts(row)) * per_share
            mixed = load_shorts(row + DIVERTED * lanes) + load_shorts(row + SHARED * lanes)
            second = second + to_floats(mixed) * per_share
        store(counts + k * LANES, load(counts + k * LANES) + first)
        store(counts + lanes + k * LANES, load(counts + lanes + k * LANES) + second)


cdef inline floats word_factor(Sweep* sweep, const u32* counts, float* totals, floats old) noexcept nogil:
    return (positive_part(to_floats(load_ints(counts)) - old) + splat(sweep.beta)) / (
        positive_part(load(totals) - old) + splat(sweep.all_betas)
    )


cdef inline floats component_factor(Sweep* sweep, i64 lane, floats old) noexcept nogil:
    return positive_part(load(sweep.components + lane) - old) + load(sweep.alpha + lane)


cdef inline float weigh_ways(
    Sweep* sweep, float* ways, const u32* own, const u32* shared, i64 lane, i64 lanes,
    floats direct, floats diverted, floats common, floats scale,
) noexcept nogil:
    """Fills one line of each part, with these amounts of the token taken out, and returns their sum.

    direct = theta[k] phi_own[k], diverted = (1 - lambda) theta[K + k] phi_own[k], and
    common = lambda theta[K + k] phi_shared[k].
    """
    cdef floats of_own = word_factor(sweep, own + lane, sweep.totals + lane, (direct + diverted) * scale)
    cdef floats of_shared = word_factor(sweep, shared + lane, sweep.totals + lanes + lane, common * scale)
    cdef floats second = component_factor(sweep, lanes + lane, diverted + common)
    direct = component_factor(sweep, lane, direct) * of_own
    diverted = second * of_own * splat(1 - sweep.shared)
    common = second * of_shared * splat(sweep.shared)
    store(ways + lane, direct)
    store(ways + DIVERTED * lanes + lane, diverted)
    store(ways + SHARED * lanes + lane, common)
    return sum_lanes(direct + diverted + common)


cdef inline void look_ahead(Placed placed, Sweep* sweep, i64 entry) noexcept nogil:
    entry = min(entry, placed.words.shape[0] - 1)
    prefetch(sweep.table + <i64>placed.own_line[entry] * LANES)
    prefetch(sweep.table + placed.first_line[placed.words[entry]] * LANES)


cdef inline void update_entries(Placed placed, Sweep* sweep, i64 start, i64 stop, i64 lanes) noexcept nogil:
    """A document's words differ, so a batch can be weighed first and counted after, in two short loops."""
    cdef i64 entry, k, lane, first = start, last, longest = placed.words.shape[0] - 1
    cdef const i32* words = &placed.words[0]
    cdef const u32* own_line = &placed.own_line[0]
    cdef const i64* first_line = &placed.first_line[0]
    cdef u16* row
    cdef float* ways
    cdef ints direct, diverted, common, change
    cdef floats token, per_share, normaliser, scale = splat(placed.scale)
    cdef float mass
    while first < stop:
        last, ways = min(first + BATCH, stop), sweep.ways
        for entry in range(first, last):
            row = sweep.shares + entry * PARTS * lanes
            token = splat(placed.weights[entry] * <float>(1.0 / WHOLE))
            mass = 0
            for k in range(lanes // LANES):
                lane = k * LANES
                mass += weigh_ways(
                    sweep, ways, sweep.table + <i64>own_line[entry] * LANES,
                    sweep.table + first_line[words[entry]] * LANES, lane, lanes,
                    to_floats(load_shorts(row + lane)) * token,
                    to_floats(load_shorts(row + DIVERTED * lanes + lane)) * token,
                    to_floats(load_shorts(row + SHARED * lanes + lane)) * token,
                    scale,
                )
            sweep.masses[entry - start] = mass
            ways += PARTS * lanes
            prefetch(sweep.changes + words[entry] * lanes)
            prefetch(sweep.shares + min(entry + FAR_AHEAD, longest) * PARTS * lanes)
            prefetch(first_line + words[min(entry + BATCH, longest)])
        ways = sweep.ways
        for entry in range(first, last):
            look_ahead(placed, sweep, entry + last - first)
            row = sweep.shares + entry * PARTS * lanes
            normaliser = splat(WHOLE / sweep.masses[entry - start])
            per_share = splat(units_per_share(placed, entry))
            for k in range(lanes // LANES):
                lane = k * LANES
                direct = rounded(load(ways + lane) * normaliser)
                diverted = rounded(load(ways + DIVERTED * lanes + lane) * normaliser)
                common = rounded(load(ways + SHARED * lanes + lane) * normaliser)
                change = own_units(direct, diverted, per_share) - own_units(
                    load_shorts(row + lane), load_shorts(row + DIVERTED * lanes + lane), per_share
                )
                add_to_ints(sweep.table + <i64>own_line[entry] * LANES + lane, change)
                add_to_ints(sweep.moved + lane, change)
                change = shared_units(common, per_share) - shared_units(
                    load_shorts(row + SHARED * lanes + lane), per_share
                )
                add_to_ints(sweep.changes + words[entry] * lanes + lane, change)
                add_to_ints(sweep.moved + lanes + lane, change)
                store_shorts(row + lane, direct)
                store_shorts(row + DIVERTED * lanes + lane, diverted)
                store_shorts(row + SHARED * lanes + lane, common)
            ways += PARTS * lanes
        first = last


cdef inline i64 log_probability(Placed placed, float* masses, i64 document, double prior) noexcept nogil:
    """Of a document's tokens, from their masses. There is room for a line after those."""
    cdef i64 start = placed.offsets[document], count = placed.offsets[document + 1] - start, line
    cdef floats others = splat(1 / (placed.others[document] + prior)), tokens, total = splat(0)
    cdef float tail[LANES]
    cdef double rest = 0
    for line in range(count // LANES):
        tokens = load(&placed.weights[start]) * to_floats(load_ints(&placed.repeats[start]))
        total = total + tokens * logarithm(load(masses + line * LANES) * others)
        start += LANES
    store(tail, logarithm(load(masses + count - count % LANES) * others))
    for line in range(count % LANES):
        rest += tail[line] * placed.weights[start + line] * placed.repeats[start + line]
    return <i64>((sum_lanes(total) + rest) * LOG_UNIT)


cdef class Sweeper:
    """One thread's sweep over some documents of a chain."""

    cdef ChainCounts counts
    cdef Sweep sweep
    cdef const double[::1] lambdas
    cdef const u8[::1] active  # the documents to visit
    cdef double prior
    cdef list room

    def __init__(self, ChainCounts counts, active, double alpha, double beta, lambdas):
        cdef Placed placed = counts.placed
        cdef float[:, ::1] lines = np.zeros((6 + BATCH * PARTS, placed.lanes), np.float32)
        cdef i32[::1] moved = np.zeros(2 * placed.lanes, np.int32)
        cdef float[::1] masses = np.zeros(placed.longest + LANES, np.float32)
        self.counts, self.active, self.lambdas, self.room = counts, active, lambdas, [lines, moved, masses]
        lines[4:6, :placed.topics] = alpha
        self.prior = 2 * placed.topics * alpha
        self.sweep.table, self.sweep.alpha = &counts.table[0, 0], &lines[4, 0]
        self.sweep.components, self.sweep.totals, self.sweep.ways = &lines[0, 0], &lines[2, 0], &lines[6, 0]
        self.sweep.moved, self.sweep.masses = &moved[0], &masses[0]
        self.sweep.beta = beta * placed.scale
        self.sweep.all_betas = beta * placed.scale * (placed.first_line.shape[0] - 1)

    cdef void begin(self, i64 group) noexcept nogil:
        cdef i64 k, lanes = self.counts.placed.lanes
        self.sweep.shared = self.lambdas[group]
        for k in range(lanes):
            self.sweep.totals[k] = self.counts.totals[group, k]
            self.sweep.totals[lanes + k] = self.counts.totals[self.counts.totals.shape[0] - 1, k]
            self.sweep.components[k] = self.sweep.components[lanes + k] = 0

    def cvb0(self, u16[:, :, ::1] shares, i32[:, ::1] changes, i64[::1] total_changes, i64 start, i64 stop):
        """A class's own counts follow each document. The shared ones wait in `changes` and `total_changes`,
        so that threads may take different classes.
        """
        cdef Placed placed = self.counts.placed
        cdef Sweep sweep
        cdef i64 document, first, last, k, lanes = placed.lanes, total = 0
        self.sweep.shares, self.sweep.changes = &shares[0, 0, 0], &changes[0, 0]
        with nogil:
            for document in range(start, stop):
                if not self.active[document]:
                    continue
                self.begin(placed.classes[document])
                sweep, first, last = self.sweep, placed.offsets[document], placed.offsets[document + 1]
                sum_components(placed, sweep.shares, document, sweep.components, lanes)
                if lanes == LANES:
                    update_entries(placed, &sweep, first, last, LANES)
                else:
                    update_entries(placed, &sweep, first, last, lanes)
                for k in range(lanes):
                    self.counts.totals[placed.classes[document], k] += sweep.moved[k]
                    total_changes[k] += sweep.moved[lanes + k]
                    sweep.moved[k] = sweep.moved[lanes + k] = 0
                total += log_probability(placed, sweep.masses, document, self.prior)
        return total

    def gibbs(self, i32[::1] assignments, u64 seed, u64 chain, u64 number):
        cdef Placed placed = self.counts.placed
        cdef Sweep* sweep = &self.sweep
        cdef i64 document, first, last, entry, _repeat, k, at, token = 0, lanes = placed.lanes, total = 0
        cdef u64 stream
        cdef float mass = 0
        cdef double draw
        with nogil:
            for document in range(placed.classes.shape[0]):
                self.begin(placed.classes[document])
                stream = stream_of(seed, chain << 32 | number, document)
                first, last, at = placed.offsets[document], placed.offsets[document + 1], token
                for entry in range(first, last):
                    for _repeat in range(placed.repeats[entry]):
                        if assignments[at] >= 0:
                            sweep.components[component_of(assignments[at], lanes)] += placed.weights[entry]
                        at += 1
                if not self.active[document]:
                    token = at
                    continue
                for entry in range(first, last):
                    look_ahead(placed, sweep, entry + 2)
                    for _repeat in range(placed.repeats[entry]):
                        if assignments[token] >= 0:
                            self.move(document, entry, assignments[token], -1)
                        mass = 0
                        for k in range(lanes // LANES):
                            mass += weigh_ways(
                                sweep, sweep.ways,
                                sweep.table + <i64>placed.own_line[entry] * LANES,
                                sweep.table + placed.first_line[placed.words[entry]] * LANES,
                                k * LANES, lanes, splat(0), splat(0), splat(0), splat(0),
                            )
                        draw = mass * next_uniform(&stream)
                        assignments[token] = pick(sweep.ways, placed.topics, lanes, draw)
                        self.move(document, entry, assignments[token], 1)
                        token += 1
                    sweep.masses[entry - first] = mass
                total += log_probability(placed, sweep.masses, document, self.prior)
        return total

    cdef inline void move(self, i64 document, i64 entry, i32 way, i32 sign) noexcept nogil:
        cdef i64 lanes = self.counts.placed.lanes, k = topic_of(way)
        move_token(self.counts, document, entry, way, sign * token_units(self.counts.placed, entry))
        self.sweep.components[component_of(way, lanes)] += sign * self.counts.placed.weights[entry]
        self.sweep.totals[k] = self.counts.totals[self.counts.placed.classes[document], k]
        self.sweep.totals[lanes + k] = self.counts.totals[self.counts.totals.shape[0] - 1, k]


cdef inline i64 component_of(i32 way, i64 lanes) noexcept nogil:
    return topic_of(way) + (0 if part_of(way) == DIRECT else lanes)


cdef inline i32 pick(const float* ways, i64 topics, i64 lanes, double draw) noexcept nogil:
    """Topic first, then part. Rounding can only fall through to DIRECT, which is always possible."""
    cdef i64 k, chosen = 0
    cdef double below = 0, before = 0
    for k in range(topics - 1):
        below += ways[k] + ways[DIVERTED * lanes + k] + ways[SHARED * lanes + k]
        chosen += below <= draw
        before = below if below <= draw else before
    draw -= before
    if draw < ways[SHARED * lanes + chosen]:
        return way_of(chosen, SHARED)
    draw -= ways[SHARED * lanes + chosen]
    return way_of(chosen, DIVERTED if draw < ways[DIVERTED * lanes + chosen] else DIRECT)
