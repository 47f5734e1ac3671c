"""A column of numbers or dates, as people write them, as positions on a line."""

import calendar
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats
from plda_cli.core.errors import PldaError

MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "n.d.", "unknown"}
MONTHS = "january february march april may june july august september october november december"
PIVOT = 69  # a year of two digits is in the 1900s from here on, as in POSIX

_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[AaPp]\.?[Mm]\b\.?)?"
    r"(?:\s*(?:Z|[A-Z]{3,4})\b)?(?:\s*[+-]\d\d(?::?\d\d)?)?"
)
_NOISE = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|'?s)\b|\bof\b")
_PIECE = re.compile(r"\d+|[a-z]+|[^\s,./\-_'年月日]")
_YEAR, _MONTH, _DAY = r"(1[5-9]\d\d|20\d\d)", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_PACKED = re.compile(f"{_YEAR}{_MONTH}{_DAY}?")
_YYMM = re.compile(rf"(\d\d){_MONTH}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(MONTHS.split(), 1) for size in range(3, 10)}
_PARTS_OF_YEAR = {"h": 2, "q": 4, "m": 12, "w": 53}


class Positions(NamedTuple):
    values: Floats  # NaN for a cell that says nothing
    are_dates: bool  # then they are in years, and a month or a year stands at its middle


def without_time(cell: str) -> str:
    return _TIME.sub("", cell) if ":" in cell else cell


def positions_of(cells: Sequence[str], column: str = "") -> Positions:
    """Raises PldaError unless the cells can be read in one way only."""
    texts = [unicodedata.normalize("NFKC", without_time(cell)).strip().lower() for cell in cells]
    present = list(dict.fromkeys(text for text in texts if text not in MISSING))
    found = None if _are_packed_dates(present) else _numbers(present)
    are_dates = found is None
    known = dict(zip(present, _dates(present, column) if found is None else found, strict=True))
    return Positions(np.array([known.get(text, math.nan) for text in texts], float), are_dates)


def in_order(cells: Sequence[str]) -> list[int]:
    """The cells' numbers: by value if they are numbers or dates, and otherwise by spelling."""
    order = sorted(range(len(cells)), key=cells.__getitem__)
    try:
        values = np.nan_to_num(positions_of(cells).values, nan=-np.inf)
    except PldaError:
        return order
    return sorted(order, key=values.tolist().__getitem__)


def _are_packed_dates(texts: list[str]) -> bool:
    """202403 and 20240315, or 2403 where many such months run over a new year: as numbers they would jump."""
    if texts and all(_PACKED.fullmatch(text.removesuffix(".0")) for text in texts):
        return True
    return all(map(_YYMM.fullmatch, texts)) and _run_over_new_year(texts)


def _run_over_new_year(texts: list[str]) -> bool:
    return any(text[2:] == "12" and f"{int(text[:2]) + 1:02}01" in texts for text in texts)


def _numbers(texts: list[str]) -> list[float] | None:
    groups_thousands = all(_THOUSANDS.fullmatch(text) for text in texts if "," in text)
    try:
        numbers = [
            float(text.replace("−", "-").replace(",", "" if groups_thousands else ".").replace("_", "?"))
            for text in texts
        ]
    except ValueError:
        return None
    if all(re.fullmatch(rf"{_MONTH}\.{_YEAR}|{_YEAR}\.{_MONTH}", text) for text in texts):
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


def _dates(texts: list[str], column: str) -> list[float]:
    is_yymm = all(map(_YYMM.fullmatch, texts))
    pieces = [_pieces(text, is_yymm) for text in texts]
    readings, faults = [], []
    for day_first in True, False:
        values = []
        for text, parts in zip(texts, pieces, strict=True):
            try:
                values.append(_year_of(parts, day_first or text.count(".") == 2))
            except (ValueError, KeyError, OverflowError):
                faults.append((len(values), text))
                break
        else:
            readings.append(values)
    if not readings:
        raise PldaError(
            f"the column {column!r} has {max(faults)[1]!r}, which is no number or date like its others; "
            "write dates as 2024-03-15 or 2024-03, and leave unknown ones empty"
        )
    if readings[0] == readings[-1]:
        return readings[0]
    # The first of each month is how spreadsheets keep months; the other reading is twelve days in January.
    months = [values for values in readings if max(value % 1 for value in values) > 31 / 365]
    if len(months) == 1:
        return months[0]
    doubtful = next(text for text, *both in zip(texts, *readings, strict=True) if both[0] != both[1])
    raise PldaError(
        f"the column {column!r} does not show whether {doubtful!r} begins with the day or the month; "
        "write dates as 2024-03-15"
    )


def _pieces(text: str, is_yymm: bool) -> list[str]:
    if is_yymm:
        return [str(_full_year(text[:2])), text[2:]]
    if packed := _PACKED.fullmatch(text.removesuffix(".0")):
        return list(filter(None, packed.groups()))
    return _PIECE.findall(_NOISE.sub(" ", text))


def _full_year(text: str) -> int:
    if len(text) == 2:
        return int(text) + (1900 if int(text) >= PIVOT else 2000)
    if len(text) != 4:
        raise ValueError(text)
    return int(text)


def _year_of(parts: list[str], day_first: bool) -> float:
    """Raises ValueError or KeyError if the parts are no date."""
    numbers = [part for part in parts if part.isdigit()]
    words = [part for part in parts if not part.isdigit()]
    if not numbers or len(words) > 1:
        raise ValueError(parts)
    year_first = len(numbers[0]) == 4
    if not (year_first or words or len(numbers) == 3 or len(numbers[-1]) == 4):
        raise ValueError(parts)
    year = _full_year(numbers.pop(0 if year_first else -1))
    rest = list(map(int, numbers))
    if words and words[0] in _PARTS_OF_YEAR:
        (place,), count = rest, _PARTS_OF_YEAR[words[0]]
        if not 1 <= place <= count:
            raise ValueError(parts)
        return year + (place - 0.5) / count
    if words:
        rest.insert(0, _MONTH_NUMBERS[words[0]])
    elif day_first and not year_first:
        rest.reverse()
    if not rest:
        return year + 0.5
    if len(rest) == 1:
        return year + (date(year, rest[0], 1).month - 0.5) / 12
    month, day = rest
    return year + (date(year, month, day).timetuple().tm_yday - 0.5) / (365 + calendar.isleap(year))
