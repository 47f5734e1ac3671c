"""Tells from a column's cells what separates their labels.

A mark separates if the pieces between the marks behave as labels do: they turn up elsewhere in the column,
alone or in another place. In a name such as `Night Sky` or `Arts, Crafts & Sewing` they do not.
The shares below were set on the cases in tests/formats/test_labels.py.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from plda_cli.formats.options import NONE
from plda_cli.formats.raw.values import unquoted

SPACE, COMMA = " ", ","
SURE_MARKS = (";", "|", "\n", "\t", "；", "、", "，")  # names hardly ever hold these
MARKS = (*SURE_MARKS, COMMA)

_BETWEEN_COMMAS = re.compile(r'\s*+"(?:[^"\\]|\\.)*+"\s*+(?=,|\Z)|(?:\([^()]*+\)|[^,])++')
_ENTITY = re.compile(r"&#?\w+;")
_TAG_LIKE = re.compile(r"[#@]\w|__|[a-z0-9]\w*[-_.:/]\w")
_NAME_WITH_COMMAS = re.compile(r", [^,]*(&|\band\b)[^,]*\Z|, (inc|ltd|jr|d\.c|etc)\b")
_GRAMMAR = {"&", "and", "of", "the", "for", "in", "to", "with", "und"}
_JOINERS = _GRAMMAR | {
    *"+-–/>ye",
    "or",
    "on",
    "no",
    "non",
    "not",
    "very",
    "et",
    "de",
}  # these may be codes too
# What it counts for that a piece is in several cells, and that it is first in one and later in another.
_RECURS, _MOVES = 0.35, 0.8


class Hints(NamedTuple):
    is_own: bool  # our own layout, in which white space separates unless a mark plainly does
    is_plural: bool  # the heading is one like `tags`
    are_classes: bool  # the cells of several words are the same few again and again


class MixedEvidence(Exception):
    def __init__(self, cell: str, *separators: str) -> None:
        self.cell, self.separators = cell, separators


def pieces(cell: str, separator: str | None) -> list[str]:
    if separator == SPACE:
        return cell.split()
    if separator in (None, NONE):
        parts = [cell]
    elif separator == COMMA and ("(" in cell or '"' in cell):
        parts = [unquoted(part.strip()) for part in _BETWEEN_COMMAS.findall(cell)]
    elif separator == ";" and "&" in cell:
        parts = _ENTITY.sub(lambda entity: entity[0][:-1] + "\0", cell).split(";")
        parts = [part.replace("\0", ";") for part in parts]
    else:
        parts = cell.split(separator)
    return [" ".join(words) for words in map(str.split, parts) if words]


def find_separator(cells: Mapping[str, float], known: Collection[str], hints: Hints) -> str | None:
    """None if no cell could be split. Raises MixedEvidence.

    `cells` are the different ones, each with the number that it stands for, and `known` are labels from
    elsewhere, in lower case.
    """
    holding = {mark: [cell for cell in cells if mark in cell and _holds(cell, mark)] for mark in MARKS}
    if hints.is_own and not any(holding.values()):
        return SPACE
    weight = {mark: sum(cells[cell] for cell in holding[mark]) for mark in MARKS}
    if hints.is_own and sum(weight.values()) < sum(n for cell, n in cells.items() if SPACE in cell) / 10:
        return SPACE  # among many tags, a few hold odd signs
    sure = max(SURE_MARKS, key=weight.__getitem__)
    if weight[COMMA] > 4 * weight[sure] and _commas_separate(cells, holding[COMMA], known, hints):
        mark = COMMA
    elif weight[sure]:
        mark = sure
    elif hints.is_own:
        return SPACE
    elif weight[COMMA]:
        return NONE
    else:
        spaced = [cell for cell in cells if len(cell.split(None, 1)) > 1]
        return (SPACE if _spaces_separate(cells, spaced, known, hints) else NONE) if spaced else None
    if hints.is_own and any(SPACE in part for cell in holding[mark] for part in pieces(cell, mark)):
        by_mark, by_space = (_mean(list(_freedom(cells, each, known).values())) for each in (mark, SPACE))
        if by_space >= max(by_mark, _MOVES):
            return SPACE  # as in `1,000-places travel`, where the whole words are labels elsewhere
    for rival in MARKS:
        if rival != mark and holding[rival] and not (mark == "\n" and rival != COMMA):
            _refuse_rival(cells, mark, rival, holding, known)
    return mark


def _holds(cell: str, mark: str) -> bool:
    return pieces(cell, mark) != pieces(cell, NONE)


def _freedom(cells: Collection[str], separator: str, known: Collection[str]) -> dict[str, float]:
    """For each piece, from 0 to 1, how plainly it is a label of its own."""
    lists = {tuple(parts) for cell in cells if (parts := pieces(cell.lower(), separator))}
    cells_with = Counter(part for parts in lists for part in set(parts))
    freedom = {part: _RECURS if number > 1 else 0 for part, number in cells_with.items()}
    moved = {parts[0] for parts in lists} & {part for parts in lists for part in parts[1:]}
    alone = [part for part in cells_with if (part,) in lists or part in known]
    return freedom | dict.fromkeys(moved, _MOVES) | dict.fromkeys(alone, 1)


def _are_capitalised(cells: Sequence[str]) -> bool:
    return 2 * sum(cell[0].isupper() for cell in cells) > len(cells)


def _commas_separate(
    cells: Collection[str], holding: list[str], known: Collection[str], hints: Hints
) -> bool:
    if 2 * sum(", " not in cell for cell in holding) > len(holding):
        return True  # a name has a space after its comma
    freedom = _freedom(cells, COMMA, known)
    shares = []
    for cell in map(str.lower, holding):
        parts = pieces(cell, COMMA) or [""]
        share = _RECURS * (len(parts) > 3) + _mean([freedom.get(part, 0) for part in parts])
        if not (cell in known or (share < 1 and len(parts) <= 3 and _NAME_WITH_COMMAS.search(cell))):
            shares.append(share)
    if 2 * len(shares) < len(holding):
        return False
    share, are_few = _mean(shares), 2 * len(holding) < len(cells)
    if not _are_capitalised(holding):
        if share or hints.is_plural:
            return True
    elif share >= 0.5 or (hints.is_plural and (share or not are_few)):
        return True
    elif not hints.is_plural and (hints.are_classes or (are_few and not share)):
        return False
    raise MixedEvidence(holding[0], COMMA, NONE)


def _spaces_separate(cells: Collection[str], spaced: list[str], known: Collection[str], hints: Hints) -> bool:
    lists = [cell.lower().split() for cell in spaced]
    if len(lists) > 2 * len({word for words in lists for word in words}):
        return True  # too many ways to combine so few words
    freedom, is_capitalised = _freedom(cells, SPACE, known), _are_capitalised(spaced)
    if _are_phrases(lists, freedom):
        return False

    def share_of(words: list[str]) -> float:
        joiners = sum(word in _JOINERS and freedom[word] < 1 for word in words)
        if " ".join(words) in known or 10 * joiners > len(words):
            return 0
        tags = [any(map(str.isdigit, word)) or bool(_TAG_LIKE.match(word)) for word in words]
        if all(tags) and not (is_capitalised and "-" in "".join(words)):
            return 1
        if is_capitalised:  # names share words too, as in `Data Science` and `Science Fiction`
            return _mean([freedom[word] * (freedom[word] > _RECURS) for word in words])
        if hints.are_classes:
            return _mean([freedom[word] == 1 for word in words])
        # Whoever writes `air-travel` keeps spaces out of labels, and a name has few words.
        signs = any(map(_TAG_LIKE.match, words)) + (len(words) > 2) / 2 + (len(words) > 4)
        return min(_mean([freedom[word] for word in words]) + _RECURS * signs, 1)

    shares = list(map(share_of, lists))
    share = _mean(shares)
    if share <= (0.5 if is_capitalised else 0.4 if hints.are_classes else 0.2):
        return False
    # `Science Fiction` beside `Science` and `Fiction` is too little to go by.
    if share >= 0.75 and (hints.is_plural or not is_capitalised or len(spaced) > 1):
        return True
    # A last word that also stands alone, as `learning` beside `deep learning`, is too little as well.
    others_are_free = any(freedom[word] or _TAG_LIKE.match(word) for words in lists for word in words[:-1])
    if share >= 0.45 and hints.is_plural and not is_capitalised and others_are_free:
        return True
    raise MixedEvidence(spaced[shares.index(max(shares))], SPACE, NONE)


def _are_phrases(lists: list[list[str]], freedom: Mapping[str, float]) -> bool:
    """Whether the words are bound by grammar, as in `history of art`, or qualify a shared last word."""
    if 5 * sum(any(map(_TAG_LIKE.match, words)) for words in lists) > len(lists):
        return False
    grammar = {word for word in _GRAMMAR if freedom.get(word) != 1}
    if 20 * sum(not grammar.isdisjoint(words) for words in lists) > len(lists):
        return True
    heads = Counter(words[-1] for words in lists)
    are_qualified = all(len(words) <= 3 and not any(map(freedom.get, words[:-1])) for words in lists)
    return are_qualified and max(heads.values()) > 1 and not any(map(str.isdigit, heads))


def _mean(shares: Sequence[float]) -> float:
    return sum(shares) / len(shares)


def _refuse_rival(
    cells: Mapping[str, float],
    mark: str,
    rival: str,
    holding: Mapping[str, list[str]],
    known: Collection[str],
) -> None:
    """A second mark is part of some labels, unless cells use it in place of the first."""
    labels = {part for cell in cells for part in pieces(cell.lower(), mark)}.union(known)
    in_lists = {part for cell in holding[mark] for part in pieces(cell.lower(), mark)}.union(known)
    alone = [cell for cell in holding[rival] if mark not in cell and cell.lower() not in in_lists]
    weight = sum(cells[cell] for cell in alone)
    if 2 * weight <= sum(cells[cell] for cell in holding[rival]):
        return
    are_many = 4 * weight >= sum(cells[cell] for cell in holding[mark])
    for cell in alone:
        found = [part in labels for part in pieces(cell.lower(), rival)]
        if (all(found) and 50 * weight >= len(holding[mark])) or (
            are_many and (rival != COMMA or any(found) or not cell[0].isupper())
        ):
            raise MixedEvidence(cell, mark, rival)
