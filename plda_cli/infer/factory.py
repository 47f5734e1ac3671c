"""Picks the way of answering that fits a model."""

from plda_cli.core.log import log
from plda_cli.core.model import Model
from plda_cli.infer.answers import Answers
from plda_cli.infer.fold_in import FoldIn
from plda_cli.infer.matching import Matcher
from plda_cli.text.stem import stems_of


def answers_for(model: Model, given: bool, ranked: int = 0) -> Answers:
    """With `given`, a document may use only its own labels, if it has any, and the latent class.

    Otherwise a model with no suggester ranks at least `ranked` labels, if it has so many.
    """
    if model.kind == "conditional":
        from plda_cli.infer.conditional import ClassAnswers

        return ClassAnswers(model, given)
    return FoldIn(model.topics, given, model, ranked)


def matcher_for(model: Model) -> Matcher:
    if model.stemmer and stems_of(model.shown_words, model.stemmer) != model.vocabulary:
        log.warning(
            "the installed PyStemmer stems some words otherwise than the one that trained this model,"
            " so they will count as unknown; install that version, or train again"
        )
    features = model.suggester.features if model.suggester else None
    return Matcher(model.vocabulary, model.layout.labels, model.stemmer, features)
