"""Training that starts from an earlier model's topics, and keeps their numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli.core.arrays import Int32s, offsets_of, row_of_each
from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.parameters import spelled
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.problem import Problem
from plda_cli.train.settings import ABOUT, Settings, refuse_unless
from plda_cli.train.sizes import Earlier, given_sizes

# These say how one run went about its work, not what the model is, so an update does not inherit them.
OF_ONE_RUN = {"method", "num_iterations", "cvb0_start", "chains", "suggester", "random_seed"}
MOST_NAMED = 5  # labels in a message


def settings_for_update(model: Model, given: dict[str, Any]) -> Settings:
    """What is not given is as the model was trained."""
    _refuse_other_kind(model, given.get("kind", model.kind))
    inherited = {
        name: value
        for name, value in model.settings.items()
        if name in ABOUT and name not in OF_ONE_RUN and ABOUT[name].help and model.kind in ABOUT[name].kinds
    }
    inherited |= {"kind": model.kind, "stem": model.stemmer}
    settings = Settings(**inherited | given)
    _check(settings, model)
    return settings


def _refuse_other_kind(model: Model, kind: str) -> None:
    refuse_unless(model.kind, "input_model", (name for name, can in KINDS.items() if not can.classifies))
    if kind != model.kind:
        raise UsageError(
            f"{spelled('input_model')} is of type {model.kind}, so leave out {spelled('kind', kind)}"
        )


def _check(settings: Settings, model: Model) -> None:
    _refuse_other_kind(model, settings.kind)
    if settings.stem != model.stemmer:
        has = spelled("stem", model.stemmer) if model.stemmer else f"no {spelled('stem')}"
        raise UsageError(f"{spelled('input_model')} was trained with {has}, and an update must be too")
    if settings.cvb0_start:
        raise UsageError(f"{spelled('input_model')} is the start, so leave out {spelled('cvb0_start')}")


def starting_from(model: Model, problem: Problem) -> Problem:
    """The model's groups keep their topics. Those of new labels, and any more asked for, start empty."""
    _check(problem.settings, model)
    old, labels = model.layout, problem.layout.labels
    groups = numbers_of(old.group_names, numbered(problem.layout.group_names))
    layout = _layout(old, groups, problem)
    old_groups = old.topic_groups
    places = np.arange(old.num_topics) - old.offsets[old_groups]
    topics = np.where(groups[old_groups] < 0, -1, layout.offsets[groups[old_groups]] + places).astype(
        np.int32
    )
    words = numbers_of(model.vocabulary, numbered(problem.corpus.vocabulary))
    alpha = np.full(layout.num_topics, priors.START_ALPHA)
    alpha[topics[topics >= 0]] = model.topics.alpha[topics >= 0]
    counts = _renumbered(model.topics.counts, words, topics, problem.vocabulary_size, layout.num_topics)

    if gone := [label for label, group in zip(old.labels, groups, strict=False) if group < 0]:
        names = ", ".join(map(repr, gone[:MOST_NAMED]))
        log.warning(f"left out {counted(len(gone), 'label')} of the model that no document has now: {names}")
    if problem.documents < model.documents:
        log.warning(
            f"the model was trained on {counted(model.documents, 'document')}, and the update has only"
            f" {problem.documents:,}. It forgets those that are left out, so give the old ones with the new"
        )
    log.info(
        f"updating {counted(int((topics >= 0).sum()), 'topic')},"
        f" with {counted(problem.vocabulary_size - int((words >= 0).sum()), 'new word')}"
        f" and {counted(len(labels) - len(old.labels) + len(gone), 'new label')}"
    )
    origin = Earlier(layout, counts, alpha, model.topics.beta, old_groups=groups[groups >= 0])
    return replace(problem, layout=layout, origin=origin)


def _layout(old: Layout, groups: Int32s, problem: Problem) -> Layout:
    """`groups` are the old groups' numbers in the problem, or -1."""
    settings, layout = problem.settings, problem.layout
    groups, old_sizes = groups[groups >= 0], old.sizes[groups >= 0]
    given = given_sizes(settings, layout.labels)[groups]
    wanted = old_sizes if settings.abilities.grows else np.where(given < 0, old_sizes, given)
    if not settings.abilities.uses_labels and settings.num_topics is None:
        wanted = old_sizes
    if (shrinks := wanted < old_sizes).any():
        at = shrinks.argmax()
        raise UsageError(
            f"{layout.group_names[groups[at]]!r} has {counted(old_sizes[at], 'topic')} in"
            f" {spelled('input_model')}, and an update cannot leave it {wanted[at]}; leave out that size"
        )
    sizes = layout.sizes.copy()
    sizes[groups] = wanted
    return Layout(layout.labels, sizes)


def _renumbered(counts: SparseRows, words: Int32s, topics: Int32s, height: int, width: int) -> SparseRows:
    """Moves each count to its word's and topic's new numbers, and drops it if either is -1."""
    rows, columns = words[row_of_each(counts.offsets)], topics[counts.columns]
    kept = np.flatnonzero((rows >= 0) & (columns >= 0))
    kept = kept[np.argsort(rows[kept].astype(np.int64) * width + columns[kept], kind="stable")]
    offsets = offsets_of(np.bincount(rows[kept], minlength=height))
    return SparseRows(offsets, columns[kept], counts.values[kept], width)
