"""Topic shares of new documents with the topics held fixed, and what those shares say of each token."""

from libc.math cimport fabsf, sqrtf

include "mixture.pxi"


cdef Mixture room_for(Table table, words, word_offsets, share_offsets):
    return Mixture(table, words, word_offsets, np.diff(share_offsets).max(initial=0))


cdef inline bint open_topics(
    Mixture room, const i32[::1] topics, const double[::1] weights, i64 start, i64 stop
) noexcept nogil:
    """False if there are none."""
    cdef i64 at
    if start == stop:
        return False
    close_all(room)
    for at in range(start, stop):
        open_column(room, topics[at])
        room.weights[at - start] = weights[at]
    finish_opening(room)
    return True


cdef inline void look_up_token(Mixture room, const i32[::1] words, i64 token) noexcept nogil:
    look_ahead(room, words[min(token + LANES, words.shape[0] - 1)])
    look_up(room, words[token], &room.rows[0])


cdef struct Fit:  # one document's, lane by lane
    i32* topics
    i32* places  # among the topics that were open at first
    i32* group_ends  # at a group's first lane: the lane after its last
    float* alpha
    float* extra  # at a group's first lane: the group's prior less the sum of its alpha
    float* tokens


cdef float reweigh(Mixture room, Fit* fit) noexcept nogil:
    """Weights from expected tokens, under a Dirichlet tree. Returns how far they moved."""
    cdef i64 first = 0, lane
    cdef float change = 0, total, factor, weight
    cdef float* weights = &room.weights[0]
    while first < room.lanes:
        factor = 1
        if fit.extra[first] != 0:
            total = 0
            for lane in range(first, fit.group_ends[first]):
                total += fit.tokens[lane] + fit.alpha[lane]
            factor = max(1 + fit.extra[first] / total, <float>1e-6)
        for lane in range(first, fit.group_ends[first]):
            weight = (fit.tokens[lane] + fit.alpha[lane]) * factor
            change += fabsf(weight - weights[lane])
            weights[lane] = weight
        first = fit.group_ends[first]
    return change


cdef void arrange(
    Mixture room, Fit* fit, i64 lanes, const i32* topic_groups, const float* alpha, const double* priors
) noexcept nogil:
    cdef i64 first = 0, lane
    cdef double total = 0
    close_all(room)
    for lane in range(lanes):
        open_column(room, fit.topics[lane])
        fit.alpha[lane] = alpha[fit.topics[lane]]
        total += fit.alpha[lane]
        if lane + 1 == lanes or topic_groups[fit.topics[lane + 1]] != topic_groups[fit.topics[lane]]:
            fit.group_ends[first] = lane + 1
            fit.extra[first] = priors[fit.places[lane]] - total if priors[fit.places[lane]] > 0 else 0
            first, total = lane + 1, 0
    finish_opening(room)
    reweigh(room, fit)


cdef i64 retire(Mixture room, Fit* fit, float least, double* weights, double* tokens) noexcept nogil:
    """Records every lane's result so far, keeps the lanes with `least` tokens or more, and counts them."""
    cdef i64 lane, kept = 0
    for lane in range(room.lanes):
        weights[fit.places[lane]], tokens[fit.places[lane]] = room.weights[lane], fit.tokens[lane]
        fit.topics[kept], fit.places[kept] = fit.topics[lane], fit.places[lane]
        fit.tokens[kept] = fit.tokens[lane]
        kept += fit.tokens[lane] >= least
    return kept


cdef void normalise(double* values, i64 count) noexcept nogil:
    cdef double total = 0
    cdef i64 at
    for at in range(count):
        total += values[at]
    for at in range(count):
        values[at] /= total


def fit(
    Table table, const i32[::1] words, const i64[::1] word_offsets, const i64[::1] offsets,
    const i32[::1] topics, const i32[::1] topic_groups, const float[::1] alpha, const double[::1] priors,
    int passes, float tolerance, float negligible, own=None,
):
    """For each document's open topics, by EM: theta, and the expected share of its tokens.

    With phi as words by open topics, a pass is `theta = alpha + theta * ((1 / (phi @ theta)) @ phi)`.
    Where `priors` is not 0, it is the prior of the topic's whole group, and alpha only divides that group.
    Now and then, topics that together hold under the `negligible` share of the tokens stop being refitted.
    A document with open topics must have tokens.

    `own` has the offsets, topics and shares of the documents whose own counts are to be taken out of phi,
    and what one token adds to phi in each topic.
    """
    cdef Mixture room = room_for(table, words, word_offsets, offsets)
    cdef i32[:, ::1] numbers = np.zeros((3, room.weights.shape[0]), np.int32)
    cdef float[:, ::1] values = np.zeros((3, room.weights.shape[0]), np.float32)
    cdef Fit state = Fit(
        &numbers[0, 0], &numbers[1, 0], &numbers[2, 0], &values[0, 0], &values[1, 0], &values[2, 0]
    )
    cdef double[::1] theta = np.empty(topics.shape[0]), tokens = np.empty(topics.shape[0])
    cdef i64 document, start, lane, length, count, lanes
    cdef int done
    cdef bint fresh, has_own = own is not None
    cdef const i64[::1] own_offsets
    cdef const i32[::1] own_topics
    cdef const double[::1] own_shares, steps
    if has_own:
        own_offsets, own_topics, own_shares, steps = own
        room.own = room_for(table, words, word_offsets, own_offsets)
    with nogil:
        for document in range(offsets.shape[0] - 1):
            start, length = offsets[document], word_offsets[document + 1] - word_offsets[document]
            count = lanes = offsets[document + 1] - start
            if count <= 1:
                if count:
                    theta[start] = tokens[start] = 1
                continue
            for lane in range(count):
                state.topics[lane], state.places[lane] = topics[start + lane], lane
                # An even start lets a group with a slight prior prove itself.
                state.tokens[lane] = <float>length / count if priors[start + lane] > 0 else 0
            take_words(room, &words[word_offsets[document]], length)
            fresh, room.own_topics = True, NULL
            if has_own and open_topics(
                room.own, own_topics, own_shares, own_offsets[document], own_offsets[document + 1]
            ):
                room.own_topics = &own_topics[own_offsets[document]]
                for lane in range(room.own.lanes):
                    room.own.pulls[lane] = steps[room.own_topics[lane]]
            for done in range(1, passes + 1):
                if fresh:
                    arrange(room, &state, lanes, &topic_groups[0], &alpha[0], &priors[start])
                pull(room, fresh)
                for lane in range(0, room.stride, 8):
                    store(state.tokens + lane, load(&room.weights[lane]) * load(&room.pulls[lane]))
                if reweigh(room, &state) <= tolerance * length or done == passes:
                    break
                fresh = negligible > 0 and lanes > 2 * LANES and (done == 1 or done == 4)
                if fresh:
                    lanes = retire(room, &state, negligible * length / lanes, &theta[start], &tokens[start])
            retire(room, &state, 0, &theta[start], &tokens[start])
            normalise(&theta[start], count)
            normalise(&tokens[start], count)
    return np.asarray(theta), np.asarray(tokens)


def weigh_evidence(Table table, const i32[::1] words, const i64[::1] word_offsets, const float[::1] weights):
    """Documents by columns: `x @ table / norm(x)`, where x is `weights * sqrt(repeats)` for each word."""
    cdef Mixture room = Mixture(table, words, word_offsets, 0)
    cdef float[:, ::1] scores = np.zeros((word_offsets.shape[0] - 1, padded(table.width)), np.float32)
    cdef i64 document, length, entry, at
    cdef i32 word
    cdef float x, squares, unfloored
    cdef float* row
    cdef const float* source
    with nogil:
        for document in range(scores.shape[0]):
            length = word_offsets[document + 1] - word_offsets[document]
            if length == 0:
                continue
            take_words(room, &words[word_offsets[document]], length)
            row, squares, unfloored = &scores[document, 0], 1e-20, 0
            for entry in range(room.entries):
                word = room.words[entry]
                x = weights[word] * sqrtf(room.repeats[entry])
                squares += x * x
                if table.dense_start[word] >= 0:
                    source = &table.dense[table.dense_start[word]]
                    for at in range(0, table.width, 8):
                        store(row + at, load(row + at) + splat(x) * load(source + at))
                    continue
                unfloored += x
                for at in range(table.offsets[word], table.offsets[word + 1]):
                    row[table.columns[at]] += x * table.counts[at] * table.scale[table.columns[at]]
            x = 1 / sqrtf(squares)
            for at in range(table.width):
                row[at] = (row[at] + unfloored * table.floor[at]) * x
    return np.asarray(scores)[:, :table.width]


def likelihoods(
    Table table, const i32[::1] words, const i64[::1] word_offsets, const i64[::1] offsets,
    const i32[::1] topics, const double[::1] shares,
):
    """p(word | the document's shares) for every token; 0 in a document with no shares."""
    cdef Mixture room = room_for(table, words, word_offsets, offsets)
    cdef double[::1] found = np.zeros(words.shape[0])
    cdef i64 document, start, token, at
    cdef floats total
    with nogil:
        for document in range(offsets.shape[0] - 1):
            start = offsets[document]
            if not open_topics(room, topics, shares, start, offsets[document + 1]):
                continue
            for token in range(word_offsets[document], word_offsets[document + 1]):
                look_up_token(room, words, token)
                total = splat(0)
                for at in range(0, room.stride, 8):
                    total = total + load(&room.weights[at]) * load(&room.rows[at])
                found[token] = sum_lanes(total)
    return np.asarray(found)


def attribute(
    Table table, const i32[::1] words, const i64[::1] word_offsets, const i64[::1] offsets,
    const i32[::1] topics, const double[::1] shares, const i32[::1] topic_groups,
):
    """For every token: the likeliest topic of its likeliest group, that group's probability, and the topic's.

    All three are -1 in a document with no shares.
    """
    cdef Mixture room = room_for(table, words, word_offsets, offsets)
    cdef i64[::1] chosen = np.full(words.shape[0], -1, np.int64)
    cdef double[::1] of_group = np.full(words.shape[0], -1.0), of_topic = np.full(words.shape[0], -1.0)
    cdef i64 document, start, token, lane, best_lane
    cdef i32 group
    cdef double total, in_group, weight, best_weight
    with nogil:
        for document in range(offsets.shape[0] - 1):
            start = offsets[document]
            if not open_topics(room, topics, shares, start, offsets[document + 1]):
                continue
            for token in range(word_offsets[document], word_offsets[document + 1]):
                look_up_token(room, words, token)
                total, lane = 0, 0
                while lane < room.lanes:
                    group, in_group, best_weight, best_lane = topic_groups[topics[start + lane]], 0, 0, lane
                    while lane < room.lanes and topic_groups[topics[start + lane]] == group:
                        weight = shares[start + lane] * room.rows[lane]
                        in_group += weight
                        best_lane = lane if weight > best_weight else best_lane
                        best_weight = max(weight, best_weight)
                        lane += 1
                    total += in_group
                    if in_group > of_group[token]:
                        chosen[token] = topics[start + best_lane]
                        of_group[token], of_topic[token] = in_group, best_weight
                of_group[token] /= total
                of_topic[token] /= total
    return np.asarray(chosen), np.asarray(of_group), np.asarray(of_topic)
