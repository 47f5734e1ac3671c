"""What the concentrations say before any sweep, and which topics are too small to count."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s
from plda_cli.core.layout import Layout
from plda_cli.train.problem import Problem
from plda_cli.train.settings import MAX_GROUP_TOPICS, Settings
from plda_cli.train.sizes import label_support, whole

DEFAULT_CONCENTRATION = 1.0
ROOM = 3.5  # a group's allowance, as a multiple of the topics that its process expects
FEWEST_TOKENS = 50  # fewer give no ten words worth reading, with a margin for the sweeps still to come
SMALLEST_PART = 0.01  # of the size of the topic that a typical token of the group is in


def chosen_concentrations(settings: Settings) -> tuple[float, float]:
    """Gamma for the labels, and for the latent class."""
    of_labels = settings.concentration or DEFAULT_CONCENTRATION
    return of_labels, settings.latent_concentration or of_labels


def concentrations(problem: Problem) -> Floats:
    """Gamma for each group."""
    return np.repeat(np.array(chosen_concentrations(problem.settings), float), [problem.layout.latent, 1])


def allowances(problem: Problem) -> Int64s:
    """How many topics each group may have on ordinary evidence. Beyond that it takes strong evidence.

    A Dirichlet process expects gamma log(1 + n / gamma) topics in n draws, here documents. That hardly
    tells hundreds from thousands, so at gamma 1 a label also gets no more than its text supports.
    """
    gamma = concentrations(problem)
    draws = np.maximum(np.append(problem.label_documents, problem.documents), 1)
    at_one = np.minimum(ROOM * np.log1p(draws), np.append(label_support(problem), np.inf))
    topics = at_one * gamma * np.log1p(draws / gamma) / np.log1p(draws)
    return whole(np.minimum(topics + 0.5, np.minimum(draws, MAX_GROUP_TOPICS)))


def with_starting_layout(problem: Problem) -> Problem:
    """Groups start at their allowance, unless the settings say otherwise."""
    settings, sizes = problem.settings, allowances(problem)
    if settings.topics_per_label is not None:
        sizes[:-1] = settings.topics_per_label
    if settings.latent_topics is not None:
        sizes[-1] = settings.latent_topics
    return replace(problem, layout=Layout(problem.layout.labels, sizes))


def group_sums(layout: Layout, per_topic: Floats | Int64s | Bools) -> Floats:
    return np.bincount(layout.topic_groups, per_topic, len(layout.sizes)).astype(np.float64)


def worth_keeping(layout: Layout, tokens: Floats, part: float = SMALLEST_PART, fewest: float = 0) -> Bools:
    """Drops topics under `fewest` tokens or `part` of their group's typical size; never its largest."""
    typical = group_sums(layout, tokens * tokens) / np.maximum(group_sums(layout, tokens), 1)
    kept = tokens >= np.maximum(max(fewest, FEWEST_TOKENS), part * typical)[layout.topic_groups]
    kept[np.lexsort((-tokens, layout.topic_groups))[layout.offsets[:-1][layout.sizes > 0]]] = True
    return kept


def well_fed(layout: Layout, tokens: Floats, least: float) -> Bools:
    """The largest topics of each group: as many as its tokens can give `least` each, and at least one."""
    groups = layout.topic_groups
    places = np.empty(len(tokens), np.int64)
    places[np.lexsort((-tokens, groups))] = np.arange(len(tokens)) - layout.offsets[groups]
    fed: Bools = places < np.maximum(group_sums(layout, tokens) // least, 1)[groups]
    return fed
