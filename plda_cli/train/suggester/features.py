"""Which features the suggester keeps."""

import numpy as np

from plda_cli.core.arrays import distinct, offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Features, View
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.infer.terms import Described, keys_of, shows_order
from plda_cli.text.stem import stemmer_for
from plda_cli.text.tokenize import Tokenizer

LEAST_DOCUMENTS = (2, 2, 3, 1)  # for a stem, a part, a pair and a stop word
FEW_DOCUMENTS = 4000  # in a smaller sample, a stem or run that was met once is still worth its room
FEW_TOKENS = 250_000  # up to here, runs of letters are worth their time, except in English
MOST_OF_A_KIND = (1 << 17, 1 << 15, 1 << 15, 1 << 15)  # the commonest are kept, so that weights stay in cache


def view_of(corpus: Corpus, stemmer: str | None, cluster: Cluster) -> View:
    uses_context = any(list(cluster.each(corpus.context is not None)))
    in_order = uses_context or any(list(cluster.each(shows_order(corpus.words, corpus.word_offsets))))
    stemmer = stemmer or stemmer_for(corpus.tokenizer)
    uses_runs = stemmer != "english" and sum(cluster.each(len(corpus.words))) <= FEW_TOKENS
    return View(stemmer, uses_context, in_order, uses_runs)


def tokenised(texts: list[str], corpus: Corpus) -> Corpus:
    """By the corpus's rules or, if it came as tokens or counts, by the usual ones."""
    tokenizer = Tokenizer(corpus.tokenizer) if corpus.tokenizer else Tokenizer.build()
    return corpus_of_texts(texts, tokenizer=tokenizer)


def choose_features(described: Described, names: Corpus, view: View) -> Features:
    """`names` has a document for each label, with the words that name it."""
    keys, counts = np.unique(described.keys, return_counts=True)
    least = np.array(LEAST_DOCUMENTS)
    least[: 1 + view.uses_runs] -= len(described.offsets) <= FEW_DOCUMENTS
    kept = counts >= least[keys & 3]
    keys, counts = keys[kept], counts[kept]
    for kind, most in enumerate(MOST_OF_A_KIND):
        own = np.flatnonzero(keys & 3 == kind)
        if len(own) > most:
            dropped = own[np.argsort(-counts[own], kind="stable")[most:]]
            keys, counts = np.delete(keys, dropped), np.delete(counts, dropped)

    name_keys = keys_of(names.vocabulary, view.stemmer)[names.words, 0]
    every = distinct(np.concatenate([keys, name_keys]))
    every_count = np.zeros(len(every), np.int64)
    every_count[np.searchsorted(every, keys)] = counts
    pairs = distinct(
        row_of_each(names.word_offsets).astype(np.int64) << 32 | np.searchsorted(every, name_keys)
    )
    offsets = offsets_of(np.bincount(pairs >> 32, minlength=len(names)))
    table = SparseRows(offsets, pairs.astype(np.int32), np.ones(len(pairs), np.int64), len(every))
    return Features(view, every, every_count, table)
