"""How to read documents. Kept apart from the readers so that --help need not load them."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled

INPUT_FORMATS = ("tsv", "csv", "json", "jsonl", "ris", "bibtex", "fasttext", "mallet", "lines")
NONE = "none"  # as a label column or a label separator
TOKENIZER_OPTIONS = (
    "language",
    "no_clean",
    "token_regex",
    "preserve_case",
    "stopwords",
    "stoplist_file",
    "extra_stopwords",
)
COLUMN_OPTIONS = ("id_column", "label_column", "text_column", "keep_column")

_REPEATABLE = (*COLUMN_OPTIONS[1:], "sheet", "missing_value", "stoplist_file", "extra_stopwords")
_STRINGS = ("id_column", "label_separator", "language", "token_regex", "stopwords")
_FLAGS = ("header", "quotes", "preserve_label_case", "no_clean", "preserve_case")


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of that name. None, False and () mean it was not given.

    A repeatable option may also be given as a list, a single string or None.
    """

    input_format: str | None = None
    encoding: str = "utf-8"
    sheet: tuple[str, ...] = ()
    header: bool | None = None
    quotes: bool | None = None
    id_column: str | None = None
    label_column: tuple[str, ...] = ()
    text_column: tuple[str, ...] = ()
    keep_column: tuple[str, ...] = ()
    label_separator: str | None = None
    missing_value: tuple[str, ...] = ()
    preserve_label_case: bool = False
    chunk_size: int | None = None

    language: str | None = None
    no_clean: bool = False
    token_regex: str | None = None
    preserve_case: bool = False
    stopwords: str | None = None
    stoplist_file: tuple[str, ...] = ()
    extra_stopwords: tuple[str, ...] = ()

    # These are no options.
    needed_column: str | None = None  # kept from a table, while a corpus must have it already
    model_plan: Mapping[str, Any] | None = None
    model_labels: frozenset[str] = field(default=frozenset(), repr=False)

    def __post_init__(self) -> None:
        for name in _REPEATABLE:
            object.__setattr__(self, name, _strings(name, getattr(self, name)))
        for name in _STRINGS:
            if not isinstance(getattr(self, name), str | None):
                raise UsageError(f"{spelled(name)} takes a string, not {getattr(self, name)!r}")
        for name in _FLAGS:
            if getattr(self, name) not in (None, False, True):
                raise UsageError(f"{spelled(name)} is True or False, not {getattr(self, name)!r}")
        if self.input_format not in (None, *INPUT_FORMATS):
            raise UsageError(f"{spelled('input_format')} is one of {', '.join(INPUT_FORMATS)}")
        if problem := encoding_problem(self.encoding):
            raise UsageError(f"{spelled('encoding')}: {problem}")
        if self.label_separator == "":
            whole = spelled("label_separator", "none")
            raise UsageError(f"{spelled('label_separator')} is empty; to keep each cell whole, give {whole}")
        if len(set(self.keep_column)) < len(self.keep_column):
            raise UsageError(f"{spelled('keep_column')} names a column twice")
        size = self.chunk_size
        if size is not None and (isinstance(size, bool) or not isinstance(size, Integral) or size < 1):
            raise UsageError(f"{spelled('chunk_size')} takes a whole number from 1, not {size!r}")

    def for_model(self, plan: Mapping[str, Any] | None, labels: Collection[str]) -> Self:
        """Reads what these options leave open as a model's training documents were read."""
        return replace(self, model_plan=plan or {}, model_labels=frozenset(labels))

    @property
    def tokenizer_options(self) -> list[str]:
        """Those that were given, as the user writes them."""
        return [spelled(name) for name in TOKENIZER_OPTIONS if getattr(self, name) not in (None, False, ())]

    @property
    def files(self) -> tuple[str, ...]:
        """Inputs besides the documents, for `check_outputs`."""
        return self.stoplist_file + self.extra_stopwords


def encoding_problem(name: str) -> str | None:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        return f"{name!r} is not a text encoding; try cp1252 or utf-16"
    return None


def _strings(name: str, value: object) -> tuple[str, ...]:
    items: Any = value if isinstance(value, list | tuple) else () if value is None else [value]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError(f"{spelled(name)} takes a string or a list of strings, not {value!r}")
    return tuple(map(os.fspath, items))
