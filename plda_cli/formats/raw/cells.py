"""Lines to rows of cells.

The csv module will not do: it cannot take back a quote that turns out to be plain text, as a TSV's often
does, nor tell R's NA from "NA", and it alone would take longer than the rest of an import.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from plda_cli._kernels import scan
from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.formats.lines import MAX_LINE
from plda_cli.formats.raw.table import Row
from plda_cli.formats.records import Notes

# The inside of a quoted cell, and how it writes a quote: doubled, or as R's write.table and Spark do.
_INSIDES = (re.compile(r'(?:[^"]++|"")*+'), '""'), (re.compile(r'(?:[^"\\]++|\\.?)*+'), '\\"')
_ENOUGH_ROWS = 10_000  # whole rows after a quote to show that it is stray, so that the search can end
_LINE_COST = 50  # what a waiting line takes in memory besides its text


class CellSplitter:
    """`quotes`: whether a quote that starts a cell encloses it. None: it does if it is closed properly."""

    def __init__(
        self, lines: Iterator[str], delimiter: str, quotes: bool | None, name: str, notes: Notes
    ) -> None:
        self.width: int | None = None
        self.bare_missing: str | None = None  # what stands for an empty cell when it is not quoted
        self._lines, self._delimiter, self._quotes = lines, delimiter, quotes
        self._name, self._notes = name, notes
        self._ahead: deque[str] = deque()  # read in search of a closing quote
        self._opening = re.compile(' *"')
        self._closing = re.compile(rf'" *(?={re.escape(delimiter)}|\Z)')

    def rows(self, number: int = 1) -> Iterator[Row]:
        ahead, lines, delimiter = self._ahead, self._lines, self._delimiter
        has_quotes = self._quotes is not False
        while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
            line = line.removeprefix("\ufeff")  # where files were concatenated
            further_lines = 0
            if self.bare_missing and self.bare_missing in line:
                cells = None
            elif has_quotes and '"' in line:
                cells = scan.split_simply_quoted(line, delimiter)
            else:
                cells = scan.split_at(line, delimiter)
            if cells is None:
                cells, further_lines = self._quoted_row(line, number)
            yield number, cells
            number += 1 + further_lines

    def _quoted_row(self, first_line: str, number: int) -> tuple[list[str], int]:
        cells = []
        line, further, start = first_line, 0, 0
        while start <= len(line):
            opening = self._opening.match(line, start)
            if opening and (quoted := self._quoted_cell(line, opening.end(), further)):
                cell, line, further, end = quoted
            elif opening and self._quotes:
                if not further and (whole_row := self._with_undoubled_quotes(line)):
                    return whole_row, 0
                raise PldaError(
                    "a quote opens a cell here and is not closed at the cell's end; close it and double the "
                    f"quotes inside, or give {spelled('quotes', False)} if quotes are plain text here",
                    self._name,
                    number + further,
                )
            else:
                end = line.find(self._delimiter, start)
                end = len(line) if end < 0 else end
                cell = "" if line[start:end] == self.bare_missing else line[start:end]
            cells.append(cell)
            start = end + 1
        if further:
            spanned = [self._ahead.popleft() for _ in range(further)]
            if self._quotes is None and self._are_rows([first_line, *spanned], self.width or len(cells)):
                self._ahead.extendleft(reversed(spanned))
                self._notes.doubt(
                    "a quote is closed on a later line, but each line is a whole row and is read as one; "
                    f"give {spelled('quotes', True)} if they are one cell, or {spelled('quotes', False)}",
                    self._name,
                    number,
                )
                return first_line.split(self._delimiter), 0
        return cells, further

    def _with_undoubled_quotes(self, line: str) -> list[str] | None:
        """IEEE Xplore writes `"On "Tools"","..."`. Such a line is read if it makes exactly one row."""
        mark = re.escape(self._delimiter)
        # The quotes inside come in pairs, or else the cell ends where another plainly begins.
        for inside, after in (r'(?:[^"]++|"[^"]*+")*?', mark), (".*?", f'{mark}["{mark}]'):
            cell = re.compile(rf'(?:"({inside})"(?={after}|{mark}?\Z)|([^"{mark}]*+))(?:{mark}|\Z)')
            cells, start = [], 0
            while start < len(line) and (found := cell.match(line, start)):
                cells.append(found[2] if found[1] is None else found[1])
                start = found.end()
            cells += [""] * line.endswith(self._delimiter)
            if start == len(line) and len(cells) == self.width:
                return cells
        return None

    def _quoted_cell(self, first_line: str, first: int, passed: int) -> tuple[str, str, int, int] | None:
        """The cell, the line on which it closes, how many lines ahead that is, and where it ends there."""
        for inside, written_quote in _INSIDES:
            pieces: list[str] = []
            start, size = first, 0
            for further, line in enumerate(chain([first_line], self._lines_ahead(passed)), passed):
                end = inside.match(line, start).end()  # type: ignore[union-attr]  # it may be empty
                pieces.append(line[start:end])
                if end < len(line):
                    if closing := self._closing.match(line, end):
                        cell = "\n".join(pieces)
                        cell = cell.replace(written_quote, '"') if '"' in cell else cell
                        return cell, line, further, closing.end()
                    break
                start, size = 0, size + end + _LINE_COST
                is_far = len(pieces) == _ENOUGH_ROWS and not self._quotes
                if size > MAX_LINE or (is_far and self._are_rows(pieces[1:], self.width or 0)):
                    break
        return None

    def _lines_ahead(self, passed: int) -> Iterator[str]:
        yield from islice(self._ahead, passed, None)
        for line in self._lines:
            self._ahead.append(line)
            yield line

    def _are_rows(self, lines: list[str], width: int) -> bool:
        return width > 1 and all(line.count(self._delimiter) + 1 >= width for line in lines if line.strip())
