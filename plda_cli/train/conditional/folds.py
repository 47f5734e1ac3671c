"""The documents that are held out of a chain while lambda, the priors and the calibration are chosen.

Taking out a document's own counts is not enough: it has also drawn other documents' words to its topics.
"""

import numpy as np

from plda_cli.core.arrays import Bools, Int32s, offsets_of
from plda_cli.core.conditional import Entries
from plda_cli.train.conditional.chain import Chain, ClassedDocuments
from plda_cli.train.twins import dealt_into_folds, twin_keys

FOLDS = 5  # a chain that lacks a fifth of the documents is still much like the final one
ENOUGH_DOCUMENTS = 1500  # if the chains hold out fewer, extra ones are fitted just for the search
LARGEST_FOLD = 4000  # more documents would not change the choice of so few numbers
MOST_SCORES = 1_000_000  # documents times classes in a fold, which bounds the search's time and memory
SMALLEST_CAP = 200


def held_out_folds(data: ClassedDocuments, chains: int, seed: int) -> list[Bools]:
    """Each fold has a like share of every class, and never the whole of one. Copies stay together."""
    classes, sizes = data.classes, np.bincount(data.classes)
    cap = int(np.clip(MOST_SCORES // len(sizes), SMALLEST_CAP, LARGEST_FOLD))
    count = max(FOLDS, -(-len(classes) // cap))
    word_keys = np.random.PCG64(0).random_raw(data.problem.vocabulary_size).view(np.int64)
    twins = twin_keys(data.problem.corpus, word_keys)[data.documents]
    fold = dealt_into_folds(twins, classes, count, seed)
    some_fold = np.zeros(len(sizes), np.int64)
    some_fold[classes] = fold
    is_spread = np.bincount(classes, fold != some_fold[classes]) > 0
    fold[np.isin(twins, twins[~is_spread[classes]])] = -1
    needed = -(-min(ENOUGH_DOCUMENTS, cap) * count // len(classes))
    return [fold == number for number in range(min(max(chains, needed), FOLDS))]


def held_out_entries(chain: Chain) -> tuple[Entries, Int32s]:
    """The inactive documents, without the words that the chain does not know; and their classes."""
    data = chain.data
    corpus = data.problem.corpus.select(data.documents[~chain.active])
    known = (chain.word_totals > 0)[corpus.words]
    entries = Entries.of(corpus.words[known], offsets_of(known)[corpus.word_offsets])
    filled = np.flatnonzero(np.diff(entries.offsets))
    return entries.select(filled).weighted(data.token_scale), data.classes[~chain.active][filled]
