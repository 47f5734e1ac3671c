"""Cuts long documents into passages."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from plda_cli.core.arrays import Int64s, offsets_of, row_of_each, take_rows
from plda_cli.core.corpus import LINK_BITS, Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled

if TYPE_CHECKING:
    from plda_cli.text.tokenize import Tokenizer

DOCUMENT_COLUMN = "document"

# Topics are learned from which words share a document, so documents must be many for their length.
_LONG, _LONG_PER_DOCUMENT = 1000, 20  # tokens
_ADVISED_SIZE = 300  # tokens, about two pages


def chunked(batch: Corpus, size: int, tokenizer: "Tokenizer | None") -> Corpus:
    """Each document as the number of equal pieces that comes nearest to `size` tokens, and at least one.

    A corpus does not say where its stop words stood, so they are shared out evenly, in order.
    """
    pieces = np.maximum((batch.lengths + size // 2) // size, 1)
    firsts = offsets_of(pieces)
    rows = row_of_each(firsts)
    places = np.arange(len(rows)) - firsts[rows]

    def cut(offsets: Int64s) -> Int64s:
        return np.append(offsets[rows] + np.diff(offsets)[rows] * places // pieces[rows], offsets[-1])

    word_offsets, context, texts = cut(batch.word_offsets), batch.context, None
    if context:
        marks = context.marks.copy()
        marks[word_offsets[:-1][np.diff(word_offsets) > 0]] &= ~np.uint8(LINK_BITS)
        context = replace(context, marks=marks, stop_offsets=cut(context.stop_offsets))
    if batch.texts is not None and tokenizer:
        texts = []
        for text, (first, last) in zip(batch.texts, pairwise(firsts.tolist()), strict=True):
            texts += _passages(
                text, (word_offsets[first : last + 1] - word_offsets[first]).tolist(), tokenizer
            )
    labels, label_offsets = take_rows(batch.labels, batch.label_offsets, rows)
    owners = rows.tolist()
    columns = batch.columns | {DOCUMENT_COLUMN: batch.columns.get(DOCUMENT_COLUMN, batch.ids)}
    return replace(
        batch,
        ids=[f"{batch.ids[row]}#{place + 1}" for row, place in zip(owners, places.tolist(), strict=True)],
        word_offsets=word_offsets,
        labels=labels,
        label_offsets=label_offsets,
        columns={name: [cells[row] for row in owners] for name, cells in columns.items()},
        texts=texts,
        context=context,
    )


def _passages(text: str, token_offsets: list[int], tokenizer: "Tokenizer") -> list[str]:
    from plda_cli.text.tokenize import Passage

    places = tokenizer.places([text])
    starts = [0, *places[token_offsets[1:-1], 0].tolist(), len(text)]
    passages: list[str] = []
    for (start, end), (first, last) in zip(pairwise(starts), pairwise(token_offsets), strict=True):
        passage = Passage(text[start:end])
        passage.start, passage.places = start, places[first:last] - start
        passages.append(passage)
    return passages


def documents_of_chunks(corpus: Corpus) -> list[tuple[int, str]]:
    """Each row that is a chunk, with the document that it was cut from."""
    cells = corpus.columns.get(DOCUMENT_COLUMN, ())
    return [(row, cell) for row, cell in enumerate(cells) if "#" in corpus.ids[row]]


def warn_of_few_and_long(documents: int, mean_length: float) -> None:
    if mean_length > max(_LONG, _LONG_PER_DOCUMENT * documents):
        log.warning(
            f"{counted(documents, 'document')} of about {mean_length:,.0f} tokens: that is too few "
            f"and too long for good topics; {spelled('chunk_size', _ADVISED_SIZE)} cuts them into passages"
        )
