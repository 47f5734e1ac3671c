"""Excel and OpenDocument workbooks, through python-calamine."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.grids import grid_table, sample, usual_width
from plda_cli.formats.raw.headers import SAMPLE_ROWS, find_header
from plda_cli.formats.raw.merged_cells import Range, merged_ranges
from plda_cli.formats.raw.plan import NoText, Planner
from plda_cli.formats.raw.table import Row, Table
from plda_cli.formats.raw.values import string
from plda_cli.formats.records import Notes, advised, listed, shown
from plda_cli.formats.signatures import BY_SUFFIX, WORKBOOK_SUFFIXES, binary_problem
from plda_cli.formats.streams import format_suffix


def workbook_tables(content: bytes, source: str, options: ReadOptions, notes: Notes) -> Iterator[Table]:
    """The sheets that the options name, or else the only one that holds documents."""
    sheets, ranges, has_several = _opened(content, source, options)
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise PldaError("is empty; it should hold documents", source)
    if len(sheets) > 1 and not options.sheet:
        with_text = [sheet for sheet in sheets if _has_text(sheet, options)]
        if len(with_text) > 1:
            names = [sheet.name for sheet in with_text]
            cure = f"{advised('sheet', names[0])} or another, or {advised('sheet', *names)}"
            raise PldaError(f"the sheets {listed(names)} could each hold the documents; give {cure}", source)
        notes.skipped["other sheet"] += len(sheets) - 1
        sheets = with_text or [max(sheets, key=lambda sheet: sheet.height)]
    for sheet in sheets:
        name = f"{source}, sheet {shown(sheet.name)}" if has_several else source
        yield _table(sheet, name, options, notes, _merged(sheet, ranges.get(sheet.name, [])))


def _opened(
    content: bytes, source: str, options: ReadOptions
) -> tuple[list[CalamineSheet], dict[str, list[Range]], bool]:
    """The sheets that are named or visible, their merged cells, and whether the workbook has several."""
    suffix = format_suffix(source)
    if suffix in BY_SUFFIX and suffix not in WORKBOOK_SUFFIXES:
        raise PldaError(BY_SUFFIX[suffix], source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in options.sheet:
            if name not in book.sheet_names:
                choices = f"{spelled('sheet')} one of {listed(book.sheet_names, 40)}"
                raise PldaError(f"has no sheet {shown(name)}; give {choices}", source)
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        is_open_document = b"opendocument" in content[:100]
        chosen = dict.fromkeys(options.sheet) or visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=not is_open_document) for name in chosen]
        ranges = (
            merged_ranges(content) if is_open_document else {s.name: s.merged_cell_ranges for s in sheets}
        )
    except PasswordError as error:
        raise PldaError("is a workbook with a password; save it without one", source) from error
    except (PldaError, MemoryError):
        raise
    except Exception as error:
        damaged = f"is a damaged workbook ({error}); copy it again, or save it as CSV"
        problem = damaged if suffix in WORKBOOK_SUFFIXES else str(binary_problem(content, source))
        raise PldaError(problem, source) from error
    return sheets, ranges, len(book.sheet_names) > 1


def _has_text(sheet: CalamineSheet, options: ReadOptions) -> bool:
    try:
        table = _table(sheet, "", options, Notes(), {})
        rows = list(islice(table.rows, SAMPLE_ROWS))
        Planner(table, rows, replace(options, label_column=("none",))).columns()
    except PldaError as error:
        return not isinstance(error, NoText)
    return bool(rows)


def _merged(sheet: CalamineSheet, ranges: list[Range]) -> dict[int, list[int]]:
    """For each row, the columns in which its cell is merged with the one above."""
    merged: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom, sheet.total_height) + 1):
            merged.setdefault(row, []).append(left - (sheet.start or (0, 0))[1])
    return merged


def _rows(sheet: CalamineSheet, merged: dict[int, list[int]]) -> Iterator[Row]:
    above: list[str] = []
    for number, values in enumerate(sheet.iter_rows()):
        cells = [value if type(value) is str else string(value) for value in values]
        for place in merged.get(number, ()):
            if 0 <= place < len(above):
                cells[place] = above[place]
        yield number + 1, (above := cells)


def _table(
    sheet: CalamineSheet, source: str, options: ReadOptions, notes: Notes, merged: dict[int, list[int]]
) -> Table:
    rows = _rows(sheet, merged)
    head = list(islice(rows, 20 * SAMPLE_ROWS))
    first = sample(head)
    header = find_header(first, usual_width(first), options, source)
    start = header[0] if header else first[0][0] if first else 1
    notes.skipped["title line"] += sum(line < start for line, _ in first)
    names = header[1] if header else [""] * sheet.width
    return grid_table(source, "a workbook", names, header, first, chain(head[start - 1 :], rows), "", notes)
