"""The one step that says what a table's columns are, from its header and its first rows.

For each of text, labels and id it takes the columns that the options name, or else those that a model
remembers, or else those with a usual name.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.formats.options import NONE, ReadOptions
from plda_cli.formats.raw import names as usual
from plda_cli.formats.raw.names import folded, word_count
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.raw.values import FLAGS, MISSING, string
from plda_cli.formats.records import advised, listed, shown

_MEASURED_ROWS = 200
_FEW_ROWS = 6  # fewer cannot show that a column called `id` holds something else
_PROSE = re.compile(r"[.!?।。]$|\. | (the|of|and) ")
_NUMBERED = re.compile(r"[ .]?\d+$")
_IN_LISTS = re.compile(r"""[][{}<>|;,'"\n]""")


class NoText(PldaError):
    """The table has not the columns asked for, or none that is plainly the text."""


class Planner:
    def __init__(self, table: Table, first_rows: Sequence[Row], options: ReadOptions) -> None:
        self._table, self._options = table, options
        self._keys = list(map(folded, table.names))
        self._rows = [cells for _, cells in first_rows if len(cells) >= len(self._keys) and any(cells)]
        self._usual = usual.WEB_OF_SCIENCE if {"pt", "ti", "ab"} <= set(self._keys) else table.usual

    def columns(self) -> Columns:
        options = self._options
        kept = [self._one("keep_column", name) for name in options.keep_column]
        id_ = None if options.id_column is None else self._one("id_column", options.id_column)
        texts = self._all("text_column", options.text_column)
        labels = self._all("label_column", [name for name in options.label_column if name != NONE])
        taken = {id_, *labels}
        if not texts:
            texts = self._remembered("text", taken)
        if not options.label_column:
            labels = self._remembered("labels", [id_, *texts])
        if id_ is None:
            id_ = next(iter(self._remembered("id", [*texts, *labels])), None)
        if not self._table.has_header:
            return self._without_header(Columns(id_, labels, texts, kept))
        texts = texts or self._usual_texts(taken)
        if id_ is None:
            id_ = self._usual_id([*texts, *labels])
        if not labels and not options.label_column:
            labels = self._usual_labels({id_, *texts}, kept)
        return Columns(id_, labels, texts, kept)

    def name(self, place: int) -> str:
        """What an option calls this column."""
        name = self._table.names[place].strip()
        return name if name else str(place + 1)

    def _places(self, name: str) -> list[int]:
        """Every column of that name, or the one that a number from 1 stands for."""
        exact = [place for place, each in enumerate(self._table.names) if each.strip() == name.strip()]
        if places := exact or [place for place, key in enumerate(self._keys) if key == folded(name)]:
            return places
        is_number = name.isascii() and name.isdecimal() and len(name) < 10
        return [int(name) - 1] if is_number and 1 <= int(name) <= len(self._keys) else []

    def _remembered(self, part: str, taken: Collection[int | None]) -> list[int]:
        """A model's columns. Its text must be there in full, and numbers may fit a table by chance."""
        plan = self._options.model_plan or {}
        is_alike = plan.get("width") == len(self._keys) and self.name(self._longest) in plan["text"]
        if not (self._table.has_header or is_alike):
            return []
        found = [
            [place for place in self._present([name], taken) if folded(self.name(place)) == folded(name)]
            for name in plan.get(part, ())
        ]
        return [place for places in found for place in places] if all(found) or part != "text" else []

    def _present(self, names: Iterable[str], taken: Collection[int | None]) -> list[int]:
        return [place for name in names for place in self._places(name) if place not in taken]

    def _called(self, names: Collection[str], taken: Collection[int | None]) -> list[int]:
        return [place for place, key in enumerate(self._keys) if key in names and place not in taken]

    def _all(self, option: str, names: Sequence[str]) -> list[int]:
        for name in names:
            if not self._places(name):
                spelling = spelled("group_by" if name == self._options.needed_column else option)
                if not self._table.has_header:
                    raise self._no_text(
                        f"has no header, so {spelling} takes 1 to {len(self._keys)}, not {name!r}"
                    )
                raise self._no_text(
                    f"there is no column {shown(name)}; give {spelling} one of {self._choices}"
                )
        return list(dict.fromkeys(self._present(names, ())))

    def _one(self, option: str, name: str) -> int:
        first, *others = self._all(option, [name])
        if others:
            cure = f"{advised(option, str(first + 1))} or {advised(option, str(others[0] + 1))}"
            raise self._error(f"several columns are called {shown(name)}; give {cure}")
        return first

    def _usual_texts(self, taken: Collection[int | None]) -> list[int]:
        own = self._present(self._usual.get("text_column", ()), taken)
        if texts := own or self._called([usual.TEXT], taken):
            return texts
        bodies, others = (
            list(filter(self._is_filled, places)) or places
            for places in (self._called(usual.BODIES, taken), self._called(usual.OTHER_BODIES, taken))
        )
        titles = self._called(usual.TITLES, taken)
        if not titles:  # a subject may also be a class
            titles = [
                place for place in self._called(usual.OTHER_TITLES, taken) if not self._repeats(place, 0.2)
            ]
        elif not bodies:
            bodies = self._called(["summary"], taken)
        if len({self._keys[place] for place in bodies or others}) > 1:
            names = list(dict.fromkeys(map(self.name, bodies or others)))
            cure = advised("text_column", *map(self.name, titles), *names)
            raise self._error(f"{listed(names)} could each be the text; give {cure}, or those that you want")
        texts = titles + (bodies or others)
        if texts and (bodies or 2 * sum(self._words[place] for place in texts) >= max(self._words)):
            return texts
        cure = f"give {advised('text_column', self.name(self._longest))} or another of {self._choices}"
        if self._table.header_line and not (self._options.header or len(usual.USUAL & set(self._keys)) > 1):
            cure += f"; or {spelled('header', False)} if this line is a document"
        raise self._no_text(f"no column has a usual name for the text; {cure}")

    def _usual_id(self, taken: Collection[int]) -> int | None:
        for place in self._present(self._usual.get("id_column", ()), taken):
            if all(self._cells(place)):
                return place
        for place in [] if self._usual else self._called([usual.ID], taken)[:1]:
            cells = list(filter(None, self._cells(place)))
            are_lists = 10 * sum("; " in cell for cell in cells) > len(cells)
            are_classes = self._repeats(place) and not any(map(str.isdigit, "".join(cells)))
            are_few = 2 * len(cells) < len(self._rows)
            if len(self._rows) < _FEW_ROWS or not (are_lists or are_classes or are_few):
                return place
        for place in self._called(usual.INDEXES, taken):
            cells = self._cells(place)
            if (place == 0 or self._keys[place]) and all(cells) and len(set(cells)) == len(cells):
                return place
        return None

    def _usual_labels(self, taken: Collection[int | None], kept: Sequence[int]) -> list[int]:
        if self._usual:
            return self._present(self._usual.get("label_column", ()), taken)
        # pandas numbers a repeated name, as `Labels.1`, and people write `tag1` and `tag2`.
        families: dict[str, list[int]] = {}
        for place, key in enumerate(self._keys):
            stem = _NUMBERED.sub("", key)
            is_member = stem == key or "." in key or stem not in self._keys or stem not in usual.LABELS
            if stem in usual.LABELS | usual.OTHER_LABELS and is_member and place not in taken:
                families.setdefault(stem, []).append(place)
        choices = [places for stem, places in families.items() if stem in usual.LABELS]
        if not choices:
            choices = list(families.values()) or self._flags({*taken, *kept})
            if self._options.model_labels:
                choices = list(filter(self._has_known_label, choices))
        if len(choices) > 1:
            choices = [places for places in choices if any(map(self._is_filled, places))] or choices[:1]
        if len(choices) > 1:
            names = [self.name(places[0]) for places in choices]
            if self._options.model_plan is not None:
                return next(filter(self._has_known_label, choices), [])
            raise self._error(
                f"{listed(names)} could each be the labels; give {advised('label_column', names[0])} or "
                f"another, {advised('label_column', *names)} to join them, or {advised('label_column', NONE)}"
            )
        return choices[0] if choices else []

    def _flags(self, taken: Collection[int | None]) -> list[list[int]]:
        """The columns of 0 and 1, if there are several and hardly any others."""
        rest = [p for p, key in enumerate(self._keys) if p not in taken and key not in usual.INDEXES]
        values = {
            place: {cell.lower() for cell in set(self._cells(place)) - MISSING if cell} for place in rest
        }
        # A stray value does not hide a column: it is refused when the labels are read.
        flags = [place for place, each in values.items() if len(each & FLAGS) > len(each - FLAGS)]
        return [flags] if len(flags) > 1 and len(flags) >= 3 * (len(rest) - len(flags)) else []

    def _has_known_label(self, places: Sequence[int]) -> bool:
        text = "\n".join(cell for place in places for cell in [self.name(place), *self._cells(place)]).lower()
        found = {*map(str.strip, _IN_LISTS.split(text)), *text.split("\n"), *text.split()}
        return any(label.lower() in found for label in self._options.model_labels)

    def _without_header(self, chosen: Columns) -> Columns:
        width = len(self._keys)
        if chosen.texts:
            return chosen
        if chosen.id is not None or chosen.labels:
            free = [place for place in range(width) if place != chosen.id and place not in chosen.labels]
            if len(free) == 1:
                return Columns(chosen.id, chosen.labels, free, chosen.kept)
            longest = advised("text_column", self.name(self._longest))
            raise self._no_text(f"has no header; say which columns are the text, as in {longest}")
        if width == 2:
            other = str(2 - self._longest)
            raise self._no_text(
                f"has two columns and no header, so column {other} could be ids or labels; give "
                f"{advised('id_column', other)} or {advised('label_column', other)}"
            )
        if width < 3 or not self._looks_like_our_own():
            texts = [
                self.name(place)
                for place in range(width)
                if self._words[place] > 1.5 and not self._repeats(place)
            ]
            cure = advised("text_column", *texts or [self.name(self._longest)])
            if labels := [p for p in range(width) if self.name(p) not in texts and self._repeats(p, 0.9)]:
                cure += f" {advised('label_column', self.name(labels[0]))}"
            raise self._no_text(
                f"has {width} columns and no header, and they do not look like id, labels and text; "
                f"number them, as in {cure}"
            )
        return Columns(0, [] if self._options.label_column else [1], [2], chosen.kept, is_own_layout=True)

    def _looks_like_our_own(self) -> bool:
        rows = [list(map(string, cells)) for cells in self._rows[:_MEASURED_ROWS]]
        misplaced = 0
        for cells in rows:
            first, second, third = map(word_count, cells[:3])
            misplaced += first > max(third, 4) or (
                second > max(3 * third, 4) and bool(_PROSE.search(cells[1]))
            )
        # A class and then a title, as in AG News, or a class and then an id.
        are_titles = 2 * sum(cells[1][:1].isupper() or cells[1][-1:].isdigit() for cells in rows) > len(rows)
        is_swapped = are_titles and self._repeats(0, 0.7) and not self._repeats(1, 0.9)
        has_surplus = any(cell.strip() for cells in rows for cell in cells[3 : len(self._keys)])
        return not (has_surplus or is_swapped or 2 * misplaced > len(rows))

    def _cells(self, place: int) -> list[str]:
        return [string(cells[place]).strip() for cells in self._rows]

    def _is_filled(self, place: int) -> bool:
        return not {"", "[]"}.issuperset(self._cells(place))

    def _repeats(self, place: int, share: float = 0.5) -> bool:
        """Whether at most that share of its cells are different."""
        cells = list(filter(None, self._cells(place)))
        return len(cells) > 2 and len(set(cells)) <= share * len(cells)

    @cached_property
    def _words(self) -> list[float]:
        """For each column, the mean number of words in the cells that are not empty."""
        means = []
        for place, key in enumerate(self._keys):
            is_listing = len(key.split()) < 4 and usual.NO_TEXT.search(key)
            cells = (cells[place] for cells in ([] if is_listing else self._rows) if cells[place])
            counts = [word_count(string(cell)) for cell, _ in zip(cells, range(_MEASURED_ROWS), strict=False)]
            means.append(sum(counts) / max(len(counts), 1))
        return means

    @property
    def _longest(self) -> int:
        return max(reversed(range(len(self._keys))), key=self._words.__getitem__, default=0)

    @property
    def _choices(self) -> str:
        return listed(dict.fromkeys(map(self.name, range(len(self._keys)))), 40)

    def _error(self, problem: str) -> PldaError:
        return PldaError(problem, self._table.source, self._table.header_line)

    def _no_text(self, problem: str) -> PldaError:
        return NoText(problem, self._table.source, self._table.header_line)
