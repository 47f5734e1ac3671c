"""Texts, token lists or a count matrix as a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from plda_cli.api.columns import brief, cells_of, is_missing, is_several, is_sparse, is_table, strings_of
from plda_cli.api.matrices import counts_of, tokens_of
from plda_cli.core.arrays import Int32s, Int64s, offsets_of
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import UsageError
from plda_cli.core.names import numbered
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.formats.options import ReadOptions
from plda_cli.infer.question import BY_LABELS
from plda_cli.text.tokenize import Tokenizer

CHECKED_WORDS = 2000  # of a vocabulary; they tell words from other kinds of token


class TokenLists(NamedTuple):
    vocabulary: list[str]
    words: Int32s
    offsets: Int64s


class CountMatrix(NamedTuple):
    rows: SparseRows
    columns: list[str] | None  # a table names its own


@dataclass(frozen=True)
class Given:
    """What was passed as X, and with it."""

    documents: list[str] | TokenLists | CountMatrix
    ids: list[str] | None
    columns: dict[str, list[str]]
    text_columns: frozenset[str] = frozenset()  # the names of those that a table's texts were joined from

    @classmethod
    def of(cls, X: Any, ids: Any = None, columns: Any = None) -> "Given":
        documents = _documents_of(X)
        count = len(cls(documents, None, {}))
        if is_table(columns):
            columns = {name: columns[name] for name in columns.columns}
        if not isinstance(columns, Mapping | None):
            raise UsageError(f"columns must be a table or a dict of columns, not {brief(columns)}")
        kept = {
            str(name): strings_of(cells, f"column {name!r}", count) for name, cells in (columns or {}).items()
        }
        joined = X.columns if is_table(X) and len(X.columns) > 1 and isinstance(documents, list) else ()
        names = frozenset(name for name in joined if isinstance(name, str))
        return cls(documents, None if ids is None else strings_of(ids, "ids", count), kept, names)

    def refuse_labels_in_text(self, y: Any) -> None:
        """A model that reads its labels in the text would seem perfect, and be useless."""
        for name in y.columns if is_table(y) else [getattr(y, "name", None)]:
            if name in self.text_columns:
                raise UsageError(
                    f"X has y's column {name!r}, which would be read as text; give X only the text"
                )

    def require_column(self, name: str | None) -> None:
        if name not in (None, BY_LABELS, *self.columns):
            raise UsageError(
                f"there is no column {name!r}; pass it as columns={{{name!r}: ...}}, or in a table"
            )

    def __len__(self) -> int:
        if isinstance(self.documents, TokenLists):
            return len(self.documents.offsets) - 1
        return len(self.documents.rows if isinstance(self.documents, CountMatrix) else self.documents)

    @property
    def size(self) -> int:
        """Its characters or tokens, and its documents."""
        if isinstance(self.documents, CountMatrix):
            return len(self) + int(self.documents.rows.values.sum())
        return len(self) + (
            len(self.documents.words)
            if isinstance(self.documents, TokenLists)
            else sum(map(len, self.documents))
        )

    def corpus(
        self, labels: list[list[str]] | None, options: ReadOptions, words: Sequence[str] = (), **reading: Any
    ) -> Corpus:
        """`words` name the columns of a count matrix. `reading` is for `corpus_of_texts`."""
        documents = self.documents
        if isinstance(documents, list):
            return corpus_of_texts(documents, labels, self.ids, self.columns, options=options, **reading)
        if options.chunk_size:
            raise UsageError("chunk_size is for texts; tokens and counts are taken as they are")
        if isinstance(documents, CountMatrix):
            documents = TokenLists(list(documents.columns or words), *tokens_of(documents.rows))
        reading["tokenizer"] = reading.get("tokenizer") or _tokenizer_for(documents.vocabulary)
        empty = corpus_of_texts([""] * len(self), labels, self.ids, self.columns, options=options, **reading)
        empty = replace(empty, in_order=not isinstance(self.documents, CountMatrix))
        vocabulary, tokens, offsets = documents
        return replace(
            empty, vocabulary=vocabulary, words=tokens, word_offsets=offsets, texts=None, context=None
        )


def _documents_of(X: Any) -> list[str] | TokenLists | CountMatrix:
    if is_sparse(X):
        return CountMatrix(counts_of(X, "X"), None)
    names = list(X.columns) if is_table(X) else None
    X = X.to_numpy() if names is not None else X
    if not (hasattr(X, "to_list") or hasattr(X, "to_pylist")) and hasattr(X, "__array__"):
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.ndim > 0 and not _holds_text(X):
        named = names is not None and all(isinstance(name, str) for name in names)
        return CountMatrix(counts_of(X, "X"), word_names(names, X.shape[-1]) if named else None)
    cells = cells_of(X, "X")
    if names is not None or (isinstance(X, np.ndarray) and X.shape[1:] == (1,)):  # columns of text
        return ["\n\n".join(filter(None, _texts(row))) for row in cells]
    if not any(map(is_several, cells)):
        return _texts(cells)
    if (
        all(map(is_several, cells))
        and len(set(map(len, cells))) == 1
        and not _holds_text(np.array(cells, object))
    ):
        return CountMatrix(counts_of(np.array(cells, object), "X"), None)
    return _tokens(cells)


def _holds_text(array: np.ndarray) -> bool:
    if array.dtype.kind != "O":
        return array.dtype.kind in "UST" or array.shape == (0,)
    return array.ndim == 1 or not array.size or any(isinstance(cell, str | bytes) for cell in array.flat)


def _texts(cells: list[Any]) -> list[str]:
    for cell in () if set(map(type, cells)) <= {str} else cells:
        if not (isinstance(cell, str) or is_missing(cell)):
            raise UsageError(f"X must hold texts, lists of tokens or counts, and has {brief(cell)}")
    return [str(cell) if isinstance(cell, str) else "" for cell in cells]


def _tokens(cells: list[Any]) -> TokenLists:
    for cell in cells:
        if not (is_several(cell) or is_missing(cell)) or isinstance(cell, set | frozenset):
            raise UsageError(
                f"X must hold only texts or only lists of tokens, and has {brief(cell)} among lists"
            )
    rows = [cell if is_several(cell) else () for cell in cells]
    try:
        vocabulary = list(dict.fromkeys(chain.from_iterable(rows)))
    except TypeError as error:
        raise UsageError(f"a token in X must be a string ({error})") from error
    offsets, numbers = offsets_of(np.fromiter(map(len, rows), np.int64)), numbered(vocabulary)
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int32, offsets[-1])
    return TokenLists(word_names(vocabulary, len(vocabulary), "X"), words, offsets)


def word_names(vocabulary: Any, width: int, name: str = "vocabulary") -> list[str]:
    """From a list of words, or a dict of their columns such as CountVectorizer's; with None, x0, x1, ..."""
    if vocabulary is None:
        return [f"x{column}" for column in range(width)]
    if isinstance(vocabulary, Mapping):
        by_column = vocabulary if 0 in vocabulary else {column: word for word, column in vocabulary.items()}
        vocabulary = [by_column.get(column) for column in range(len(vocabulary))]
    words = cells_of(vocabulary, name)
    for word in words:
        if not (isinstance(word, str) and word):
            raise UsageError(f"a word in {name} must be a string that is not empty, not {brief(word)}")
    if len(set(words)) != width or len(words) != width:
        raise UsageError(f"{name} must have a different word for each of the {width:,} columns of X")
    return list(map(str, words))


def _tokenizer_for(vocabulary: list[str]) -> Tokenizer:
    """For text that the model meets later: our usual words if it knows such, else all between spaces."""
    together = " ".join(vocabulary)
    lowercase = together == together.lower()
    usual = Tokenizer.build(lowercase=lowercase)
    if usual.tokens(" ".join(vocabulary[:CHECKED_WORDS])) == vocabulary[:CHECKED_WORDS]:
        return usual
    return Tokenizer.build(pattern=r"\S+", lowercase=lowercase)
