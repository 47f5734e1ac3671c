"""Held-out perplexity by document completion: fit on the even positions, score the odd ones."""

import math
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Model, Topics
from plda_cli.core.threads import Threads
from plda_cli.infer.answers import Answers
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.fold_in import FoldIn
from plda_cli.infer.matching import Documents, Matcher, ranges_of


class Completion(NamedTuple):
    log_likelihood: float  # of all scored tokens
    scored: int
    unigram_log_likelihood: float  # of the same tokens, under plain word frequencies

    @property
    def perplexity(self) -> float:
        if not self.scored:
            raise PldaError("perplexity needs a document with two words that the model knows")
        return math.exp(-self.log_likelihood / self.scored)

    @property
    def unigram_perplexity(self) -> float:
        return math.exp(-self.unigram_log_likelihood / self.scored)


def is_damped(model: Model) -> bool:
    """Whether its topics were fitted to weights, so that they are no model of how often words occur."""
    return model.topics.details.get("token_scale") is not None


def complete_documents(
    answers: Answers, documents: Documents, threads: Threads | None = None, word_counts: Int64s | None = None
) -> Completion:
    """The unigram's figure needs the training corpus's `word_counts`."""
    counts = None if word_counts is None else np.maximum(word_counts, 1)
    logs = None if counts is None else np.log(counts / counts.sum())

    def score(rows: tuple[int, int]) -> Completion:
        seen, unseen = documents.part(*rows).halves()
        probabilities = answers.complete(seen, unseen)
        scored = probabilities > 0
        unigram = math.nan if logs is None else float(logs[unseen.words[scored]].sum())
        return Completion(float(np.log(probabilities[scored]).sum()), int(scored.sum()), unigram)

    parts = (threads or Threads()).map(score, ranges_of(documents.word_offsets, answers.width))
    return Completion(*map(sum, zip(Completion(0.0, 0, 0.0), *parts, strict=True)))


def perplexity(model: Model, corpus: Corpus, given: bool = True, threads: Threads | None = None) -> float:
    return complete_documents(answers_for(model, given), matcher_for(model).match(corpus), threads).perplexity


def perplexity_of_topics(topics: Topics, vocabulary: list[str], corpus: Corpus) -> float:
    """The same score, within the documents' labels, for bare topics such as another tool's."""
    documents = Matcher(vocabulary, topics.layout.labels).match(corpus)
    return complete_documents(FoldIn(topics), documents).perplexity
