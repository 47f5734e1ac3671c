"""From a corpus to its suggester."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import kept_entries, rows_of
from plda_cli.core.rows import stacked
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt, Suggester
from plda_cli.core.threads import Threads
from plda_cli.infer.agreement import score_ranking
from plda_cli.infer.matching import ranges_of
from plda_cli.infer.suggestions import FeatureIndex, Suggest
from plda_cli.infer.terms import Terms
from plda_cli.train.settings import Settings
from plda_cli.train.suggester.audit import Audit
from plda_cli.train.suggester.features import choose_features, tokenised, view_of
from plda_cli.train.suggester.guessing import learn_from_unlabelled, strangers_in
from plda_cli.train.suggester.sample import carried_labels, draw_sample, first_number
from plda_cli.train.suggester.seeds import hides_seeds
from plda_cli.train.suggester.study import Study, Verdict

GUESSED_FROM = 0.3  # a guess only opens a label, and the topics still decide how much of it is used
KEPT_DOUBTS = 25  # of each kind, for the report


@dataclass(frozen=True, eq=False)
class FittedSuggester:
    """A suggester, and what it says of this rank's training documents."""

    suggester: Suggester
    corpus: Corpus
    terms: Terms
    held_out: tuple[Int64s, SparseRows]  # the rows that it learned from, and their probabilities without that
    auditor: Audit
    strangers: Int64s  # unlabelled rows that are about none of the labels
    threads: Threads
    cluster: Cluster

    def guesses(self, documents: Bools) -> SparseRows:
        """A row for each of these documents, with the labels that it probably has."""
        cuts, fitting = np.minimum(self.suggester.cuts, GUESSED_FROM), self.corpus.lengths > 0
        fitting[self.strangers] = False
        parts = [
            kept_entries(
                found, (found.values >= cuts[found.columns]) & fitting[rows][row_of_each(found.offsets)]
            )
            for rows, found in self._scored(np.flatnonzero(documents))
        ]
        return stacked(parts, len(self.corpus.label_names))

    def audit(self, documents: Bools) -> list[Doubt]:
        """The doubts about these documents."""
        rows, probabilities = self.held_out
        unseen, kept = documents & (self.corpus.lengths > 0), np.flatnonzero(documents[rows])
        unseen[rows] = unseen[self.strangers] = False
        judged = chain([(rows[kept], rows_of(probabilities, kept))], self._scored(np.flatnonzero(unseen)))
        return self.auditor.doubts(judged, self.corpus, self.cluster)

    def _scored(self, rows: Int64s) -> Iterator[tuple[Int64s, SparseRows]]:
        suggest, labels = Suggest(self.suggester, []), carried_labels(self.corpus)
        ranges = ranges_of(offsets_of(self.corpus.lengths[rows]), self.suggester.candidates)
        parts = (rows[start:stop] for start, stop in ranges)
        return self.threads.stream(
            lambda part: (part, suggest.probabilities(self.terms[part], rows_of(labels, part))), parts
        )


def fit_suggester(
    corpus: Corpus, known: Bools, settings: Settings, threads: Threads, cluster: Cluster
) -> FittedSuggester | None:
    """None if no document has both a label and a token. `known` marks those whose labels are complete."""
    view = view_of(corpus, settings.stem, cluster)
    terms = Terms.of(corpus, view)
    first = first_number(corpus, cluster)
    sample, described = draw_sample(corpus, terms, known, first, cluster)
    if not len(sample.labels.columns):
        return None
    names = tokenised([name.replace("_", " ") for name in corpus.label_names], corpus)
    features = choose_features(described, names, view)
    index = FeatureIndex(features)
    study = Study(sample, index.matrix(described), index, settings.random_seed, threads)
    verdict = study.judge(study.lessons)
    strangers = np.zeros(len(sample.known), bool)
    if not sample.known.all():
        # A document whose seed words show is unlike any that has none.
        comparable = sample.typical & (hides_seeds(sample.numbers) | (not settings.seed_words))
        strangers = strangers_in(study, verdict.weights, comparable)
        study, verdict = learn_from_unlabelled(study, verdict, strangers)
    saw_most = 2 * len(verdict.rows) > sum(cluster.each(int((known & (corpus.lengths > 0)).sum())))
    unlearners = study.unlearners(verdict) if saw_most and settings.suggester else ()
    scores = {} if settings.seed_words else _scores(study, verdict)  # finding the seeds again is no feat
    rule = study.candidates, verdict.cuts, study.never_none
    suggester = Suggester(features, verdict.weights[-1], verdict.combiner, unlearners, *rule, scores)

    rows = sample.numbers - first
    is_own = (rows >= 0) & (rows < len(corpus))
    own = np.flatnonzero((is_own & ~strangers)[verdict.rows])
    held_out = rows[verdict.rows[own]], rows_of(verdict.probabilities, own)
    auditor = Audit(verdict.probabilities, rows_of(sample.labels, verdict.rows))
    if not settings.seed_words:
        suggester = replace(suggester, doubts=auditor.doubts([held_out], corpus, cluster, KEPT_DOUBTS))
    return FittedSuggester(
        suggester, corpus, terms, held_out, auditor, rows[is_own & strangers], threads, cluster
    )


def _scores(study: Study, verdict: Verdict) -> dict[str, float]:
    if not verdict.scores:
        return {}
    sample = study.sample
    truth = rows_of(sample.labels, np.flatnonzero(sample.typical & sample.known))
    counts = np.bincount(truth.columns, minlength=truth.width)
    commonest = np.sort(np.argsort(-counts, kind="stable")[: study.candidates]).astype(np.int32)
    offsets = offsets_of(np.full(len(truth), len(commonest)))
    guesses = SparseRows(
        offsets,
        np.tile(commonest, len(truth)),
        np.tile(counts[commonest] / len(truth), len(truth)),
        truth.width,
    )
    ours, plain = verdict.scores.overall, score_ranking(guesses, guesses, truth).overall
    scores = {name: ours[name] for name in ("r_precision", "precision_at_1", "micro_f1")}
    scores |= {f"{name}_commonest": plain[name] for name in ("r_precision", "precision_at_1")}
    return {"documents": verdict.scores.documents} | {name: round(score, 4) for name, score in scores.items()}
