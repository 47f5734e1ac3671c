"""Each document's shares, its ranked labels and its predicted ones."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, offsets_of, ratio, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.layout import Layout
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest, kept_entries, ranked_entries
from plda_cli.core.rows import stacked, values_at
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.shares import LEAST_WRITTEN, Ranking
from plda_cli.infer.matching import Documents
from plda_cli.infer.predictions import label_scores, predicted_labels
from plda_cli.infer.question import Question
from plda_cli.infer.stream import Inference
from plda_cli.infer.unseen import as_unseen


def share_names(inference: Inference, question: Question) -> list[str]:
    """What a document is shared out among. The latent class is no suggestion and no lender."""
    model = inference.model
    if question.by == "topic":
        return inference.topic_names(question.untransformed)
    has_latent = model.layout.sizes[-1] > 0 and not model.abilities.classifies
    wanted = has_latent and not question.top and not question.borrowed
    return model.layout.group_names if wanted else model.layout.labels


def first_columns(shares: SparseRows, width: int) -> SparseRows:
    return (
        shares
        if shares.width == width
        else replace(kept_entries(shares, shares.columns < width), width=width)
    )


def shares_of(inference: Inference, question: Question, documents: Documents) -> SparseRows:
    """Documents by `share_names`."""
    if question.by == "topic":
        return inference.answers.topic_shares(documents, question.untransformed)
    return first_columns(inference.answers.label_shares(documents), len(share_names(inference, question)))


def all_shares(inference: Inference, batches: Iterable[Corpus], question: Question) -> SparseRows:
    """`shares_of` a whole input."""
    question = question.settled(inference.model)
    parts = inference.map(lambda part: shares_of(inference, question, part.documents), batches)
    return stacked(list(parts), len(share_names(inference, question)))


def without_prior(model: Model, theta: SparseRows, documents: Documents) -> SparseRows:
    """Topic shares within given labels as parts of the words alone.

    The prior steadies one document's shares, but it would pull every group to the mean and flatten slopes.
    """
    rows = row_of_each(theta.offsets)
    alpha = model.topics.alpha[theta.columns] * (np.diff(documents.label_offsets) > 0)[rows]
    tokens = np.maximum(theta.values * (documents.lengths[rows] + np.bincount(rows, alpha)[rows]) - alpha, 0)
    return replace(theta, values=ratio(tokens, np.bincount(rows, tokens)[rows], 0.0))


def unseen_shares(inference: Inference, documents: Documents, trained: Bools) -> SparseRows:
    """Label shares, with those of the `trained` documents as they would be had the model not seen them."""
    return inference.answers.label_shares(as_unseen(inference.model, documents, trained))


def by_group(topic_shares: SparseRows, layout: Layout) -> tuple[SparseRows, Int64s]:
    """The shares of the labels and the latent class, and the entry among them that each topic's went to."""
    groups, rows = layout.topic_groups[topic_shares.columns], row_of_each(topic_shares.offsets)
    starts = (np.diff(groups, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
    places = np.cumsum(starts) - 1
    sums = np.bincount(places, topic_shares.values)
    return SparseRows(
        offsets_of(starts)[topic_shares.offsets], groups[starts], sums, layout.latent + 1
    ), places


def carrying(documents: Documents, label: int) -> Bools:
    chosen = np.zeros(len(documents), bool)
    chosen[row_of_each(documents.label_offsets)[documents.labels == label]] = True
    return chosen


def top_shares(inference: Inference, question: Question, documents: Documents) -> Ranking:
    """Labels are ranked by their probability, where the model has one; given labels and topics by share."""
    answers = inference.answers
    probabilities = None if question.by == "topic" else answers.label_probabilities(documents)
    if probabilities is None:
        return Ranking.of(shares_of(inference, question, documents), question.top)
    shares = first_columns(answers.label_shares(documents, probabilities), probabilities.width)
    if question.given:
        ranking = Ranking.of(shares, question.top)
        return ranking._replace(probabilities=_values_at(probabilities, ranking))
    likely = kept_entries(probabilities, probabilities.values >= (question.min_probability or LEAST_WRITTEN))
    entries, offsets = ranked_entries(likely, question.top)
    ranking = Ranking(offsets, likely.columns[entries], np.empty(0), likely.values[entries])
    return ranking._replace(shares=_values_at(shares, ranking))


def _values_at(table: SparseRows, places: Ranking) -> Floats:
    return values_at(table, row_of_each(places.offsets), places.columns)


def predicted_names(inference: Inference, question: Question, documents: Documents) -> list[list[str]]:
    """The labels that the model decides on for each document, the likeliest first."""
    model = inference.model
    chosen = predicted_labels(model, label_scores(inference.answers, documents), question.min_probability)
    return [[model.layout.labels[label] for label, _ in pairs] for pairs in highest(chosen)]
