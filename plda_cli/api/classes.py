"""One class for each kind of model."""

import os
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from plda_cli.api.calls import messages
from plda_cli.api.estimator import Path, Rows, TopicModel
from plda_cli.api.fitted import Fitted
from plda_cli.api.inputs import Given
from plda_cli.api.parameters import parameters_of
from plda_cli.api.targets import LISTS
from plda_cli.core.arrays import Floats
from plda_cli.core.corpus import Corpus
from plda_cli.core.kinds import KINDS
from plda_cli.core.log import log
from plda_cli.core.rows import stacked
from plda_cli.core.rules import Whole
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.model import read_model
from plda_cli.infer.predictions import has_probabilities, label_scores, predicted_labels
from plda_cli.infer.question import Question
from plda_cli.infer.stream import Inference


class LabelModel(TopicModel):
    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted: the columns of `predict_proba`."""
        return self._fitted.classes.values

    def predict_proba(self, X: Any) -> Floats:
        """Documents by `classes_`: the probability that the document has the label.

        A row is all 0 if the model knows no word of the document.
        """
        if not has_probabilities(self._model):
            with messages(self.verbose):
                log.warning("this model has no suggester, so these are the labels' shares, not probabilities")
        return self._fitted.classes.dense(self._scores(X, Question(predict=True)))

    def predict(self, X: Any, *, min_probability: float | None = None) -> Any:
        """The labels that the model decides on, in the form of y: one each, lists, or a matrix of 0 and 1."""
        question = Question(predict=True, min_probability=min_probability)
        chosen = predicted_labels(self._model, self._scores(X, question), question.min_probability)
        return self._fitted.classes.as_given(chosen, min_probability is not None)

    def similar_labels(self, top: int = 20) -> Rows:
        """The rows of `plda topics --similar-labels`: likely synonyms."""
        from plda_cli.present.comparisons import similar_label_rows

        return similar_label_rows(self._model, Whole(1).checked("top", top))

    def __sklearn_tags__(self) -> Any:
        """scikit-learn refuses lists of labels for a classifier, so this is one only once y has shown it."""
        from sklearn.utils import ClassifierTags

        tags, classifies = super().__sklearn_tags__(), KINDS[self.kind].classifies
        tags.classifier_tags = ClassifierTags(poor_score=True)
        if classifies or (self.__sklearn_is_fitted__() and self._fitted.classes.form != LISTS):
            tags.estimator_type = "classifier"
        return tags

    def _scores(self, X: Any, question: Question) -> SparseRows:
        def scores(inference: Inference, batches: Iterable[Corpus], _: Question) -> SparseRows:
            parts = inference.map(lambda part: label_scores(inference.answers, part.documents), batches)
            return stacked(list(parts), inference.model.layout.latent)

        return self._answer(Given.of(X), None, question, scores)


class PLDA(LabelModel, kind="plda"):
    """Partially labelled LDA: some topics for each label, and some that all documents share."""


class PLDP(LabelModel, kind="pldp"):
    """The partially labelled Dirichlet process, which searches for each label's number of topics."""


class ConditionalLDA(LabelModel, kind="conditional"):
    """LDA trained to tell classes apart, for documents with one label each."""


class LabeledLDA(LabelModel, kind="labeled-lda"):
    """One topic for each label, and none that is shared."""


class LDA(TopicModel, kind="lda"):
    """Topics of unlabelled text. It ignores y."""


_CLASSES = {each.kind: each for each in (PLDA, PLDP, ConditionalLDA, LabeledLDA, LDA)}


def load(path: Path) -> Any:
    """Opens a model that `plda train` or `save` wrote, as a fitted instance of its class."""
    model = read_model(os.fspath(path))
    estimator = _CLASSES[model.kind](**parameters_of(model.kind, model.settings))
    estimator._state = Fitted(model)
    return estimator
