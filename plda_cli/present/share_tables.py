"""What `plda infer` writes."""

from collections.abc import Iterable, Iterator
from typing import Any

from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest
from plda_cli.formats import tables
from plda_cli.formats.shares import SHOWN, ShareTable, in_words
from plda_cli.infer.groups import Groups, sum_by_group
from plda_cli.infer.question import Question
from plda_cli.infer.rows import GROUP_COLUMNS, answer_table, group_starts
from plda_cli.infer.shares import share_names, shares_of, top_shares
from plda_cli.infer.stream import Inference, Part
from plda_cli.infer.topics import short_names
from plda_cli.present.word_tables import word_table


def answer_chunks(
    inference: Inference, batches: Iterable[Corpus], question: Question, style: str
) -> Iterator[bytes]:
    """The rows of `answer_table`. The large tables have compiled writers, and some have a nested form."""
    if question.by == "word":
        yield from word_table(inference, batches, style)
    elif question.column is None and question.by != "document" and not question.predict:
        yield from _share_chunks(inference, batches, question, style)
    elif question.group_by is not None and not question.intervals and style not in tables.DELIMITERS:
        yield from _nested_groups(sum_by_group(inference, batches, question), question.top, style)
    else:
        header, rows = answer_table(inference, batches, question)
        if (
            question.predict
            and style in ("csv", tables.ALIGNED)
            and " " in "".join(inference.model.layout.labels)
        ):
            rows = ((id_, "; ".join(labels)) for id_, labels in rows)
        yield from tables.table_chunks(header, rows, style)


def described_topics(model: Model) -> dict[str, str]:
    """Names for a reader at a terminal. A file keeps the bare `LABEL/k`, which scripts join on."""
    pairs = zip(model.layout.topic_names, short_names(model), strict=True)
    return {topic: f"{topic} ({name})" for topic, name in pairs}


def _share_chunks(
    inference: Inference, batches: Iterable[Corpus], question: Question, style: str
) -> Iterator[bytes]:
    names = share_names(inference, question)
    table = ShareTable(names, style, question.top is not None, question.gives_probabilities(inference.model))

    def lines(part: Part) -> bytes:
        documents = part.documents
        if question.top:
            return table.ranked_lines(part.ids, documents.lengths, top_shares(inference, question, documents))
        return b"".join(table.chunks(part.ids, documents.lengths, shares_of(inference, question, documents)))

    # A wide table's zeros take about an eighth of the room of as many shares.
    return table.whole(inference.map(lines, batches, 0 if question.top else len(names) // 8))


def _nested_groups(groups: Groups, top: int | None, style: str) -> Iterator[bytes]:
    """All of a group's shares in one cell."""

    def cell(pairs: list[tuple[int, float]]) -> Any:
        if style == tables.ALIGNED:
            return in_words(groups.columns, pairs)
        return {groups.columns[at]: round(share, 8) for at, share in pairs}

    ranked = highest(groups.shares, top or (SHOWN if style == tables.ALIGNED else None))
    rows = ([*start, cell(pairs)] for start, pairs in zip(group_starts(groups), ranked, strict=True))
    return tables.table_chunks([*GROUP_COLUMNS, "shares"], rows, style)
