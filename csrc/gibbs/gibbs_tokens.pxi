# The token loops of gibbs_dense.pyx. Both lay a token's weights end to end, lane by lane and within a lane
# line by line, so that a draw takes one scan across lanes. A draw that rounding puts in no interval, or in
# two, is made again; a topic of weight 0 has no interval.

cdef enum:
    FEW_LINES = 16
    AHEAD = 7  # tokens between a prefetch and its use; one less than a power of two


# One document at one visit. Its topics lie in slots: whole lines for the latent class and each wide label,
# then the narrow labels' topics, packed. Spare slots have no count and no prior.
cdef struct Visit:
    u32* table
    const i64* first_line
    const i32* words  # from the document's first token, like `wide_cells` and `narrow_lanes`
    const u16* wide_cells  # for each token and wide label, the cell's line from the word's first
    const u32* narrow_lanes  # for each token and narrow topic, its lane from the word's first
    Assigned topics
    i64 first_token
    i64 latent_lines, wide_lines, lines  # each includes the one before
    i64 wide_labels, narrow_topics
    i32* line_label  # for each wide line, which of the wide labels it belongs to
    i32* line_within  # and which of that label's lines it is
    i32* slot_topic  # -1 for a spare slot
    i32* topic_slot
    float* counts  # the document's tokens in each slot
    float* alpha
    float* others  # V beta plus the topic's tokens in other documents, which a visit never changes
    float* weights
    float* running
    i32* chosen  # the tokens to visit; the last is repeated AHEAD times
    i32* slots  # of each of those
    float beta
    u64 stream
    Product likelihood
    const u8* watched


cdef inline u32* line_of(const Visit* visit, u32* word, const u16* cells, i64 line) noexcept nogil:
    if line < visit.latent_lines:
        return word + line * LINE
    return word + (<i64>cells[visit.line_label[line]] + visit.line_within[line]) * LINE


cdef inline u32* word_of(const Visit* visit, i64 token) noexcept nogil:
    return visit.table + visit.first_line[visit.words[token]] * LINE


cdef inline void prefetch_token(const Visit* visit, i64 at, i64 wide_lines, u32** places) noexcept nogil:
    """Also leaves the lines' addresses in `places`, unless that is NULL."""
    cdef i64 token = visit.chosen[at], line
    cdef u32* word = word_of(visit, token)
    cdef u32* place
    for line in range(wide_lines):
        place = line_of(visit, word, visit.wide_cells + token * visit.wide_labels, line)
        prefetch(place)
        if places != NULL:
            places[line] = place


cdef inline floats weight_of(const Visit* visit, i64 line, floats counts) noexcept nogil:
    """(n_dk + alpha_k) / (n_k + V beta)."""
    return (counts + load(visit.alpha + line * LINE)) / (counts + load(visit.others + line * LINE))


cdef inline i64 sample_few_lines(Visit* shared, i64 at, i64 stop, i64 lines, bint both_ways) noexcept nogil:
    """For a few wide lines; returns where it met a watched topic, or `stop`.

    Each draw waits for the one before, so every line is updated by masks and no address depends on a draw.
    With `both_ways`, the divisions do not wait either: they are made with and without the last draw.
    """
    cdef Visit visit = shared[0]
    cdef floats counts[FEW_LINES]  # without the last draw
    cdef floats running[FEW_LINES]
    cdef ints word_counts[FEW_LINES]
    cdef ints drawn[FEW_LINES]
    cdef u32* upcoming[AHEAD + 1][FEW_LINES]
    cdef u32** places
    cdef floats beta = splat(visit.beta), before, total, point, weight, of_word, without, summed
    cdef ints own, passed, reached, lines_passed
    cdef i64 line, early
    cdef i32 slot
    cdef u64 hits
    for early in range(at, at + AHEAD):
        prefetch_token(&visit, early, lines, upcoming[early & AHEAD])
    for line in range(lines):
        counts[line], drawn[line] = load(visit.counts + line * LINE), splat_int(0)
    while at < stop:
        prefetch_token(&visit, at + AHEAD, lines, upcoming[(at + AHEAD) & AHEAD])
        slot, places = visit.slots[at], upcoming[at & AHEAD]
        summed = splat(0)
        for line in range(lines):
            own = only_lane(slot - <i32>line * LINE)
            word_counts[line] = load_ints(places[line]) + own
            of_word = to_floats(word_counts[line]) + beta
            without = counts[line] - ones_where(own)
            counts[line] = without + ones_where(drawn[line])
            if both_ways:
                weight = either(
                    drawn[line],
                    of_word * weight_of(&visit, line, without + splat(1)),
                    of_word * weight_of(&visit, line, without),
                )
            else:
                weight = of_word * weight_of(&visit, line, counts[line])
            summed = summed + weight if line else weight
            running[line] = summed
        total = scan_lanes(summed, &before)
        while True:
            point = total * splat(next_share(&visit.stream)) - before
            reached = at_most(splat(0), point)
            hits = bits_of(reached ^ at_most(summed, point))
            if is_single(hits):
                break
        lines_passed = splat_int(0)
        for line in range(lines):
            passed = at_most(running[line], point)
            drawn[line] = reached ^ passed
            store_ints(places[line], word_counts[line] - drawn[line])
            reached, lines_passed = passed, lines_passed - passed
        multiply(&visit.likelihood, first_of(total))
        slot = visit.slots[at] = int_in_lane(lines_passed, lowest_bit(hits)) * LINE + lowest_bit(hits)
        if visit.watched != NULL and visit.watched[visit.slot_topic[slot]]:
            break
        at += 1
    for line in range(lines):
        store(visit.counts + line * LINE, counts[line] + ones_where(drawn[line]))
    shared.stream, shared.likelihood = visit.stream, visit.likelihood
    return at


cdef inline void reweigh(const Visit* visit, i64 line, floats counts) noexcept nogil:
    store(visit.counts + line * LINE, counts)
    store(visit.weights + line * LINE, weight_of(visit, line, counts))


cdef inline void move(const Visit* visit, u32* word, i64 token, i64 slot, i32 change) noexcept nogil:
    """Whole lines are written, since a vector load would have to wait for a scalar store."""
    cdef i64 line = slot >> 3
    cdef ints step = only_lane(slot & 7) & splat_int(change)
    reweigh(visit, line, load(visit.counts + line * LINE) + to_floats(step))
    if line < visit.wide_lines:
        add_to_ints(line_of(visit, word, visit.wide_cells + token * visit.wide_labels, line), step)
    else:
        word[visit.narrow_lanes[token * visit.narrow_topics + slot - visit.wide_lines * LINE]] += change


cdef inline floats add_line(const Visit* visit, i64 line, ints word_counts, floats running) noexcept nogil:
    running = running + (to_floats(word_counts) + splat(visit.beta)) * load(visit.weights + line * LINE)
    store(visit.running + line * LINE, running)
    return running


cdef i64 sample_any_lines(Visit* shared, i64 at, i64 stop) noexcept nogil:
    """For any document. Returns where it met a watched topic, or `stop`."""
    cdef Visit visit = shared[0]
    cdef floats running, before, total, point
    cdef ints lanes
    cdef i64 line, token, done, slot
    cdef u64 hits
    cdef u32* word
    cdef const u16* cells
    for line in range(visit.lines):
        reweigh(&visit, line, load(visit.counts + line * LINE))
    while at < stop:
        prefetch_token(&visit, at + AHEAD, visit.wide_lines, NULL)
        token = visit.chosen[at]
        word, cells = word_of(&visit, token), visit.wide_cells + token * visit.wide_labels
        move(&visit, word, token, visit.slots[at], -1)
        running = splat(0)
        for line in range(visit.latent_lines):
            running = add_line(&visit, line, load_ints(word + line * LINE), running)
        for line in range(visit.latent_lines, visit.wide_lines):
            running = add_line(&visit, line, load_ints(line_of(&visit, word, cells, line)), running)
        for line in range(visit.wide_lines, visit.lines):
            done = (line - visit.wide_lines) * LINE
            lanes = load_ints(visit.narrow_lanes + token * visit.narrow_topics + done)
            lanes = lanes & first_lanes(visit.narrow_topics - done)
            running = add_line(&visit, line, gather_ints(word, lanes), running)
        total = scan_lanes(running, &before)
        while True:
            point = total * splat(next_share(&visit.stream)) - before
            hits = bits_of(at_most(splat(0), point) ^ at_most(running, point))
            if is_single(hits):
                break
        slot = slot_at(visit.running, visit.lines, point, lowest_bit(hits))
        move(&visit, word, token, slot, 1)
        multiply(&visit.likelihood, first_of(total))
        visit.slots[at] = slot
        if visit.watched != NULL and visit.watched[visit.slot_topic[slot]]:
            break
        at += 1
    shared.stream, shared.likelihood = visit.stream, visit.likelihood
    return at


cdef i64 sample_tokens(Visit* visit, i64 at, i64 stop) noexcept nogil:
    """With a constant number of lines, the compiler keeps them in registers."""
    if visit.narrow_topics or visit.lines > FEW_LINES:
        return sample_any_lines(visit, at, stop)
    if visit.lines == 1:
        return sample_few_lines(visit, at, stop, 1, True)
    if visit.lines == 2:
        return sample_few_lines(visit, at, stop, 2, True)
    if visit.lines == 3:
        return sample_few_lines(visit, at, stop, 3, True)
    if visit.lines == 4:
        return sample_few_lines(visit, at, stop, 4, False)
    return sample_few_lines(visit, at, stop, visit.lines, False)
