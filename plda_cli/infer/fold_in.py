"""Topic shares of new documents under fixed topics, for PLDA and its relatives."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plda_cli._kernels import foldin
from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.model import COUNT_UNIT, Model, Topics
from plda_cli.core.ranking import kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.answers import Attribution
from plda_cli.infer.matching import Documents
from plda_cli.infer.shortlist import OpenGroups, Shortlist, suggested_groups
from plda_cli.infer.suggestions import Suggest, Suggestions

# Passes, the share of the tokens that may still move in the last, and the share that is negligible.
WITHIN_LABELS = (100, 1e-3, 0.0)
SEARCH = (12, 1e-2, 0.03)  # over all labels, where a strong prior settles most of it at once
PRIOR_TOKENS = 100  # a search's prior weighs as much as the document's tokens, up to so many
OWN_SHARE = 0.005  # a topic with less of a training document holds next to none of its words
UNFITTED = 1e-100  # scales the share of a label that is only ranked
ALPHA_RANGE = (1e-8, 1e12)  # with LEAST_PROBABILITY, keeps every product within float32
LEAST_PROBABILITY = 1e-20


class _Fit(NamedTuple):
    theta: SparseRows
    shares: SparseRows
    groups: OpenGroups
    sizes: Int64s  # topics that were fitted in each group


def table_of(topics: Topics) -> foldin.Table:
    counts, (scale, floor) = topics.counts, topics.smoothing
    return foldin.Table(
        np.ascontiguousarray(counts.offsets, np.int64),
        np.ascontiguousarray(counts.columns, np.int32),
        np.ascontiguousarray(counts.values, np.int64),
        np.minimum(scale, 1).astype(np.float32),
        np.maximum(floor, LEAST_PROBABILITY).astype(np.float32),
    )


class FoldIn:
    """Answers within each document's own labels or, with none or without `given`, over all the `model`'s."""

    def __init__(
        self, topics: Topics, given: bool = True, model: Model | None = None, ranked: int = 0
    ) -> None:
        self._layout = topics.layout
        self._alpha = np.clip(topics.alpha, *ALPHA_RANGE).astype(np.float32)
        self._topics = topics
        self._steps = np.minimum(topics.smoothing[0] * COUNT_UNIT, 1)
        labels = self._layout.latent
        self._model, self._given, self._ranked = model, given, ranked
        latent_tokens = topics.tokens[self._layout.offsets[labels] :].sum()
        self._latent_share = float(np.clip(latent_tokens / max(topics.tokens.sum(), 1e-9), 1e-6, 0.99))
        per_label = int(self._layout.sizes[:-1].max(initial=0))
        ranked = 4 * model.suggester.candidates if model and model.suggester else labels
        self.width = int(self._layout.sizes[-1]) + (4 * per_label if given else ranked + 12 * per_label)

    @cached_property
    def _table(self) -> foldin.Table:
        return table_of(self._topics)

    def topic_names(self, untransformed: bool = False) -> list[str]:
        return self._layout.topic_names

    def topic_shares(self, documents: Documents, untransformed: bool = False) -> SparseRows:
        return self._fit(documents).shares

    def label_probabilities(self, documents: Documents) -> SparseRows | None:
        return self._suggest.for_documents(documents) if self._suggest else None

    def label_shares(self, documents: Documents, probabilities: SparseRows | None = None) -> SparseRows:
        _, shares, groups, sizes = self._fit(documents, probabilities=probabilities)
        sums = groups.priors * UNFITTED
        sums[sizes > 0] = np.add.reduceat(shares.values, offsets_of(sizes)[:-1][sizes > 0])
        answered = (np.diff(shares.offsets) > 0)[row_of_each(groups.offsets)]
        keep = answered & (self._layout.sizes[groups.groups] > 0)
        return SparseRows(
            offsets_of(keep)[groups.offsets], groups.groups[keep], sums[keep], self._layout.latent + 1
        )

    def attribute(self, documents: Documents) -> Attribution:
        mixtures = flat(documents, self._fit(documents).theta)
        return Attribution(*foldin.attribute(self._table, *mixtures, self._layout.topic_groups))

    def complete(self, seen: Documents, unseen: Documents) -> Floats:
        return foldin.likelihoods(self._table, *flat(unseen, self._fit(seen).theta))

    def _fit(
        self, documents: Documents, searched: Bools | None = None, probabilities: SparseRows | None = None
    ) -> _Fit:
        layout, own = self._layout, self._own_counts(documents)
        searched = self._searched(documents) if searched is None else searched
        groups = self._groups(documents, searched, probabilities)
        sizes = layout.sizes[groups.groups] * (
            groups.fitted & (documents.lengths > 0)[row_of_each(groups.offsets)]
        )
        topics = spans(layout.offsets[groups.groups], sizes).astype(np.int32)
        offsets = offsets_of(sizes)[groups.offsets]
        counts, priors = np.diff(offsets), np.repeat(groups.priors, sizes)
        theta, reported = np.empty((2, len(topics)))
        for is_search in set(searched.tolist()):
            rows = searched == is_search
            entries = np.repeat(rows, counts)
            weights, used = foldin.fit(
                self._table,
                documents.words,
                documents.word_offsets,
                offsets_of(counts * rows),
                topics[entries],
                layout.topic_groups,
                self._alpha,
                priors[entries],
                *(SEARCH if is_search else WITHIN_LABELS),
                own,
            )
            # A search's prior came from these same words, so it is left out of what is reported.
            theta[entries], reported[entries] = weights, used if is_search else weights
        shares = SparseRows(offsets, topics, theta, layout.num_topics)
        return _Fit(shares, replace(shares, values=reported), groups, sizes)

    def _own_counts(self, documents: Documents) -> tuple[Int64s, Int32s, Floats, Floats] | None:
        """Where training put the words of the `trained` documents: it fitted them within their labels."""
        if documents.trained is None or not documents.trained.any():
            return None
        trained = replace(documents.select(documents.trained), trained=None)
        theta = self._fit(trained, np.zeros(len(trained), bool)).theta
        theta = kept_entries(theta, theta.values >= OWN_SHARE)
        return theta.offsets[offsets_of(documents.trained)], theta.columns, theta.values, self._steps

    def _searched(self, documents: Documents) -> Bools:
        """The documents that may use every label."""
        if not (self._model and self._layout.labels):
            return np.zeros(len(documents), bool)
        return np.asarray((np.diff(documents.label_offsets) == 0) | (not self._given))

    def _groups(self, documents: Documents, searched: Bools, probabilities: SparseRows | None) -> OpenGroups:
        own = documents.labels
        given = OpenGroups(own, documents.label_offsets, np.zeros(len(own)), np.ones(len(own), bool))
        if not searched.any():
            return self._with_latent(given, 0.0)
        weight = np.minimum(documents.lengths, PRIOR_TOKENS) * searched
        if searched.all():
            found = self._likely_labels(documents, probabilities)
        else:
            found = _merged(given, self._likely_labels(documents.select(searched)), searched)
        priors = found.priors * (weight * (1 - self._latent_share))[row_of_each(found.offsets)]
        return self._with_latent(found._replace(priors=priors), weight * self._latent_share)

    def _likely_labels(self, documents: Documents, known: SparseRows | None = None) -> OpenGroups:
        if not (self._model and self._suggest):
            return self._shortlist.of(documents)
        found = known if isinstance(known, Suggestions) else self._suggest.for_documents(documents)
        return suggested_groups(self._model, found.every, documents)

    @cached_property
    def _suggest(self) -> Suggest | None:
        model = self._model
        return Suggest(model.suggester, model.shown_words) if model and model.suggester else None

    @cached_property
    def _shortlist(self) -> Shortlist:
        assert self._model
        return Shortlist(self._model, self._ranked)

    def _with_latent(self, labels: OpenGroups, priors: Floats | float) -> OpenGroups:
        ends = labels.offsets[1:]
        return OpenGroups(
            np.insert(labels.groups, ends, self._layout.latent),
            labels.offsets + np.arange(len(labels.offsets)),
            np.insert(labels.priors, ends, priors),
            np.insert(labels.fitted, ends, True),
        )


def _merged(given: OpenGroups, found: OpenGroups, searched: Bools) -> OpenGroups:
    """`found` has a row for each document that is `searched`, and `given` has nothing in those rows."""
    counts = np.diff(given.offsets)
    counts[searched] = np.diff(found.offsets)
    places = np.repeat(given.offsets[:-1][searched], counts[searched])
    return OpenGroups(
        np.insert(given.groups, places, found.groups),
        offsets_of(counts),
        np.insert(given.priors, places, found.priors),
        np.insert(given.fitted, places, found.fitted),
    )


def flat(documents: Documents, shares: SparseRows) -> tuple[Any, Any, Any, Any, Any]:
    """As the kernels take them."""
    return documents.words, documents.word_offsets, shares.offsets, shares.columns, shares.values
