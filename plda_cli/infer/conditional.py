"""Answers from a conditional model, whose labels are classes: a document has exactly one."""

from functools import cached_property

import numpy as np

from plda_cli._kernels import foldin
from plda_cli.core.arrays import Floats, row_of_each
from plda_cli.core.classifier import Classifier
from plda_cli.core.conditional import Entries
from plda_cli.core.model import Model
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.answers import Attribution
from plda_cli.infer.fold_in import flat, table_of
from plda_cli.infer.matching import Documents


class ClassAnswers:
    """All chains vote on the class; topics are the first chain's."""

    def __init__(self, model: Model, given: bool) -> None:
        self._layout, self._given = model.layout, given
        self._classifier, self._topics = Classifier(model), model.topics
        self.width = 2 * model.layout.num_topics

    @cached_property
    def _table(self) -> foldin.Table:
        return table_of(self._topics)

    def topic_names(self, untransformed: bool = False) -> list[str]:
        if not untransformed:
            return self._layout.topic_names
        return [f"{kind}/{k}" for kind in ("own", "mixed") for k in range(self._layout.sizes[0])]

    def _classes(self, documents: Documents, entries: Entries) -> Floats:
        """With given labels, a document that has none may still be of any class."""
        allowed = None
        if self._given:
            allowed = np.zeros((len(documents), self._layout.latent), bool)
            allowed[row_of_each(documents.label_offsets), documents.labels] = True
            allowed[np.diff(documents.label_offsets) == 0] = True
        return self._classifier.probabilities(entries, allowed)

    def label_probabilities(self, documents: Documents) -> SparseRows:
        entries = Entries.of(documents.words, documents.word_offsets)
        return SparseRows.from_dense(self._classes(documents, entries))

    def label_shares(self, documents: Documents, probabilities: SparseRows | None = None) -> SparseRows:
        classes = self.label_probabilities(documents) if probabilities is None else probabilities
        return SparseRows(classes.offsets, classes.columns, classes.values, classes.width + 1)

    def topic_shares(self, documents: Documents, untransformed: bool = False) -> SparseRows:
        entries = Entries.of(documents.words, documents.word_offsets)
        classes = self._classes(documents, entries)
        return self._classifier.scorers[0].topic_shares(entries, classes, untransformed)

    def attribute(self, documents: Documents) -> Attribution:
        mixtures = flat(documents, self.topic_shares(documents))
        return Attribution(*foldin.attribute(self._table, *mixtures, self._layout.topic_groups))

    def complete(self, seen: Documents, unseen: Documents) -> Floats:
        return foldin.likelihoods(self._table, *flat(unseen, self.topic_shares(seen)))
