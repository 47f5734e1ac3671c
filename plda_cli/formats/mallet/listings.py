"""The lines that `info` prints of a corpus."""

from collections.abc import Iterator

import numpy as np

from plda_cli.core.arrays import Floats, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.sample import count_pairs
from plda_cli.text.vocabulary import frequencies

_TOKEN_LAYOUTS = {"w": " {0}", "n": " {1}", "c": " {0}:{1}", "e": ""}


def word_counts(corpus: Corpus) -> Iterator[str]:
    found = frequencies(corpus, Cluster())
    yield from map("{}\t{}\t{}".format, corpus.vocabulary, found.tokens.tolist(), found.documents.tolist())


def instances(corpus: Corpus) -> Iterator[str]:
    spelled = [f"{word} ({number})\n" for number, word in enumerate(corpus.vocabulary)]
    for name, labels, words in _documents(corpus):
        yield f"{name}\t{labels}\t" + "".join(f"{place}: {spelled[word]}" for place, word in enumerate(words))


def matrix(corpus: Corpus, layout: str) -> Iterator[str]:
    """Only the layout's last letter bears on sequences."""
    spelled = list(map(_TOKEN_LAYOUTS[layout[-1]].format, corpus.vocabulary, range(len(corpus.vocabulary))))
    for name, labels, words in _documents(corpus):
        yield f"{name} {labels}{''.join(map(spelled.__getitem__, words))}\n"
    yield ""


def _documents(corpus: Corpus) -> Iterator[tuple[str, str, list[int]]]:
    for row, name in enumerate(corpus.ids):
        labels = corpus.labels[corpus.label_offsets[row] : corpus.label_offsets[row + 1]].tolist()
        words = corpus.words[corpus.word_offsets[row] : corpus.word_offsets[row + 1]].tolist()
        yield name, " ".join(corpus.label_names[label] for label in labels) or "null", words


def most_informative(corpus: Corpus, most: int) -> list[str]:
    """By the entropy of the label that is left once it is known whether a document has the word."""
    if not len(corpus) or (corpus.label_counts != 1).any():
        raise PldaError("--print-infogain needs exactly one label on every document")
    size, classes = len(corpus.vocabulary), np.bincount(corpus.labels)
    present = count_pairs(row_of_each(corpus.word_offsets), corpus.words, len(corpus), size)
    pairs = count_pairs(present.columns, corpus.labels[row_of_each(present.offsets)], size, len(classes))
    words, having, of_class = row_of_each(pairs.offsets), pairs.values, classes[pairs.columns]
    documents = np.bincount(words, having, size)
    left = _n_log_n(documents) + _n_log_n(len(corpus) - documents)
    left -= np.bincount(words, _n_log_n(having) + _n_log_n(of_class - having) - _n_log_n(of_class), size)
    best = np.argsort(left.round(6), kind="stable")[:most].tolist()
    return [f"{rank} {corpus.vocabulary[word]}" for rank, word in enumerate(best)]


def _n_log_n(counts: np.ndarray) -> Floats:
    products: Floats = counts * np.log(np.maximum(counts, 1))
    return products
