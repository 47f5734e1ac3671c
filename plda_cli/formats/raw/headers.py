"""Tells a header from the titles above it and the documents below it, in TSV, CSV and workbooks."""

import re
from collections.abc import Sequence

from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw import names as usual
from plda_cli.formats.raw.names import asked_for, expected, folded, word_count
from plda_cli.formats.raw.values import MISSING

Line = tuple[int, list[str]]  # a row that is not blank, after its number
SAMPLE_ROWS = 50

_COLUMN_WORD = re.compile(
    r"(\w+[ .])?(id|name|title|label|tag|category|categorie|class|topic|text|body|content|abstract"
    r"|document|description|message|review|comment|sentence|tweet|summary)s?"
)
_DIGITS = re.compile(r"\d+")
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*(?i:[ap]m.*)?")


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def known_names(cells: list[str], options: ReadOptions) -> set[str]:
    """The cells that are a column's usual name, or one that the user gave."""
    return set(map(folded, cells)) & (usual.USUAL | expected(options))


def named_header(rows: Sequence[Line], options: ReadOptions) -> Line | None:
    """The first row with the name of the text column, or with two known names."""
    remembered = (name for name in (options.model_plan or {}).get("text", ()) if not name.isdecimal())
    texts = set(map(folded, options.text_column or [usual.TEXT, *remembered]))
    for place, (line, cells) in enumerate(rows):
        known = known_names(cells, options)
        if len(known) < 2 and not known & texts:
            continue
        is_wordy = any(word_count(cell) > 4 for cell in cells)
        # Prose may list `images, text, labels`, whether in a line of its own or in a cell between tabs.
        is_prose = is_wordy and any(cell.startswith(" ") and folded(cell) in known for cell in cells)
        if is_prose or any("\t" in cell.strip() for cell in cells):
            continue
        if place and len(known) == 1 and (is_wordy or filled(cells) <= filled(rows[0][1])):
            continue
        others = [other for number, other in rows if number != line]
        is_label = len(cells) == 3 and known == {usual.TEXT} == {folded(cells[1])}
        is_document = folded(cells[0]) not in {*known, ""} and (
            _has_twin(cells[0], others) or (is_label and not _stands_out(cells, others[place:]))
        )
        if options.header or not is_document:
            return line, cells
    return None


def find_header(rows: Sequence[Line], width: int, options: ReadOptions, source: str) -> Line | None:
    """A row with known names, or else the first full row if it is unlike those below it."""
    if options.header is False:
        return None
    if header := named_header(rows, options):
        if any(filled(cells) >= max(filled(header[1]), 2) for line, cells in rows if line < header[0]):
            if len(
                known_names(header[1], options) & {usual.ID, usual.TEXT, *usual.LABELS, *expected(options)}
            ):
                raise PldaError(
                    "this looks like the header, but a row above it is too full for a title; delete the rows "
                    f"above, or give {spelled('header', False)} if they are documents",
                    source,
                    header[0],
                )
        else:
            return header
    fullest = max((filled(cells) for _, cells in rows), default=0)
    first = next((row for row in rows if filled(row[1]) >= min(width, max(2, fullest // 2))), None)
    if first is None or options.header or any(not name.isdecimal() for _, name in asked_for(options)):
        return first
    return (
        first if _stands_out(first[1], [cells for line, cells in rows if line > first[0]], options) else None
    )


def _has_twin(first_cell: str, others: list[list[str]]) -> bool:
    """Whether another row begins alike but for its digits, as ids do."""
    shape = _DIGITS.sub("0", first_cell)
    return bool(_DIGITS.search(first_cell)) and any(_DIGITS.sub("0", other[0]) == shape for other in others)


def _stands_out(row: list[str], below: list[list[str]], options: ReadOptions | None = None) -> bool:
    cells = list(map(folded, row))
    below = [other for other in below if len(other) >= len(cells)]
    if len(cells) == 1:
        return cells[0] in usual.TEXTS | expected(options or ReadOptions())
    # pandas, R and spreadsheets number the columns that have no names.
    numbered = "".join(re.sub(r"^(v|x|col|column ?|c)(?=\d)", "", cell) + " " for cell in cells).lstrip()
    if (numbered.startswith(("0 1 ", "1 2 3 ")) or cells[:2] == ["v1", "v2"]) and numbered.replace(
        " ", ""
    ).isdecimal():
        return True
    if _has_twin(row[0], below) or any(_NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in row):
        return False
    if any(cell and cell == folded(other[place]) for other in below for place, cell in enumerate(cells)):
        return False
    documents = below[2:] if len(below) > 3 else below  # the header may have two more rows
    if any(_is_word(row[place]) for place in _numeric_columns(documents, len(row))):
        return True
    if all(map(_is_word, row)) and any(cell.endswith("?") for cell in cells[:-1]):
        return True  # a form's questions
    # Long names over short values, such as `Club that you belong to` over `chess`.
    phrases = [place for place, cell in enumerate(row) if _is_phrase_over_words(cell, place, below)]
    if len(phrases) > 1 or any(word_count(row[place]) > 4 for place in phrases if place < len(row) - 1):
        return True
    if _DIGITS.search(cells[0]):
        return False
    has_ids = bool(below) and all(_DIGITS.search(other[0]) for other in below)
    if any(word_count(cell) > 3 for cell in cells):
        return has_ids and " " in row[0].strip() and not any(" " in other[0].strip() for other in below)
    if sum(1 for cell in cells if _COLUMN_WORD.fullmatch(cell)) > 1:
        return True
    if not below or min(map(len, cells[1:])) < 2 or word_count(cells[-1]) > 2:
        return False
    return has_ids or sum(max(map(word_count, other)) > 6 for other in below) > max(len(below) / 2, 2)


def _is_phrase_over_words(cell: str, place: int, below: list[list[str]]) -> bool:
    words = cell.split()
    if len(below) < 3 or len(words) < 3 or not cell[0].isupper() or cell.endswith((".", "!")):
        return False
    values = [other[place].split() for other in below]
    repeat = 4 * len(set(map(tuple, values))) <= 3 * len(values)
    are_short = max(map(len, values)) <= (len(words) - 2 if repeat else min(len(words) - 2, 2))
    return are_short and all(set(words).isdisjoint(value) for value in values)


def _is_word(cell: str) -> bool:
    return bool(cell := cell.strip()) and cell not in MISSING and not _NUMBER_OR_DATE.fullmatch(cell)


def _numeric_columns(rows: list[list[str]], width: int) -> list[int]:
    """Those with a number or a date in each of several rows."""
    places = range(width if len(rows) > 1 else 0)
    return [place for place in places if all(_NUMBER_OR_DATE.fullmatch(row[place].strip()) for row in rows)]


def further_headers(names: list[str], below: list[list[str]]) -> int:
    """How many rows under the header belong to it, as in the exports of Qualtrics and SurveyMonkey."""
    for number, cells in enumerate(below[:2], 1):
        if 2 * sum("ImportId" in cell and cell.startswith("{") for cell in cells) >= len(cells):
            return number
    if not below or len(first := below[0]) < len(names):
        return 0
    if not first[0].strip() and "Open-Ended Response" in first:
        return 1
    numeric = _numeric_columns([cells for cells in below[1:] if len(cells) >= len(names)], len(names))
    words = [place for place in numeric if _is_word(first[place])]
    if any(_NUMBER_OR_DATE.fullmatch(first[place].strip()) for place in numeric):
        return 0
    echoes = any(
        folded(first[place]).replace(" ", "") == folded(names[place]).replace(" ", "") for place in words
    )
    is_blank = len(numeric) > 3 and numeric[0] == 0 and not any(first[place].strip() for place in numeric)
    return int(len(words) > 1 or echoes or is_blank)
