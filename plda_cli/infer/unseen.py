"""Training documents, recognised and put on the footing of those that the model has not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from plda_cli.core.arrays import Bools, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.hashes import document_hashes, fingerprint, shortened
from plda_cli.core.model import Model
from plda_cli.core.rows import values_at
from plda_cli.core.sample import count_pairs
from plda_cli.infer.matching import Documents, without_unknown

RARE = 20  # tokens; a word with more is hardly ever one document's alone


def recognised(model: Model, batches: Iterable[Corpus]) -> Iterator[tuple[Corpus, Bools]]:
    """Each batch, and which of its documents the model was trained on."""
    if model.trained is None:
        yield from _recognised_as_a_whole(model, iter(batches))
        return
    for batch in batches:
        hashes = shortened(document_hashes(batch))
        yield batch, np.searchsorted(model.trained, hashes) < np.searchsorted(model.trained, hashes, "right")


def _recognised_as_a_whole(model: Model, batches: Iterator[Corpus]) -> Iterator[tuple[Corpus, Bools]]:
    """A model of format 1 knows only the sum of its documents' hashes, so as many as it had are held back."""
    held, size = [], 0
    while size <= model.documents and (batch := next(batches, None)) is not None:
        held.append(batch)
        size += len(batch)
    is_whole = sum(map(fingerprint, held)) % 2**64 == model.fingerprint
    return ((batch, np.full(len(batch), is_whole)) for batch in chain(held, batches))


def as_unseen(model: Model, documents: Documents, trained: Bools) -> Documents:
    """Marks those with a label, and drops the words that the model knows only from the document itself."""
    trained = trained & (np.diff(documents.label_offsets) > 0)
    if model.abilities.classifies or not trained.any():
        return documents
    rows, words = row_of_each(documents.word_offsets), documents.words.copy()
    rare = np.flatnonzero(trained[rows] & (model.word_counts[words] <= RARE))
    counts = count_pairs(rows[rare], words[rare], len(documents), len(model.vocabulary))
    words[rare[values_at(counts, rows[rare], words[rare]) >= model.word_counts[words[rare]]]] = -1
    words, offsets = without_unknown(words, documents.word_offsets)
    return replace(documents, words=words, word_offsets=offsets, trained=trained)
