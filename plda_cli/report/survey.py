"""Asks `infer` and `evaluate` for all that the page says about the documents."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.hashes import fingerprint
from plda_cli.core.log import log
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest, kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.evaluate import scoring
from plda_cli.evaluate.coherence import is_small_sample
from plda_cli.evaluate.scores import ScoreOptions
from plda_cli.infer.factory import matcher_for
from plda_cli.infer.groups import Groups, sum_by_group
from plda_cli.infer.matching import Coverage, Documents, carried
from plda_cli.infer.question import Question
from plda_cli.infer.shares import all_shares, by_group
from plda_cli.infer.stream import Inference
from plda_cli.infer.topics import TOP_WORDS, empty_topics, short_names, topic_words
from plda_cli.infer.unseen import recognised
from plda_cli.report.sampling import Shuffle

FEWEST_SCORED = 300  # documents; a precision from fewer is off by more than 5 points too often
FEWEST_BORROWERS = 20  # of a label's documents in a sample; with fewer, chance would rank the pairs
LABELS_WEIGHED = 60_000_000  # documents times labels in that sample: about a second's work


@dataclass(frozen=True)
class Limits:
    """How many documents each part of the page rests on, at most. They keep it quick and under 10 MB."""

    scored: int = 5_000
    searched: int = 10_000  # for top documents, besides those of each label
    of_each_label: int = 200
    borrowing: int = 10_000
    mapped: int = 600
    cited: int = 2_400  # as a topic's top documents or a label's typical one


@contextmanager
def _unlogged() -> Iterator[None]:
    """The scoring speaks of a sample as of the whole input, and advises options that are not the report's."""

    def refuse(_record: logging.LogRecord) -> bool:
        return False

    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)


def out_of_fold_scores(model: Model) -> dict[str, float]:
    """What training measured on documents that it had set aside, by the names that `evaluate` gives."""
    details = model.topics.details
    if model.abilities.classifies and details.get("scored_documents"):
        classes = model.label_documents[model.label_documents > 0] / model.label_documents.sum()
        return {
            "log_loss": -details["log_likelihood"] / details["scored_documents"],
            "log_loss_commonest": float(-(classes * np.log(classes)).sum()),
        }
    return dict(model.suggester.scores) if model.suggester else {}


class Survey:
    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        *,
        given: bool = True,
        names: Mapping[str, str] | None = None,
        seed: int = 1,
        limits: Limits | None = None,
        threads: Threads | None = None,
        advance: Callable[[int], None] = lambda documents: None,
    ) -> None:
        self.model, self.corpus, self.seed, self.limits = model, corpus, seed, limits or Limits()
        self._threads, self._advance = threads or Threads(), advance
        matcher = matcher_for(model)
        self.documents, self.coverage = matcher.match(corpus), Coverage()
        self.coverage.add(corpus, self.documents, matcher)
        if not self.coverage.known:
            raise PldaError("the documents have no word that the model knows, so there is nothing to report")
        self.labelled = np.diff(self.documents.label_offsets) > 0
        self.given = given and bool(self.labelled.any())
        self.top_words, self.empty = topic_words(model, TOP_WORDS), empty_topics(model)
        self.topic_names = short_names(model, names, self.top_words)
        self._shuffle = Shuffle(self.documents, seed)
        self._inferences: dict[bool, Inference] = {}

    def inference(self, given: bool) -> Inference:
        if given not in self._inferences:
            self._inferences[given] = Inference(self.model, given, self._threads, self._advance)
        return self._inferences[given]

    def topic_title(self, topic: int) -> str:
        """Where all topics are latent, the number is enough to tell them apart."""
        layout = self.model.layout
        return f"{layout.topic_names[topic] if layout.labels else topic}: {self.topic_names[topic]}"

    @cached_property
    def is_training_corpus(self) -> bool:
        return fingerprint(self.corpus) == self.model.fingerprint

    @cached_property
    def unseen(self) -> Bools:
        """The documents that the model was not trained on."""
        return ~next(recognised(self.model, [self.corpus]))[1]

    @property
    def is_mostly_seen(self) -> bool:
        """Then too few are left to score the model on."""
        return bool(self.unseen.sum() < min(len(self.corpus) / 2, FEWEST_SCORED))

    @cached_property
    def label_uses(self) -> Int64s:
        return np.bincount(self.documents.labels, minlength=self.model.layout.latent)

    @cached_property
    def common_labels(self) -> Int64s:
        """The model's labels that these documents carry, the commonest first."""
        uses = self.label_uses
        return np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]

    @cached_property
    def scored(self) -> Int64s:
        return np.sort(self._shuffle.first(self.limits.scored, self.unseen))

    @cached_property
    def scores(self) -> dict[str, float]:
        """Only fair ones: a model has seen its training documents' words and labels.

        Coherence takes all documents, as a sample would miss the word pairs of small topics.
        """
        runs = [(self.corpus, "coherence")]
        values = out_of_fold_scores(self.model) if self.is_mostly_seen else {}
        if not self.is_mostly_seen:
            sample = self.corpus.select(self.scored)
            runs += (sample, "perplexity"), (sample, "labels")
        options = ScoreOptions(labels="given" if self.given else "all", random_seed=self.seed)
        for corpus, metric in runs:
            with _unlogged(), suppress(PldaError):  # raised when the measure does not apply
                values |= scoring.evaluate([self.model], corpus, [metric], options, self._threads)[0].values
        if is_small_sample(len(self.corpus), self.model):
            values.pop("npmi", None)
        return values

    @cached_property
    def searched(self) -> Int64s:
        """Where top documents are looked for."""
        of_labels, _ = self._shuffle.of_each_label(self.limits.of_each_label)
        return np.union1d(self._shuffle.first(self.limits.searched), of_labels)

    def searched_shares(self) -> SparseRows:
        return all_shares(self.inference(self.given), [self.corpus.select(self.searched)], Question("topic"))

    @cached_property
    def _borrowing_limit(self) -> int:
        return min(self.limits.borrowing, LABELS_WEIGHED // max(self.model.layout.latent, 1))

    @property
    def borrowing_sample(self) -> int:
        """Documents of each label: all of a small corpus."""
        if len(self.documents.labels) <= self._borrowing_limit:
            return len(self.corpus)
        return max(self._borrowing_limit // len(self.common_labels), FEWEST_BORROWERS)

    @cached_property
    def borrowing(self) -> Groups | None:
        """What each common label's documents borrow, or are classified as. Groups are label numbers."""
        sizes = np.minimum(self.label_uses[self.common_labels], self.borrowing_sample)
        measured = self.common_labels[: np.searchsorted(np.cumsum(sizes), self._borrowing_limit) + 1]
        rows, labels = self._shuffle.of_each_label(self.borrowing_sample, measured)
        if self.model.layout.latent < 2 or not len(rows):
            return None
        sample = replace(self.corpus.select(rows), columns={"label": list(map(str, labels.tolist()))})
        question = Question(group_by="label", borrowed=not self.model.abilities.classifies)
        return sum_by_group(self.inference(False), [sample], question)

    @cached_property
    def mapped(self) -> Int64s:
        return self._shuffle.first(self.limits.mapped, self.documents.lengths > 0)

    @cached_property
    def mapped_shares(self) -> SparseRows:
        """With all labels open: were a document held to its own, the map would only draw them back."""
        return self.inference(False).answers.topic_shares(self._mapped_documents)

    def mapped_components(self) -> SparseRows:
        """A conditional model's θ."""
        return self.inference(False).answers.topic_shares(self._mapped_documents, untransformed=True)

    @cached_property
    def _mapped_documents(self) -> Documents:
        return self.inference(False).matcher.match(self.corpus.select(self.mapped))

    @cached_property
    def mapped_labels(self) -> list[int]:
        """Of each mapped document's own labels, the one with the largest share. -1 if it has none.

        If no document has a label, it is the likeliest of all.
        """
        documents = self._mapped_documents
        if self.model.abilities.classifies:
            shares = self.inference(False).answers.label_shares(documents)
        else:
            shares, _ = by_group(self.mapped_shares, self.model.layout)
        allowed = carried(shares, documents) if self.labelled.any() else shares.columns < shares.width - 1
        any_own = np.full(len(documents), -1)
        any_own[row_of_each(documents.label_offsets)] = documents.labels
        best = highest(kept_entries(shares, allowed), 1)
        return [top[0][0] if top else own for top, own in zip(best, any_own.tolist(), strict=True)]
