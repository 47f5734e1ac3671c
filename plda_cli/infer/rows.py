"""Every answer of `plda infer` as plain rows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import highest
from plda_cli.formats.positions import positions_of
from plda_cli.formats.tables import column_names
from plda_cli.infer.attribution import CREDIT_COLUMNS, credit_rows
from plda_cli.infer.borrowing import Breadth, breadth_of
from plda_cli.infer.groups import Groups, sum_by_group
from plda_cli.infer.intervals import intervals_of, trends_of
from plda_cli.infer.question import Question
from plda_cli.infer.shares import predicted_names, share_names, shares_of, top_shares, unseen_shares
from plda_cli.infer.stream import Inference, Part
from plda_cli.infer.topics import short_names

Row = Iterable[Any]

GROUP_COLUMNS = ["group", "documents", "tokens", *Breadth._fields]


class AnswerTable(NamedTuple):
    """Cells are strings, numbers, lists of strings, or None where there is no answer."""

    header: list[str]
    rows: Iterable[Row]

    def dicts(self) -> list[dict[str, Any]]:
        """As `pandas.DataFrame` takes them."""
        return list(map(dict, map(zip, repeat(self.header), self.rows)))


def answer_table(inference: Inference, batches: Iterable[Corpus], question: Question) -> AnswerTable:
    """The rows of the command's TSV. Those of single documents are computed as they are read."""
    question = question.settled(inference.model)
    if question.column is not None:
        groups = sum_by_group(inference, batches, question)
        if question.within is not None and question.by == "topic" and len(groups.columns) == 1:
            log.warning(
                f"{question.within!r} has one topic, so its share is always 1; "
                f"train with {spelled('label_topics')} to give it more"
            )
        if question.trend is not None:
            return trend_table(inference, groups, question)
        return (interval_table if question.intervals else group_table)(groups, question.top)
    header, rows_of = _by_document(inference, question)
    parts = inference.map(rows_of, batches, recognise=question.measures_borrowing)
    return AnswerTable(header, chain.from_iterable(parts))


def _by_document(
    inference: Inference, question: Question
) -> tuple[list[str], Callable[[Part], Iterable[Row]]]:
    names, start = share_names(inference, question), ["id", "tokens"]

    def starts(part: Part) -> list[tuple[str, int]]:
        return list(zip(part.ids, part.documents.lengths.tolist(), strict=True))

    def predicted(part: Part) -> list[Any]:
        return list(zip(part.ids, predicted_names(inference, question, part.documents), strict=True))

    def breadths(part: Part) -> list[Any]:
        breadth = breadth_of(unseen_shares(inference, part.documents, part.trained), part.documents)
        return list(zip(part.ids, part.documents.lengths.tolist(), *map(cells_of, breadth), strict=True))

    def wide(part: Part) -> list[Any]:
        shares = shares_of(inference, question, part.documents).dense().tolist()
        return [(*first, *row) for first, row in zip(starts(part), shares, strict=True)]

    def ranked(part: Part) -> list[Any]:
        ranking = top_shares(inference, question, part.documents)
        numbers = [each.tolist() for each in ranking[2:] if each is not None]
        found: list[list[Any]] = [[] for _ in part.ids]
        for row, column, *rest in zip(row_of_each(ranking.offsets), ranking.columns, *numbers, strict=True):
            found[row].append((len(found[row]) + 1, names[column], *rest))
        nothing = [(None,) * (2 + len(numbers))]
        return [
            (*first, *end) for first, ends in zip(starts(part), found, strict=True) for end in ends or nothing
        ]

    if question.predict:
        return ["id", "labels"], predicted
    if question.by == "word":
        return CREDIT_COLUMNS, lambda part: credit_rows(inference, part)
    if question.by == "document":
        return [*start, *Breadth._fields], breadths
    if question.top:
        last = ["probability"] if question.gives_probabilities(inference.model) else []
        return [*start, "rank", "name", "share", *last], ranked
    return [*start, *column_names(names, start)], wide


def cells_of(values: Floats, decimals: int = 6) -> list[float | None]:
    return [None if value != value else value for value in values.round(decimals).tolist()]


def group_starts(groups: Groups) -> Iterator[tuple[Any, ...]]:
    """The cells under GROUP_COLUMNS."""
    counts = groups.documents.tolist(), groups.tokens.tolist()
    return zip(groups.names, *counts, *map(cells_of, groups.breadth), strict=True)


def group_table(groups: Groups, top: int | None = None) -> AnswerTable:
    def endings(pairs: list[tuple[int, float]]) -> list[list[Any]]:
        if top:
            ranked = [
                [rank, groups.columns[at], round(share, 8)] for rank, (at, share) in enumerate(pairs, 1)
            ]
            return ranked or [[None] * 3]
        cells: list[float] = [0] * len(groups.columns)
        for at, share in pairs:
            cells[at] = round(share, 8)
        return [cells]

    more = ["rank", "name", "share"] if top else column_names(groups.columns, GROUP_COLUMNS)
    both = zip(group_starts(groups), highest(groups.shares, top), strict=True)
    return AnswerTable(
        GROUP_COLUMNS + more, ([*start, *end] for start, pairs in both for end in endings(pairs))
    )


def interval_table(groups: Groups, top: int | None = None) -> AnswerTable:
    def rows() -> Iterator[Row]:
        for group, size, found in zip(
            groups.names, groups.documents.tolist(), intervals_of(groups), strict=True
        ):
            order = np.argsort(-found[0], kind="stable")[:top] if top else np.arange(len(groups.columns))
            for at, *cells in zip(order.tolist(), *(cells_of(each[order], 8) for each in found), strict=True):
                yield group, size, groups.columns[at], *cells

    return AnswerTable(["group", "documents", "name", "share", "low", "high"], rows())


def trend_table(inference: Inference, groups: Groups, question: Question) -> AnswerTable:
    """From the steepest rise to the steepest fall. `top` keeps the steepest of either kind."""
    column, model = str(question.trend), inference.model
    positions = positions_of(groups.names, column)
    trends = trends_of(groups, positions.values)
    if undated := int(groups.documents[np.isnan(positions.values)].sum()):
        log.warning(f"the trend leaves out {counted(undated, 'document')} with no value in {column!r}")
    ends = " to ".join(repr(groups.names[end(positions.values)]) for end in (np.nanargmin, np.nanargmax))
    unit = "a year" if positions.are_dates else "a step of 1"
    log.info(f"{column!r} runs from {ends}; a slope is the change in share over {unit}")
    numbers = {"slope": trends.slopes, "low": trends.low, "high": trends.high, "p": trends.p}
    columns: dict[str, list[Any]] = {"name": groups.columns}
    for name, values in (numbers | {"share": trends.means}).items():
        columns[name] = [float(f"{value:.6g}") for value in values.tolist()]
    if question.by == "topic" and not question.untransformed:
        topics, stability = question.topics_of(model), model.topics.stability
        columns["about"] = short_names(model)[topics]
        columns["stability"] = (
            [None] * len(groups.columns) if stability is None else cells_of(stability[topics])
        )
    steepest = np.argsort(-np.abs(trends.slopes), kind="stable")[: question.top]
    order = steepest[np.argsort(-trends.slopes[steepest], kind="stable")].tolist()
    return AnswerTable(list(columns), [[cells[at] for cells in columns.values()] for at in order])
