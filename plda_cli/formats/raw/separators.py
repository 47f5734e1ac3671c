"""Tells from a column's cells what separates their labels.

A mark separates if the pieces between the marks behave as labels do: they turn up elsewhere in the column,
alone or in another place. In a name such as `Night Sky` or `Arts, Crafts & Sewing` they do not.
The shares below were set on the cases in tests/formats/test_labels.py.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from plda_cli.formats.options import NONE
from plda_cli.formats.raw.values import unquoted

SPACE, COMMA = " ", ","
SURE_MARKS = (";", "|", "\n", "\t", "；", "、", "，")  # names hardly ever hold these
MARKS = (*SURE_MARKS, COMMA)

_BETWEEN_COMMAS = re.compile(r'\s*+"(?:[^"\\]|\\.)*+"\s*+(?=,|\Z)|(?:\([^()]*+\)|[^,])++')
_ENTITY = re.compile(r"&#?\w+;")
_TAG_LIKE = re.compile(r"[#@]\w|__|[a-z0-9]\w*[-_.:/]\w")
_NAME_WITH_COMMAS = re.compile(r", [^,]*(&|\band\b)[^,]*\Z|, (inc|ltd|jr|d\.c|etc)\b")
_JOINERS = frozenset("& + - – / > and or of the for in on to with no non not very und et de y e".split())  # noqa: SIM905
_LONGEST_NAME = 6  # words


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
    return [part for part in map(str.strip, parts) if part]


def find_separator(
    cells: Mapping[str, float], known: Collection[str], is_plural: bool, is_own: bool
) -> str | None:
    """None if no cell could be split. Raises MixedEvidence.

    `cells` are the different ones, each with the number that it stands for, and `known` are labels from
    elsewhere, in lower case. `is_plural`: the heading is one like `tags`. `is_own`: white space separates,
    unless a mark plainly does.
    """
    holding = {mark: [cell for cell in cells if mark in cell and _holds(cell, mark)] for mark in MARKS}
    if is_own and not any(holding.values()):
        return SPACE
    weight = {mark: sum(cells[cell] for cell in holding[mark]) for mark in MARKS}
    if is_own and sum(weight.values()) < sum(n for cell, n in cells.items() if SPACE in cell) / 10:
        return SPACE  # among many tags, a few hold odd signs
    sure = max(SURE_MARKS, key=weight.__getitem__)
    if weight[COMMA] > 4 * weight[sure] and _commas_separate(cells, holding[COMMA], known, is_plural):
        mark = COMMA
    elif weight[sure]:
        mark = sure
    elif is_own:
        return SPACE
    elif weight[COMMA]:
        return NONE
    else:
        spaced = [cell for cell in cells if len(cell.split(None, 1)) > 1]
        return (SPACE if _spaces_separate(cells, spaced, known, is_plural) else NONE) if spaced else None
    for rival in MARKS:
        if rival != mark and holding[rival] and not (mark == "\n" and rival != COMMA):
            _refuse_rival(cells, mark, rival, holding, known)
    return mark


def _holds(cell: str, mark: str) -> bool:
    return pieces(cell, mark) != [cell]


def _free(cells: Collection[str], separator: str, known: Collection[str], may_move: bool) -> set[str]:
    """The pieces that stand alone in a cell or, with `may_move`, come first in one and later in another."""
    lists = [parts for cell in cells if (parts := pieces(cell.lower(), separator))]
    free = {parts[0] for parts in lists if len(parts) == 1}.union(known)
    if may_move:
        free |= {parts[0] for parts in lists} & {part for parts in lists for part in parts[1:]}
    return free


def _are_capitalised(cells: Sequence[str]) -> bool:
    return 2 * sum(cell[0].isupper() for cell in cells) > len(cells)


def _commas_separate(
    cells: Collection[str], holding: list[str], known: Collection[str], is_plural: bool
) -> bool:
    if 2 * sum(", " not in cell for cell in holding) > len(holding):
        return True  # a name has a space after its comma
    free = _free(cells, COMMA, known, may_move=True)
    shares, names = [], 0
    for cell in map(str.lower, holding):
        parts = pieces(cell, COMMA)
        share = sum(part in free for part in parts) / max(len(parts), 1)
        is_name = cell in known or (share < 1 and bool(_NAME_WITH_COMMAS.search(cell)))
        names += is_name
        shares.append(0 if is_name else share)
    share = sum(shares) / len(shares)
    if 2 * names > len(holding):
        return False
    if share >= 0.5:
        return True
    if is_plural:
        if share or not _are_capitalised(holding) or 2 * len(holding) >= len(cells):
            return True
    elif share < 0.25 and _are_capitalised(holding):
        return False
    raise MixedEvidence(holding[0], COMMA, NONE)


def _spaces_separate(
    cells: Collection[str], spaced: list[str], known: Collection[str], is_plural: bool
) -> bool:
    lists = [cell.split() for cell in spaced]
    if len(lists) > 2 * len({word for words in lists for word in words}):
        return True  # too many ways to combine so few words
    free = _free(cells, SPACE, known, may_move=is_plural)

    def share_of(words: list[str]) -> float:
        lower = [word.lower() for word in words]
        if " ".join(lower) in known or (len(words) <= _LONGEST_NAME and _JOINERS.intersection(lower) - free):
            return 0
        if all(any(map(str.isdigit, word)) or _TAG_LIKE.match(word) for word in words):
            return 1
        return sum(word in free for word in lower) / len(words)

    shares = list(map(share_of, lists))
    share = sum(shares) / len(shares)
    is_capitalised = _are_capitalised(spaced)
    if share <= (0.5 if is_capitalised else 0.25):
        return False
    # `Science Fiction` beside `Science` and `Fiction` is too little to go by.
    if share >= 0.8 and (is_plural or not is_capitalised or len(spaced) > 1):
        return True
    if share >= 0.5 and is_plural and not is_capitalised:
        return True
    raise MixedEvidence(spaced[shares.index(max(shares))], SPACE, NONE)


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
