"""What `plda infer` writes for every question but those about words and documents' shares."""

from collections.abc import Iterable, Iterator
from typing import Any

from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import highest
from plda_cli.formats import tables
from plda_cli.formats.shares import SHOWN, in_words
from plda_cli.infer.groups import Groups, sum_by_group
from plda_cli.infer.question import Question
from plda_cli.infer.rows import GROUP_COLUMNS, answer_table, group_starts
from plda_cli.infer.stream import Inference


def row_chunks(
    inference: Inference, batches: Iterable[Corpus], question: Question, style: str
) -> Iterator[bytes]:
    """The rows of `answer_table`. Groups have a nested form where a line need not be flat."""
    if question.group_by is not None and not question.intervals and style not in tables.DELIMITERS:
        return _nested_groups(sum_by_group(inference, batches, question), question.top, style)
    header, rows = answer_table(inference, batches, question)
    if (
        question.predict
        and style in ("csv", tables.ALIGNED)
        and " " in "".join(inference.model.layout.labels)
    ):
        rows = ((id_, "; ".join(labels)) for id_, labels in rows)
    return tables.table_chunks(header, rows, style)


def _nested_groups(groups: Groups, top: int | None, style: str) -> Iterator[bytes]:
    """All of a group's shares in one cell."""

    def cell(pairs: list[tuple[int, float]]) -> Any:
        if style == tables.ALIGNED:
            return in_words(groups.columns, pairs)
        return {groups.columns[at]: round(share, 8) for at, share in pairs}

    ranked = highest(groups.shares, top or (SHOWN if style == tables.ALIGNED else None))
    rows = ([*start, cell(pairs)] for start, pairs in zip(group_starts(groups), ranked, strict=True))
    return tables.table_chunks([*GROUP_COLUMNS, "shares"], rows, style)
