"""A file of the user's own names for topics."""

import csv

from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.formats.lines import lines_of
from plda_cli.formats.streams import display_name
from plda_cli.text.words import composed

LONGEST_LINE = 100_000  # characters that are looked at, within the limit of `csv`


def read_names(path: str | None, layout: Layout) -> dict[str, str]:
    """Lines of `topic<TAB>name`, or a table with those two columns, as `plda topics` writes."""
    if path is None:
        return {}
    lines = list(enumerate(lines_of(path), 1))
    rows = [(number, _cells(line[:LONGEST_LINE])) for number, line in lines if line.strip()]
    header = [cell.lower() for cell in rows[0][1]] if rows else []
    if not {"topic", "name"} <= set(header):
        header = ["topic", "name"]
    else:
        del rows[0]
    topics, names = set(layout.topic_names), dict[str, str]()
    for number, cells in rows:
        if not 2 <= len(cells) <= len(header) + cells.count(""):
            raise PldaError("expected a topic, a tab and its name", display_name(path), number)
        row = dict(zip(header, cells, strict=False))
        topic, name = row.get("topic", ""), row.get("name", "")
        if topic not in topics:
            problem = f"the model has no topic {topic!r}; its topics are like {layout.topic_names[0]!r}"
            raise PldaError(problem, display_name(path), number)
        if name and names.setdefault(topic, name) != name:
            raise PldaError(f"gives {topic!r} a second name; keep one", display_name(path), number)
    return names


def _cells(line: str) -> list[str]:
    """Spreadsheets put quotes around a cell that has a comma."""
    return [composed(cell.strip()) for cell in next(csv.reader([line.replace("\r", " ")], delimiter="\t"))]
