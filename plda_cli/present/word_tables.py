"""Each token's label and topic, as a table or as coloured text."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from plda_cli._kernels import numtext
from plda_cli.core.arrays import Int64s, offsets_of, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.layout import LATENT
from plda_cli.formats import tables
from plda_cli.infer.attribution import CREDIT_COLUMNS, Tokens, tokens_of
from plda_cli.infer.stream import Inference, Part

COLOURS = ["34", "33", "32", "35", "36", "31"]


def word_table(inference: Inference, batches: Iterable[Corpus], style: str) -> Iterator[bytes]:
    """A line per token or, as JSON, per document. A document with no known token still has a line."""
    layout = inference.model.layout
    # Both end with the name that a token with no answer gets.
    groups, topics = (_cells(names, style) for names in (layout.group_names, inference.topic_names()))
    group_of = np.append(layout.topic_groups.astype(np.int64), layout.latent + 1)

    def lines(part: Part) -> bytes:
        tokens = tokens_of(inference, part)
        if style == tables.ALIGNED:
            return tables.encoded(
                _coloured(tokens, [*layout.group_names, ""], group_of[tokens.credit.topics])
            )
        lengths = np.diff(tokens.offsets)
        rows = row_of_each(offsets_of(np.maximum(lengths, 1))).astype(np.int64)
        empty = tokens.offsets[:-1][lengths == 0]

        def filled(values: Any) -> Any:
            return np.insert(values, empty, -1)

        chosen = tokens.credit.topics
        places = tokens.spans_in_documents
        spans = np.full((2, len(chosen)), -1) if places is None else places
        fields = [
            filled(tokens.positions),
            (_cells(tokens.vocabulary, style), filled(tokens.words)),
            *map(filled, spans),
            (groups, filled(group_of[chosen])),
            (topics, filled(chosen % (layout.num_topics + 1))),
            *map(filled, tokens.credit[1:]),
        ]
        if style == "jsonl":
            return _json_lines(tokens, rows, fields)
        gap = tables.DELIMITERS[style].encode()
        cells = [piece for field in fields for piece in (gap, field)]
        return numtext.format_fields([(_cells(tokens.ids, style), rows), *cells, b"\n"], len(rows))

    return tables.with_header(CREDIT_COLUMNS, inference.map(lines, batches), style)


def _cells(names: list[str], style: str) -> numtext.Pieces:
    cells = tables.escaped(names, style)
    return tables.pieces([*(f'"{cell}"' for cell in cells), "null"] if style == "jsonl" else [*cells, ""])


def _json_lines(tokens: Tokens, rows: Int64s, fields: list[Any]) -> bytes:
    lengths = np.diff(tokens.offsets)
    template = '{{"id": "{}", "tokens": {}, "words": ['
    starts = tables.pieces(list(map(template.format, tables.escaped(tokens.ids, "jsonl"), lengths.tolist())))
    real = lengths[rows] > 0
    parts: list[Any] = [(starts, np.where(np.diff(rows, prepend=-1), rows, -1))]
    for name, field in zip(CREDIT_COLUMNS[1:], fields, strict=True):
        key = f'{"{" if name == "position" else ", "}"{name}": '
        missing = 0 if isinstance(field, tuple) else field < 0
        parts += [(tables.pieces([key, key + "null"]), np.where(real, missing, -1)), field]
    ends = np.where(real, np.diff(rows, append=len(lengths)), 2)
    return numtext.format_fields([*parts, (tables.pieces(["}, ", "}]}\n", "]}\n"]), ends)], len(rows))


def _coloured(tokens: Tokens, names: list[str], groups: Int64s) -> str:
    """Each document under a legend. A label beyond the colours, or any under NO_COLOR, is named in place."""
    palette = [] if os.environ.get("NO_COLOR") else COLOURS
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
        if tokens.texts and tokens.spans is not None:
            text, spans = tokens.texts[row], tokens.spans[:, start:stop].T.tolist()
        else:
            words = [tokens.vocabulary[word] for word in tokens.words[start:stop].tolist()]
            ends = offsets_of([len(word) + 1 for word in words]).tolist()
            text, spans = " ".join(words), [[first, last - 1] for first, last in pairwise(ends)]
        done = 0
        for label, (first, last) in zip(labels, spans, strict=True):
            before, after = marks.get(label, ("", ""))
            shown += [_plain(text[done:first]), before, _plain(text[max(done, first) : last]), after]
            done = last
        shown += [_plain(text[done:]), "\n\n"]
    return "".join(shown)


def _plain(text: str) -> str:
    return "\n".join(map(tables.printable, text.replace("\r\n", "\n").replace("\t", " ").split("\n")))
