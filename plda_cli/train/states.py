"""Between our models and MALLET's states."""

from dataclasses import replace

from plda_cli.core.cluster import Cluster
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT, Model, Topics
from plda_cli.core.sample import Sample
from plda_cli.core.threads import Threads
from plda_cli.formats.mallet.state import write_state
from plda_cli.train.fit import Trained, model_of
from plda_cli.train.prepare import prepare
from plda_cli.train.settings import Settings
from plda_cli.train.shares import drawn_topics


def write_trained_state(trained: Trained, path: str) -> None:
    """Topics are numbered in the model's order, and a stem is written as its commonest word."""
    model = trained.model
    topics = trained.sampler.token_topics()
    corpus = replace(trained.sampler.problem.corpus, vocabulary=model.shown_words)
    topics = drawn_topics(trained.sampler, model.topics) if topics is None else topics
    write_state(Sample(corpus, topics, model.topics.alpha, model.topics.beta), path)


def topics_of(sample: Sample, layout: Layout) -> Topics:
    counts = replace(sample.word_topics, values=sample.word_topics.values * COUNT_UNIT)
    return Topics(layout, counts, sample.alpha, sample.beta)


def lda_model_of(state: Sample) -> Model:
    settings = Settings(kind="lda", method="gibbs", num_topics=len(state.alpha), num_iterations=0)
    prepared = prepare(state.corpus, settings, Threads(1), Cluster())
    return model_of(prepared, [topics_of(state, prepared.problem.layout)], [])
