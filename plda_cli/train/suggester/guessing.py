"""Learns from the documents that have no label, once it has told which of them are about something else."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, offsets_of
from plda_cli.core.ranking import rows_of
from plda_cli.core.rows import stacked
from plda_cli.core.suggester import Weights
from plda_cli.infer.agreement import label_sets
from plda_cli.infer.predictions import chosen_labels
from plda_cli.infer.suggestions import SCORE, by_label, combined
from plda_cli.train.lots import even_lots
from plda_cli.train.suggester.study import Study, Verdict
from plda_cli.train.suggester.weights import Lesson

WORTH_LEARNING = 0.25  # unlabelled documents for each labelled one; fewer change no ranking
FEWEST_COMPARED = 10  # labelled documents, which show how one that has a label scores


def learn_from_unlabelled(study: Study, verdict: Verdict, strangers: Bools) -> tuple[Study, Verdict]:
    """One round of learning from its own guesses, if held-out documents gain by it. More add nothing."""
    sample = study.sample
    rows = np.flatnonzero(~sample.known & ~strangers)
    if strangers.any():
        # As large a share of them as of the others is taken as known, to get the chance of no label right.
        rate = sample.known.sum() / (sample.known.sum() + len(rows))
        study = study.with_sample(replace(sample, known=sample.known | _spread(strangers, rate)))
        verdict = study.judge(study.lessons)
    if len(rows) < WORTH_LEARNING * sample.known.sum():
        return study, verdict
    folds = zip(study.lessons, verdict.weights, strict=True)
    taught = study.judge([_with_guesses(study, lesson, weights, verdict, rows) for lesson, weights in folds])
    return study, taught if taught.r_precision >= verdict.r_precision else verdict


def _spread(flags: Bools, rate: float) -> Bools:
    return flags & (even_lots(np.cumsum(flags) - 1) < rate)


def _with_guesses(study: Study, lesson: Lesson, weights: Weights, verdict: Verdict, rows: Int64s) -> Lesson:
    """A fold learns only from its own guesses, so that its held-out documents stay unseen."""
    found = study.candidates_of(weights, rows)
    probabilities = by_label(found, combined(found, verdict.combiner), study.width)
    guesses = chosen_labels(probabilities, verdict.cuts[probabilities.columns], True)
    chosen, places = lesson.chosen.copy(), np.arange(len(lesson.chosen))
    chosen[rows], places[rows] = True, len(places) + np.arange(len(rows))
    return Lesson(chosen, rows_of(stacked([lesson.labels, guesses], study.width), places))


def strangers_in(study: Study, weights: list[Weights], comparable: Bools) -> Bools:
    """The unlabelled documents that more likely than not have none of the labels.

    The others score as `comparable` labelled ones do when held out, so these show as an excess of low scores.
    """
    sample, none = study.sample, np.zeros(len(study.sample.known), bool)
    has_label = np.diff(sample.labels.offsets) > 0
    labelled = has_label & comparable
    if labelled.sum() < FEWEST_COMPARED:
        return none
    as_one = label_sets(np.zeros(has_label.sum(), np.int32), offsets_of(has_label), study.width)
    likeness = _held_out_best(study, study.fit([Lesson(~fold, as_one) for fold in study.folds]), labelled)
    fit = _held_out_best(study, weights, labelled)
    scores = likeness + fit
    usual, others = np.sort(scores[labelled]), np.sort(scores[~sample.known])
    alike = 2 * (np.count_nonzero(others >= usual[len(usual) // 2]) + 1)
    alike_below = alike * (np.searchsorted(usual, others, "right") + 0.5) / len(usual)
    gains = np.arange(1, len(others) + 1) - 2 * alike_below
    last = int(gains.argmax())
    # More than the standard error of the gain, most of which comes from having few labelled documents.
    if gains[last] <= 3 * np.sqrt(alike_below[last] * (0.25 + alike / len(usual))):
        return none
    # The labelled documents may just be of another time or source, so count only those that fit no label too.
    misfits = 2 * int(np.count_nonzero(fit[~sample.known] < 0)) - len(others)
    bar = np.append(others, np.inf)[max(min(last + 1, misfits), 0)]
    return np.asarray(~sample.known & (scores < bar) & (fit < 0))


def _held_out_best(study: Study, weights: list[Weights], usual: Bools) -> Floats:
    """Each document's highest score, as its distance from the median of the `usual` ones in their spreads."""
    scores = np.zeros(len(usual))
    for fold, own in zip(study.folds, weights, strict=False):
        found = study.candidates_of(own, np.flatnonzero(fold))
        if len(found.labels):
            scores[fold] = np.maximum.reduceat(found.signals[:, SCORE], found.offsets[:-1])
    low, middle, high = np.sort(scores[usual])[usual.sum() * np.arange(1, 4) // 4]
    return np.asarray((scores - middle) / max(high - low, 1e-3))
