"""A trained conditional model as a classifier."""

from typing import Any

import numpy as np

from plda_cli.core.arrays import Bools, Floats
from plda_cli.core.conditional import Calibration, ClassScorer, Entries, evidence_of, log_softmax
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Model, Topics

LEAST_LOG = -700.0  # no allowed class gets a probability of exactly 0
PRIOR_RANGE = 1e-7, 1e7  # within it, the kernels' single floats neither vanish nor overflow
LARGEST = 1e12  # far above any fitted number, and far below an overflow


class Classifier:
    """Reads the model's details, which came from a file, and checks all that the kernels rely on."""

    def __init__(self, model: Model) -> None:
        details, classes = model.topics.details, len(model.layout.labels)
        _require(classes >= 2, "labels")
        self._lambdas = _numbers(details, "lambda", (classes,), 0, 1)
        calibration = details.get("calibration")
        match calibration:
            case {"slopes": [likelihood, complement], **rest}:  # format 1 does not weigh the likeness
                calibration = {**rest, "slopes": [likelihood, complement, 0]}
        self._calibration = Calibration(
            _numbers(calibration, "slopes", (3,), 0, LARGEST),
            _numbers(calibration, "offsets", (classes,), -LARGEST, LARGEST),
        )
        self._token_scale = None
        if details.get("token_scale") is not None:
            self._token_scale = float(_numbers(details, "token_scale", (), 1 / LARGEST, LARGEST))
        self.scorers = [self._scorer(topics) for topics in (model.topics, *model.more_chains)]

    def _scorer(self, topics: Topics) -> ClassScorer:
        sizes = topics.layout.sizes
        _require(bool((sizes == sizes[0]).all()), "topic numbers")
        _require(
            all(PRIOR_RANGE[0] <= each <= PRIOR_RANGE[1] for each in (topics.alpha[0], topics.beta)), "priors"
        )
        transform = None
        if topics.details.get("transform") is not None:
            shape = len(self._lambdas), topics.layout.num_topics, 2 * int(sizes[0])
            transform = _numbers(topics.details, "transform", shape, 0, 1)
            _require(np.allclose(transform.sum(axis=1), 1, atol=1e-3), "transform")
        return ClassScorer.of(topics, self._lambdas, transform)

    def probabilities(self, entries: Entries, allowed: Bools | None = None) -> Floats:
        """p(class | words), documents by classes, among those allowed. All 0 if there is no token."""
        weighted = entries.weighted(self._token_scale)
        scores = sum((scorer.scores(weighted) for scorer in self.scorers), np.zeros(1)) / len(self.scorers)
        logits = self._calibration.logits(evidence_of(scores, weighted))[:, 0]
        if allowed is None:
            allowed = np.ones(logits.shape, bool)
        shares = np.exp(np.maximum(log_softmax(np.where(allowed, logits, -np.inf)), LEAST_LOG))
        result: Floats = shares * allowed * (entries.lengths > 0)[:, None]
        return result


def _require(condition: bool, part: str) -> None:
    if not condition:
        raise PldaError(f"the conditional model is damaged or was altered (bad {part}); train it again")


def _numbers(record: Any, name: str, shape: tuple[int, ...], least: float, most: float) -> Floats:
    try:
        values = np.array(record[name], np.float64)
    except (KeyError, TypeError, ValueError, OverflowError):
        values = np.array(np.nan)
    _require(values.shape == shape and bool(((least <= values) & (values <= most)).all()), name)
    return values
