"""Answers for a stream of documents, in input order and in bounded memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from itertools import repeat
from typing import NamedTuple, TypeVar

import numpy as np

from plda_cli.core.arrays import Bools
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.core.threads import Threads
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.matching import Coverage, Documents, ranges_of
from plda_cli.infer.question import Question
from plda_cli.infer.unseen import recognised

Result = TypeVar("Result")


class Part(NamedTuple):
    """Some consecutive documents of a batch."""

    batch: Corpus
    rows: slice
    documents: Documents
    first: int  # its first document's number in the whole input
    trained: Bools  # the training documents, if `Inference.map` was asked to recognise them

    @property
    def ids(self) -> list[str]:
        return self.batch.ids[self.rows]


class Inference:
    def __init__(
        self,
        model: Model,
        given: bool,
        threads: Threads | None = None,
        advance: Callable[[int], None] = lambda documents: None,
        ranked: int = 0,
        names: Mapping[str, str] | None = None,
    ) -> None:
        """`names` has the user's own for topics, by `LABEL/k`."""
        self.model, self.answers, self.matcher = model, answers_for(model, given, ranked), matcher_for(model)
        self.coverage = Coverage()
        self._threads, self._advance = threads or Threads(), advance
        self._names = names or {}

    @classmethod
    def asked(
        cls,
        model: Model,
        question: Question,
        threads: Threads | None = None,
        advance: Callable[[int], None] = lambda documents: None,
        names: Mapping[str, str] | None = None,
    ) -> "Inference":
        question = question.settled(model)
        return cls(model, question.given, threads, advance, question.top or 0, names)

    def afresh(self, threads: Threads, advance: Callable[[int], None]) -> "Inference":
        """For another input. It shares the tables, which are costly to make."""
        other = copy(self)
        other.coverage, other._threads, other._advance = Coverage(), threads, advance
        return other

    def topic_names(self, untransformed: bool = False) -> list[str]:
        """They head columns, so a name that the user gave twice is followed by its topic."""
        topics = self.answers.topic_names(untransformed)
        if not self._names:
            return topics
        names = [self._names.get(topic, topic) for topic in topics]
        uses = Counter(names)
        return [
            name if uses[name] == 1 else f"{name} ({topic})"
            for name, topic in zip(names, topics, strict=True)
        ]

    def map(
        self,
        work: Callable[[Part], Result],
        batches: Iterable[Corpus],
        width: int = 0,
        recognise: bool = False,
    ) -> Iterator[Result]:
        """`width` is the number of results that `work` makes for a document, where that is large."""
        marked = recognised(self.model, batches) if recognise else zip(batches, repeat(None))
        return self._threads.stream(work, self._parts(marked, max(width, self.answers.width)))

    def _parts(self, batches: Iterable[tuple[Corpus, Bools | None]], width: int) -> Iterator[Part]:
        first = 0
        for batch, trained in batches:
            documents = self.matcher.match(batch)
            self.coverage.add(batch, documents, self.matcher)
            for start, stop in ranges_of(documents.word_offsets, width):
                marks = np.zeros(stop - start, bool) if trained is None else trained[start:stop]
                yield Part(batch, slice(start, stop), documents.part(start, stop), first + start, marks)
                self._advance(stop - start)
            first += len(batch)
