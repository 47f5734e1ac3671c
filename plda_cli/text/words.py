"""The characters of words, and their one spelling. Stored corpora and models rely on all of this."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# Apostrophes, underscore, middle dots, Hebrew's geresh and gershayim, soft hyphen, zero-width joiners.
_JOINERS = "'’_\u00b7\u0387\u05f3\u05f4\u00ad\u200c\u200d\u2060"
UNSPACED_LETTER = r"[\p{L}&&[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰﾞﾟ]]"

# No words, but they tell the suggester much about a short text: Unicode's block of faces, and some more.
SIGNS = ("!", "?", *"❤👍👎👏💔💕💯🎉🔥🤔🤣🤦🤷🥰🥺", *map(chr, range(0x1F600, 0x1F650)))

LETTER, MARK, JOINER, UNSPACED, OTHER, WHITE, NEWLINE, HYPHEN, CLAUSE_END, SIGN = range(1, 11)
_KINDS = {
    character: kind
    for kind, characters in [
        (JOINER, _JOINERS),
        (WHITE, " \r\u00a0\u2002\u2003\u2009\u202f"),
        (NEWLINE, "\n"),
        (HYPHEN, "-\u2010\u2011"),
        (CLAUSE_END, "\t.,;:()[]|–—…。、，；：।،؛\u037e"),
        (SIGN, [*SIGNS, *"！？؟"]),
    ]
    for character in characters
}

# Curly apostrophes, soft hyphens, word joiners, Latin ligatures, and full-width and half-width forms.
_TYPESET = "[’\u00ad\u2060\u2010\u2011ﬀ-ﬆ０-９Ａ-Ｚａ-ｚｦ-ﾟ！？؟]"
_PLAIN = {"’": "'", "\u00ad": "", "\u2060": "", "\u2010": "-", "\u2011": "-", "؟": "?"}


@cache
def compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)


def kind_of(character: str) -> int:
    """A word is letters and marks, starting with a letter. A joiner inside it keeps it whole."""
    if character in _KINDS:
        return _KINDS[character]
    category = unicodedata.category(character)
    may_be_unspaced = category in ("Lo", "Lm") and character >= "\u0e00"
    if category != "Cn" and not may_be_unspaced:  # Python knows enough, which spares importing `regex`
        return LETTER if category[0] == "L" or category == "Nd" else MARK if category[0] == "M" else OTHER
    for kind, pattern in (UNSPACED, f"(?V1){UNSPACED_LETTER}"), (LETTER, r"[\p{L}\p{Nd}]"), (MARK, r"\p{M}"):
        if compiled(pattern).match(character):
            return kind
    return OTHER


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """Lower case of the same length: Python alone would turn İ into i and a combining dot."""
    return text.replace("İ", "i").lower()


def caseless(text: str) -> str:
    """Composed text in lower case, in which İ is i however it was spelled."""
    lower = text.lower()
    if "\u0307" in lower:
        lower = compiled(r"(?<=i\p{M}*)\u0307").sub("", unicodedata.normalize("NFD", lower))
    return text if lower == text else composed(lower)


def respelled(text: str) -> str:
    """Without the differences that only typesetting makes."""
    if text.isascii():
        return text
    return composed(
        re.sub(_TYPESET, lambda old: _PLAIN.get(old[0], unicodedata.normalize("NFKC", old[0])), text)
    )


def origins(text: str) -> tuple[list[int], list[int]]:
    """For each character of the composed text, where the characters that it came from start and end."""
    starts: list[int] = []
    ends: list[int] = []
    for cluster in compiled(r"(?s)\X\p{M}*").finditer(text):
        start, end = cluster.span()
        normal = composed(cluster[0])
        unchanged = normal == cluster[0]
        starts += range(start, end) if unchanged else [start] * len(normal)
        ends += range(start + 1, end + 1) if unchanged else [end] * len(normal)
    return starts, ends
