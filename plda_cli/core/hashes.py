"""Hashes of documents, by which a model recognises those that it was trained on."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import tally
from plda_cli.core.corpus import Corpus


def document_hashes(corpus: Corpus) -> NDArray[np.uint64]:
    """Of each document's tokens as read, whatever its id and labels."""
    words = np.fromiter(map(crc32, map(str.encode, corpus.vocabulary)), np.uint64, len(corpus.vocabulary))
    return tally.document_hashes(corpus.words, corpus.word_offsets, words)


def shortened(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """As a model keeps them. With a million, one new document in 4,000 is taken for one of them."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def fingerprint(corpus: Corpus) -> int:
    """A sum over the documents, so that the parts of a corpus add up, modulo 2**64."""
    return int(document_hashes(corpus).sum())
