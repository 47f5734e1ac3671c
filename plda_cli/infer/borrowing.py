"""Interdisciplinarity, and sums over groups of documents."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, Int64s, offsets_of, row_of_each, take_rows
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import UsageError
from plda_cli.core.ranking import kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.documents import Documents, carried
from plda_cli.infer.stream import Inference, Part

BY_LABELS = "labels"


class Breadth(NamedTuple):
    """For each document or group. NaN where there is no answer."""

    effective_labels: Floats  # the exponential of the entropy of the labels' shares, without the latent class
    borrowed_share: Floats  # of the tokens: those from labels that the document does not carry


class Groups(NamedTuple):
    names: list[str]
    documents: Int64s
    tokens: Int64s
    breadth: Breadth  # the mean over documents, and the share of all the tokens
    shares: SparseRows  # of the group's tokens


def ratio(above: np.ndarray, below: np.ndarray, otherwise: float = np.nan) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, otherwise), where=below > 0))


def loans_of(label_shares: SparseRows, documents: Documents) -> SparseRows:
    """The shares of labels that a document does not carry. One with no label borrows nothing."""
    labelled = (np.diff(documents.label_offsets) > 0)[row_of_each(label_shares.offsets)]
    is_label = label_shares.columns < label_shares.width - 1
    return kept_entries(label_shares, labelled & is_label & ~carried(label_shares, documents))


def breadth_of(label_shares: SparseRows, documents: Documents) -> Breadth:
    rows, count = row_of_each(label_shares.offsets), len(documents)
    shares = label_shares.values * (label_shares.columns < label_shares.width - 1)
    totals = np.bincount(rows, shares, count).astype(float)
    logs = np.bincount(rows, shares * np.log(np.maximum(shares, 1e-300)), count)
    loans = loans_of(label_shares, documents)
    borrowed = np.bincount(row_of_each(loans.offsets), loans.values, count)
    answered = (np.diff(documents.label_offsets) > 0) & (np.diff(label_shares.offsets) > 0)
    return Breadth(totals * np.exp(-ratio(logs, totals)), np.where(answered, borrowed, np.nan))


def sum_by_group(
    inference: Inference,
    batches: Iterable[Corpus],
    column: str,
    by_topic: bool = False,
    untransformed: bool = False,
    only_borrowed: bool = False,
) -> Groups:
    """Groups are the values of a kept column or, for BY_LABELS, the labels that the documents carry.

    With `only_borrowed`, a group's label shares divide its borrowed share among the lenders.
    """
    answers = inference.answers
    width = len(answers.topic_names(untransformed)) if by_topic else inference.model.layout.latent + 1

    def sums_of(part: Part) -> tuple[list[str], Floats, Int64s, Floats]:
        names, groups, members = _memberships(part, column)
        labels = answers.label_shares(part.documents)
        shares = answers.topic_shares(part.documents, untransformed) if by_topic else labels
        if only_borrowed:
            shares = loans_of(labels, part.documents)
        tokens = part.documents.lengths
        effective, borrowed = breadth_of(labels, part.documents)
        terms = [
            np.ones(len(tokens)),
            tokens,
            effective,
            effective > 0,
            borrowed * tokens,
            (borrowed >= 0) * tokens,
        ]
        totals = np.array([np.bincount(groups, np.nan_to_num(term[members]), len(names)) for term in terms])
        entries, offsets = take_rows(np.arange(len(shares.values)), shares.offsets, members)
        rows = row_of_each(offsets)
        used = _summed(
            groups[rows] * width + shares.columns[entries], shares.values[entries] * tokens[members][rows]
        )
        return names, totals.T.astype(float), *used

    numbers: dict[str, int] = {}
    totals = np.zeros((0, 6))
    cells, amounts = [np.empty(0, np.int64)], [np.empty(0)]
    for names, part_totals, part_cells, part_amounts in inference.map(sums_of, batches):
        groups = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        if len(numbers) > len(totals):
            totals = np.concatenate([totals, np.zeros((len(numbers), 6))])
        totals[groups] += part_totals
        cells.append(groups[part_cells // width] * width + part_cells % width)
        amounts.append(part_amounts)
        if sum(map(len, cells)) > 2 * len(cells[0]):
            merged = _summed(np.concatenate(cells), np.concatenate(amounts))
            cells, amounts = [merged[0]], [merged[1]]
    names = sorted(numbers)
    order = np.array([numbers[name] for name in names], np.int64)
    every = np.concatenate(cells)
    every, tokens = _summed(
        np.argsort(order)[every // width] * width + every % width, np.concatenate(amounts)
    )
    rows, sums = every // width, totals[order].T
    offsets = offsets_of(np.bincount(rows, minlength=len(names)))
    wholes = sums[5] if only_borrowed else np.bincount(rows, tokens)
    shares = SparseRows(offsets, (every % width).astype(np.int32), tokens / wholes[rows], width)
    breadth = Breadth(ratio(sums[2], sums[3]), ratio(sums[4], sums[5]))
    return Groups(names, sums[0].astype(np.int64), sums[1].astype(np.int64), breadth, shares)


def _summed(keys: Int64s, values: Floats) -> tuple[Int64s, Floats]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, values, len(distinct)).astype(float)


def _memberships(part: Part, column: str) -> tuple[list[str], Int64s, Int64s]:
    """The groups' names, and pairs of group and document. Documents with no label form the group ``."""
    batch = part.batch
    if column in batch.columns:
        cells, members = batch.columns[column][part.rows], np.arange(len(part.documents))
    elif column == BY_LABELS:
        offsets = batch.label_offsets[part.rows.start : part.rows.stop + 1]
        unlabelled = np.flatnonzero(np.diff(offsets) == 0)
        cells = [batch.label_names[label] for label in batch.labels[offsets[0] : offsets[-1]].tolist()]
        cells, members = cells + [""] * len(unlabelled), np.concatenate([row_of_each(offsets), unlabelled])
    else:
        choices = ", ".join([BY_LABELS, *batch.columns])
        raise UsageError(f"--group-by finds no column {column!r}, only {choices}; import with --keep-column")
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault(cell, len(numbers)) for cell in cells], np.int64)
    return list(numbers), groups, members
