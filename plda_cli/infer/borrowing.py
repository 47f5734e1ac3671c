"""Interdisciplinarity: how many labels a document draws on, and how much on those that it does not carry."""

from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, ratio, row_of_each
from plda_cli.core.ranking import kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.matching import Documents, carried


class Breadth(NamedTuple):
    """For each document or group. NaN where there is no answer."""

    effective_labels: Floats  # the exponential of the entropy of the labels' shares, without the latent class
    borrowed_share: Floats  # of the tokens: those from labels that the document does not carry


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
