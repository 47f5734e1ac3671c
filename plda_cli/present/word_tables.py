"""Each token's label and topic, as a table or as coloured text."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from plda_cli._kernels import numtext
from plda_cli.core.arrays import Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.core.layout import LATENT, Layout
from plda_cli.formats import tables
from plda_cli.infer.attribution import CREDIT_COLUMNS, Tokens, credit_fields, tokens_of
from plda_cli.infer.stream import Inference, Part

COLOURS = ["34", "33", "32", "35", "36", "31"]


def word_table(inference: Inference, batches: Iterable[Corpus], style: str) -> Iterator[bytes]:
    """A line per token or, as JSON, per document. A document with no known token still has a line."""
    layout = inference.model.layout
    groups, topics = (_cells(names, style) for names in (layout.group_names, inference.topic_names()))

    def lines(part: Part) -> bytes:
        tokens = tokens_of(inference, part)
        if style == tables.ALIGNED:
            return tables.encoded(_coloured(tokens, layout))
        rows, positions, words, starts, ends, group, topic, *odds = credit_fields(layout, tokens)
        fields = [
            positions,
            (_cells(tokens.vocabulary, style), words),
            starts,
            ends,
            (groups, group),
            (topics, topic),
            *odds,
        ]
        if style == "jsonl":
            return _json_lines(tokens, rows, fields)
        gap = tables.DELIMITERS[style].encode()
        cells = [piece for field in fields for piece in (gap, field)]
        return numtext.format_fields([(_cells(tokens.ids, style), rows), *cells, b"\n"], len(rows))

    return tables.with_header(CREDIT_COLUMNS, inference.map(lines, batches), style)


def _cells(names: list[str], style: str) -> numtext.Pieces:
    cells = tables.escaped(names, style)
    return tables.pieces([f'"{cell}"' for cell in cells] if style == "jsonl" else cells)


def _json_lines(tokens: Tokens, rows: Int64s, fields: list[Any]) -> bytes:
    lengths = np.diff(tokens.offsets)
    template = '{{"id": "{}", "tokens": {}, "words": ['
    starts = tables.pieces(list(map(template.format, tables.escaped(tokens.ids, "jsonl"), lengths.tolist())))
    real = lengths[rows] > 0
    parts: list[Any] = [(starts, np.where(np.diff(rows, prepend=-1), rows, -1))]
    for name, field in zip(CREDIT_COLUMNS[1:], fields, strict=True):
        key = f'{"{" if name == "position" else ", "}"{name}": '
        missing = (field[1] if isinstance(field, tuple) else field) < 0
        parts += [(tables.pieces([key, key + "null"]), np.where(real, missing, -1)), field]
    ends = np.where(real, np.diff(rows, append=len(lengths)), 2)
    return numtext.format_fields([*parts, (tables.pieces(["}, ", "}]}\n", "]}\n"]), ends)], len(rows))


def _coloured(tokens: Tokens, layout: Layout) -> str:
    """Each document under a legend. A label beyond the colours, or any under NO_COLOR, is named in place."""
    palette = [] if os.environ.get("NO_COLOR") else COLOURS
    names, groups = [*layout.group_names, ""], np.append(layout.topic_groups, -1)[tokens.credit.topics]
    shown = []
    for row, (start, stop) in enumerate(pairwise(tokens.offsets.tolist())):
        labels = [tables.printable(names[group]) for group in groups[start:stop].tolist()]
        uses = Counter(label for label in labels if label not in (LATENT, ""))
        colours = dict(zip(dict(uses.most_common()), palette, strict=False))
        marks = {
            label: (f"\x1b[{colours[label]}m", "\x1b[0m") if label in colours else ("", f"[{label}]")
            for label in uses
        }
        legend = (marks[label][0] + label + marks[label][1] for label in colours)
        shown.append("  ".join([f"{tables.printable(tokens.ids[row])}:", *legend]) + "\n")
        text, spans = tokens.shown(row)
        done = 0
        for label, (first, last) in zip(labels, spans.tolist(), strict=True):
            before, after = marks.get(label, ("", ""))
            shown += [_plain(text[done:first]), before, _plain(text[max(done, first) : last]), after]
            done = last
        shown += [_plain(text[done:]), "\n\n"]
    return "".join(shown)


def _plain(text: str) -> str:
    return "\n".join(map(tables.printable, text.replace("\r\n", "\n").replace("\t", " ").split("\n")))
