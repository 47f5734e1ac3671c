"""Numbers the words, or the labels, of a stream of documents."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING, cast

import numpy as np

from plda_cli._kernels import scan
from plda_cli.core.arrays import Int32s, Int64s
from plda_cli.core.corpus import Context
from plda_cli.core.names import numbered
from plda_cli.text.spelling import Dropped

if TYPE_CHECKING:
    from plda_cli.text.tokenize import Page, Tokenizer

_RULES = tuple(Dropped)


class Names:
    """Distinct strings in order of first appearance."""

    def __init__(self) -> None:
        self.strings: list[str] = []
        self._numbers: dict[str | Dropped, int] = {}

    def numbers_of(self, names: Sequence[str | Dropped], *, are_new: bool = False) -> Iterable[int]:
        """`are_new` vouches that the names differ from each other and from all earlier ones so marked."""
        known, rules, start = self._numbers, len(_RULES), len(self.strings)
        if not known:
            if are_new:  # a corpus file usually needs no dict, which halves the time to load it
                self.strings += cast(list[str], names)
                return range(start, len(self.strings))
            known.update(zip(_RULES, count(-1, -1)))
            known.update(zip(self.strings, count()))
        numbers = [known.setdefault(name, len(known) - rules) for name in names]
        newest = list(islice(reversed(known), len(known) - rules - start))
        self.strings += cast(list[str], newest[::-1])
        return numbers


class Lexicon:
    """The forms met in text, and the name that each stands for.

    The kernel numbers the forms, so Python spells each distinct one once and never sees a token.
    """

    def __init__(self, names: Names, spell: Callable[[list[str]], Sequence[str | Dropped]]) -> None:
        self.forms = scan.Strings()
        self._names, self._spell = names, spell
        self._meanings = array("i")
        self._forms_are_names = True  # as in most corpus files, so that their numbers can stay

    def resolve(
        self, rows: "tuple[bytearray, array[int]]", removed: Counter[Dropped] | None = None
    ) -> tuple[Int32s, Int64s]:
        """Rows that `forms` has numbered, as numbers of names and row offsets."""
        self._spell_new_forms()
        numbers, offsets = np.frombuffer(rows[0], np.int32), np.frombuffer(rows[1], np.int64)
        if self._forms_are_names:
            return numbers, offsets
        dropped = np.zeros(len(_RULES), np.int64)
        scan.translate(numbers, offsets, self._meanings, dropped)
        if removed is not None:
            removed.update(dict(zip(_RULES, dropped.tolist(), strict=True)))
        return numbers[: offsets[-1]], offsets

    def _spell_new_forms(self) -> None:
        if new_forms := self.forms.since(len(self._meanings)):
            meanings = self._numbers_of(new_forms)
            self._forms_are_names &= meanings == range(len(self._meanings), len(self.forms))
            self._meanings.frombytes(np.fromiter(meanings, np.int32, len(new_forms)).tobytes())

    def _numbers_of(self, forms: list[str]) -> Iterable[int]:
        names = self._spell(forms)
        return self._names.numbers_of(names, are_new=names is forms)


class ContextLexicon(Lexicon):
    """That of a corpus's stop words. Its names are fixed, and other forms are dropped."""

    def __init__(self, vocabulary: list[str], spell: Callable[[list[str]], list[str]]) -> None:
        super().__init__(Names(), spell)
        self._numbers = numbered(vocabulary)

    def _numbers_of(self, forms: list[str]) -> Iterable[int]:
        return [self._numbers.get(cast(str, name), -1) for name in self._spell(forms)]


class TokenLexicon(Lexicon):
    """That of raw text, whose forms also have a role in their neighbours' context."""

    def __init__(self, names: Names, tokenizer: "Tokenizer") -> None:
        self._context_vocabulary = tokenizer.context_vocabulary
        self._roles = known_roles = array("i")

        def spell(forms: list[str]) -> list[str | Dropped]:
            tokens, roles = tokenizer.spell(forms)
            known_roles.fromlist(roles)
            return tokens

        super().__init__(names, spell)

    def tokens(
        self, page: "Page", rows: "tuple[bytearray, array[int]]", removed: Counter[Dropped] | None = None
    ) -> tuple[Int32s, Int64s, Context | None]:
        """Those of a page whose forms have been numbered in `forms`."""
        context = None
        if self._context_vocabulary is not None:
            self._spell_new_forms()
            forms, offsets = np.frombuffer(rows[0], np.int32), np.frombuffer(rows[1], np.int64)
            marks, stop_words = np.empty(len(forms) + 1, np.uint8), np.empty(len(forms) + 1, np.int32)
            stop_offsets = np.zeros(len(offsets), np.int64)
            kept = scan.read_context(
                forms,
                offsets,
                page.gaps_before(),
                self._meanings,
                self._roles,
                marks,
                stop_words,
                stop_offsets,
            )
            context = Context(
                marks[:kept], self._context_vocabulary, stop_words[: stop_offsets[-1]], stop_offsets
            )
        return *self.resolve(rows, removed), context
