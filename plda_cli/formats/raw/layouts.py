"""Tells a text's format from its first lines."""

import re
from collections.abc import Iterator
from itertools import islice

from plda_cli.core.errors import PldaError
from plda_cli.formats.corpus_reading import MAGIC
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.names import asked_for
from plda_cli.formats.raw.plain import FASTTEXT_LABEL
from plda_cli.formats.signatures import text_problem

_HEAD_LINES, _HEAD_CHARACTERS = 2000, 1_000_000
_PREAMBLE = r"((?>%.*|\w+:.*|[^\t,;|\n]*)\n)*?"  # lines that no table would begin with
_STARTS = {
    "json": r'(\[\s*)?\{\s*("|\}|$)|\[\s*$|\[\s*\[|\[\s*"[^\t]*$',
    "ris": rf"{_PREAMBLE}TY  - ",
    "bibtex": _PREAMBLE + r"\s*@\w+\s*\{[^\n]*([,=]\s*\n|=\s*[{\"])",
    "fasttext": rf"{_PREAMBLE}{FASTTEXT_LABEL}|[^\t\n]* {FASTTEXT_LABEL}\S+ *(\n|$)",
}
FORMAT_OF_SUFFIX = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "ris": "ris", "bib": "bibtex"}


def head_of(lines: Iterator[str]) -> list[str]:
    """Enough lines to tell the layout by; none if all are blank."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line) if size or line.strip() else 0
        if size and (len(head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS or head[0].startswith(MAGIC)):
            break
    return head if size else []


def layout_of(head: list[str], name: str, suffix: str, options: ReadOptions) -> str | None:
    """None for TSV or CSV."""
    start = "\n".join(line[:1000] for line in islice(filter(str.strip, head), 30)).lstrip()
    if start.startswith("#plda-model"):
        raise PldaError("is a model, not documents; a model goes after -m", name)
    if options.input_format:
        return options.input_format
    for layout, pattern in _STARTS.items():
        may_be = layout == "json" or suffix not in ("csv", "tsv")
        if suffix in FORMAT_OF_SUFFIX and layout == FORMAT_OF_SUFFIX[suffix].removesuffix("l"):
            return FORMAT_OF_SUFFIX[suffix]
        if may_be and re.match(pattern, start) and not (layout == "fasttext" and any(asked_for(options))):
            return layout
    if problem := text_problem(start):
        raise PldaError(problem, name)
    return None
