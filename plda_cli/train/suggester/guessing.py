"""Learns from the documents that have no label, and tells which of them are about something else."""

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, row_of_each
from plda_cli.core.ranking import kept_entries, rows_of
from plda_cli.core.rows import stacked
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Weights
from plda_cli.infer.predictions import chosen_labels
from plda_cli.infer.suggestions import SCORE, Candidates, by_label, combined
from plda_cli.train.suggester.study import Study, Verdict
from plda_cli.train.suggester.weights import Lesson

ROUNDS = 3
WORTH_LEARNING = 0.5  # unlabelled documents for each labelled one; fewer change no ranking
SURE_FROM = 0.5
KEEP = 1.0


def best_scores(found: Candidates) -> Floats:
    return np.maximum.reduceat(found.signals[:, SCORE], found.offsets[:-1]).astype(float) if len(found.labels) else np.full(len(found.offsets) - 1, -np.inf)


def least_score(study: Study, weights: list[Weights]) -> float:
    """The best score below which an unlabelled document is more likely than not about none of the labels.

    Those about some label score as held-out labelled documents do, so the rest show as an excess of low scores.
    """
    sample, scores = study.sample, np.zeros(len(study.sample.known))
    for fold, own in zip(study.folds, weights, strict=False):
        scores[fold] = best_scores(study.candidates_of(own, np.flatnonzero(fold)))
    labelled = np.sort(scores[sample.typical & (np.diff(sample.labels.offsets) > 0)])
    others = np.sort(scores[~sample.known])
    if not len(labelled) or not len(others):
        return -np.inf
    alike = 2 * (np.count_nonzero(others >= labelled[len(labelled) // 2]) + 1)
    alike_below = alike * np.searchsorted(labelled, others, "right") / len(labelled)
    gains = np.arange(1, len(others) + 1) - 2 * alike_below
    last = int(gains.argmax())
    if gains[last] <= np.sqrt(4 * alike_below[last] + (alike**2 / len(labelled)) ** 1):
        return -np.inf
    return float(others[last])


def self_taught(study: Study, weights: list[Weights], verdict: Verdict, rows: Int64s, log=None) -> tuple[list[Weights], Verdict]:
    """Each fold learns from its own guesses for these rows, so that its held-out documents stay unseen."""
    for _ in range(ROUNDS):
        lessons = [_with_guesses(study, *each, verdict, rows) for each in zip(study.lessons, weights, strict=True)]
        weights = study.fit(lessons)
        verdict = study.judge(weights)
        log(weights, verdict)
    return weights, verdict


def _with_guesses(study: Study, lesson: Lesson, weights: Weights, verdict: Verdict, rows: Int64s) -> Lesson:
    found = study.candidates_of(weights, rows)
    probabilities = by_label(found, combined(found, verdict.combiner), study.width)
    guesses = pick(probabilities, verdict)
    chosen, places = lesson.chosen.copy(), np.arange(len(lesson.chosen))
    chosen[rows], places[rows] = np.diff(guesses.offsets) > 0, len(places) + np.arange(len(rows))
    return Lesson(chosen, rows_of(stacked([lesson.labels, guesses], study.width), places))
