"""Shares summed over groups of documents, with what intervals and trends need to know of their spread."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, offsets_of, ratio, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import kept_entries, rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.chunks import DOCUMENT_COLUMN
from plda_cli.formats.positions import in_order, without_time
from plda_cli.infer.borrowing import Breadth, breadth_of, loans_of
from plda_cli.infer.label_lookup import group_of
from plda_cli.infer.matching import Documents
from plda_cli.infer.question import BY_LABELS, Question
from plda_cli.infer.shares import by_group, carrying, first_columns, share_names, unseen_shares, without_prior
from plda_cli.infer.stream import Inference, Part
from plda_cli.infer.tallies import RunningSum, Tally, summed

Value = TypeVar("Value")

# The terms of a tally's totals. A document's weight is the tokens that are shared out.
TOKENS, WEIGHT, EFFECTIVE, WITH_EFFECTIVE, BORROWED, BORROWABLE, DOCUMENTS, ANSWERED, SQUARES = range(9)


class Spread(NamedTuple):
    """Sums over each group's documents, where a document has the weight w and the shares y."""

    documents: Floats  # those with a weight
    weights: Floats  # of w
    squares: Floats  # of w²
    moments: Floats  # for each entry of the groups' shares: of w y, w² y and w² y²


class Groups(NamedTuple):
    """In order: numbers and dates by their value, other names by their spelling."""

    names: list[str]
    documents: Int64s  # the chunks of a document count as one
    tokens: Int64s
    breadth: Breadth  # the mean over documents, and the share of all the tokens
    columns: list[str]  # the labels or topics
    shares: SparseRows  # of the group's tokens
    spread: Spread | None  # if the question is for intervals or a trend


def sum_by_group(inference: Inference, batches: Iterable[Corpus], question: Question) -> Groups:
    """Groups are the values of a kept column or, for BY_LABELS, the labels that the documents carry."""
    return sum_by_groups(inference, batches, [question])[0]


def sum_by_groups(inference: Inference, batches: Iterable[Corpus], questions: list[Question]) -> list[Groups]:
    """Fits each document once for all the questions, and not at all if none is about it."""
    questions = [question.settled(inference.model) for question in questions]
    summers = [_Summer(inference, question) for question in questions]

    def tallies_of(part: Part) -> list[Tally | None]:
        masks = [summer.chosen(part.documents) for summer in summers]
        fit = _PartShares(inference, part, np.logical_or.reduce(masks))
        return [summer.tally(part, fit, chosen) for summer, chosen in zip(summers, masks, strict=True)]

    sums = [RunningSum() for _ in summers]
    recognise = any(question.measures_borrowing for question in questions)
    for tallies in inference.map(tallies_of, batches, recognise=recognise):
        for running, tally in zip(sums, tallies, strict=True):
            if tally:
                running.add(tally)
    return [summer.groups(running.total()) for summer, running in zip(summers, sums, strict=True)]


class _PartShares:
    """What the model says of the `wanted` documents of a part. Nothing is fitted twice, or unasked."""

    def __init__(self, inference: Inference, part: Part, wanted: Bools) -> None:
        self._inference, self._trained = inference, part.trained[wanted]
        self.documents = part.documents if wanted.all() else part.documents.select(wanted)
        self.places = offsets_of(wanted)
        self._known: dict[str, Any] = {}

    def _once(self, name: str, make: Callable[[], Value]) -> Value:
        """Python 3.11's `cached_property` has one lock for all instances, so threads would take turns."""
        if name not in self._known:
            self._known[name] = make()
        return cast(Value, self._known[name])

    def topics(self, untransformed: bool = False) -> SparseRows:
        name = "components" if untransformed else "topics"
        return self._once(name, lambda: self._inference.answers.topic_shares(self.documents, untransformed))

    def topics_of_words(self) -> SparseRows:
        model = self._inference.model
        if model.abilities.classifies:
            return self.topics()
        return self._once("words", lambda: without_prior(model, self.topics(), self.documents))

    def labels(self) -> SparseRows:
        model = self._inference.model
        if "topics" in self._known and not model.abilities.classifies:
            return self._once("labels", lambda: by_group(self.topics(), model.layout)[0])
        return self._once("labels", lambda: self._inference.answers.label_shares(self.documents))

    def unseen_labels(self) -> SparseRows:
        if not self._trained.any():
            return self.labels()
        return self._once("unseen", lambda: unseen_shares(self._inference, self.documents, self._trained))

    def breadth(self) -> Breadth:
        return self._once("breadth", lambda: breadth_of(self.unseen_labels(), self.documents))


class _Summer:
    def __init__(self, inference: Inference, question: Question) -> None:
        self.question, self._layout = question, inference.model.layout
        self._columns = share_names(inference, replace(question, top=None))
        self._within = (
            None if question.within is None else group_of(self._layout.group_names, question.within)
        )
        self._topics = None
        if self._within is not None and question.by == "topic":
            self._topics = question.topics_of(inference.model)
            self._columns = self._columns[self._topics]
            if not self._columns:
                raise UsageError(f"{question.within!r} has no topics in this model")
        self._wants_spread = question.intervals or question.trend is not None

    def chosen(self, documents: Documents) -> Bools:
        if self._within is None or self._within == self._layout.latent:
            return np.ones(len(documents), bool)
        return carrying(documents, self._within)

    def tally(self, part: Part, fit: _PartShares, chosen: Bools) -> Tally | None:
        """By group or, for chunks, by pairs of group and document, whose sums are not complete yet."""
        keys, members = _memberships(part, self.question, chosen)
        if not keys:
            return None
        totals, sums = self._terms(fit, fit.places[:-1][chosen])
        places = offsets_of(chosen)[members]
        if DOCUMENT_COLUMN not in part.batch.columns:
            return summed(*self._as_documents(totals, sums), keys, places)
        wholes, first = part.batch.columns[DOCUMENT_COLUMN][part.rows], part.first
        pairs = [(key, wholes[row] or first + row) for key, row in zip(keys, members.tolist(), strict=True)]
        return summed(totals, sums, pairs, places)

    def _terms(self, fit: _PartShares, rows: Int64s) -> tuple[Floats, SparseRows]:
        """For these documents of the fit, the totals up to BORROWABLE, and the tokens of each column."""
        question, width = self.question, len(self._columns)
        if self._topics and question.given:
            shares = fit.topics_of_words()
        elif question.by == "topic":
            shares = fit.topics(question.untransformed)
        else:
            shares = loans_of(fit.unseen_labels(), fit.documents) if question.borrowed else fit.labels()
            shares = first_columns(shares, width)
        if len(rows) < len(shares):
            shares = rows_of(shares, rows)
        if topics := self._topics:
            shares = kept_entries(shares, (shares.columns >= topics.start) & (shares.columns < topics.stop))
            shares = replace(shares, columns=shares.columns - topics.start, width=width)
        tokens, effective, borrowed = (each[rows] for each in (fit.documents.lengths, *fit.breadth()))
        owners = row_of_each(shares.offsets)
        amounts, borrowable = shares.values * tokens[owners], (borrowed >= 0) * tokens
        weights = borrowable if question.borrowed else np.bincount(owners, amounts, len(tokens))
        terms = [tokens, weights, effective, effective > 0, borrowed * tokens, borrowable]
        return np.nan_to_num(np.array(terms, float).T), replace(shares, values=amounts[:, None])

    def _as_documents(self, totals: Floats, sums: SparseRows) -> tuple[Floats, SparseRows]:
        """Adds the terms that only a whole document has."""
        weights = totals[:, WEIGHT]
        totals = np.column_stack([totals, np.ones(len(weights)), weights > 0, weights**2])
        if not self._wants_spread:
            return totals, sums
        amounts = sums.values[:, 0]
        moments = np.column_stack([amounts, amounts * weights[row_of_each(sums.offsets)], amounts**2])
        return totals, replace(sums, values=moments)

    def groups(self, total: Tally | None) -> Groups:
        if total and isinstance(total.keys[0], tuple):
            total = summed(*self._as_documents(total.totals, total.sums), [group for group, _ in total.keys])
        if total is None:
            if (label := self.question.within) is not None:
                raise PldaError(f"no document has the label {label!r}, which {spelled('within')} asks for")
            nothing = SparseRows.from_dense(np.zeros((0, len(self._columns))))
            total = Tally([], np.zeros((0, SQUARES + 1)), replace(nothing, values=np.zeros((0, 3))))
        order = in_order(total.keys)
        totals, sums = total.totals[order].T, rows_of(total.sums, order)
        shares = ratio(sums.values[:, 0], totals[WEIGHT][row_of_each(sums.offsets)], 0.0)
        return Groups(
            [total.keys[row] for row in order],
            totals[DOCUMENTS].astype(np.int64),
            totals[TOKENS].astype(np.int64),
            Breadth(
                ratio(totals[EFFECTIVE], totals[WITH_EFFECTIVE]), ratio(totals[BORROWED], totals[BORROWABLE])
            ),
            self._columns,
            replace(sums, values=shares),
            Spread(totals[ANSWERED], totals[WEIGHT], totals[SQUARES], sums.values)
            if self._wants_spread
            else None,
        )


def _memberships(part: Part, question: Question, chosen: Bools) -> tuple[list[str], Int64s]:
    """Pairs of a group's name and a chosen document. Documents with no label form the group ``."""
    batch, column = part.batch, question.column
    cells: Iterator[str] | list[str]
    if column in batch.columns:
        cells, members = batch.columns[column][part.rows], np.arange(len(part.documents))
        if question.trend is not None:  # which keeps the groups few
            cells = map(without_time, cells)
    elif column == BY_LABELS:
        offsets = batch.label_offsets[part.rows.start : part.rows.stop + 1]
        unlabelled = np.flatnonzero(np.diff(offsets) == 0)
        cells = [batch.label_names[label] for label in batch.labels[offsets[0] : offsets[-1]].tolist()]
        cells, members = cells + [""] * len(unlabelled), np.concatenate([row_of_each(offsets), unlabelled])
    else:
        option = spelled("group_by" if question.trend is None else "trend")
        choices = ", ".join([BY_LABELS, *batch.columns])
        raise UsageError(
            f"{option} finds no column {column!r}, only {choices}; "
            f"import with {spelled('keep_column', column)}"
        )
    kept = chosen[members]
    return [cell for cell, keep in zip(cells, kept.tolist(), strict=True) if keep], members[kept]
