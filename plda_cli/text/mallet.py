"""What MALLET does to a text before it looks for tokens, and its two commonest token patterns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from plda_cli._kernels import mallet_text
from plda_cli.core.log import log
from plda_cli.text import words
from plda_cli.text.patterns import JAVA_RULES, compiled_pattern

TOKEN_PATTERN = r"\p{L}[\p{L}\p{P}]+\p{L}"

Edit = tuple[int, int, str]  # the text from start to end gives way to the string
Step = Callable[[str], Iterable[Edit]]

# Patterns that match runs: what may stand at a token's ends, what inside it, and its least length.
_RUNS = {
    TOKEN_PATTERN: (r"\p{L}", r"\p{P}", 3),
    r"\S+": (r"\S", r"\S", 1),
    r"\p{L}+": (r"\p{L}", r"\p{L}", 1),
}
_TAG = r"(?is)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<[a-z/!?][^<>]*>"
_ENTITY = r"&#?\w{1,32};"
_XML_ENTITIES = {"&apos;": "'", "&quot;": " ", "&gt;": " ", "&lt;": " "}
_PHRASE_WORD = r"[\p{L}\p{N}'-]+"


def settings(
    pattern: str = TOKEN_PATTERN,
    lowercase: bool = True,
    stopwords: Iterable[str] = (),
    stop_patterns: Iterable[str] = (),
    phrases: Iterable[list[list[str]]] = (),
    skip_header: bool = False,
    skip_html: bool = False,
) -> dict[str, Any]:
    """For a Tokenizer that finds MALLET's tokens. `phrases` has the `phrase_rules` of each file."""
    stop_patterns = list(stop_patterns)
    means_the_same_in_all_rules = pattern in _RUNS and not stop_patterns
    return ({} if means_the_same_in_all_rules else {"java_rules": JAVA_RULES}) | {
        "rules": 1,  # the later ones add only what MALLET does not do
        "pattern": pattern,
        "lowercase": lowercase,
        "mallet": {"skip_header": skip_header, "skip_html": skip_html, "phrases": list(phrases)},
        "stop_patterns": stop_patterns,
        "stopwords": sorted(set(map(words.lowered, stopwords))),
    }


def stoplist() -> list[str]:
    lines = Path(__file__).with_name("mallet_stoplist.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def run_finder(pattern: str) -> mallet_text.RunFinder | None:
    """A compiled stand-in for the pattern, if there is one."""
    if pattern not in _RUNS:
        return None
    edge, inner, shortest = _RUNS[pattern]
    is_edge, is_inner = (compiled_pattern(each, JAVA_RULES).match for each in (edge, inner))
    return mallet_text.RunFinder(is_edge, is_inner, shortest)


def phrase_rules(lines: Iterable[str], delete: bool) -> list[list[str]]:
    """The lines of a replacement or deletion file as pairs of a phrase and what it becomes."""
    rules = []
    for line in filter(str.strip, lines):
        phrase, _, target = line.partition("\t")
        target = "" if delete else "_".join(target.split() or phrase.split())
        if phrase.strip():
            rules.append([" ".join(phrase.lower().split()), "_" * target[:1].isdecimal() + target])
    return rules


class Preparer:
    """Unlike our own tokeniser, it leaves accents as they were typed."""

    def __init__(self, stored: Mapping[str, Any], lowercase: bool) -> None:
        self._lowercase = lowercase or bool(stored["phrases"])
        self._met_decomposed = False
        self._markup: list[Step] = [_without_header] * stored["skip_header"]
        if stored["skip_html"]:
            from html import unescape

            self._markup += [
                partial(_replacing, _TAG, lambda tag: " "),
                partial(_replacing, _ENTITY, unescape),
            ]
        self._phrases: list[Step] = []
        if stored["phrases"]:
            entities = partial(_replacing, "|".join(_XML_ENTITIES), _XML_ENTITIES.__getitem__)
            self._phrases = [entities, _only_words, *map(_Phrases, stored["phrases"])]

    def prepared(self, text: str) -> str:
        if not self._met_decomposed and words.composed(text) != text:
            self._met_decomposed = True
            log.warning(
                "some text has accents stored apart from their letters, which MALLET's rules cut off or count"
                " as other words; save it in Unicode's form NFC, or use `plda import`"
            )
        for step in self._markup:
            text = _edited(text, step(text))
        text = text.lower() if self._lowercase else text
        for step in self._phrases:
            text = _edited(text, step(text))
        return text

    def origins(self, text: str) -> tuple[Sequence[int], Sequence[int]]:
        """For each character of the prepared text, where the characters that it came from start and end."""
        starts, ends = list(range(len(text))), list(range(1, len(text) + 1))
        for step in [*self._markup, *[_lowering] * self._lowercase, *self._phrases]:
            edits = list(step(text))
            text = _edited(text, edits)
            starts = _moved(starts, edits, lambda covered: covered[:1])
            ends = _moved(ends, edits, lambda covered: covered[-1:])
        return starts, ends


def _edited(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, new in edits:
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])


def _moved(places: list[int], edits: list[Edit], pick: Callable[[list[int]], list[int]]) -> list[int]:
    moved, done = [], 0
    for start, end, new in edits:
        covered = places[start:end]
        moved += places[done:start] + (covered if len(new) == len(covered) else pick(covered) * len(new))
        done = end
    return moved + places[done:]


def _replacing(pattern: str, change: Callable[[str], str], text: str) -> Iterator[Edit]:
    return ((*found.span(), change(found[0])) for found in re.finditer(pattern, text))


def _lowering(text: str) -> Iterator[Edit]:
    """İ alone grows longer in lower case."""
    return _replacing("İ|[^İ]+", str.lower, text)


def _without_header(text: str) -> list[Edit]:
    return [(0, len(text) - len(text.partition("\n\n")[2]), "")]


def _only_words(text: str) -> Iterator[Edit]:
    gaps = words.compiled(_PHRASE_WORD.replace("[", "[^")).finditer(text)
    return ((*gap.span(), " ") for gap in gaps if gap[0] != " ")


class _Phrases:
    """One file's rules. At each word, the first rule that fits wins."""

    def __init__(self, rules: list[list[str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = {}
        for phrase, target in rules:
            parts = phrase.split(" ")
            self._by_first_word.setdefault(parts[0], []).append((parts, target))

    def __call__(self, text: str) -> Iterator[Edit]:
        found = list(re.finditer("[^ ]+", text))
        forms = [each[0] for each in found]
        free = 0
        for place, form in enumerate(forms):
            for parts, target in self._by_first_word.get(form, ()):
                if place >= free and forms[place : place + len(parts)] == parts:
                    free = place + len(parts)
                    yield found[place].start(), found[free - 1].end(), target
