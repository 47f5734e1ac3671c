"""Rows that put two topics or two labels side by side."""

from collections.abc import Iterator, Sequence

import numpy as np

from plda_cli.core.errors import UsageError
from plda_cli.core.layout import LATENT
from plda_cli.core.likeness import match_models
from plda_cli.core.model import Model
from plda_cli.core.parameters import spelled
from plda_cli.formats import tables
from plda_cli.infer.label_lookup import group_of
from plda_cli.infer.topics import similar_topics
from plda_cli.present.topic_tables import Row, chosen_topics, row_table

RELATED = 0.4  # the likeness from which two models' topics are paired: about 4 of 10 top words
PAIR_COLUMNS = ("topic", "other", "similarity", "words", "other_words", "name", "other_name")
SIMILAR_LABEL_COLUMNS = ("label", "other", "similarity", "documents", "other_documents")


def _pair_row(row: Row | None, other: Row | None, similarity: float | None) -> Row:
    """Two rows of `topic_rows` side by side."""
    first, second = (each or {"topic": None, "words": [], "name": None} for each in (row, other))
    topics, words, names = ((first[name], second[name]) for name in ("topic", "words", "name"))
    cells = *topics, similarity and round(similarity, 6), *words, *names
    return dict(zip(PAIR_COLUMNS, cells, strict=True))


def similar_topic_rows(model: Model, rows: list[Row], topics: list[int], top: int) -> list[Row]:
    """`rows` are all the model's `topic_rows`."""
    return [_pair_row(rows[a], rows[b], cosine) for a, b, cosine in similar_topics(model, topics)[:top]]


def matched_rows(
    one: Model, other: Model, rows: list[Row], other_rows: list[Row], labels: Sequence[str] = ()
) -> list[Row]:
    """Two models' `topic_rows`, label by label: pairs, the most alike first, then topics with no partner."""
    matching = match_models(one, other, RELATED)
    pairs = [
        (row, other_rows[partner], likeness) if partner >= 0 else (row, None, None)
        for row, partner, likeness in zip(rows, *(each.tolist() for each in matching), strict=True)
    ]
    alone = np.setdiff1d(np.arange(len(other_rows)), matching.partners).tolist()
    found = [
        {"label": (pair[0] or pair[1] or {})["label"]} | _pair_row(*pair)
        for pair in [*pairs, *((None, other_rows[topic], None) for topic in alone)]
    ]
    groups = [*sorted({*one.layout.labels, *other.layout.labels}), LATENT]
    if wanted := {groups[group_of(groups, label)] for label in labels}:
        found = [row for row in found if (row["label"] or LATENT) in wanted]
    return sorted(found, key=lambda row: (row["label"] is None, row["label"], -(row["similarity"] or 0)))


def pair_table(rows: list[Row], style: str, *first_columns: str) -> Iterator[bytes]:
    """A terminal gets names in place of words, so that a pair fits a line."""
    if style != tables.ALIGNED:
        return row_table([*first_columns, *PAIR_COLUMNS], rows, style)
    header = ["topic", "name", "similarity", "other", "other_name"]
    cells = ([row[name] or (None if name == "similarity" else "-") for name in header] for row in rows)
    return tables.table_chunks(header, cells, tables.ALIGNED)


def similar_label_rows(model: Model, top: int, labels: Sequence[str] = ()) -> list[Row]:
    """The `top` likeliest synonyms; with `labels`, only pairs that have one of them."""
    if model.similar_labels is None:
        raise UsageError(
            f"the model does not record which labels are alike; name its documents with {spelled('input')},"
            " or train it again"
        )
    names, sizes = model.layout.labels, model.label_documents.tolist()
    wanted = set(model.layout.topic_groups[chosen_topics(model, labels)].tolist())
    pairs = [pair for pair in model.similar_labels if not wanted.isdisjoint(pair[:2])][:top]
    cells = ((names[a], names[b], similarity, sizes[a], sizes[b]) for a, b, similarity in pairs)
    return [dict(zip(SIMILAR_LABEL_COLUMNS, row, strict=True)) for row in cells]
