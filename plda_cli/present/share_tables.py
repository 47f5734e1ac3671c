"""What `plda infer` writes for whole documents and for groups of them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.ranking import highest, kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.formats import tables
from plda_cli.formats.shares import SHOWN, ShareTable, in_words
from plda_cli.infer.borrowing import Breadth, breadth_of, sum_by_group
from plda_cli.infer.stream import Inference, Part


def _names(inference: Inference, by_topic: bool, untransformed: bool) -> list[str]:
    model = inference.model
    if by_topic:
        return inference.answers.topic_names(untransformed)
    has_latent = model.layout.sizes[-1] > 0 and model.kind != "conditional"
    return model.layout.group_names if has_latent else model.layout.labels


def _named(shares: SparseRows, width: int) -> SparseRows:
    """Without the latent class, if the names end before it."""
    kept = shares if shares.width == width else kept_entries(shares, shares.columns < width)
    return SparseRows(kept.offsets, kept.columns, kept.values, width)


def share_table(
    inference: Inference,
    batches: Iterable[Corpus],
    by_topic: bool,
    untransformed: bool,
    top: int | None,
    style: str,
) -> Iterator[bytes]:
    answers = inference.answers
    names = (
        inference.model.layout.labels if top and not by_topic else _names(inference, by_topic, untransformed)
    )
    table = ShareTable(names, style, top)

    def lines(part: Part) -> tuple[bytes, int]:
        documents = part.documents
        shares = (
            answers.topic_shares(documents, untransformed) if by_topic else answers.label_shares(documents)
        )
        closed = np.count_nonzero((np.diff(shares.offsets) == 0) & (documents.lengths > 0))
        return b"".join(table.chunks(part.ids, documents.lengths, _named(shares, len(names)))), int(closed)

    yield table.header()
    unanswered = 0
    for text, closed in inference.map(lines, batches, len(names) // 8 if top is None else 0):
        unanswered += closed
        yield text
    if unanswered:
        log.warning(f"no result for {counted(unanswered, 'document')} with no topic open; try --labels all")


def _rounded(breadth: Breadth) -> list[list[float | None]]:
    return [[None if value != value else value for value in values.round(6).tolist()] for values in breadth]


def breadth_table(inference: Inference, batches: Iterable[Corpus], style: str) -> Iterator[bytes]:
    def rows_of(part: Part) -> list[Any]:
        breadth = breadth_of(inference.answers.label_shares(part.documents), part.documents)
        return list(zip(part.ids, part.documents.lengths.tolist(), *_rounded(breadth), strict=True))

    rows = (row for rows in inference.map(rows_of, batches) for row in rows)
    return tables.table_chunks(["id", "tokens", *Breadth._fields], rows, style)


def group_table(
    inference: Inference,
    batches: Iterable[Corpus],
    column: str,
    by_topic: bool,
    untransformed: bool,
    top: int | None,
    style: str,
    only_borrowed: bool = False,
) -> Iterator[bytes]:
    groups = sum_by_group(inference, batches, column, by_topic, untransformed, only_borrowed)
    only_labels = only_borrowed or (top and not by_topic)
    names = inference.model.layout.labels if only_labels else _names(inference, by_topic, untransformed)
    header = ["group", "documents", "tokens", *Breadth._fields]
    starts = zip(
        groups.names,
        groups.documents.tolist(),
        groups.tokens.tolist(),
        *_rounded(groups.breadth),
        strict=True,
    )
    ranked = highest(_named(groups.shares, len(names)), top or (SHOWN if style == tables.ALIGNED else None))

    def endings(pairs: list[tuple[int, float]]) -> list[list[Any]]:
        shares = {names[at]: round(share, 8) for at, share in pairs}
        if style in (tables.ALIGNED, "jsonl"):
            return [[shares if style == "jsonl" else in_words(names, pairs)]]
        if top:
            return [[rank, *pair] for rank, pair in enumerate(shares.items(), 1)] or [[None] * 3]
        return [[shares.get(name, 0) for name in names]]

    more = ["rank", "name", "share"] if top else tables.column_names(names, header)
    rows = ([*start, *end] for start, pairs in zip(starts, ranked, strict=True) for end in endings(pairs))
    yield from tables.table_chunks(header + (more if style in tables.DELIMITERS else ["shares"]), rows, style)
