"""What the page's script draws from, as compact JSON."""

from typing import Any

import numpy as np

from plda_cli.core.ranking import highest
from plda_cli.infer.topics import label_terms, topic_phrases
from plda_cli.report.examples import FIRST_CODE, citations_of, examples_of
from plda_cli.report.search import search_index
from plda_cli.report.survey import Survey
from plda_cli.report.usage import Usage

TOP_PHRASES, TOP_TERMS = 6, 12
LENDERS, LEAST_LOAN = 5, 0.01  # of a label's tokens


def content_of(survey: Survey, usage: Usage | None, named: list[int]) -> dict[str, Any]:
    """`named` are the rows of further documents that the page names."""
    model, layout, citations = survey.model, survey.model.layout, citations_of(survey)
    lenders, terms = _lenders(survey), label_terms(model, TOP_TERMS)
    stability = (
        [None] * layout.num_topics
        if model.topics.stability is None
        else model.topics.stability.round(2).tolist()
    )
    words = [
        [] if empty else [(word.text, float(f"{word.probability:.3g}")) for word in own]
        for own, empty in zip(survey.top_words, survey.empty.tolist(), strict=True)
    ]
    rows = np.unique(np.array([*survey.mapped.tolist(), *citations.rows, *named], np.int64))
    # Columns rather than objects, as there may be a hundred thousand topics.
    return {
        "groups": layout.group_names,
        "offsets": layout.offsets.tolist(),
        "labels": {
            "documents": model.label_documents.tolist(),
            "terms": [[term.text for term in own] for own in terms],
            "lenders": [lenders.get(label, []) for label in range(layout.latent)],
            "typical": [citations.typical.get(label) for label in range(layout.latent)],
        },
        "topics": {
            "name": survey.topic_names,
            "tokens": np.rint(model.topics.tokens).astype(int).tolist(),
            "words": words,
            "phrases": [list(own)[:TOP_PHRASES] for own in topic_phrases(model)],
            "stability": stability,
            "documents": citations.top,
        },
        "index": search_index(survey),
        "examples": examples_of(survey, rows),
        "firstCode": FIRST_CODE,
        "scopes": _scopes(usage) if usage else [],
    }


def _lenders(survey: Survey) -> dict[int, list[tuple[int, float]]]:
    groups = survey.borrowing
    if groups is None or survey.model.abilities.classifies:
        return {}
    return {
        label: [(other, round(share, 3)) for other, share in top if share >= LEAST_LOAN]
        for label, top in zip(map(int, groups.names), highest(groups.shares, LENDERS), strict=True)
    }


def _scopes(usage: Usage) -> list[dict[str, Any]]:
    return [
        {
            "name": scope.name,
            "group": scope.group,
            "title": scope.title,
            "caption": scope.caption,
            "slopes": (slopes := usage.slopes(scope)) and slopes.svg(),
            "panels": [
                {
                    "title": each.title,
                    "address": each.address,
                    "remark": each.remark,
                    "svg": each.picture.svg(),
                }
                for each in scope.panels
            ],
        }
        for scope in usage.scopes
    ]
