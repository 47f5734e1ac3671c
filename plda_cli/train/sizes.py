"""How many topics each label and the latent class begin with."""

import numpy as np

from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted
from plda_cli.core.parameters import spelled
from plda_cli.train.problem import Problem
from plda_cli.train.settings import DEFAULT_CONDITIONAL_TOPICS, DEFAULT_LDA_TOPICS, MAX_TOPICS

TOPICS_PER_LABEL, LATENT_TOPICS = 4, 8


def starting_layout(problem: Problem) -> Layout:
    """`problem` is whole but for its layout, which has one topic in each group that will have any."""
    settings, labels = problem.settings, problem.layout.labels
    per_label, latent = settings.topics_per_label or TOPICS_PER_LABEL, settings.latent_topics
    if settings.abilities.one_topic_each:
        per_label, latent = 1, 0
    elif settings.abilities.classifies:
        latent = per_label = settings.topics_per_label or DEFAULT_CONDITIONAL_TOPICS
    elif not settings.abilities.uses_labels:
        latent = settings.num_topics or DEFAULT_LDA_TOPICS
    elif latent is None:
        latent = LATENT_TOPICS
    sizes = [*(settings.label_topics.get(label, per_label) for label in labels), latent]
    if sum(sizes) > MAX_TOPICS:
        raise PldaError(
            f"{counted(len(labels), 'label')} would have {sum(sizes):,} topics, and the limit is"
            f" {MAX_TOPICS:,}; lower {spelled('topics_per_label')} or raise {spelled('min_label_freq')}"
        )
    return Layout(labels, np.array(sizes, np.int64))
