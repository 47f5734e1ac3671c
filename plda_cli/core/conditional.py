"""What training and inference of conditional LDA share: token weights, class scores and their calibration."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import conditional_score
from plda_cli.core.arrays import Floats, Int32s, Int64s, row_of_each, take_rows
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.sparse import SparseRows

Singles = NDArray[np.float32]

BLOCK = 8  # the kernels take classes in blocks of this many
PASSES = 6  # of EM for a document's topic shares, after which they hardly move
LEAST_CLASS_SHARE = 1e-5  # a less likely class is left out of a document's topic shares


@dataclass(frozen=True, eq=False)
class Entries:
    """Each document's distinct words. A word stands for `repeats` tokens of `weights` each."""

    offsets: Int64s
    words: Int32s
    repeats: Int32s
    weights: Singles

    @classmethod
    def of(cls, words: Int32s, offsets: Int64s, documents: Int64s | None = None) -> "Entries":
        if documents is None:
            documents = np.arange(len(offsets) - 1)
        found = conditional_score.count_entries(words, offsets, documents, int(words.max(initial=0)) + 1)
        return cls(*found, np.ones(len(found[1]), np.float32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> Singles:
        return self.weights * self.repeats.astype(np.float32)

    @cached_property
    def lengths(self) -> Floats:
        return self._by_document(self.tokens)

    def _by_document(self, values: Singles) -> Floats:
        sums = np.zeros(len(self))
        filled = np.diff(self.offsets) > 0
        sums[filled] = np.add.reduceat(values, self.offsets[:-1][filled], dtype=np.float64)
        return sums

    def weighted(self, scale: float | None) -> "Entries":
        """Each word once, with weight 1 + log(count), and each document scaled to Euclidean length `scale`.

        None leaves the tokens as they are.
        """
        if scale is None:
            return self
        damped = (1 + np.log(np.arange(1, self.repeats.max(initial=0) + 1))).astype(np.float32)
        weights = damped[self.repeats - 1]
        factors = scale / np.sqrt(np.maximum(self._by_document(weights * weights), 1))
        weights *= np.repeat(factors.astype(np.float32), np.diff(self.offsets))
        return replace(self, repeats=np.ones_like(self.repeats), weights=weights)

    def select(self, documents: Int64s) -> "Entries":
        words, offsets = take_rows(self.words, self.offsets, documents)
        repeats, weights = (
            take_rows(part, self.offsets, documents)[0] for part in (self.repeats, self.weights)
        )
        return Entries(offsets, words, repeats, weights)


@dataclass(frozen=True, eq=False)
class ClassScorer:
    """One chain's model of each class's words."""

    table: conditional_score.ClassTable
    alpha: float
    beta: float
    lambdas: Floats  # for each class, or several trials by classes
    transform: Floats | None = None  # classes by topics by components; it takes the place of lambda

    @classmethod
    def of(cls, topics: Topics, lambdas: Floats, transform: Floats | None = None) -> "ClassScorer":
        table = conditional_score.ClassTable(
            topics.counts, COUNT_UNIT, len(lambdas), int(topics.layout.sizes[0])
        )
        return cls(table, float(topics.alpha[0]), topics.beta, lambdas, transform)

    def padded(self, by_class: Floats) -> Singles:
        """With the last axis filled up to whole blocks."""
        classes = np.minimum(np.arange(self.table.stride), self.table.classes - 1)
        return np.ascontiguousarray(by_class[..., classes], np.float32)

    @cached_property
    def _blocked_transform(self) -> Singles | None:
        if self.transform is None:
            return None
        padded = self.padded(np.moveaxis(self.transform, 0, -1))
        blocks = padded.reshape(*padded.shape[:2], -1, BLOCK).swapaxes(1, 2)
        return np.ascontiguousarray(blocks).reshape(len(blocks), -1, BLOCK)

    def slopes(self, reader: conditional_score.ClassReader, factors: Floats) -> Floats:
        """By the transform, of the sum of the log likelihoods times `factors`, documents by classes."""
        found = reader.slopes(self.padded(factors))
        blocks = found.reshape(len(found), -1, 2 * self.table.topics, BLOCK).transpose(1, 3, 0, 2)
        return blocks.reshape(-1, *blocks.shape[2:])[: self.table.classes].astype(np.float64)

    def reader(self, entries: Entries, *own_counts: Any) -> conditional_score.ClassReader:
        lambdas = self.padded(np.atleast_2d(self.lambdas))
        return conditional_score.ClassReader(
            self.table, entries, self.alpha, self.beta, lambdas, self._blocked_transform, *own_counts
        )

    def scores(self, entries: Entries, *own_counts: Any) -> Floats:
        """Documents by rows by classes: log p(words | class) for each trial, the complement, the likeness."""
        return self.reader(entries, *own_counts).scores()[..., : self.table.classes].astype(np.float64)

    def topic_shares(self, entries: Entries, classes: Floats, untransformed: bool = False) -> SparseRows:
        """T theta, or theta, averaged over the classes with these weights, documents by classes."""
        count, topics = self.table.classes, self.table.topics
        classes = classes * (classes >= LEAST_CLASS_SHARE * classes.max(axis=1, keepdims=True))
        wanted = (
            (self.padded(classes) > 0).reshape(len(entries), self.table.stride // BLOCK, BLOCK).any(axis=2)
        )
        at_once = replace(entries, repeats=np.ones_like(entries.repeats), weights=entries.tokens)
        found = self.reader(at_once).components(np.asarray(wanted, np.uint8), PASSES)
        theta = found.swapaxes(2, 3).reshape(len(entries), self.table.stride, 2 * topics)[:, :count]
        theta = theta * (classes / theta.sum(axis=2))[..., None]
        if untransformed:
            shares = theta.sum(axis=1)
        elif self.transform is not None:
            shares = np.einsum("ctj,dcj->dt", self.transform, theta)
        else:
            shared = theta[..., topics:] * self.lambdas[:, None]
            own = theta[..., :topics] + theta[..., topics:] * (1 - self.lambdas[:, None])
            shares = np.hstack([own.reshape(len(entries), count * topics), shared.sum(axis=1)])
        return normalised_rows(shares)


def normalised_rows(weights: Floats) -> SparseRows:
    rows = SparseRows.from_dense(weights)
    return replace(rows, values=rows.values / weights.sum(axis=1)[row_of_each(rows.offsets)])


def noise_of(entries: Entries) -> Floats:
    """That of a sum over a document's tokens grows with the root of their number."""
    return np.sqrt(np.maximum(entries.lengths, 1))[:, None]


def evidence_of(scores: Floats, entries: Entries) -> Floats:
    """Scores as the calibration takes them. The likeness, a cosine, needs no scaling."""
    return np.concatenate([scores[:, :-1] / noise_of(entries)[:, None], scores[:, -1:]], axis=1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The logit of a class is linear in its kinds of evidence."""

    slopes: Floats  # of the log likelihood, the complement and the likeness
    offsets: Floats  # of each class, its frequency included

    def logits(self, evidence: Floats) -> Floats:
        """Documents by trials by classes."""
        logits: Floats = self.slopes[0] * evidence[:, :-2]
        logits += self.slopes[1] * evidence[:, -2:-1] + self.slopes[2] * evidence[:, -1:] + self.offsets
        return logits


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return logs
