"""Folds that keep twins together: copies of a document, or chunks of one. Each would give the other away."""

from zlib import crc32

import numpy as np

from plda_cli.core.arrays import Int64s, offsets_of
from plda_cli.core.corpus import Corpus
from plda_cli.formats.chunks import documents_of_chunks

AT_ONCE = 4096  # documents; their tokens take 16 bytes each meanwhile


def twin_keys(corpus: Corpus, word_keys: Int64s) -> Int64s:
    """The same number for twins. A copy has the same words in any order; `word_keys` are their hashes."""
    sums = np.zeros(len(corpus), np.int64)
    for start in range(0, len(corpus), AT_ONCE):
        offsets = corpus.word_offsets[start : start + AT_ONCE + 1]
        running = offsets_of(word_keys[corpus.words[offsets[0] : offsets[-1]]])
        sums[start : start + AT_ONCE] = np.diff(running[offsets - offsets[0]])
    for row, document in documents_of_chunks(corpus):
        sums[row] = crc32(document.encode(errors="surrogatepass"))
    return sums


def dealt_into_folds(twins: Int64s, strata: np.ndarray, folds: int, seed: int) -> Int64s:
    """Each document's fold. Twins share one, and each stratum is spread over all."""
    _, firsts, places = np.unique(twins, return_index=True, return_inverse=True)
    shuffled = np.lexsort((np.random.PCG64(seed).random_raw(len(firsts)), strata[firsts]))
    dealt = np.empty(len(firsts), np.int64)
    dealt[shuffled] = np.arange(len(firsts)) % folds
    return dealt[places]
