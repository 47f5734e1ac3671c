"""Synchronous CVB0 in plain NumPy, one token at a time in spirit: dense, slow and in floating point."""

import numpy as np

ENTRY_TOKENS, REPEAT_WEIGHT = 8, 0.75


def sweep(tokens, responsibilities, is_open, stored, alpha, beta, vocabulary_size, earlier=None, momentum=0):
    """`tokens` is (documents, words), one of each per token. Returns new responsibilities, and the mean
    log probability of a token given the others. The counts run on from those of the `earlier` ones."""
    documents, words = tokens

    def ahead(rows, size):
        now = counts(rows, responsibilities, size)
        change = 0 if earlier is None else now - counts(rows, earlier, size)
        slack = np.maximum(now - 1, 0) / 2
        return now + np.clip(momentum * change, -slack, slack)

    read = ahead(words, vocabulary_size), ahead(0 * words, 1), ahead(documents, len(is_open))
    weights = weights_of(tokens, *read, responsibilities, is_open, stored, alpha, beta)
    others = np.bincount(documents)[documents] - 1 + alpha * is_open[documents].sum(1)
    return weights / weights.sum(1, keepdims=True), np.log(weights.sum(1) / others).mean()


def first_responsibilities(tokens, word_counts, topic_counts, document_counts, is_open, stored, alpha, beta):
    weights = weights_of(tokens, word_counts, topic_counts, document_counts, 0, is_open, stored, alpha, beta)
    return weights / weights.sum(1, keepdims=True)


def weights_of(tokens, word_counts, topic_counts, document_counts, own, is_open, stored, alpha, beta):
    """A token that is not `stored` has its own share estimated from the counts."""
    of_word, of_document = word_counts[tokens[1]], document_counts[tokens[0]]
    totals, is_open = topic_counts + len(word_counts) * beta, is_open[tokens[0]]
    estimate = of_word * (of_document + alpha) / totals * is_open
    own = np.where(stored, own, estimate / estimate.sum(1, keepdims=True))
    own = own * (1 + REPEAT_WEIGHT * repeats(tokens))[:, None]
    numerator = (np.maximum(of_word - own, 0) + beta) * (np.maximum(of_document - own, 0) + alpha)
    return numerator / totals * (1 + stored * own / totals) * is_open


def repeats(tokens):
    """For each token, how many others of its word and document are in its entry."""
    found, places = np.zeros(len(tokens[0])), {}
    for at, pair in enumerate(zip(*tokens, strict=True)):
        places.setdefault(pair, []).append(at)
    for own in places.values():
        for start in range(0, len(own), ENTRY_TOKENS):
            entry = own[start : start + ENTRY_TOKENS]
            found[entry] = len(entry) - 1
    return found


def counts(rows, responsibilities, size):
    total = np.zeros((size, responsibilities.shape[1]))
    np.add.at(total, rows, responsibilities)
    return total
