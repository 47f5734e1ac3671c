"""Runs the measures on one or more models, with one yardstick."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli.core.arrays import Bools
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import LATENT
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model
from plda_cli.core.parameters import spelled
from plda_cli.core.rules import OneOf
from plda_cli.core.threads import Threads
from plda_cli.evaluate import htjs
from plda_cli.evaluate.baselines import commonest_scores
from plda_cli.evaluate.coherence import coherence, distinct_share, exclusivity, is_small_sample, word_lists
from plda_cli.evaluate.labels import score_model
from plda_cli.evaluate.perplexity import complete_documents, is_damped
from plda_cli.evaluate.scores import METRICS, ScoreOptions, Scores, mean_of
from plda_cli.evaluate.yardstick import known_to_all, on_shared_words
from plda_cli.infer.agreement import LabelScores
from plda_cli.infer.answers import Answers
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.label_lookup import group_of
from plda_cli.infer.matching import Coverage, Documents, Matcher
from plda_cli.infer.topics import empty_topics, top_rows
from plda_cli.infer.unseen import recognised

REPEATS = 0.1  # of a fair test set may repeat training texts, as short ones do by chance


class _NotApplicable(PldaError):
    """A measure is left out for this reason, or fails for it if it was asked for."""


class _Entrant:
    def __init__(self, model: Model, scores: Scores) -> None:
        self.model, self.matcher, self.scores = model, matcher_for(model), scores
        self._answers: dict[bool, Answers] = {}

    def answers(self, given: bool) -> Answers:
        if given not in self._answers:
            self._answers = {given: answers_for(self.model, given)}  # one at a time, as they are large
        return self._answers[given]


def evaluate(
    models: list[Model],
    corpus: Corpus,
    metrics: Sequence[str] = (),
    options: ScoreOptions | None = None,
    threads: Threads | None = None,
    advance: Callable[[int], None] = lambda measures: None,
) -> list[Scores]:
    """With no `metrics`, all that apply."""
    metrics = [OneOf(METRICS).checked("metric", metric) for metric in metrics]
    run = _Evaluation(models, corpus, options or ScoreOptions(), threads or Threads(), bool(metrics))
    for metric in METRICS:
        try:
            if metric in (metrics or METRICS):
                run.measure(metric)
                advance(1)
        except _NotApplicable as reason:
            if metrics:
                raise
            log.info(f"left out: {reason}")
    found = [entrant.scores for entrant in run.entrants]
    if not any(scores.values for scores in found):
        raise PldaError("no measure applies to these documents; give more text that the model knows")
    if any({"perplexity", "accuracy"} & scores.values.keys() for scores in found):
        seen = max(int(marks.sum()) for model in models for _, marks in recognised(model, [corpus]))
        if seen > REPEATS * len(corpus):
            log.warning(
                f"{seen:,} of these {len(corpus):,} are training documents, so perplexity and label scores "
                "are too good; score documents that were held out"
            )
    return found


class _Evaluation:
    def __init__(
        self, models: list[Model], corpus: Corpus, options: ScoreOptions, threads: Threads, asked: bool
    ) -> None:
        self._options, self._threads, self._asked = options, threads, asked
        self.entrants = [_Entrant(model, Scores()) for model in on_shared_words(models)]
        self._models, self._read = models, corpus
        self._corpus = known_to_all(corpus, [entrant.matcher for entrant in self.entrants])
        self._labels = list(dict.fromkeys(label for model in models for label in model.layout.labels))
        self._matcher = Matcher([], self._labels)
        self._truth = self._matcher.match(self._corpus, words=False)
        coverage = Coverage()
        coverage.add(corpus, self._truth, self._matcher)
        if not coverage.known:
            raise PldaError("the documents have no word that the model knows, so there is nothing to score")
        coverage.report(
            labels_matter=options.modelled_labels is None and 2 * len(self._truth.labels) > len(corpus.labels)
        )
        self._label: str | None = None
        self._chosen: Bools | None = None  # the documents of the one label that is scored
        if options.label is not None:
            from plda_cli.infer.shares import carrying

            groups = [*self._labels, LATENT]
            group = group_of(groups, options.label)
            self._label = groups[group]
            self._chosen = None if self._label == LATENT else carrying(self._truth, group)
        skipped = corpus.lengths - self._corpus.lengths
        self._skipped = int((skipped if self._chosen is None else skipped[self._chosen]).sum())

    def measure(self, metric: str) -> None:
        (self._perplexity, self._label_scores, self._coherence, self._htjs)[METRICS.index(metric)]()

    def _within(self, documents: Documents) -> Documents:
        if self._chosen is not None and not self._chosen.any():
            raise _NotApplicable(f"no document has the label {self._label!r}")
        return documents if self._chosen is None else documents.select(self._chosen)

    def _perplexity(self) -> None:
        entrants = [entrant for entrant in self.entrants if not is_damped(entrant.model)]
        if not entrants:
            raise _NotApplicable(
                "a damped conditional model has no perplexity, as it does not model real counts; "
                f"train with {spelled('variant', 'paper')} for one"
            )
        if len({entrant.model.stemmer for entrant in entrants}) > 1:
            raise _NotApplicable("perplexity does not compare models with different stemmers")
        for entrant in entrants:
            documents = self._within(entrant.matcher.match(self._corpus))
            answers = entrant.answers(self._options.labels == "given")
            done = complete_documents(answers, documents, self._threads, entrant.model.word_counts)
            if not done.scored:
                raise _NotApplicable("perplexity needs a document with two words that the model knows")
            entrant.scores.record(
                perplexity=done.perplexity,
                perplexity_unigram=done.unigram_perplexity,
                scored_tokens=done.scored,
                skipped_tokens=self._skipped,
            )

    def _label_scores(self) -> None:
        if not self._labels or self._label == LATENT:
            raise _NotApplicable("label scores need a model with labels, and the latent class is none")
        if not len(self._truth.labels):
            raise _NotApplicable("label scores need documents that carry a label of the model")
        # Suggestions are scored as `infer` makes them: by each whole model, from the whole text.
        for model, entrant in zip(self._models, self.entrants, strict=True):
            if model.layout.labels:
                self._score_labels(entrant if model is entrant.model else _Entrant(model, entrant.scores))

    def _score_labels(self, entrant: _Entrant) -> None:
        model, scores, truth = entrant.model, entrant.scores, self._truth
        documents = entrant.matcher.match(self._read)
        documents = replace(documents, labels=truth.labels, label_offsets=truth.label_offsets)
        numbers = self._matcher.label_numbers(model.layout.labels)

        def scored(some: Documents) -> LabelScores:
            return score_model(model, entrant.answers(False), some, numbers, len(self._labels), self._threads)

        within, found = self._within(documents), scored(documents)
        scores.details |= self._label_details(found)
        left_out = set() if model.abilities.classifies else {"log_loss"}
        if self._label is not None:
            ((_, carried, _, precision, recall, f1),) = scores.details["labels"]
            always = 2 * carried / (carried + found.documents)
            scores.record(precision=precision, recall=recall, f1=f1, f1_always=always)
            found, left_out = scored(within), left_out | {"micro_f1", "macro_f1"}
        uses = np.bincount(numbers, model.label_documents, len(self._labels)).astype(np.int64)
        usual = min(max(round(uses.sum() / max(model.documents, 1)), 1), len(uses))
        for name, baseline in commonest_scores(uses, usual, within).items():
            if name not in left_out:
                scores.record(**{name: found.overall[name], f"{name}_commonest": baseline})
        scores.record(labelled_documents=found.documents)

    def _label_details(self, found: LabelScores) -> dict[str, list[list[Any]]]:
        names = [*self._labels, None]
        columns = (values.tolist() for values in (found.carried, found.predicted, *found.per_label))
        labels = sorted(map(list, zip(self._labels, *columns, strict=True)))
        confusion = [[names[label], names[first], count] for (label, first), count in found.confusion.items()]
        confusion.sort(key=lambda row: (row[0], row[1] or ""))
        return {
            name: [row for row in rows if self._label in (None, row[0])]
            for name, rows in (("labels", labels), ("confusion", confusion))
        }

    def _coherence(self) -> None:
        for entrant in self.entrants:
            if self._label is None or self._label in entrant.model.layout.group_names:
                self._judge_topics(entrant)
        if not any("npmi" in entrant.scores.values for entrant in self.entrants):
            raise _NotApplicable("coherence needs two top words of some topic in the documents")
        if any(
            is_small_sample(len(self._corpus), each.model) and each.scores.values.get("npmi", 0) < 0
            for each in self.entrants
        ):
            log.warning(
                "many top words never meet in so few documents, so npmi and umass are too low; for those,"
                f" give the training documents and {spelled('metric', 'coherence')}"
            )

    def _judge_topics(self, entrant: _Entrant) -> None:
        model, layout = entrant.model, entrant.model.layout
        tops, real = top_rows(model.topics.counts, self._options.num_top_words), ~empty_topics(model)
        topics = np.arange(layout.num_topics)
        if self._label is not None:
            topics = topics[layout.topic_groups == layout.group_names.index(self._label)]
        lists = word_lists(tops)[topics]
        commonest = np.argsort(-model.word_counts, kind="stable")[: lists.shape[1]]
        documents = entrant.matcher.match(self._corpus)
        npmi, umass = coherence(
            np.vstack([lists, commonest]), documents, len(model.vocabulary), self._threads
        )
        own = {"npmi": npmi[:-1], "umass": umass[:-1], "exclusivity": exclusivity(model, tops, real)[topics]}
        counts = real[topics] if real[topics].any() else np.ones(len(topics), bool)
        if mean_of(own["npmi"][counts].tolist()) is None:
            return
        entrant.scores.record(
            **{name: mean_of(values[counts].tolist()) for name, values in own.items()},
            npmi_commonest=mean_of([float(npmi[-1])]),
            umass_commonest=mean_of([float(umass[-1])]),
            exclusivity_alike=1 / max(int(real.sum()), 1),
            distinct_words=distinct_share(lists[counts]),
            distinct_words_alike=1 / int(counts.sum()),
            topics=int(counts.sum()),
        )
        columns = (values.tolist() for values in (*own.values(), model.topics.tokens[topics]))
        entrant.scores.details["topics"] = [
            [layout.topic_names[topic], *(mean_of([cell]) for cell in cells), not real[topic]]
            for topic, *cells in zip(topics.tolist(), *columns, strict=True)
        ]

    def _htjs(self) -> None:
        options, named = self._options, self._options.modelled_labels
        modelled = set(self._labels if named is None else named)
        tags = htjs.HeldOutTags(
            self._corpus, modelled, options.max_tag_share, options.random_seed, options.num_pairs
        )
        # A few stray labels in a test set are no held-out tags, unless the user says so.
        if tags.takes_part.sum() < (2 if self._asked or named else max(2, len(self._corpus) / 2)):
            raise _NotApplicable(
                f"htjs needs documents with tags that are not modelled; train with {spelled('keep_labels')}"
            )
        from plda_cli.evaluate.subtags import score_subtags

        if leaked := set(self._labels) - modelled:
            log.warning(
                f"htjs counts {counted(len(leaked), 'label')} of a model as held out, such as {min(leaked)!r}"
            )
        for entrant in self.entrants:
            documents = entrant.matcher.match(self._corpus)
            shares = htjs.signatures(entrant.answers(True), documents, self._threads)
            score_subtags(entrant.scores, tags, entrant.model.layout, shares, documents, self._label)
