"""The labels in the cells of one column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, tee
from typing import Any, NamedTuple

from plda_cli.core.errors import PldaError
from plda_cli.formats.options import NONE, ReadOptions
from plda_cli.formats.raw.names import folded
from plda_cli.formats.raw.separators import COMMA, MARKS, SPACE, Hints, MixedEvidence, find_separator, pieces
from plda_cli.formats.raw.values import FLAGS, MISSING, TRUE, Cell, label_cell, nameless, printed_list
from plda_cli.formats.records import Notes, advised, shown

FLAG = "flag"  # in place of a separator: the column says whether its own name is a label

_ANGLES = re.compile(r"(?:<[^<>]+>\s*)+")
_PLURAL = re.compile(r"[^su]s\b|\blist\b")
_SIGNS = (*MARKS, SPACE, "[", "{", "<")
_CELLS_OF_A_SHAPE = 1000  # enough to decide by, and few enough to decide in milliseconds
_REMEMBERED_CELLS = 20_000
_LONGEST_CODE = 5  # as in EU, APAC and LATAM


class _Reading(NamedTuple):
    separator: str | None = None  # None: no cell has shown one
    missing: frozenset[str] = MISSING
    brackets: str = ""  # the opening ones, of <a><b>, [a, b] or {a,b}
    vector: int = 0  # the length, if each cell is a vector of 0 and 1


class LabelColumn:
    """Decides from the first cells how to read them all, and checks that against the rest.

    `is_own` is for our own layout, in which white space separates. `is_shared` is for one of several
    columns. `remembered` is a model's separator for this column.
    """

    def __init__(
        self,
        name: str,
        first_cells: Iterable[Cell],
        options: ReadOptions,
        source: str,
        notes: Notes,
        *,
        is_own: bool = False,
        is_shared: bool = False,
        remembered: str | None = None,
    ) -> None:
        self._name, self._source, self._notes, self._options = name, source, notes, options
        self._is_shared, self._remembered = is_shared, remembered
        times = Counter(first_cells)
        repeats = [number > 1 for cell, number in times.items() if isinstance(cell, str) and SPACE in cell]
        is_plural = not name or bool(_PLURAL.search(folded(name)))
        self._hints = Hints(is_own, is_plural, are_classes=sum(repeats) > 0.75 * len(repeats))
        self._known = {label.lower() for label in options.model_labels}
        self._earlier = frozenset(notes.labels_met.get(folded(name), ()))
        self._missing = frozenset(options.missing_value) or MISSING
        self._split: dict[Cell, Sequence[str]] = {}
        # The evidence: some cells of each shape, and how many different ones had it.
        self._cells: dict[Cell, tuple[object, int | None]] = {}
        self._shapes: Counter[object] = Counter()
        for cell in times:
            self._note(cell, None)
        self._reading = self._decided_or_refused()
        self._judged = len(self._cells)

    @property
    def separator(self) -> str | None:
        return self._reading.separator

    def labels(self, cell: Any, line: int | None) -> Sequence[str]:
        if type(cell) is not str:
            try:
                cell = label_cell(cell)
            except LookupError as error:
                raise nameless(error, self._source, line) from error
        if (labels := self._split.get(cell)) is None:
            if self._note(cell, line):
                self._reconsider(cell)
            labels = self._labels(cell, self._reading, line)
            if len(cell) < 200 and len(self._split) < _REMEMBERED_CELLS:
                self._split[cell] = labels
        return labels

    def finish(self) -> None:
        """Refuses the column if, taken whole, it shows that cells have been misread."""
        if len(self._cells) > self._judged:
            self._check()
        met = self._notes.labels_met.setdefault(folded(self._name), set())
        if not self._hints.is_own and len(met) < _REMEMBERED_CELLS:
            met.update(label.lower() for cell in self._cells for label in self._labels(cell, self._reading))

    def _check(self) -> None:
        reading = self._decided_or_refused()
        if (cell := self._read_otherwise(reading)) is None:
            return
        if reading.missing != self._reading.missing:
            cure = (
                f"{advised('missing_value', str(cell))} if it is no label, or {advised('missing_value', '')}"
            )
        elif reading.separator is None or reading.separator == FLAG or reading.vector:
            cure = "the rows in a shuffled order"
        else:
            cure = _advice(reading.separator)
        self._refuse(f"later rows show that {shown(str(cell))} was misread; give {cure}", cell)

    def description(self) -> str:
        reading = self._reading
        if reading.separator == FLAG:
            return ", by name where true"
        if reading.vector:
            return f", vectors of 0 and 1 for {self._position(1)} to {self._position(reading.vector)}"
        if reading.brackets == "<":
            return ", in angle brackets"
        if not reading.brackets and any(self._list(cell) is not None for cell in self._cells):
            return ", as lists"
        words = {None: "one a cell", NONE: "one a cell", SPACE: "split at white space"}
        return ", " + words.get(reading.separator, f"split at {reading.separator!r}")

    def _note(self, cell: Cell, line: int | None) -> bool:
        """Keeps the cell as evidence, and tells if it is the first of its shape."""
        if not cell or cell in self._cells:
            return False
        shape: object = None
        if isinstance(cell, str):
            shape = cell if cell in self._missing else tuple(filter(cell.__contains__, _SIGNS))
        self._shapes[shape] += 1
        if self._shapes[shape] <= _CELLS_OF_A_SHAPE:
            self._cells[cell] = shape, line
        return self._shapes[shape] == 1

    def _reconsider(self, newest: Cell) -> None:
        """Takes up what a late cell shows, if that changes no label given so far."""
        try:
            reading = self._decided()
        except MixedEvidence:
            return  # more cells may settle it
        if reading != self._reading and self._read_otherwise(reading, but=newest) is None:
            self._reading = reading

    def _read_otherwise(self, reading: _Reading, but: Cell = "") -> Cell | None:
        for cell in self._cells if reading != self._reading else ():
            if cell != but and self._labels(cell, reading) != self._labels(cell, self._reading):
                return cell
        return None

    def _decided_or_refused(self) -> _Reading:
        try:
            return self._decided()
        except MixedEvidence as doubt:
            first, second = doubt.separators
            if first == FLAG:
                problem = f"the column has {shown(doubt.cell)} besides 0 and 1; give "
                problem += (
                    f"{advised('missing_value', doubt.cell)}, or {_advice(NONE)} if its values are labels"
                )
            else:
                problem = f"the column does not show how to split {shown(doubt.cell)} into labels; give "
                problem += f"{_advice(first)} or {_advice(second)}"
            self._refuse(problem, doubt.cell)
            return _Reading(first, self._missing)

    def _refuse(self, problem: str, cell: Cell) -> None:
        problem = f"in {shown(self._name)}, {problem}" if self._name else problem
        line = self._cells.get(cell, (None, None))[1]
        if self._options.model_plan is None:
            raise PldaError(problem, self._source, line)
        self._notes.doubt(problem, self._source, line)  # a model may not need these labels at all

    def _decided(self) -> _Reading:
        given = self._options.label_separator
        lists, plain = [], {}
        for cell, (shape, _) in self._cells.items():
            if (items := self._list(cell)) is not None:
                lists.append(items)
            elif isinstance(cell, str) and (cell := cell.strip()) and cell not in self._missing:
                plain[cell] = max(self._shapes[shape] / _CELLS_OF_A_SHAPE, 1)
        if (self._is_shared or self._remembered == FLAG) and not lists:
            others = [cell for cell in plain if cell.lower() not in FLAGS]
            if not others and (plain or self._remembered == FLAG):
                return _Reading(FLAG, self._missing)
            if len(others) == 1 and len(plain) > 2 and given != NONE:
                raise MixedEvidence(others[0], FLAG, NONE)
        brackets = "" if given == NONE else _brackets(plain)
        reading = _Reading(given, self._missing, brackets)
        if given is None:
            inner = {_inside(cell, brackets): weight for cell, weight in plain.items()}
            if brackets == "<":
                inner = {cell: weight for cell, weight in plain.items() if not _ANGLES.fullmatch(cell)}
            reading = self._with_separator(reading, inner, {item.lower() for each in lists for item in each})
        # Most columns need no more than a look at their first cell for either.
        for_codes, for_vector = tee(chain(lists, (self._labels(cell, reading) for cell in plain)))
        missing = self._missing - self._codes(for_codes)
        return reading._replace(missing=missing, vector=self._vector(for_vector))

    def _with_separator(self, reading: _Reading, cells: dict[str, float], items: set[str]) -> _Reading:
        def explained(separator: str | None) -> int:
            return sum(self._known.issuperset(pieces(cell.lower(), separator)) for cell in cells)

        separator: str | None
        doubt = None
        if self._remembered not in (None, FLAG):
            separator = self._remembered
        elif reading.brackets == "[{" and any(COMMA in cell for cell in cells):
            separator = COMMA
        else:
            try:
                separator = find_separator(cells, self._known | self._earlier | items, self._hints)
            except MixedEvidence as mixed:
                separator, doubt = mixed.separators[0], mixed
        # A model knows its labels, which outweighs all else.
        if self._known and (done := explained(separator)) < len(cells):
            marks = [mark for mark in (*MARKS, SPACE) if any(mark in cell for cell in cells)]
            best = max([NONE, *marks], key=explained)
            separator = best if explained(best) > done else separator
        if doubt and not (self._known and 2 * explained(separator) >= len(cells)):
            raise doubt
        return reading._replace(separator=separator)

    def _codes(self, lists: Iterable[Sequence[str]]) -> set[str]:
        """The signs of a missing value that are written like the labels beside them, and so are labels."""
        met = self._missing.intersection(self._cells)
        if not met or self._options.missing_value:
            return set()
        if self._known:
            return {sign for sign in met if sign in self._options.model_labels}
        labels = list({label for each in lists for label in each})
        alike = {
            "NA": sum(len(label) <= _LONGEST_CODE and label.isupper() for label in labels),
            "None": sum(label[:1].isupper() for label in labels),
        }
        return {sign for sign, number in alike.items() if number > 0.8 * len(labels)}

    def _vector(self, lists: Iterable[Sequence[str]]) -> int:
        vectors = set()
        for labels in filter(None, lists):
            if len(labels) < 2 or not FLAGS.issuperset(map(str.lower, labels)):
                return 0
            vectors.add(tuple(labels))
        lengths = set(map(len, vectors))
        are_numbers = vectors == {("0", "1")} or self._known & {"0", "1"}  # of two classes
        return lengths.pop() if len(lengths) == 1 and not are_numbers else 0

    def _position(self, number: int) -> str:
        return f"{self._name or 'label'}_{number}"

    def _list(self, cell: Cell, line: int | None = None) -> tuple[str, ...] | None:
        if not isinstance(cell, str):
            return cell
        if cell[-1:].isalnum() or self._options.label_separator == NONE:
            return None
        try:
            return printed_list(cell.strip())
        except LookupError as error:
            raise nameless(error, self._source, line) from error

    def _labels(self, cell: Cell, reading: _Reading, line: int | None = None) -> list[str]:
        if (items := self._list(cell, line)) is not None:
            labels = [item for item in items if item and item not in self._options.missing_value]
        elif (cell := str(cell).strip()) in reading.missing:
            return []
        elif reading.separator == FLAG:
            return [self._name] if cell.lower() in TRUE else []
        elif reading.brackets == "<" and _ANGLES.fullmatch(cell):
            labels = pieces(cell.replace("<", ""), ">")
        elif (inside := _inside(cell, reading.brackets)) != cell:
            labels = [label for label in pieces(inside, reading.separator) if label.lower() != "null"]
        else:
            labels = pieces(cell, reading.separator)
        if not (reading.vector and labels):
            return labels
        if len(labels) != reading.vector or not FLAGS.issuperset(map(str.lower, labels)):
            problem = f"{shown(str(cell))} is no vector of {reading.vector} zeros and ones, as the others are"
            raise PldaError(problem, self._source, line)
        return [self._position(number) for number, flag in enumerate(labels, 1) if flag.lower() in TRUE]


def _brackets(cells: Iterable[str]) -> str:
    """One label may be `<unk>` or `[deleted]`, so brackets count where all cells have them, or hold lists."""
    cells = list(cells)
    angled = [cell for cell in cells if _ANGLES.fullmatch(cell)]
    if angled and (len(angled) == len(cells) or any(cell.count("<") > 1 for cell in angled)):
        return "<"
    enclosed = [cell for cell in cells if _inside(cell, "[{") != cell]
    return "[{" if enclosed and (len(enclosed) == len(cells) or any(COMMA in c for c in enclosed)) else ""


def _inside(cell: str, brackets: str) -> str:
    return cell[1:-1].strip() if brackets == "[{" and cell[:1] + cell[-1:] in ("[]", "{}") else cell


def _advice(separator: str) -> str:
    return advised("label_separator", {"\n": "\\n", "\t": "\\t"}.get(separator, separator))


def split_labels(cells: Sequence[Cell], separator: str | None = None, name: str = "") -> list[list[str]]:
    """The labels of a column in memory, as those of a table with the heading `name` would be read."""
    column = LabelColumn(name, cells, ReadOptions(label_separator=separator), "the labels", Notes())
    labels = [list(column.labels(cell, None)) for cell in cells]
    column.finish()
    return labels
