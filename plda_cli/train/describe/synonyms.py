"""Labels that are likely to mean the same: their documents are alike, yet few documents carry both."""

from dataclasses import replace

import numpy as np

from plda_cli._kernels import together
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.ranking import kept_entries, rows_of, stable_order
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.matching import Documents
from plda_cli.infer.terms import shows_order

# These bound the work. More documents of a label, or more of their tokens, hardly change its mean.
MOST_LABELS, MOST_PAIRS = 2_000, 2_000
MOST_DOCUMENTS, MOST_USES = 60, 40_000  # of one label, and of all
FIRST_TOKENS = 150
# These found the most planted synonyms among the tags of two question sites: see docs/method/words.md.
OPENING_TOKENS, OPENING_WEIGHT = 6, 4  # a title says most about the labels
NOISE, DOUBT = 0.08, 0.8  # added to a label's agreement with itself: for each document, and once
RARITY = 0.75  # the power of a word's inverse frequency
SHARING = 8  # the power of the share of the rarer label's documents that lack the other


def similar_labels(documents: Documents, num_labels: int) -> list[tuple[int, int, float]]:
    """Pairs of labels and their similarity, from -1 to 1, the most alike first."""
    carried = SparseRows(
        documents.label_offsets, documents.labels, np.ones(len(documents.labels)), num_labels
    )
    carried = rows_of(carried, np.flatnonzero(documents.lengths))
    uses = np.bincount(carried.columns, minlength=num_labels)
    commonest = np.argsort(-uses, kind="stable")[:MOST_LABELS]
    labels = np.sort(commonest[uses[commonest] > 1])  # one document cannot show what a label means
    if len(labels) < 2:
        return []
    carried = kept_entries(carried, np.isin(carried.columns, labels))
    columns = np.searchsorted(labels, carried.columns).astype(np.int32)
    carried = replace(carried, columns=columns, width=len(labels))

    compared = _thinned(carried, min(MOST_DOCUMENTS, MOST_USES // len(labels)))
    rows = np.flatnonzero(np.diff(compared.offsets))
    compared = rows_of(compared, rows)
    agreement = _agreement(_vectors(documents, np.flatnonzero(documents.lengths)[rows]), compared)
    own = np.sqrt(np.maximum(agreement.diagonal(), 0) + NOISE * np.bincount(compared.columns) + DOUBT)
    one, other = np.triu_indices(len(labels), 1)
    cosines = np.clip(agreement[one, other] / (own[one] * own[other]), -1, 1)
    apart = 1 - _products(carried)[one, other] / np.minimum(uses[labels[one]], uses[labels[other]])
    scores = np.where(cosines > 0, cosines * apart**SHARING, cosines).round(3) + 0.0
    best = np.flatnonzero(scores >= np.partition(scores, -min(MOST_PAIRS, len(scores)))[-MOST_PAIRS:][0])
    best = best[np.argsort(-scores[best], kind="stable")[:MOST_PAIRS]]
    return list(
        zip(*(each.tolist() for each in (labels[one[best]], labels[other[best]], scores[best])), strict=True)
    )


def _thinned(carried: SparseRows, most: int) -> SparseRows:
    """At most so many of each label's documents, spread evenly through the corpus."""
    uses = np.bincount(carried.columns)
    ranks = np.empty(len(carried.columns), np.int64)
    ranks[stable_order(carried.columns)] = spans(np.zeros_like(uses), uses)
    return kept_entries(carried, ranks * most % uses[carried.columns] < most)


def _vectors(documents: Documents, rows: Int64s) -> SparseRows:
    """Those documents as tf-idf vectors of length 1. Their columns are in no order."""
    in_order = shows_order(documents.words, documents.word_offsets)
    lengths = np.minimum(documents.lengths[rows], FIRST_TOKENS) if in_order else documents.lengths[rows]
    words = documents.words[spans(documents.word_offsets[rows], lengths)]
    row_of = row_of_each(offsets_of(lengths))
    pair_of, origins, _ = together.number_pairs(row_of, words, row_of)
    opens = spans(np.zeros_like(lengths), lengths) < OPENING_TOKENS * in_order
    row_of, words = row_of[origins], words[origins]
    spread = np.maximum(np.bincount(words), 1)
    rarity = (np.log(1 + len(rows) / spread) ** RARITY).round(6) * (spread > 1)
    values = np.sqrt(np.bincount(pair_of, np.where(opens, OPENING_WEIGHT, 1))) * rarity[words]
    values /= np.sqrt(np.maximum(np.bincount(row_of, values * values), 1e-12))[row_of]
    return SparseRows(offsets_of(np.bincount(row_of)), words, values, len(spread))


def _agreement(vectors: SparseRows, carried: SparseRows) -> Floats:
    """For labels a <= b, the sum of (x - mean) . (y - mean) over different documents, x of a and y of b."""
    row_of, sizes = row_of_each(vectors.offsets), np.bincount(carried.columns)
    mean = np.bincount(vectors.columns, vectors.values) / len(vectors)
    along, base = np.bincount(row_of, vectors.values * mean[vectors.columns]), np.cumsum(mean * mean)[-1]
    carriers = row_of_each(carried.offsets)
    shifts = np.bincount(carried.columns, along[carriers] - base / 2)
    squares = np.maximum(np.bincount(row_of, vectors.values * vectors.values) - 2 * along + base, 0)
    sums = _products(_label_sums(vectors, carried, carriers))
    sums -= _products(replace(carried, values=np.sqrt(squares)[carriers]))
    sums -= np.outer(shifts, sizes)
    sums -= np.outer(sizes, shifts)
    return sums


def _label_sums(vectors: SparseRows, carried: SparseRows, carriers: Int32s) -> SparseRows:
    """Words by labels: the sum of each label's vectors."""
    by_label = stable_order(carried.columns)
    uses = rows_of(vectors, carriers[by_label])
    labels = carried.columns[by_label][row_of_each(uses.offsets)]
    pair_of, origins, _ = together.number_pairs(uses.columns, labels, labels)
    words, labels, sums = uses.columns[origins], labels[origins], np.bincount(pair_of, uses.values)
    order = stable_order(words)
    return SparseRows(offsets_of(np.bincount(words)), labels[order], sums[order], carried.width)


def _products(matrix: SparseRows) -> Floats:
    return together.column_products(matrix.offsets, matrix.columns, matrix.values, matrix.width)
