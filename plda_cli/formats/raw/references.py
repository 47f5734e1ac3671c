"""What reference managers export: RIS through rispy, and BibTeX through bibtexparser."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from plda_cli.core.errors import PldaError
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.objects import Numbered, object_tables
from plda_cli.formats.raw.separators import pieces
from plda_cli.formats.raw.table import Table
from plda_cli.formats.records import Notes

_USUAL = {"id_column": ("id",), "text_column": ("title", "abstract"), "label_column": ("keywords",)}
# The tags that programs use for one thing, the best first.
_RIS_FIELDS = {
    "id": ("ID",),
    "title": ("TI", "T1"),
    "abstract": ("AB", "N2"),
    "keywords": ("KW",),
    "year": ("PY", "Y1"),
    "journal": ("T2", "JF", "JO"),
    "doi": ("DO",),
}
_GROUP = re.compile(r"(\\[a-zA-Z]+\s*|\\.|\})?\{([^{}\\]*)\}")


def reference_tables(
    lines: Iterable[str], source: str, is_ris: bool, options: ReadOptions, notes: Notes
) -> Iterator[Table]:
    references = _ris(lines, source) if is_ris else _bibtex("\n".join(lines), source)
    tables = object_tables(references, source, "RIS" if is_ris else "BibTeX", options, notes)
    return (table._replace(usual=_USUAL) for table in tables)


def _ris(lines: Iterable[str], source: str) -> Iterator[Numbered]:
    """One reference at a time, since rispy drops or merges those that have no end."""
    import rispy

    tags = [
        chr(first) + chr(second) for first in range(65, 91) for second in [*range(48, 58), *range(65, 91)]
    ]
    parser = rispy.RisParser(
        mapping=dict(zip(tags, tags, strict=True)),
        list_tags=set(tags) - {"TY"},
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    held: list[str] = []
    start = 0
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")
        if line.startswith("TY  -"):
            if held:
                break
            held, start = [line], number
        elif held and line.strip():
            held.append(line)
            if line.startswith("ER  -"):
                yield start, _ris_fields(parser.parse_lines(iter(held))[0])
                held = []
        elif line.startswith("ER  -"):
            raise PldaError("a reference ends here, but no `TY  - ` line began it; add one", source, number)
    if held:
        raise PldaError(
            "the reference that begins here has no `ER  - ` line; is it cut short?", source, start
        )


def _ris_fields(tags: dict[str, Any]) -> dict[str, Any]:
    keywords = [keyword for line in tags.pop("KW", ()) for keyword in pieces(line, ";")]
    texts = {tag: value if isinstance(value, str) else "\n".join(value) for tag, value in tags.items()}
    fields = {name: next(filter(None, map(texts.get, own)), None) for name, own in _RIS_FIELDS.items()}
    return fields | {"keywords": keywords, "year": (fields["year"] or "")[:4]} | texts


def _bibtex(text: str, source: str) -> Iterator[Numbered]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its failures are reported below
    library = parse_string(text)
    macros = {macro.key: macro.value for macro in library.strings}
    for block in library.blocks:
        line = (block.start_line or 0) + 1
        is_failed = isinstance(block, ParsingFailedBlock)
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if entry is None:
            raise PldaError(
                "the entry that begins here is not BibTeX; check its braces and commas", source, line
            )
        if isinstance(entry, Entry):  # whose key or a field may be repeated
            fields: dict[str, Any] = {"id": entry.key or None, "title": "", "abstract": "", "keywords": ""}
            for field in entry.fields:
                name, value = field.key.lower(), " ".join(str(field.value).split())
                if is_failed:  # and so left as it was written
                    value = value[1:-1] if value.startswith(("{", '"')) else macros.get(value, value)
                value = _without_braces(value)
                name = "keywords" if name == "keyword" else name
                fields[name] = f"{fields[name]}; {value}" if fields.get(name) and name != "id" else value
            fields["keywords"] = _keywords(fields.get("author_keywords") or fields["keywords"])
            yield line, fields


def _without_braces(text: str) -> str:
    """Those that only guard capitals, as in `m{RNA}`."""
    if "\\" not in text:
        return text.replace("{", "").replace("}", "")
    return _GROUP.sub(lambda group: group[0] if group[1] else group[2], text)


def _keywords(text: str) -> list[str]:
    """One library gathers entries from publishers who write commas and from those who write semicolons."""
    if "\\" in text:
        from pylatexenc.latex2text import LatexNodes2Text

        text = LatexNodes2Text().latex_to_text(text)
    return pieces(text, ";" if ";" in text else ",")
