"""Credit attribution: the label and topic of each token."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from plda_cli.core.arrays import Int64s, offsets_of, row_of_each
from plda_cli.core.layout import Layout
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

    def shown(self, row: int, most: int | None = None) -> tuple[str, Int64s]:
        """A document's text and its tokens' spans. With no text, the `most` first tokens stand for it."""
        own = slice(*self.offsets[row : row + 2])
        if self.texts and self.spans is not None:
            return self.texts[row], self.spans[:, own].T
        words = [self.vocabulary[word] for word in self.words[own][:most].tolist()]
        ends = offsets_of([len(word) + 1 for word in words])
        return " ".join(words), np.column_stack([ends[:-1], ends[1:] - 1])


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


def credit_fields(layout: Layout, tokens: Tokens) -> list[np.ndarray]:
    """The numbers under CREDIT_COLUMNS, with -1 for none. A document with no known token still has a row."""
    lengths, topics = np.diff(tokens.offsets), tokens.credit.topics
    places = tokens.spans_in_documents
    groups = np.append(layout.topic_groups.astype(np.int64), -1)[topics]
    spans = np.full((2, len(topics)), -1) if places is None else places
    fields = tokens.positions, tokens.words, *spans, groups, *tokens.credit
    empty = tokens.offsets[:-1][lengths == 0]
    rows = np.repeat(np.arange(len(lengths)), np.maximum(lengths, 1))
    return [rows, *(np.insert(field, empty, -1) for field in fields)]


def credit_rows(inference: Inference, part: Part) -> Iterator[tuple[Any, ...]]:
    """The same as cells."""
    tokens, layout = tokens_of(inference, part), inference.model.layout
    names = {
        "id": tokens.ids,
        "word": tokens.vocabulary,
        "label": layout.group_names,
        "topic": inference.topic_names(),
    }

    def cells(column: str, numbers: np.ndarray) -> Any:
        if column in names:
            return np.array([*names[column], None], object)[numbers].tolist()
        return (np.where(numbers < 0, np.array(None), numbers) if (numbers < 0).any() else numbers).tolist()

    return zip(*map(cells, CREDIT_COLUMNS, credit_fields(layout, tokens)), strict=True)
