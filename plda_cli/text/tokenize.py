"""Text to tokens, by settings that travel with the corpus and the model."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from plda_cli._kernels import scan, wordscan
from plda_cli.core.arrays import Int32s, Int64s
from plda_cli.text import cleaning, stoplists, unspaced, words
from plda_cli.text.orthography import Orthography
from plda_cli.text.settings import RULES, completed, has_context
from plda_cli.text.spelling import Dropped, Speller

if TYPE_CHECKING:
    from plda_cli.text.matching import MatchedPage

Page: TypeAlias = "wordscan.Page | MatchedPage"


class Passage(str):
    """A chunk's part of a longer text. It knows its tokens' places, which depend on the text round it."""

    start: int  # in the longer text
    places: Int64s  # as `Tokenizer.places` gives them


class Tokenizer:
    """`Tokenizer(model.tokenizer)` restores one; `Tokenizer.build(...)` makes a new one."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)
        full = completed(settings)
        self._speller = Speller(full)
        self._matcher = None
        if full["pattern"] is not None:
            from plda_cli.text.matching import PatternMatcher

            self._matcher = PatternMatcher(full)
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
        """Takes in some texts. Its `number`, which any thread may call once, finds their forms."""
        if self._matcher:
            return self._matcher.page(self._finder, texts)
        return self._page(texts, located=False)

    def spell(self, forms: list[str]) -> tuple[list[str | Dropped], list[int]]:
        if self._matcher:
            self._matcher.warn_of_unsplit(forms)
        return self._speller.spell(forms)

    def tokens(self, text: str) -> list[str]:
        return [token for token, _, _ in self.spans(text)]

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Each kept token with its start and end, in characters of the text as it was given."""
        tokens, numbers, places = self._located([text])
        return [
            (tokens[number], *place) for number, place in zip(numbers.tolist(), places.tolist(), strict=True)
        ]

    def places(self, texts: Sequence[str]) -> Int64s:
        """The starts and ends of `spans`, a row for each token of all the texts. It also takes passages."""
        passages = [text.places for text in texts if isinstance(text, Passage)]
        return np.concatenate(passages) if passages else self._located(texts)[2]

    def _page(self, texts: Sequence[str], located: bool) -> wordscan.Page:
        page = wordscan.Page(self._finder, texts, located)
        if page.has_unspaced and not self._met_unspaced:
            self._met_unspaced = True
            unspaced.warn_of_other_splitter(unspaced.splitter_version(), self.settings.get("splitter"))
        return page

    def _located(self, texts: Sequence[str]) -> tuple[list[str], Int32s, Int64s]:
        """What the forms stand for, and the number and the place of each that is kept."""
        strings = scan.Strings()
        if self._matcher:
            found = [match for text in texts for match in self._matcher.located(text)]
            numbers = np.frombuffer(strings.number_lists([(form for form, _, _ in found)])[0], np.int32)
            places = np.array([match[1:] for match in found], np.int64).reshape(-1, 2)
        else:
            page = self._page(texts, located=True)
            rows = page.number(strings)
            numbers, offsets = np.frombuffer(rows[0], np.int32), np.frombuffer(rows[1], np.int64)
            places = np.frombuffer(page.places(), np.uint32).astype(np.int64).reshape(-1, 2)
            for row, (text, scanned) in enumerate(zip(texts, page.texts, strict=True)):
                if scanned != text:
                    own = places[offsets[row] : offsets[row + 1]]
                    starts, ends = map(np.array, words.origins(text))
                    own[:, 0], own[:, 1] = starts[own[:, 0]], ends[own[:, 1] - 1]
        tokens = [token if isinstance(token, str) else "" for token in self.spell(strings.since(0))[0]]
        kept = np.fromiter(map(bool, tokens), bool, len(tokens))[numbers]
        return tokens, numbers[kept], places[kept]


def starts_of(texts: Sequence[str]) -> Int64s:
    """Where each text begins in its document: at 0, unless it is a chunk."""
    return np.array([text.start if isinstance(text, Passage) else 0 for text in texts], np.int64)


@cache
def _finder(lowercase: bool, clean: bool) -> wordscan.Finder:
    names, phrases = (cleaning.names(), cleaning.phrases()) if clean else ({}, [])
    return wordscan.Finder(words.kind_of, unspaced.icu_functions, words.composed, lowercase, names, phrases)
