"""Tokens by a regular expression, the user's or MALLET's."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plda_cli._kernels import wordscan
from plda_cli._kernels.scan import Strings
from plda_cli.core.log import log
from plda_cli.core.parameters import spelled
from plda_cli.text import mallet, patterns, words
from plda_cli.text.patterns import SlowPattern, compiled_pattern
from plda_cli.text.settings import java_rules_of, orthography_of

_UNSPLIT_RUN = rf"(?V1){words.UNSPACED_LETTER}{{12}}"
_ONLY_PYTHONS_SPACES = "\x1c\x1d\x1e\x1f"


class PatternMatcher:
    def __init__(self, full: Mapping[str, Any]) -> None:
        self._written, self._pattern = full["pattern"], compiled_pattern(full["pattern"], java_rules_of(full))
        self._orthography, self._lowercase = orthography_of(full), full["lowercase"]
        self._preparer = self.runs = None
        if full["mallet"] is not None:
            self._preparer = mallet.Preparer(full["mallet"], self._lowercase)
            self.runs = mallet.run_finder(full["pattern"])
        self._met_unspaced = False

    def page(self, finder: wordscan.Finder, texts: Sequence[str]) -> "MatchedPage":
        return MatchedPage(self, finder, texts)

    def prepared(self, text: str) -> str:
        if self._preparer:
            return self._preparer.prepared(text)
        text = words.composed(text)
        return self._orthography.lower(text) if self._lowercase else text

    def forms(self, prepared: str, row: int) -> list[str]:
        if self._written == r"\S+" and not any(map(prepared.__contains__, _ONLY_PYTHONS_SPACES)):
            return prepared.split()  # four times as fast, for text that is tokenised already
        limit = patterns.SECONDS + patterns.SECONDS_PER_CHARACTER * len(prepared)
        try:
            if self._pattern.groups:
                return [found[0] for found in self._pattern.finditer(prepared, timeout=limit) if found[0]]
            forms = self._pattern.findall(prepared, timeout=limit)
        except TimeoutError:
            raise SlowPattern(self._written, row) from None
        return list(filter(None, forms)) if "" in forms else forms

    def located(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each form with its start and end in the text as it was given."""
        starts: Sequence[int] = range(len(text))
        ends: Sequence[int] = range(1, len(text) + 1)
        if self._preparer:
            starts, ends = self._preparer.origins(text)
        elif words.composed(text) != text:
            starts, ends = words.origins(text)
        for found in self._pattern.finditer(self.prepared(text)):
            if found[0]:
                yield found[0], starts[found.start()], ends[found.end() - 1]

    def warn_of_unsplit(self, forms: list[str]) -> None:
        if not self._met_unspaced and (run := words.compiled(_UNSPLIT_RUN).search(" ".join(forms))):
            self._met_unspaced = True
            log.warning(
                f"the token pattern leaves text without spaces unsplit, as in {run[0]}; "
                f"the default rules, without {spelled('token_regex')}, split it into words"
            )


class MatchedPage:
    """Stands in for the kernel's page. Matching holds the GIL, so it is done at once."""

    def __init__(self, matcher: PatternMatcher, finder: wordscan.Finder, texts: Sequence[str]) -> None:
        self._finder, self._runs = finder, matcher.runs
        self._texts = list(map(matcher.prepared, texts))
        self._forms = [] if self._runs else [matcher.forms(text, row) for row, text in enumerate(self._texts)]

    def number(self, strings: Strings) -> "tuple[bytearray, array[int]]":
        if self._runs:
            return strings.number_items(map(self._runs.tokens, self._texts))
        return strings.number_lists(self._forms)

    def gaps_before(self) -> bytearray:
        return bytearray().join(map(self._finder.gaps, self._texts, self._forms))

    def debris(self) -> list[int]:
        return []
