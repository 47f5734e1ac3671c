"""Cells that are not plain strings: numbers, dates, lists and objects, also as programs print them."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from typing import Any

from plda_cli.core.errors import PldaError
from plda_cli.formats.raw.table import Columns, Row, Table
from plda_cli.formats.records import advised, shown

Cell = str | tuple[str, ...]  # of labels

# How R, pandas, spreadsheets and databases write that there is nothing.
MISSING = frozenset(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "\\N"])
TRUE = frozenset(["1", "1.0", "1.", "true", "yes"])
FLAGS = TRUE | {"0", "0.0", "0.", "false", "no"}

_SIZED = (str, bytes, list)
_NAME_KEYS = ("name", "label", "tag", "term", "display_name", "title", "value", "text")
# Lists as Python, NumPy, JSON and R print them: ['a', 'b'], ['a' 'b'], [1, 2], c("a", "b").
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++(?:\.\d*+)?|True|False|true|false"""
_ITEMS = rf"\s*+(?:(?:np\.\w++\((?:{_ITEM})\)|{_ITEM}|None|nan|null|NULL|NA)(?:\s*+,\s*+|\s++|(?=[])}}])))*+"
_LIST = (
    rf"\[{_ITEMS}\]|(?:c|list)\({_ITEMS}\)|\((?=['\"]|\)|\d+,){_ITEMS}\)|\{{{_ITEMS}\}}"
    r"|(?:character|integer|logical|numeric)\(0\)|(?:frozen)?set\(\)"
)
_LIST_ITEM = rf"np\.\w++|^\w++\(0\)|({_ITEM})"
_CALL = r"(?s)(?:np\.)?(?:array|frozenset|set|list)\(([\[{].*[]}])(?:,\s*dtype=[^)]*)?\)"
_OBJECTS = r"""(?s)\[?\s*\{\s*["'].*:"""


class Number(str):
    """As JSON wrote it, so that the id 1.10 or one of 20 digits stays what it is."""


class Name(str):
    """One label, whatever marks it holds."""


def string(value: Any) -> str:
    """What a CSV file would hold."""
    if isinstance(value, str):
        return str(value)
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)
    if isinstance(value, bool | list | tuple | dict):
        return well_formed(_as_json(value))
    if isinstance(value, datetime) and value.timetz() == time():
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_json(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_json(key)}: {_as_json(item)}' for key, item in value.items())}}}"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False, default=str)


def size_of(cells: Iterable[Any]) -> int:
    return sum([len(cell) for cell in cells if type(cell) in _SIZED])


def well_formed(text: str) -> str:
    """Joins the surrogate pairs that escapes leave, and puts U+FFFD for a half that was cut off."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def label_cell(value: Any) -> Cell:
    """Raises LookupError for an object that has no name."""
    if isinstance(value, list | tuple):
        return tuple([item.strip() if type(item) is str else _label(item) for item in value])
    if not isinstance(value, dict):
        return (str(value),) if isinstance(value, Name) else string(value)
    if all(string(flag).lower() in FLAGS for flag in value.values()):  # {"garden": 1, "food": 0}
        return tuple(string(name) for name, flag in value.items() if string(flag).lower() in TRUE)
    return (_label(value),)


def _label(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in _NAME_KEYS if key in item), item)
    if isinstance(item, list | tuple | dict):
        raise LookupError(string(item))
    return well_formed(string(item)).strip()


def printed_list(cell: str) -> tuple[str, ...] | None:
    if not cell.endswith(("]", ")", "}")):
        return None
    if call := re.fullmatch(_CALL, cell):
        cell = call[1]
    if re.fullmatch(_LIST, cell):
        return tuple(unquoted(item).strip() for item in re.findall(_LIST_ITEM, cell) if item)
    if re.match(_OBJECTS, cell) and isinstance(value := _literal(cell), list | dict):
        return tuple(label_cell(value))
    return None


def unquoted(item: str) -> str:
    if len(item) < 2 or item[0] != item[-1] or item[0] not in "'\"":
        return item
    text = _literal(item) if "\\" in item else None
    return well_formed(text) if isinstance(text, str) else item[1:-1]


def _literal(text: str) -> Any:
    """The value that JSON or Python wrote so, or None."""
    import ast

    for parse in json.loads, ast.literal_eval:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(text)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            continue
    return None


def tidy_values(table: Table, rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
    """`Table.tidy` for formats whose cells have types."""
    for line, cells in rows:
        for place in columns.texts:
            if type(cells[place]) is not str:
                cells[place] = _text(cells[place], table, place, line)
        if columns.id is not None and cells[columns.id] is not None:
            cells[columns.id] = string(cells[columns.id])
        yield line, cells


def nameless(error: LookupError, source: str, line: int | None) -> PldaError:
    cure = 'labels are strings, or objects with a "name"; flatten them, as with jq'
    return PldaError(f"{shown(error.args[0])} is no label: {cure}", source, line)


def _text(value: Any, table: Table, place: int, line: int | None) -> str:
    items = value if isinstance(value, list) else [value]
    if not any(isinstance(item, list | dict) for item in items):
        return "\n".join(string(item) for item in items if item is not None)
    cure = "flatten it, as with jq"
    keys = [key for key in value if type(value[key]) is str] if isinstance(value, dict) else []
    if keys and table.kind.startswith("JSON"):
        longest = max(keys, key=lambda key: len(value[key]))
        cure = f"name a key inside it, as in {advised('text_column', f'{table.names[place]}.{longest}')}"
    raise PldaError(
        f"{shown(table.names[place])} is no string or list of strings; {cure}", table.source, line
    )
