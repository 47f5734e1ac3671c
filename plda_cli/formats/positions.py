"""A column of numbers or dates, as people write them, as positions on a line."""

import calendar
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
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
_DOTTED = re.compile(rf"{_MONTH}\.{_YEAR}|{_YEAR}\.{_MONTH}")
_YYMM = re.compile(rf"(\d\d){_MONTH}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(MONTHS.split(), 1) for size in range(3, 10)}
_PARTS_OF_YEAR = {"h": 2, "q": 4, "m": 12, "w": 53}


Reading = list[float | None]  # None for a cell that cannot be read that way


class Positions(NamedTuple):
    values: Floats  # NaN for a cell that says nothing
    are_dates: bool  # then they are in years, and a month or a year stands at its middle


def without_time(cell: str) -> str:
    return _TIME.sub("", cell) if ":" in cell else cell


def positions_of(cells: Sequence[str], column: str = "") -> Positions:
    """Raises PldaError unless the cells can be read in one way only."""
    texts = [unicodedata.normalize("NFKC", without_time(cell)).strip().lower() for cell in cells]
    present = list(dict.fromkeys(text for text in texts if text not in MISSING))
    numbers = _numbers(present)
    are_dates = None in numbers or _are_packed_dates(present)
    if are_dates:
        readings = _readings(present)
        if doubt := _doubt(dict(zip(texts, cells, strict=True)), present, numbers, readings):
            raise PldaError(
                f"the column {column!r} {doubt}; write dates as 2024-03-15, and leave unknown ones empty"
            )
    known = dict(zip(present, readings[0] if are_dates else numbers, strict=True))
    return Positions(np.array([known.get(text, math.nan) for text in texts], float), are_dates)


def in_order(cells: Sequence[str]) -> list[int]:
    """The cells' numbers: by value if they are numbers or dates, and otherwise by spelling."""
    order = sorted(range(len(cells)), key=cells.__getitem__)
    if not all(re.search(r"\d", cell) or cell.strip().lower() in MISSING for cell in cells):
        return order
    try:
        values = np.nan_to_num(positions_of(cells).values, nan=-np.inf)
    except PldaError:
        return order
    return sorted(order, key=values.tolist().__getitem__)


def _are_packed_dates(texts: list[str]) -> bool:
    """202403, 20240315 and 03.2024, or 2403 if the months run over a new year. As numbers they would jump."""
    if texts and all(_PACKED.fullmatch(text.removesuffix(".0")) or _DOTTED.fullmatch(text) for text in texts):
        return True
    return all(map(_YYMM.fullmatch, texts)) and any(
        text[2:] == "12" and f"{int(text[:2]) + 1:02}01" in texts for text in texts
    )


def _numbers(texts: list[str]) -> Reading:
    comma = "" if all(_THOUSANDS.fullmatch(text) for text in texts if "," in text) else "."

    def number(text: str) -> float | None:
        with suppress(ValueError):
            if "_" not in text and math.isfinite(value := float(text.replace("−", "-").replace(",", comma))):
                return value
        return None

    return list(map(number, texts))


def _readings(texts: list[str]) -> list[Reading]:
    """As dates, with the day before the month or after it: one reading, or both if they are as good."""
    is_yymm = all(map(_YYMM.fullmatch, texts))

    def year(text: str, day_first: bool) -> float | None:
        with suppress(ValueError, KeyError, OverflowError):
            return _year_of(_pieces(text, is_yymm), day_first or text.count(".") == 2)
        return None

    def merit(reading: Reading) -> tuple[int, bool]:
        # Spreadsheets keep a month as its first day, and the other reading is each year's first twelve days.
        known = [value for value in reading if value is not None]
        only_januaries = len(set(map(int, known))) > 1 and all(value % 1 < 12 / 365 for value in known)
        return len(known), not only_januaries

    first, second = ([year(text, day_first) for text in texts] for day_first in (True, False))
    if first != second and merit(first) == merit(second):
        return [first, second]
    return [max(first, second, key=merit)]


def _doubt(
    written: dict[str, str], texts: list[str], numbers: Reading, readings: list[Reading]
) -> str | None:
    if None in readings[0]:
        nearer = min(readings[0], numbers, key=lambda reading: reading.count(None))
        odd = texts[(nearer if None in nearer else readings[0]).index(None)]
        return f"has {written[odd]!r}, which is no number or date like its others"
    for text, *values in zip(texts, *readings, strict=True):
        if values[0] != values[-1]:
            return f"does not show whether {written[text]!r} begins with the day or the month"
    return None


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
