"""Which features the suggester keeps."""

import numpy as np

from plda_cli.core.arrays import offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Features, View
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.infer.terms import Described, keys_of, stemmer_for
from plda_cli.text.tokenize import Tokenizer

LEAST_DOCUMENTS = (2, 2, 3, 1)  # for a stem, a beginning, a pair and a stop word
CHECKED_TOKENS = 1 << 16  # real text shows its order in far fewer
FEW_DOCUMENTS = 4000  # in a smaller sample, a stem that was met once is still worth its room
MOST_OF_A_KIND = (1 << 17, 1 << 15, 1 << 16, 1 << 15)  # the commonest are kept, so that weights stay in cache


def view_of(corpus: Corpus, stemmer: str | None, cluster: Cluster) -> View:
    uses_context = any(list(cluster.each(corpus.context is not None)))
    # A matrix's words ascend in every document.
    words = corpus.words[:CHECKED_TOKENS]
    falls = np.flatnonzero(words[1:] < words[:-1]) + 1
    in_order = uses_context or any(list(cluster.each(not np.isin(falls, corpus.word_offsets).all())))
    return View(stemmer or stemmer_for(corpus.tokenizer), uses_context, in_order)


def tokenised(texts: list[str], corpus: Corpus) -> Corpus:
    """By the corpus's rules or, if it came as tokens or counts, by the usual ones."""
    tokenizer = Tokenizer(corpus.tokenizer) if corpus.tokenizer else Tokenizer.build()
    return corpus_of_texts(texts, tokenizer=tokenizer)


def choose_features(described: Described, names: Corpus, view: View) -> Features:
    """`names` has a document for each label, with the words that name it."""
    keys, counts = np.unique(described.keys, return_counts=True)
    least = np.array(LEAST_DOCUMENTS)
    least[0] -= len(described.offsets) <= FEW_DOCUMENTS
    kept = counts >= least[keys & 3]
    keys, counts = keys[kept], counts[kept]
    for kind, most in enumerate(MOST_OF_A_KIND):
        own = np.flatnonzero(keys & 3 == kind)
        if len(own) > most:
            dropped = own[np.argsort(-counts[own], kind="stable")[most:]]
            keys, counts = np.delete(keys, dropped), np.delete(counts, dropped)

    name_keys = keys_of(names.vocabulary, view.stemmer)[names.words, 0]
    every = np.union1d(keys, name_keys)
    every_count = np.zeros(len(every), np.int64)
    every_count[np.searchsorted(every, keys)] = counts
    pairs = np.unique(
        row_of_each(names.word_offsets).astype(np.int64) << 32 | np.searchsorted(every, name_keys)
    )
    offsets = offsets_of(np.bincount(pairs >> 32, minlength=len(names)))
    table = SparseRows(offsets, pairs.astype(np.int32), np.ones(len(pairs), np.int64), len(every))
    return Features(view, every, every_count, table)
