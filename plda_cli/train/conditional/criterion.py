"""The conditional likelihood, the sum of log p(class | words): calibration and the search of the grid."""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np

from plda_cli.core.arrays import Floats, Int32s, Int64s
from plda_cli.core.conditional import Calibration, log_softmax

# The calibration's slopes: of the log likelihood, the complement, the likeness and the class's log frequency.
# Their Gaussian priors say Bayes's rule, and matter when few documents are held out.
USUAL_SLOPES = np.array([1.0, 0.0, 0.0, 1.0])
SLOPE_PRECISIONS = np.array([0.1, 0.1, 1.0, 10.0])
OFFSET_PRECISION = 10.0  # a rare class has too few held-out documents for a free offset
LEAST_LAMBDA_GAIN = 8.0  # nats, for a move among many classes; smaller ones are noise, and harm the topics
SETTLED = 1e-5  # nats per document, far below what could change a decision
# These only bound loops that end by themselves within a few turns.
NEWTON_STEPS = 50
HALVINGS = 20
SEARCH_ROUNDS = 4
MOST_ASCENTS = 20


@dataclass(frozen=True, eq=False)
class GridSearch:
    chosen: Int64s  # each class's place in its grid
    surface: list[list[float]]
    height: float


@dataclass(frozen=True, eq=False)
class Criterion:
    """Evidence is documents by rows by classes, as `evidence_of` gives it."""

    classes: Int32s  # of the held-out documents
    log_frequencies: Floats  # of the classes
    only_likelihood: bool  # as in the paper
    _last_fit: list[Floats] = field(default_factory=list)  # the next starts from it, as it will be near

    @property
    def _least_gain(self) -> float:
        return 0 if self.only_likelihood or len(self.log_frequencies) == 2 else LEAST_LAMBDA_GAIN

    def height(self, logits: Floats) -> float:
        return float(log_softmax(logits)[np.arange(len(logits)), self.classes].sum())

    def calibrated(self, evidence: Floats) -> tuple[Calibration, float]:
        """The best calibration for evidence of one trial, and the criterion under it."""
        features = np.empty((len(USUAL_SLOPES), len(evidence), len(self.log_frequencies)))
        features[:-1], features[-1] = evidence.swapaxes(0, 1), self.log_frequencies
        features -= features.mean(axis=2, keepdims=True)
        slopes, shifts = self._last_fit[:] = self._fit(features)
        # Rounding hides last-bit differences between maths libraries.
        calibration = Calibration(slopes[:-1].round(5), (slopes[-1] * self.log_frequencies + shifts).round(5))
        return calibration, round(self.height(calibration.logits(evidence)[:, 0]), 3)

    def _fit(self, features: Floats) -> tuple[Floats, Floats]:
        """Newton's method, with the offsets' curvature taken as diagonal. No slope may fall below 0."""
        documents, classes = features.shape[1:]
        # As in Platt scaling, softened targets keep the slopes finite when every document is classed right.
        doubt = 1 / (documents + 2)
        targets = np.full((documents, classes), doubt / (classes - 1))
        targets[np.arange(documents), self.classes] = 1 - doubt

        def assess(slopes: Floats, shifts: Floats) -> tuple[float, Floats]:
            logs = log_softmax(np.einsum("f,fdc->dc", slopes, features) + shifts)
            penalty = (SLOPE_PRECISIONS * (slopes - USUAL_SLOPES) ** 2).sum()
            penalty += OFFSET_PRECISION * (shifts**2).sum()
            return float((targets * logs).sum() - penalty / 2), np.exp(logs)

        slopes, shifts = USUAL_SLOPES.copy(), np.zeros(classes)
        slopes[0] /= max(1, np.abs(features[0]).sum() / max(features[0].size, 1))
        slopes, shifts = self._last_fit or (slopes, shifts)
        may_move = np.array([True, *[not self.only_likelihood] * 3])
        value, shares = assess(slopes, shifts)
        for _ in range(NEWTON_STEPS):
            misses = targets - shares
            rise = np.einsum("fdc,dc->f", features, misses) - SLOPE_PRECISIONS * (slopes - USUAL_SLOPES)
            curvature = _covariance(features, shares) + np.diag(SLOPE_PRECISIONS)
            step = _bounded_step(curvature, rise, slopes, may_move & ((slopes > 0) | (rise > 0)))
            shift = (misses.sum(axis=0) - OFFSET_PRECISION * shifts) / (
                (shares * (1 - shares)).sum(axis=0) * classes / (classes - 1) + OFFSET_PRECISION
            )
            for size in 0.5 ** np.arange(HALVINGS):
                trial = np.maximum(slopes + size * step, 0), shifts + size * shift
                new_value, new_shares = assess(*trial)
                if new_value >= value:
                    break
            (slopes, shifts), gain, value, shares = trial, new_value - value, new_value, new_shares
            if gain <= SETTLED * documents:
                break
        return slopes, shifts

    def search(self, evidence: Floats, sizes: list[int], start: Int64s) -> GridSearch:
        """Row i of the evidence has each class at the i-th of its `sizes` values.

        The surface has a ridge along which all lambdas move together. Single moves stall on it, and so does
        a calibration that suits the present point, so the search is tried again from a step either way.
        """
        best = self._settle(evidence, sizes, start)
        for way in -1, 1:
            for _ in range(MOST_ASCENTS):
                found = self._settle(evidence, sizes, np.clip(best.chosen + way, 0, np.array(sizes) - 1))
                if found.height <= best.height + self._least_gain:
                    break
                best = found
        return best

    def _settle(self, evidence: Floats, sizes: list[int], start: Int64s) -> GridSearch:
        """The calibration and the grid take turns."""
        chosen, classes = start, np.arange(len(sizes))
        for _ in range(SEARCH_ROUNDS):
            at_chosen = np.concatenate([evidence[:, None, chosen, classes], evidence[:, -2:]], axis=1)
            logits = self.calibrated(at_chosen)[0].logits(evidence)
            found = (self._every_pair if len(sizes) == 2 else self._ascend)(logits, sizes, chosen)
            if np.array_equal(found.chosen, chosen):
                break
            chosen = found.chosen
        return found

    def _every_pair(self, logits: Floats, sizes: list[int], start: Int64s) -> GridSearch:
        signs = np.where(self.classes == 0, -1.0, 1.0)[:, None]
        first, second = signs * logits[:, : sizes[0], 0], signs * logits[:, : sizes[1], 1]
        surface = np.array([-np.logaddexp(0, row[:, None] - second).sum(axis=0) for row in first.T]).round(3)
        best = (
            tuple(start)
            if surface[tuple(start)] == surface.max()
            else divmod(int(surface.argmax()), sizes[1])
        )
        return GridSearch(np.array(best), surface.tolist(), float(surface[best]))

    def _ascend(self, logits: Floats, sizes: list[int], start: Int64s) -> GridSearch:
        """Coordinate ascent. Only one term of each document's normaliser changes at a time."""
        chosen, classes = start.copy(), np.arange(len(sizes))
        logits = np.subtract(logits.T, logits.max(axis=(1, 2)), order="C")
        terms = np.exp(logits)
        own = np.array([logits[label][:, self.classes == label].sum(axis=1) for label in classes])
        for turn in range(MOST_ASCENTS + 1):
            before, surface = chosen.copy(), []
            later = np.cumsum(terms[classes, chosen][::-1], axis=0)[::-1]
            earlier = np.full(logits.shape[2], np.finfo(float).tiny)
            for label, size in enumerate(sizes):
                others = earlier + (later[label + 1] if label + 1 < len(sizes) else 0)
                heights = own[classes, chosen].sum() - own[label, chosen[label]] + own[label, :size]
                heights = (heights - np.log(others + terms[label, :size]).sum(axis=1)).round(3)
                if heights.max() > heights[chosen[label]] + self._least_gain and turn < MOST_ASCENTS:
                    chosen[label] = heights.argmax()
                earlier = earlier + terms[label, chosen[label]]
                surface.append(heights.tolist())
            if np.array_equal(before, chosen):
                break
        return GridSearch(chosen, surface, surface[-1][chosen[-1]])


def _covariance(features: Floats, shares: Floats) -> Floats:
    """Of the features over the classes, weighted by their shares, and summed over the documents."""
    weighted = features * shares
    means = np.einsum("fdc->fd", weighted)
    products = np.zeros((len(features), len(features)))
    for first, second in combinations_with_replacement(range(len(features)), 2):
        products[first, second] = products[second, first] = np.einsum(
            "dc,dc", weighted[first], features[second]
        )
    covariance: Floats = products - np.einsum("fd,gd->fg", means, means)
    return covariance


def _bounded_step(curvature: Floats, rise: Floats, slopes: Floats, free: np.ndarray) -> Floats:
    """Newton's step. A slope that is not free, or would leave 0 downward, stays."""
    while True:
        step = np.zeros(len(slopes))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], rise[free])
        if not (blocked := (slopes == 0) & (step < 0)).any():
            return step
        free = free & ~blocked
