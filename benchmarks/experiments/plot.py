"""Draws a table of model, topics and a measure with the report's charts: plot.py TABLE PICTURE.svg|png"""

import sys
from pathlib import Path

from plda_cli.report import charts, drawing

NAMES = {"plda": "PLDA", "lda": "LDA", "pldp": "PLDP", "labeled-lda": "Labeled LDA"}
MEASURES = {"correlation": "correlation with HTJS", "milliseconds": "milliseconds for a sweep"}


def plot(table: Path, picture: Path) -> None:
    """A row with no number of topics is a baseline."""
    header, *rows = (line.split("\t") for line in table.read_text("utf-8").splitlines())
    curves: dict[str, list[tuple[float, float]]] = {}
    levels = {}
    for model, topics, value in rows:
        if topics:
            curves.setdefault(NAMES.get(model, model), []).append((int(topics), float(value)))
        else:
            levels[model] = float(value)
    chart = charts.lines(curves, "topics in all", MEASURES.get(header[2], header[2]), levels)
    picture.write_bytes(drawing.file_of(chart, picture.suffix[1:]))


if __name__ == "__main__":
    plot(*map(Path, sys.argv[1:]))
