"""Text to tokens, by settings that travel with the corpus and the model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from plda_cli._kernels import scan, wordscan
from plda_cli.core.arrays import Int64s
from plda_cli.text import cleaning, stoplists, unspaced, words
from plda_cli.text.orthography import Orthography
from plda_cli.text.patterns import MatchedPage, Matcher
from plda_cli.text.settings import RULES, completed, differences, has_context, pattern_problem
from plda_cli.text.spelling import Dropped, Speller

__all__ = ["Page", "Passage", "Tokenizer", "differences", "pattern_problem"]

Page = wordscan.Page | MatchedPage
Span = tuple[str, int, int]


class Passage(str):
    """A chunk's part of a longer text. It knows its tokens, which may depend on the text round it."""

    start: int  # in the longer text
    spans: list[Span]


class Tokenizer:
    """`Tokenizer(model.tokenizer)` restores one; `Tokenizer.build(...)` makes a new one."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)
        full = completed(settings)
        self._speller = Speller(full)
        self._matcher = None if full["pattern"] is None else Matcher(full)
        self._finder = _finder(
            full["lowercase"] and not Orthography(full["language"]).has_dotless_i, full["clean"]
        )
        self._met_unspaced = False
        self.context_vocabulary = self._speller.context_vocabulary if has_context(full) else None

    @classmethod
    def build(
        cls,
        *,
        language: str = "english",
        language_told: bool = False,
        clean: bool = True,
        pattern: str | None = None,
        lowercase: bool = True,
        stopwords: Iterable[str] = (),
        stop_patterns: Iterable[str] = (),
    ) -> "Tokenizer":
        """With a pattern, each match in the lower-cased text is a token, and only stop rules drop any.

        Stop words match in any letter case. A stop pattern drops the tokens that it matches whole.
        """
        orthography = Orthography(language, clean and pattern is None, pattern is not None)
        return cls(
            {
                "rules": RULES,
                "language": language,
                "language_told": language_told,
                "clean": orthography.clean,
                "pattern": pattern,
                "lowercase": lowercase,
                "splitter": unspaced.splitter_version() if pattern is None else None,
                "stop_patterns": list(stop_patterns),
                "stopwords": orthography.listed(stopwords),
                "negations": orthography.listed(stoplists.negations(language)),
            }
        )

    def page(self, texts: Sequence[str]) -> Page:
        """Takes in some texts. Its `scan`, which any thread may run, finds their forms for a Lexicon."""
        if self._matcher:
            return MatchedPage(self._matcher, self._finder, texts)
        return self._page(texts, located=False)

    def spell(self, forms: list[str]) -> tuple[list[str | Dropped], list[int]]:
        if self._matcher:
            self._matcher.warn_of_unsplit(forms)
        return self._speller.spell(forms)

    def tokens(self, text: str) -> list[str]:
        return [token for token, _, _ in self.spans(text)]

    def spans(self, text: str) -> list[Span]:
        """Each kept token with its start and end, in characters of the text as it was given."""
        if isinstance(text, Passage):
            return text.spans
        found = list(self._matcher.located(text) if self._matcher else self._located(text))
        forms = list(dict.fromkeys(form for form, _, _ in found))
        tokens = dict(zip(forms, self.spell(forms)[0], strict=True))
        return [(token, start, end) for form, start, end in found if isinstance(token := tokens[form], str)]

    def _page(self, texts: Sequence[str], located: bool) -> wordscan.Page:
        page = wordscan.Page(self._finder, texts, located)
        if page.has_unspaced and not self._met_unspaced:
            self._met_unspaced = True
            unspaced.warn_of_other_splitter(unspaced.splitter_version(), self.settings.get("splitter"))
        return page

    def _located(self, text: str) -> Iterator[Span]:
        page, strings = self._page([text], located=True), scan.Strings()
        page.scan()
        numbers = memoryview(page.number(strings)[0]).cast("i")
        places = page.spans()
        starts, ends = places[::2], places[1::2]
        if page.texts[0] != text:
            firsts, lasts = words.origins(text)
            starts, ends = [firsts[start] for start in starts], [lasts[end - 1] for end in ends]
        return zip(map(strings.since(0).__getitem__, numbers), starts, ends, strict=True)


def starts_of(texts: Sequence[str]) -> Int64s:
    """Where each text begins in its document: at 0, unless it is a chunk."""
    return np.array([text.start if isinstance(text, Passage) else 0 for text in texts], np.int64)


@cache
def _finder(lowercase: bool, clean: bool) -> wordscan.Finder:
    names, phrases = (cleaning.names(), cleaning.phrases()) if clean else ({}, [])
    return wordscan.Finder(words.kind_of, unspaced.icu_functions, words.composed, lowercase, names, phrases)
