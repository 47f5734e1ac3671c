"""Documents as the suggester reads them: all their words, known to the topics or not, and their context."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import features
from plda_cli.core.arrays import Int32s, Int64s
from plda_cli.core.corpus import Corpus, Marks
from plda_cli.core.suggester import Keys, View
from plda_cli.text.stem import stems_of

CHECKED_TOKENS = 1 << 16  # real text shows its order in far fewer


class Described(NamedTuple):
    """Sparse rows of documents by keys."""

    offsets: Int64s
    keys: Keys
    strengths: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Terms:
    """The documents `rows` of a corpus."""

    rows: Int64s
    word_keys: Callable[[], Keys]  # stemming waits until it is needed
    words: Int32s
    word_offsets: Int64s
    in_order: bool
    context: tuple[Marks, Keys, Int32s, Int64s] = (  # marks, and the stop words in the same way
        np.empty(0, np.uint8),
        np.empty((0, 2), np.uint32),
        np.empty(0, np.int32),
        np.empty(0, np.int64),
    )

    @classmethod
    def of(cls, corpus: Corpus, view: View) -> "Terms":
        keys = cache(partial(keys_of, corpus.vocabulary, view.stemmer, view.uses_runs))
        in_order = view.in_order and corpus.in_order
        terms = cls(np.arange(len(corpus)), keys, corpus.words, corpus.word_offsets, in_order)
        if not (view.uses_context and (context := corpus.context)):
            return terms
        stop_keys = _stop_keys(tuple(context.vocabulary))
        return replace(terms, context=(context.marks, stop_keys, context.stop_words, context.stop_offsets))

    def __getitem__(self, chosen: Any) -> "Terms":
        return replace(self, rows=self.rows[chosen])

    def described(self) -> Described:
        return Described(
            *features.describe(
                self.word_keys(), self.words, self.word_offsets, *self.context, self.rows, self.in_order
            )
        )


def shows_order(words: Int32s, word_offsets: Int64s) -> bool:
    """False for a matrix of counts, whose words ascend in every document."""
    falls = np.flatnonzero(np.diff(words[:CHECKED_TOKENS]) < 0) + 1
    return bool((word_offsets[np.searchsorted(word_offsets, falls)] != falls).any())


def keys_of(words: list[str], stemmer: str | None, with_runs: bool = False) -> Keys:
    """For each word, the key of its stem and then those of its parts."""
    return features.word_keys(stems_of(words, stemmer), words, with_runs)


@lru_cache(4)
def _stop_keys(words: tuple[str, ...]) -> Keys:
    return keys_of(list(words), None)
