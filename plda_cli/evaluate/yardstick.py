"""Puts several models on one footing: the words that all of them know."""

from dataclasses import replace

import numpy as np

from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model
from plda_cli.core.ranking import rows_of
from plda_cli.infer.matching import Matcher


def on_shared_words(models: list[Model]) -> list[Model]:
    """Each topic becomes a distribution over the shared words, so that none spends on words not scored."""
    if len(models) == 1 or len({model.stemmer for model in models}) > 1:
        return models
    shared = set(models[0].vocabulary).intersection(*(model.vocabulary for model in models[1:]))
    if not shared:
        raise PldaError("the models have no word in common, so they cannot be compared")
    if any(len(model.vocabulary) > len(shared) for model in models):
        log.info(f"scoring on the {counted(len(shared), 'word')} that all the models know")
    return [model if len(model.vocabulary) == len(shared) else _restricted(model, shared) for model in models]


def known_to_all(corpus: Corpus, matchers: list[Matcher]) -> Corpus:
    """The documents without the tokens that some model does not know."""
    known = np.all([matcher.word_numbers(corpus.vocabulary) >= 0 for matcher in matchers], axis=0)
    return corpus if known.all() else corpus.keeping_tokens(known[corpus.words])


def _restricted(model: Model, words: set[str]) -> Model:
    rows = np.flatnonzero([word in words for word in model.vocabulary])
    first, *more = (
        replace(chain, counts=rows_of(chain.counts, rows)) for chain in (model.topics, *model.more_chains)
    )
    return replace(
        model,
        topics=first,
        more_chains=tuple(more),
        vocabulary=[model.vocabulary[row] for row in rows],
        shown_words=[model.shown_words[row] for row in rows],
        word_counts=model.word_counts[rows],
        word_documents=None if model.word_documents is None else model.word_documents[rows],
        label_words=model.label_words and rows_of(model.label_words, rows),
    )
