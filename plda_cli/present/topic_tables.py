"""What `plda topics` writes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from plda_cli._kernels import numtext
from plda_cli.core.arrays import row_of_each
from plda_cli.core.log import counted
from plda_cli.core.model import COUNT_UNIT, Model
from plda_cli.core.names import numbered
from plda_cli.core.threads import even_ranges
from plda_cli.formats import tables
from plda_cli.infer.label_lookup import group_of
from plda_cli.infer.topics import (
    EMPTY_NAME,
    RANKINGS,
    TOP_WORDS,
    TopDocument,
    Word,
    empty_topics,
    label_terms,
    short_names,
    topic_phrases,
    topic_words,
)

Row = dict[str, Any]

SHOWN_PHRASES = 5  # on a terminal, where they must fit a line
SPACED_LISTS = ("phrases", "document_openings")  # their items have spaces, so in one cell a bar parts them


def chosen_topics(model: Model, labels: Sequence[str]) -> list[int]:
    """The topics of these labels, or with none, all."""
    layout = model.layout
    chosen = np.isin(layout.topic_groups, [group_of(layout.group_names, label) for label in labels])
    return np.flatnonzero(chosen | (not labels)).tolist()


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]


def topic_rows(
    model: Model,
    *,
    num_top_words: int = TOP_WORDS,
    rank_by: str = RANKINGS[0],
    labels: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    documents: list[list[TopDocument]] | None = None,
) -> list[Row]:
    """A row for each topic of these labels, or with none, for all."""
    layout, topics, chosen = model.layout, model.topics, chosen_topics(model, labels)
    owners, stability = [*layout.labels, None], topics.stability
    words = topic_words(model, num_top_words, rank_by)
    columns: dict[str, Sequence[Any]] = {
        "topic": layout.topic_names,
        "label": [owners[group] for group in layout.topic_groups.tolist()],
        "tokens": topics.tokens.tolist(),
        "alpha": topics.alpha.tolist(),
        "beta": [topics.beta] * layout.num_topics,
        "words": list(map(_texts, words)),
    }
    if model.abilities.classifies:
        columns["role"] = ["shared" if group == layout.latent else "own" for group in layout.topic_groups]
    if documents is not None:
        columns["documents"] = [[each.id for each in row] for row in documents]
    columns |= {
        "name": short_names(
            model, names, words if (num_top_words, rank_by) == (TOP_WORDS, RANKINGS[0]) else None
        ),
        "phrases": list(map(list, topic_phrases(model))),
        "stability": [None] * layout.num_topics if stability is None else stability.round(3).tolist(),
        "empty": empty_topics(model).tolist(),
    }
    if documents is not None:
        columns["document_shares"] = [[round(each.share, 3) for each in row] for row in documents]
        columns["document_openings"] = [[each.opening for each in row] for row in documents]
    return [{name: cells[topic] for name, cells in columns.items()} for topic in chosen]


def described_topics(model: Model) -> dict[str, str]:
    """Names for a reader at a terminal. A file keeps the bare `LABEL/k`, which scripts join on."""
    pairs = zip(model.layout.topic_names, short_names(model), strict=True)
    return {topic: f"{topic} {name}" if name == EMPTY_NAME else f"{topic} ({name})" for topic, name in pairs}


def row_table(header: Sequence[str], rows: Iterable[Row], style: str) -> Iterator[bytes]:
    def cell(name: str, value: Any) -> Any:
        if name in SPACED_LISTS:
            return " | ".join(value)
        return list(map(str, value)) if isinstance(value, list) else value

    cells = ([row[name] if style == "jsonl" else cell(name, row[name]) for name in header] for row in rows)
    return tables.table_chunks(header, cells, style)


def topic_listing(model: Model, rows: list[Row], num_top_words: int, rank_by: str) -> Iterator[bytes]:
    """For a terminal: each label's topics under a heading, the largest first."""
    terms = label_terms(model, num_top_words, rank_by)
    numbers = numbered(model.layout.labels)
    for label, own in groupby(rows, lambda row: row["label"]):
        if label is None:
            open_to = "shared by all classes" if model.abilities.classifies else "open to every document"
            lines = [f"(latent): {open_to}"]
        else:
            documents = counted(int(model.label_documents[numbers[label]]), "document")
            lines = [
                f"{label}: {documents}{'; its own topics' if model.abilities.classifies else ''}",
                f"  naive Bayes: {' '.join(_texts(terms[numbers[label]]))}",
            ]
        for row in sorted(own, key=lambda row: -row["tokens"]):
            lines += _topic_lines(row)
        yield tables.encoded("".join(tables.printable(line) + "\n" for line in [*lines, ""]))


def _topic_lines(row: Row) -> Iterator[str]:
    stability = "" if row["stability"] is None else f", stability {row['stability']:.2f}"
    yield f"  {row['topic']}  {row['name']}  ({counted(round(row['tokens']), 'token')}{stability})"
    if row["words"]:
        yield f"      {' '.join(row['words'])}"
    if row["phrases"]:
        yield f"      {' | '.join(row['phrases'][:SHOWN_PHRASES])}"
    documents = (row.get(name, ()) for name in ("documents", "document_shares", "document_openings"))
    for id_, share, opening in zip(*documents, strict=True):
        yield f"      {share:4.0%} of {id_}: {opening}"


def term_rows(model: Model, topics: list[int], num_top_words: int, rank_by: str) -> list[Row]:
    layout, terms = model.layout, label_terms(model, num_top_words, rank_by)
    sizes = model.label_documents.tolist()
    return [
        {"label": layout.labels[label], "documents": sizes[label], "words": _texts(terms[label])}
        for label in sorted(set(layout.topic_groups[topics].tolist()) - {layout.latent})
    ]


def count_table(model: Model, topics: list[int], style: str) -> Iterator[bytes]:
    """Every count that is not zero, word by word. They are too many to align."""
    lines = _count_lines(model, topics, style)
    return tables.with_header(["topic", "word", "count"], lines, "tsv" if style == tables.ALIGNED else style)


def _count_lines(model: Model, topics: list[int], style: str) -> Iterator[bytes]:
    counts = model.topics.counts
    names = tables.pieces(tables.escaped(model.layout.topic_names, style))
    words = tables.pieces(tables.escaped(model.shown_words, style))
    decimals = tables.pieces(
        [f"{part / COUNT_UNIT:.3f}".rstrip("0").strip(".")[1:] for part in range(COUNT_UNIT)]
    )
    wanted = np.zeros(counts.width, bool)
    wanted[topics] = True
    gap = tables.DELIMITERS.get(style, "\t").encode()
    joints = (
        [b'{"topic": "', b'", "word": "', b'", "count": ', b"}\n"]
        if style == "jsonl"
        else [b"", gap, gap, b"\n"]
    )
    for start, stop in even_ranges(counts.offsets, len(counts.values) // (1 << 18) + 1):
        entries = slice(counts.offsets[start], counts.offsets[stop])
        keep = wanted[counts.columns[entries]]
        rows = start + row_of_each(counts.offsets[start : stop + 1])[keep].astype(np.int64)
        whole, part = np.divmod(counts.values[entries][keep], COUNT_UNIT)
        topic = (names, counts.columns[entries][keep].astype(np.int64))
        fields = [joints[0], topic, joints[1], (words, rows), joints[2], whole, (decimals, part), joints[3]]
        yield numtext.format_fields(fields, len(rows))
