"""JSON: objects one to a line or in an array, and an object of columns."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import chain, islice
from typing import Any

from plda_cli.core.errors import PldaError
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw import names as usual
from plda_cli.formats.raw.names import asked_for, expected, folded
from plda_cli.formats.raw.table import Row, Table
from plda_cli.formats.raw.values import Number, size_of, tidy_values, well_formed
from plda_cli.formats.records import Notes, first_of

Numbered = tuple[int | None, Any]  # a value after its line, if it has one to itself

_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")
_FIRST_OBJECTS = 1000  # their keys are the columns
_FIRST_CHARACTERS = 4_000_000
_REMEMBERED_SHAPES = 1000
_NO_TEXT = "the object has no text, and is kept as an empty document"  # R and Spark leave out what is missing


class _UnevenColumns(Exception):
    pass


def json_tables(
    head: list[str], rest: Iterator[str], source: str, declared: str, options: ReadOptions, notes: Notes
) -> Iterator[Table]:
    """`declared` is the format by an option or by the file's name."""
    first_line = next(filter(str.strip, head))
    try:
        is_whole = first_line.rstrip().endswith("}") and _DECODER.decode(first_line) is not None
    except (json.JSONDecodeError, RecursionError):
        is_whole = False
    lines = chain(head, rest)
    values = _line_values(lines, source, notes) if is_whole else _text_values("\n".join(lines), source)
    first = list(islice(values, 2))
    if len(first) == 1 and declared not in ("jsonl", "ndjson"):
        try:
            if (rows := _rows_of_columns(first[0][1])) is not None:
                yield from object_tables(((None, row) for row in rows), source, "JSON", options, notes)
                return
        except _UnevenColumns:
            if declared == "json":  # elsewhere it is one document, whose text is a list
                raise PldaError(
                    "its lists differ in length, so they are no table's columns", source
                ) from None
    key = _key_of_documents(first[0][1], options)
    kind = "JSON" if key or not is_whole else "JSON Lines"
    objects = _lifted(_objects(chain(first, values), key, source))
    yield from object_tables(objects, source, kind, options, notes)


def _line_values(lines: Iterable[str], source: str, notes: Notes) -> Iterator[Numbered]:
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            notes.skipped["blank line"] += 1
            continue
        try:
            value = _DECODER.decode(line.removeprefix("\ufeff"))
            yield number, _mended(value) if "\\" in line and ("\\ud" in line or "\\uD" in line) else value
        except (json.JSONDecodeError, RecursionError) as error:
            raise _not_json(error, source, number) from error


def _text_values(text: str, source: str) -> Iterator[Numbered]:
    """There may be several, as jq and `gh api --paginate` write them."""
    has_halves, end = "\\ud" in text or "\\uD" in text, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]  # it may be empty
        try:
            value, end = _DECODER.raw_decode(text, start)
            yield None, _mended(value) if has_halves else value
        except (json.JSONDecodeError, RecursionError) as error:
            raise _not_json(error, source, getattr(error, "lineno", None)) from error


def _not_json(error: Exception, source: str, line: int | None) -> PldaError:
    if not isinstance(error, json.JSONDecodeError):
        return PldaError("the JSON is nested too deeply; keep only the keys that are needed", source, line)
    cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return PldaError(f"this is not JSON ({cause}); mend it, or export it again", source, line)


def _mended(value: Any) -> Any:
    if isinstance(value, dict):
        return {well_formed(key): _mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return well_formed(value) if type(value) is str else value


def _rows_of_columns(value: Any) -> Iterable[dict[str, Any]] | None:
    """The rows, if the value is a table as pandas, R or Hugging Face write one by columns or by index."""
    if not isinstance(value, dict) or not value:
        return None
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        index = {"": value["index"]} if isinstance(value.get("index"), list) else {}
        if all(isinstance(row, list) and len(row) == len(value["columns"]) for row in value["data"]):
            columns = zip(map(str, value["columns"]), zip(*value["data"], strict=True), strict=False)
            return _rows_of_columns(index | {name: list(cells) for name, cells in columns}) or ()
    if all(isinstance(part, list) for part in parts) and not any(map(_are_documents, parts)):
        if len(set(map(len, parts))) > 1:
            raise _UnevenColumns
        return (dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True))
    if not all(isinstance(part, dict) and part for part in parts):
        return None
    inner = list(dict.fromkeys(key for part in parts for key in part))
    if _likeness(inner) > _likeness(list(value)):
        return ({"": key} | part for key, part in value.items())
    if any(part.keys() != parts[0].keys() for part in parts):
        return None
    return ({"": key} | {name: part[key] for name, part in value.items()} for key in inner)


def _likeness(keys: list[str]) -> tuple[bool, bool, int]:
    """How much the keys look like names of columns, and not like ids."""
    keys = list(map(folded, keys))
    return not usual.USUAL.isdisjoint(keys), not all(key[-1:].isdigit() for key in keys), -len(keys)


def _are_documents(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict) and len(value[0]) > 1


def _key_of_documents(value: Any, options: ReadOptions) -> str | None:
    """Where a web service's answer keeps them, as in {"items": [...], "has_more": false}."""
    if not isinstance(value, dict):
        return None
    labels = usual.LABELS | usual.OTHER_LABELS
    keys = [key for key, part in value.items() if _are_documents(part) and folded(key) not in labels]
    texts = usual.TEXTS | expected(options)
    if any(
        folded(key) in texts and isinstance(part, str | list) and key not in keys
        for key, part in value.items()
    ):
        keys = [key for key in keys if key == "data" and usual.TEXT not in value]
    return keys[0] if len(keys) == 1 else None


def _objects(values: Iterable[Numbered], key: str | None, source: str) -> Iterator[Numbered]:
    for line, value in values:
        if key is not None and isinstance(value, dict):
            value = value.get(key, value)
        if type(value) is dict:
            yield line, value
            continue
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict) and type(item) is not str:
                cure = 'each document must be an object, as pandas\'s to_json(orient="records") writes them'
                raise PldaError(cure, source, line)
            yield None, item if isinstance(item, dict) else {usual.TEXT: item}


def _lifted(objects: Iterator[Numbered]) -> Iterator[Numbered]:
    """Brings up the keys beside the text, which Jira keeps under `fields` and Label Studio under `data`."""

    def has_text(value: Any) -> bool:
        return isinstance(value, dict) and not usual.TEXTS.isdisjoint(map(folded, value))

    first = list(islice(objects, 1))
    keys = [key for _, fields in first if not has_text(fields) for key in fields if has_text(fields[key])]
    objects = chain(first, objects)
    if len(keys) != 1:
        return objects
    return (
        (line, (inner if isinstance(inner := fields.get(keys[0]), dict) else {}) | fields)
        for line, fields in objects
    )


def object_tables(
    objects: Iterator[Numbered], source: str, kind: str, options: ReadOptions, notes: Notes
) -> Iterator[Table]:
    """Objects may leave keys out. If one with a usual name comes late, the rest is planned anew."""
    remembered = [
        name for part in ("id", "text", "labels") for name in (options.model_plan or {}).get(part, ())
    ]
    paths = [name for name in [*(name for _, name in asked_for(options)), *remembered] if "." in name]
    if paths:
        objects = ((line, _with_inner(fields, paths)) for line, fields in objects)
    names: dict[str, int] = {}
    while first := first_of(
        objects, _FIRST_OBJECTS, _FIRST_CHARACTERS, lambda pair: size_of(pair[1].values())
    ):
        for keys in dict.fromkeys(tuple(fields) for _, fields in first):
            for key in keys:
                if _place(key, keys, names) is None:
                    names[key] = len(names)
        late: list[Numbered] = []
        rows = _rows(
            chain(first, objects), names, late, expected(options), partial(notes.doubt, _NO_TEXT, source)
        )
        yield Table(source, kind, list(names) or [""], rows, tidy_values)
        objects = chain(late, objects)


def _with_inner(fields: dict[str, Any], paths: list[str]) -> dict[str, Any]:
    """Adds `fields.summary` and the like."""

    def inner(value: Any, key: str) -> Any:
        if isinstance(value, list):
            return [inner(item, key) for item in value]
        return value.get(key) if isinstance(value, dict) else None

    for path in paths:
        if path not in fields and (value := reduce(inner, path.split("."), fields)) is not None:
            fields[path] = value
    return fields


def _place(key: str, keys: tuple[str, ...], names: dict[str, int]) -> int | None:
    """The key's own column, or for a usual name that of another spelling which this object does not use."""
    if key in names or (plain := folded(key)) not in usual.USUAL:
        return names.get(key)
    same = usual.LABELS if plain in usual.LABELS else {plain}
    return next((place for name, place in names.items() if name not in keys and folded(name) in same), None)


def _rows(
    objects: Iterator[Numbered],
    names: dict[str, int],
    late: list[Numbered],
    asked: set[str],
    note_no_text: Callable[[int | None], None],
) -> Iterator[Row]:
    """Ends at an object with a new key that matters, and leaves that object in `late`."""
    all_keys, texts, matter = tuple(names), usual.TEXTS | asked, usual.USUAL | asked
    has_usual_text = not texts.isdisjoint(map(folded, names))
    shapes: dict[tuple[str, ...], tuple[dict[str, int], bool]] = {}
    for line, fields in objects:
        if (keys := tuple(fields)) == all_keys:
            yield line, list(fields.values())
            continue
        if keys not in shapes:
            if len(shapes) == _REMEMBERED_SHAPES:
                shapes.clear()
            places = {key: _place(key, keys, names) for key in keys}
            if any(place is None and folded(key) in matter for key, place in places.items()):
                late.append((line, fields))
                return
            lacks_text = has_usual_text and texts.isdisjoint(map(folded, keys))
            shapes[keys] = {key: place for key, place in places.items() if place is not None}, lacks_text
        known_places, lacks_text = shapes[keys]
        if lacks_text:
            note_no_text(line)
        cells = [None] * len(names)
        for key, place in known_places.items():
            cells[place] = fields[key]
        yield line, cells
