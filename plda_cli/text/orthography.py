"""How a language's words are spelled one way, in text and in stop lists alike."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from plda_cli.text import words

# Arabic's vowel marks and stretching stroke, and Hebrew's points: writers put them in or leave them out.
_OPTIONAL_MARKS = "[\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05c1\u05c2\u05c7]"
# Letters that older keyboards lacked, and for which they had a look-alike.
_STAND_INS = {"romanian": "şș ţț ŞȘ ŢȚ", "persian": "يی كک", "urdu": "يی كک"}


class Orthography(NamedTuple):
    language: str = "english"
    clean: bool = False
    by_pattern: bool = False  # the user's pattern finds the tokens, which then stay as they were typed

    @property
    def has_dotless_i(self) -> bool:
        return self.language == "turkish"

    def plain(self, text: str) -> str:
        if self.by_pattern or text.isascii():
            return words.composed(text)
        text = words.respelled(text)
        if self.clean or self.language != "english":
            text = re.sub(_OPTIONAL_MARKS, "", text)
        for stand_in, letter in map(tuple, _STAND_INS.get(self.language, "").split()):
            text = text.replace(stand_in, letter)
        return text

    def lower(self, plain: str) -> str:
        if self.has_dotless_i:
            plain = plain.replace("I", "ı")
        return words.lowered(plain) if self.by_pattern else words.caseless(plain)

    def listed(self, entries: Iterable[str]) -> list[str]:
        """A list of words as the tokens would be spelled, in order and each once."""
        return sorted(set(self.lower(self.plain("\n".join(entries))).split("\n")) - {""})
