"""The documents that the page names. Each one is in the page, with its words' credit and its suggestions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from plda_cli.core.arrays import Int64s, row_of_each
from plda_cli.core.ranking import ColumnTops, highest
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.attribution import Tokens, tokens_of
from plda_cli.infer.shares import by_group
from plda_cli.infer.stream import Inference, Part
from plda_cli.infer.topics import credence
from plda_cli.report.survey import Survey

TOP_DOCUMENTS = 3
SUGGESTIONS, LEAST_PROBABILITY = 5, 0.02
LONGEST, CHARACTERS = 2_500, 3_200_000  # of one document, and of all: about half of a 10 MB page
FIRST_CODE = 0x23  # a small number is written as one character from here on, past JSON's quote


class Citations(NamedTuple):
    """Rows of the corpus."""

    top: list[list[tuple[int, float]]]  # for each topic, with the share that they give it
    typical: dict[int, int]  # for each label

    @property
    def rows(self) -> list[int]:
        return [*self.typical.values(), *(row for own in self.top for row, _ in own)]


def citations_of(survey: Survey) -> Citations:
    """If there are too many, first documents come before any second, and large labels and topics first."""
    layout, tokens = survey.model.layout, survey.model.topics.tokens
    shares, weights = survey.searched_shares(), credence(survey.documents.lengths[survey.searched])
    values = shares.values * ~survey.empty[shares.columns]
    weight_of = weights[row_of_each(shares.offsets)]
    tops = _tops(replace(shares, values=values * weight_of), TOP_DOCUMENTS)
    # A typical document is much about its label, and in the way that most of the label's text is.
    of_label = tokens / np.maximum(np.bincount(layout.topic_groups, tokens), 1e-9)[layout.topic_groups]
    likeness = np.sqrt(values * of_label[shares.columns]) * weight_of
    typical = _tops(by_group(replace(shares, values=likeness), layout)[0], 1)

    ranks = np.arange(len(tops.rows)) - tops.offsets[tops.columns]
    sizes = np.append(survey.model.label_documents, survey.model.documents)[typical.columns]
    wanted = np.concatenate([typical.rows, tops.rows])[
        np.lexsort((-np.append(_places(sizes), _places(tokens[tops.columns])), np.append(0 * sizes, ranks)))
    ]
    cited = set(list(dict.fromkeys(wanted.tolist()))[: survey.limits.cited])
    rows = survey.searched.tolist()
    top: list[list[tuple[int, float]]] = [[] for _ in range(layout.num_topics)]
    for place, topic, score in zip(tops.rows.tolist(), tops.columns.tolist(), tops.scores, strict=True):
        if place in cited:
            top[topic].append((rows[place], round(float(score / weights[place]), 3)))
    pairs = zip(typical.columns.tolist(), typical.rows.tolist(), strict=True)
    return Citations(top, {label: rows[place] for label, place in pairs if place in cited})


def _places(sizes: np.ndarray) -> Int64s:
    """0 for the largest, then -1 and so on."""
    return -np.argsort(np.argsort(-sizes, kind="stable"))


def _tops(scores: SparseRows, top: int) -> ColumnTops:
    tops = ColumnTops(scores.width, top)
    tops.add(0, scores)
    return tops


def examples_of(survey: Survey, rows: Int64s) -> list[dict[str, Any]]:
    """For these rows, which ascend. A document with a label is held to its own, if the report uses them."""
    longest, held_to_labels = _longest(survey, rows), survey.labelled[rows] & survey.given
    found = [
        example
        for given in (True, False)
        if len(own := rows[held_to_labels == given])
        for example in _examples(survey, survey.inference(given), own, longest)
    ]
    return sorted(found, key=lambda example: example["row"])


def _longest(survey: Survey, rows: Int64s) -> int:
    """The characters of each document that the page has room for."""
    texts = survey.corpus.texts
    lengths = 8 * survey.documents.lengths[rows] if texts is None else [len(texts[row]) for row in rows]
    return next(cut for cut in range(LONGEST, 0, -100) if np.minimum(lengths, cut).sum() <= CHARACTERS)


def _examples(survey: Survey, inference: Inference, rows: Int64s, longest: int) -> Iterator[dict[str, Any]]:
    unaided = survey.inference(False).answers  # a classifier that is given the class would only repeat it

    def answers(part: Part) -> tuple[Part, Tokens, SparseRows | None]:
        return part, tokens_of(inference, part), unaided.label_probabilities(part.documents)

    corpus = survey.corpus
    for part, tokens, probabilities in inference.map(answers, [corpus.select(rows)]):
        suggested = [[]] * len(tokens.ids) if probabilities is None else highest(probabilities, SUGGESTIONS)
        for place, row in enumerate(rows[part.rows].tolist()):
            labels = corpus.labels[corpus.label_offsets[row] : corpus.label_offsets[row + 1]]
            yield {
                "row": row,
                "id": corpus.ids[row],
                "labels": [corpus.label_names[label] for label in labels.tolist()],
                "suggested": [
                    (label, round(odds, 3)) for label, odds in suggested[place] if odds >= LEAST_PROBABILITY
                ],
                **_credited(tokens, place, longest),
            }


def _credited(tokens: Tokens, place: int, longest: int) -> dict[str, Any]:
    """The text that is shown, and its words' credit.

    A word has five codes: the gap before it, its length, its place in `topics`, and two percentages.
    """
    own = slice(*tokens.offsets[place : place + 2])
    text, spans = tokens.shown(place, longest)
    # A text whose first known word comes late is shown from there.
    start = int(spans[0, 0]) if len(spans) and spans[0, 1] > longest else 0
    shown = int(np.searchsorted(spans[:, 1], start + longest, "right"))
    end = start + longest if shown == len(spans) else min(start + longest, int(spans[shown, 0]))
    steps = np.diff(np.maximum.accumulate(np.append(start, spans[:shown]))).reshape(-1, 2)
    topics, of_label, of_topic = (values[own][:shown] for values in tokens.credit)
    used, places = np.unique(topics, return_inverse=True)
    percentages = np.rint(100 * np.maximum([of_label, of_topic], 0)).T
    codes = (np.column_stack([steps, places, percentages]) + FIRST_CODE).astype("<u2")
    return {
        "text": text[start:end],
        "topics": used.tolist(),
        "credit": codes.tobytes().decode("utf-16-le"),
        "cut": [start > 0, end < len(text)],
    }
