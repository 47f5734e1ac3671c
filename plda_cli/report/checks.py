"""What to look at when tidying labels: those that are doubtful on a document, and likely synonyms."""

from collections import Counter
from typing import NamedTuple

from plda_cli.core.names import numbered
from plda_cli.infer.topics import opening_of
from plda_cli.report.survey import Survey

SHOWN = 40
LEAST_SIMILARITY = 0.25  # below it, related labels far outnumber synonyms


class ShownDoubt(NamedTuple):
    row: int
    opening: str
    label: int
    carried: bool
    probability: float


def doubts_of(survey: Survey) -> list[ShownDoubt]:
    """They are about the training documents, so there are none for others."""
    suggester, corpus = survey.model.suggester, survey.corpus
    if suggester is None or not survey.is_training_corpus:
        return []
    rows, uses, labels = numbered(corpus.ids), Counter(corpus.ids), numbered(survey.model.layout.labels)
    return [
        ShownDoubt(rows[id_], opening_of(corpus, rows[id_]), labels[label], carried, probability)
        for id_, label, carried, probability in suggester.doubts
        if uses[id_] == 1
    ][:SHOWN]


def synonyms_of(survey: Survey) -> list[tuple[int, int, float]]:
    return [pair for pair in (survey.model.similar_labels or [])[:SHOWN] if pair[2] >= LEAST_SIMILARITY]
