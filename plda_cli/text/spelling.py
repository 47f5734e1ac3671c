"""From the forms found in text to tokens: one spelling for each word, and the rules that drop some."""

from collections.abc import Mapping
from enum import Enum
from itertools import repeat
from typing import Any

from plda_cli.text import patterns, words
from plda_cli.text.settings import context_vocabulary, java_rules_of, orthography_of


class Dropped(Enum):
    """Why a form is left out. The value is the summary's word for it."""

    STOP_WORD = "stop word"
    NUMBER = "number"
    SINGLE_LETTER = "single letter"
    STOP_PATTERN = "stop-pattern token"
    SIGN = None  # never was a word

    __hash__ = object.__hash__  # Enum's own is a Python call


# A form's role in the context: these flags, and above them one more than its place among the stop words.
NEGATES, CUT_BEFORE, CUT_AFTER = 1, 2, 4
STOP_SHIFT = 3

_SIGNS = frozenset(words.SIGNS)


class Speller:
    def __init__(self, full: Mapping[str, Any]) -> None:
        self.context_vocabulary = context_vocabulary(full)
        self._orthography = orthography_of(full)
        self._lowercase: bool = full["lowercase"]
        self._stopwords = frozenset(full["stopwords"])
        self._stop_patterns = [
            patterns.compiled_pattern(each, java_rules_of(full)) for each in full["stop_patterns"]
        ]
        # A pattern's signs are tokens.
        listed = len(self._stopwords) if self._orthography.by_pattern else None
        self._roles = {
            word: place << STOP_SHIFT for place, word in enumerate(self.context_vocabulary[:listed], 1)
        }
        for word in full["negations"]:
            self._roles[word] = self._roles.get(word, 0) | NEGATES

    def spell(self, forms: list[str]) -> tuple[list[str | Dropped], list[int]]:
        """The token that each form stands for, or the rule that drops it; and its role."""
        tokens, roles = self._matches(forms) if self._orthography.by_pattern else self._words(forms)
        for pattern in self._stop_patterns:
            tokens = [
                Dropped.STOP_PATTERN
                if isinstance(token, str) and patterns.matches_whole(pattern, token)
                else token
                for token in tokens
            ]
        return tokens, roles

    def _matches(self, forms: list[str]) -> tuple[list[str | Dropped], list[int]]:
        keys = list(map(self._orthography.lower, forms))
        stopwords = self._stopwords
        tokens: list[str | Dropped] = [
            Dropped.STOP_WORD if key in stopwords else form for form, key in zip(forms, keys, strict=True)
        ]
        return tokens, list(map(self._roles.get, keys, repeat(0)))

    def _words(self, forms: list[str]) -> tuple[list[str | Dropped], list[int]]:
        if not forms:
            return [], []
        text = self._orthography.plain("\n".join(forms))
        keys = self._orthography.lower(text).split("\n")
        spelled = keys if self._lowercase else text.split("\n")
        tokens: list[str | Dropped] = list(spelled)
        roles, listed = [0] * len(keys), self._roles
        for place, key in enumerate(keys):
            if len(key) < 2 or not key[0].isalpha() or key in listed or "'" in key:
                tokens[place], roles[place] = self._unusual(spelled[place], key)
        return tokens, roles

    def _unusual(self, word: str, key: str) -> tuple[str | Dropped, int]:
        """`key` is the word in lower case."""
        stopwords, role = self._stopwords, 0
        while key not in stopwords and "'" in key:
            # A stop word such as `'s` or `l'` is cut off the word that it leans on, as are Turkish endings.
            if key[key.rindex("'") :] in stopwords or self._orthography.has_dotless_i:
                word, key, role = word.rpartition("'")[0], key.rpartition("'")[0], role | CUT_AFTER
            elif key[: key.index("'") + 1] in stopwords:
                word, key, role = word.partition("'")[2], key.partition("'")[2], role | CUT_BEFORE
            else:
                break
        role |= self._roles.get(key, 0)
        if not key or key in _SIGNS:
            return Dropped.SIGN, role
        if key in stopwords:
            return Dropped.STOP_WORD, role
        if key[0].isdecimal() and not any(map(str.isalpha, key)):
            return Dropped.NUMBER, role
        return Dropped.SINGLE_LETTER if len(key) == 1 and key != key.upper() else word, role
