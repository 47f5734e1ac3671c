"""What a model says of its topics and labels besides their counts: phrases, and likely synonyms."""

from dataclasses import replace

from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.train.describe.phrases import phrases_of
from plda_cli.train.describe.sample import shared_sample
from plda_cli.train.describe.synonyms import similar_labels
from plda_cli.train.problem import Problem


def described(model: Model, problem: Problem, carried: Corpus, unstemmed: Corpus | None = None) -> Model:
    """`carried` is the problem's corpus with the labels that its documents carry, not those they may use."""
    sample = shared_sample(model, problem, carried, unstemmed)
    if problem.cluster.rank:  # only the first has the counts, and writes the model
        return model
    phrases = phrases_of(model, sample, problem.threads)
    return replace(
        model,
        topics=replace(model.topics, phrases=phrases),
        similar_labels=similar_labels(sample.carried, model.layout.latent),
    )
