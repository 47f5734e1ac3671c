"""TSV and CSV, and what a workbook's sheets have in common with them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted
from plda_cli.core.parameters import spelled
from plda_cli.formats.corpus_reading import END
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.cells import CellSplitter
from plda_cli.formats.raw.headers import (
    SAMPLE_ROWS,
    Line,
    find_header,
    further_headers,
    known_names,
    named_header,
)
from plda_cli.formats.raw.names import asked_for
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.records import Notes

_DELIMITERS = "\t,;|"
_DECLARATION = re.compile(r'"?sep=([^"\w ])"?[,;\t]*', re.IGNORECASE)  # Excel's
_SHORT_ROW_CURE = (
    "delete it if it is a title or a note, put quotes round a text that holds a line break, "
    "and keep the delimiters of empty cells"
)


def delimited_table(
    head: list[str], rest: Iterator[str], source: str, suffix: str, options: ReadOptions, notes: Notes
) -> Table:
    declared = _DECLARATION.fullmatch(head[0])
    head = ["", *head[1:]] if declared else head
    is_csv = bool(declared) or (options.input_format or suffix) == "csv"
    delimiters = declared[1] if declared else "\t" if options.input_format == "tsv" else _DELIMITERS
    # Faulty quotes are passed over here, and reported when they are read.
    samples = {
        mark: sample(CellSplitter(iter(head), mark, options.quotes and None, source, Notes()).rows())
        for mark in sorted(delimiters, key=lambda mark: is_csv and mark == "\t")
    }
    delimiter = max(samples, key=lambda mark: _rank(samples[mark], mark == "\t" and not is_csv, options))
    rows = samples[delimiter]
    width = usual_width(rows)
    header = find_header(rows, width, options, source)
    is_table = is_csv or delimiter == "\t" or any(asked_for(options)) or _looks_like_csv(rows)
    if not header and (not rows or not is_table or (width < 2 and not options.text_column)):
        raise PldaError(_unknown_layout(head), source)

    start = header[0] if header else 2 if declared else 1
    notes.skipped["title line"] += sum(1 for line in head[: start - 1] if line.strip(f'{delimiter} "'))
    # CSV has rules for quotes. TSV has none, but spreadsheets, pandas and R quote in it as well.
    quotes = True if options.quotes is None and delimiter != "\t" else options.quotes
    splitter = CellSplitter(chain(islice(head, start - 1, None), rest), delimiter, quotes, source, notes)
    names = _with_row_names(header, rows, head, source) if header else [""] * width
    splitter.width = len(names)
    if header and head[start - 1] == delimiter.join(f'"{cell}"' for cell in header[1]):
        splitter.bare_missing = "NA"  # R quotes every string, so this is none
    kind = "TSV" if delimiter == "\t" else "CSV"
    return grid_table(source, kind, names, header, rows, splitter.rows(start), delimiter, notes)


def grid_table(
    source: str,
    kind: str,
    names: list[str],
    header: Line | None,
    first: Sequence[Line],
    rows: Iterator[Row],
    delimiter: str,
    notes: Notes,
) -> Table:
    """`first` is the sample in which the header was found, and `rows` begin with that header."""
    headings: list[list[str]] = []
    if header:
        below = [row for row in first if row[0] > header[0]]
        further = further_headers(names, [cells for _, cells in below])
        last = below[further - 1][0] if further else header[0]
        for line, cells in rows:
            headings += [cells] * any(cells)
            if line is None or line >= last:
                break
        notes.skipped["extra header row"] += further
        if further:  # a question stands over all the columns of its answers
            names = list(names)
            for place in range(1, len(names)):
                names[place] = names[place] or names[place - 1]
        if len(names) > 1:
            rows = _without(rows, headings, notes)
    elif first and " " in (cells := first[0][1])[0].strip() and not any(cells[1:]):
        notes.doubt("the row is read as an empty document; delete it if it is a title", source, first[0][0])
    tidy = partial(_tidy, delimiter=delimiter, notes=notes)
    return Table(source, kind, names, rows, tidy, header[0] if header else None)


def sample(rows: Iterable[Row]) -> list[Line]:
    """The first rows that are not blank."""
    return list(
        islice(((line or 0, cells) for line, cells in rows if any(map(str.strip, cells))), SAMPLE_ROWS)
    )


def usual_width(rows: Sequence[Line]) -> int:
    """The commonest. Of equally common ones the nearest to three, since text may hold the delimiter."""
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], -abs(width - 3)), default=0)


def _rank(rows: list[Line], is_favoured: bool, options: ReadOptions) -> tuple[float, ...]:
    """The best delimiter gives a header of known names, or else rows of one width."""
    if options.header is not False and (header := named_header(rows, options)):
        return len(known_names(header[1], options)), len(header[1])
    if (width := usual_width(rows)) < 2:
        return 0, 0, False
    return 0, sum(len(cells) == width for _, cells in rows) / len(rows) + is_favoured, width == 3


def _looks_like_csv(rows: list[Line]) -> bool:
    """Prose has commas too, but hardly two in each line with no space before the first or after it."""
    return len(rows) > 1 and all(
        len(cells) == 3 and " " not in cells[0] and not cells[1].startswith(" ") for _, cells in rows
    )


def _unknown_layout(head: list[str]) -> str:
    starts = [line.split(None, 2) for line in head if line.strip()]
    names = [words[0] for words in starts]
    cure = f"{spelled('input_format', 'lines')} for one plain text per line"
    repeats = len({tuple(words[1:2]) for words in starts}) < len(starts)
    if len(set(names)) > 0.9 * len(names) and (repeats or not "".join(names).isalpha()):
        cure = f"{spelled('input_format', 'mallet')} for `name label text` lines, or {cure}"
    return f"the layout cannot be told from the first lines; give {cure}"


def _with_row_names(header: Line, rows: list[Line], head: list[str], source: str) -> list[str]:
    """R's write.table gives its row names no heading."""
    line, names = header
    below = [cells for number, cells in rows if number > line]
    if below and all(len(cells) == len(names) + 1 for cells in below) and any(c[-1].strip() for c in below):
        is_numbered = [cells[0] for cells in below] == [str(row + 1) for row in range(len(below))]
        if is_numbered or all(head[number - 1].startswith('"') for number, _ in rows if number >= line):
            return ["", *names]
        if len(names) > 1 and len(below) > 1:
            raise PldaError("the rows have one cell more than this header; name every column", source, line)
    return names


def _without(rows: Iterator[Row], headings: list[list[str]], notes: Notes) -> Iterator[Row]:
    for row in rows:
        if row[1] in headings:
            notes.skipped["repeated header"] += 1
        else:
            yield row


def _tidy(table: Table, rows: Iterable[Row], columns: Columns, delimiter: str, notes: Notes) -> Iterator[Row]:
    width, id_at = len(table.names), columns.id
    has_margin = columns.is_own_layout and width > 3
    blank_rows: list[Row] = []
    for row in rows:
        line, cells = row
        if not cells[0].strip() and not any(map(str.strip, cells)):
            # Where position is the only id, a row of empty cells is a document, unless none follows it.
            if id_at is None and len(cells) == width:
                blank_rows.append(row)
            else:
                notes.skipped["blank row"] += 1
            continue
        if blank_rows:
            yield from blank_rows
            blank_rows.clear()
        if len(cells) != width:
            row = line, _fitted(row, table, columns, delimiter, notes)
        elif has_margin and any(map(str.strip, cells[3:])):
            problem = f"there is a cell after the text; name the text's columns with {spelled('text_column')}"
            raise PldaError(problem, table.source, line)
        if id_at is not None:
            row[1][id_at] = row[1][id_at].strip()
        yield row
    notes.skipped["blank row"] += len(blank_rows)


def _fitted(row: Row, table: Table, columns: Columns, delimiter: str, notes: Notes) -> list[str]:
    """A row with too few or too many cells, where it can have only one meaning."""
    (line, cells), width, source = row, len(table.names), table.source
    problem = f"the row has {counted(len(cells), 'cell')}, not {width}"
    if len(cells) < width:
        if cells == [END]:
            problem = "this ends a corpus, but the corpus's first line is missing; put it back"
            raise PldaError(problem, source, line)
        if len(cells) <= max(columns.texts):
            raise PldaError(f"{problem}; {_SHORT_ROW_CURE}", source, line)
        notes.doubt("the row ends early; its last cells are taken to be empty", source, line)
        return cells + [""] * (width - len(cells))
    if not any(map(str.strip, cells[width:])):
        return cells[:width]
    last = delimiter.join(cells[width - 1 :])
    if "\r" in last:
        raise PldaError(f"{problem}, and holds a lone CR; end all the file's lines alike", source, line)
    if width > 1:
        if delimiter != "\t" or width - 1 not in columns.texts:
            mark = "a tab" if delimiter == "\t" else f"'{delimiter}'"
            raise PldaError(f"{problem}; put quotes round any cell that holds {mark}", source, line)
        notes.doubt("the row has extra tabs, which are taken to be part of its text", source, line)
    return [*cells[: width - 1], last]
