"""Credit attribution: the label and topic of each token."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from plda_cli.core.arrays import Int64s, row_of_each
from plda_cli.infer.answers import Attribution
from plda_cli.infer.stream import Inference, Part
from plda_cli.text.tokenize import Tokenizer, starts_of

CREDIT_COLUMNS = [
    "id",
    "position",
    "word",
    "start",
    "end",
    "label",
    "topic",
    "probability",
    "topic_probability",
]


class Tokens(NamedTuple):
    """The tokens that the model knows, with their places in their documents."""

    ids: list[str]
    offsets: Int64s
    positions: Int64s  # among all of the document's tokens
    vocabulary: list[str]
    words: Int64s
    spans: Int64s | None  # two rows: start and end in characters, for raw input
    texts: list[str] | None
    credit: Attribution

    @property
    def spans_in_documents(self) -> Int64s | None:
        """`spans` count from the start of `texts`, which for a chunk is not that of its document."""
        if self.spans is None or self.texts is None:
            return None
        return self.spans + np.repeat(starts_of(self.texts), np.diff(self.offsets))


def tokens_of(inference: Inference, part: Part) -> Tokens:
    batch = part.batch
    offsets = batch.word_offsets[part.rows.start : part.rows.stop + 1]
    used, words = np.unique(batch.words[offsets[0] : offsets[-1]], return_inverse=True)
    vocabulary = [batch.vocabulary[word] for word in used.tolist()]
    known = np.flatnonzero(inference.matcher.word_numbers(vocabulary)[words] >= 0)
    ours = part.documents.word_offsets
    positions = known - (offsets - offsets[0])[row_of_each(ours)]
    texts, spans = batch.texts and batch.texts[part.rows], None
    if texts:
        spans = Tokenizer(inference.model.tokenizer).places(texts)[known].T.copy()
    credit = inference.answers.attribute(part.documents)
    return Tokens(part.ids, ours, positions, vocabulary, words[known], spans, texts, credit)


def credit_rows(inference: Inference, part: Part) -> list[tuple[Any, ...]]:
    """The cells under CREDIT_COLUMNS, for each known token. A document with none still has a row."""
    tokens, layout = tokens_of(inference, part), inference.model.layout
    labels, topics = layout.group_names, inference.topic_names()
    places = tokens.spans_in_documents
    spans = [[None] * len(tokens.words)] * 2 if places is None else places.tolist()
    credits = [
        (labels[layout.topic_groups[topic]], topics[topic], *odds) if topic >= 0 else (None,) * 4
        for topic, *odds in zip(*(each.tolist() for each in tokens.credit), strict=True)
    ]
    words = map(tokens.vocabulary.__getitem__, tokens.words.tolist())
    cells = [
        (*place, *credit)
        for *place, credit in zip(tokens.positions.tolist(), words, *spans, credits, strict=True)
    ]
    nothing = [(None,) * (len(CREDIT_COLUMNS) - 1)]
    return [
        (id_, *rest)
        for id_, (start, stop) in zip(tokens.ids, pairwise(tokens.offsets.tolist()), strict=True)
        for rest in cells[start:stop] or nothing
    ]
