"""Labels as a caller gives them, and predictions in the same form."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from plda_cli.api.columns import brief, cells_of, is_missing, is_several, is_sparse, is_table
from plda_cli.api.matrices import counts_of
from plda_cli.core.errors import UsageError
from plda_cli.core.model import Model
from plda_cli.core.ranking import ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.labels import split_labels
from plda_cli.text.words import composed

ONE, LISTS, MATRIX = "one", "lists", "matrix"


@dataclass(frozen=True)
class Targets:
    rows: list[list[str]]  # each document's labels
    form: str
    values: list[Any]  # the labels that were given as numbers, or the columns of a matrix

    @classmethod
    def of(cls, y: Any, documents: int, options: ReadOptions, fitted: "Classes | None" = None) -> Self:
        """The `fitted` classes name the columns of a matrix that does not name them itself."""
        classes = fitted.values.tolist() if fitted else None
        names = [composed(str(name)) for name in y.columns] if is_table(y) else None
        y = y.to_numpy() if is_table(y) else y
        if isinstance(y, np.ndarray) and y.ndim == 2 and y.shape[1] == 1:
            y, names = y[:, 0], None
        if isinstance(y, np.ndarray) and y.ndim > 1 and y.dtype.kind == "f":
            y = np.where(np.isnan(y), 0, y)
        if is_sparse(y) or (isinstance(y, np.ndarray) and y.ndim > 1 and y.dtype.kind in "biufc"):
            return cls._of_matrix(counts_of(y, "y"), documents, names or classes)
        cells = cells_of(y, "y", documents)
        if (names or not fitted or fitted.form == MATRIX) and _are_marks(cells):
            marks = np.array([[not is_missing(each) and bool(each) for each in row] for row in cells])
            return cls._of_matrix(counts_of(marks, "y"), documents, names or classes)
        if names:
            columns = [
                cls._of_cells([row[at] for row in cells], options, name) for at, name in enumerate(names)
            ]
            rows = [list(chain(*parts)) for parts in zip(*(each.rows for each in columns), strict=True)]
            return cls(rows, LISTS, sorted({value for each in columns for value in each.values}))
        return cls._of_cells(cells, options, str(getattr(y, "name", None) or "label"))

    @classmethod
    def _of_cells(cls, cells: list[Any], options: ReadOptions, heading: str) -> Self:
        """A heading such as `tags` speaks for several labels in a string."""
        rows = [[_label(each) for each in _items(cell) if not is_missing(each)] for cell in cells]
        numbers = {each for row in rows for each in row if not isinstance(each, str)}
        named = [list(map(str, row)) for row in rows]
        if any(map(is_several, cells)):
            return cls(named, LISTS, sorted(numbers))
        if not numbers:
            named = split_labels([row[0] if row else "" for row in named], options.label_separator, heading)
        return cls(named, LISTS if max(map(len, named), default=0) > 1 else ONE, sorted(numbers))

    @classmethod
    def _of_matrix(cls, marks: SparseRows, documents: int, names: list[Any] | None) -> Self:
        if marks.values.max(initial=0) > 1:
            raise UsageError("y is a matrix, so it must have a column of 0 and 1 for each label")
        names = list(range(marks.width)) if names is None else names
        if (len(marks), marks.width) != (documents, len(names)):
            raise UsageError(f"y has the shape {len(marks), marks.width}, not {documents, len(names)}")
        carried = [str(names[column]) for column in marks.columns.tolist()]
        return cls([carried[start:stop] for start, stop in pairwise(marks.offsets.tolist())], MATRIX, names)


def _are_marks(cells: list[Any]) -> bool:
    """Rows of equal length with nothing but 0, 1 and gaps, in whatever type."""
    if not all(
        is_several(row) and not isinstance(row, Set) and len(row) == len(cells[0]) > 1 for row in cells
    ):
        return False
    marks = (each for row in cells for each in row if not is_missing(each))
    return bool(cells) and all(isinstance(each, Real | np.bool_) and each in (0, 1) for each in marks)


def _items(cell: Any) -> list[Any]:
    if not is_several(cell):
        return [cell]
    return sorted(cell, key=str) if isinstance(cell, set | frozenset) else list(cell)


def _label(value: Any) -> str | int:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():  # pandas makes floats of integers beside a gap
        return int(value)
    if not isinstance(value, str | int):
        kind = "continuous" if isinstance(value, float) else brief(value)
        raise UsageError(f"Unknown label type ({kind}): a label is a string or a whole number")
    return value


class Classes:
    """A model's labels, in the order and the types in which its caller gave them."""

    def __init__(self, model: Model) -> None:
        labels, recorded = model.layout.labels, model.arrays.get("classes", [])
        one_each = model.abilities.classifies or model.label_documents.sum() == model.documents
        self.form = model.arrays.get("targets", ONE if one_each else LISTS)
        by_name = {str(value): value for value in recorded}
        if self.form == MATRIX:
            recorded = recorded + [label for label in labels if label not in by_name]
        else:
            recorded = sorted(map(by_name.__getitem__, labels)) if by_name.keys() >= set(labels) else labels
        places = {str(value): place for place, value in enumerate(recorded)}
        self.values = np.array(recorded, object if not recorded or isinstance(recorded[0], str) else None)
        self._places = np.array([places[label] for label in labels], np.int32)
        self._commonest = self._places[model.label_documents.argmax()] if labels else 0

    def dense(self, by_label: SparseRows) -> NDArray[Any]:
        return self._renumbered(by_label).dense()

    def as_given(self, predicted: SparseRows, is_cut: bool) -> Any:
        """A cut of the caller's may leave any number of labels, so it gives lists.

        Where each document must get one label, one with no known word gets the commonest.
        """
        predicted = self._renumbered(predicted)
        if self.form == MATRIX:
            return replace(predicted, values=np.ones(len(predicted.values), int)).dense()
        entries, offsets = ranked_entries(predicted)
        if self.form == ONE and not is_cut:
            firsts = np.append(predicted.columns[entries], np.int32(0))[offsets[:-1]]
            return self.values[np.where(np.diff(offsets), firsts, self._commonest)]
        names = self.values[predicted.columns[entries]].tolist()
        return [names[start:stop] for start, stop in pairwise(offsets.tolist())]

    def _renumbered(self, by_label: SparseRows) -> SparseRows:
        return SparseRows(by_label.offsets, self._places[by_label.columns], by_label.values, len(self.values))
