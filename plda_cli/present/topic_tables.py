"""What `plda topics` writes."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from plda_cli._kernels import numtext
from plda_cli.core.arrays import row_of_each
from plda_cli.core.errors import UsageError
from plda_cli.core.log import counted
from plda_cli.core.model import COUNT_UNIT, Model
from plda_cli.core.threads import even_ranges
from plda_cli.formats import tables
from plda_cli.infer.documents import numbered
from plda_cli.infer.topics import Word, label_terms, similar_topics, topic_words
from plda_cli.text.words import composed


def chosen_topics(model: Model, labels: tuple[str, ...]) -> list[int]:
    """The topics of these labels, or with none, all."""
    groups = numbered(model.layout.group_names)
    wanted = [label if label in groups else composed(label) for label in labels]
    for label in wanted:
        if label not in groups:
            from difflib import get_close_matches

            close = ", ".join(map(repr, get_close_matches(label, groups, cutoff=0)))
            raise UsageError(f"the model has no label {label!r}; the closest are {close}")
    chosen = np.isin(model.layout.topic_groups, [groups[label] for label in wanted])
    return np.flatnonzero(chosen | (not labels)).tolist()


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]


def topic_table(
    model: Model,
    topics: list[int],
    top: int,
    distinctive: bool,
    documents: list[list[str]] | None,
    style: str,
) -> Iterator[bytes]:
    layout = model.layout
    words = list(map(_texts, topic_words(model, top, distinctive)))
    terms = list(map(_texts, label_terms(model, top, distinctive))) if style == tables.ALIGNED else []
    if style == tables.ALIGNED:
        for group, own in groupby(topics, layout.topic_groups.tolist().__getitem__):
            yield tables.encoded(
                _heading(model, group, terms) + _topic_lines(model, list(own), words, documents)
            )
        return
    labels = [*layout.labels, None]
    columns = {
        "topic": layout.topic_names,
        "label": [labels[group] for group in layout.topic_groups],
        "tokens": model.topics.tokens.tolist(),
        "alpha": model.topics.alpha.tolist(),
        "beta": [model.topics.beta] * layout.num_topics,
        "words": words,
    }
    if model.kind == "conditional":
        columns["role"] = ["shared" if group == layout.latent else "own" for group in layout.topic_groups]
    if documents is not None:
        columns["documents"] = documents
    yield from tables.table_chunks(
        list(columns), ([cells[at] for cells in columns.values()] for at in topics), style
    )


def _heading(model: Model, group: int, terms: list[list[str]]) -> str:
    conditional = model.kind == "conditional"
    if group == model.layout.latent:
        return f"(latent): {'shared by all classes' if conditional else 'open to every document'}\n"
    name, words = tables.printable(model.layout.labels[group]), tables.printable(" ".join(terms[group]))
    documents = counted(int(model.label_documents[group]), "document")
    return f"{name}: {documents}{'; its own topics' if conditional else ''}\n  naive Bayes: {words}\n"


def _topic_lines(
    model: Model, topics: list[int], words: list[list[str]], documents: list[list[str]] | None
) -> str:
    rows: list[list[object]] = []
    for topic in topics:
        rows.append(
            ["", model.layout.topic_names[topic], round(model.topics.tokens[topic]), "tokens", words[topic]]
        )
        if documents and documents[topic]:
            rows.append(["", "", None, "in", ", ".join(documents[topic])])
    return tables.aligned(rows) + "\n"


def term_table(model: Model, topics: list[int], top: int, distinctive: bool, style: str) -> Iterator[bytes]:
    layout, terms = model.layout, label_terms(model, top, distinctive)
    labels = sorted(set(layout.topic_groups[topics].tolist()) - {layout.latent})
    rows = (
        [layout.labels[label], int(model.label_documents[label]), _texts(terms[label])] for label in labels
    )
    return tables.table_chunks(["label", "documents", "words"], rows, style)


def similarity_table(
    model: Model, topics: list[int], pairs: int, top: int, distinctive: bool, style: str
) -> Iterator[bytes]:
    names, words = model.layout.topic_names, topic_words(model, top, distinctive)
    rows = (
        [names[first], names[second], round(cosine, 6), _texts(words[first]), _texts(words[second])]
        for first, second, cosine in similar_topics(model, topics)[:pairs]
    )
    return tables.table_chunks(["topic", "other", "similarity", "words", "other_words"], rows, style)


def count_table(model: Model, topics: list[int], style: str) -> Iterator[bytes]:
    """Every count that is not zero, word by word."""
    counts, header = model.topics.counts, ["topic", "word", "count"]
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
    yield tables.header_line(header, style)
    for start, stop in even_ranges(counts.offsets, len(counts.values) // (1 << 18) + 1):
        entries = slice(counts.offsets[start], counts.offsets[stop])
        keep = wanted[counts.columns[entries]]
        rows = start + row_of_each(counts.offsets[start : stop + 1])[keep].astype(np.int64)
        whole, part = np.divmod(counts.values[entries][keep], COUNT_UNIT)
        topic = (names, counts.columns[entries][keep].astype(np.int64))
        fields = [joints[0], topic, joints[1], (words, rows), joints[2], whole, (decimals, part), joints[3]]
        yield numtext.format_fields(fields, len(rows))
