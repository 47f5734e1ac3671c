"""Training documents, recognised and put on the footing of those that the model has not seen."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, row_of_each
from plda_cli.core.model import Model
from plda_cli.infer.documents import Documents, without_unknown

RARE = 20  # tokens; a word with more is hardly ever one document's alone


def as_unseen(model: Model, documents: Documents, trained: Bools) -> Documents:
    """Marks those with a label, and drops the words that the model knows only from the document itself."""
    trained = trained & (np.diff(documents.label_offsets) > 0)
    if not trained.any():
        return documents
    rows, words = row_of_each(documents.word_offsets), documents.words.copy()
    rare = np.flatnonzero(trained[rows] & (model.word_counts[words] <= RARE))
    _, places, repeats = np.unique(
        rows[rare].astype(np.int64) << 32 | words[rare], return_inverse=True, return_counts=True
    )
    words[rare[repeats[places] >= model.word_counts[words[rare]]]] = -1
    words, offsets = without_unknown(words, documents.word_offsets)
    return replace(documents, words=words, word_offsets=offsets, trained=trained)
