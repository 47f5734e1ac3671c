"""A model's held-out tag scores: whether its topics part a tag's documents as the other tags do."""

import numpy as np

from plda_cli.core.arrays import row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.ranking import kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.evaluate.htjs import HeldOutTags, Tag, cosines
from plda_cli.evaluate.scores import Scores, mean_of
from plda_cli.infer.matching import Documents, carried
from plda_cli.infer.shares import by_group

SMALLEST_SUBTAG = 6  # documents, as in the paper


def score_subtags(
    scores: Scores,
    tags: HeldOutTags,
    layout: Layout,
    shares: SparseRows,
    documents: Documents,
    only: str | None,
) -> None:
    """`shares` are the documents' topic shares within their labels. `only` keeps one tag's rows."""
    found: dict[str, list[Tag]] = {}
    members = _members(layout, shares, documents)
    for topic, subtag in tags.within(layout.topic_names, *members, SMALLEST_SUBTAG).items():
        if only in (None, label := layout.labels[layout.topic_groups[topic]]):
            found.setdefault(label, []).append(subtag)
    wholes = [tag for tag in tags.tags if only in (None, tag.name)]
    subtags, random = [subtag for own in found.values() for subtag in own], float(tags.random_scores.mean())
    scores.record(
        htjs_random=random,
        htjs_tag=mean_of([tag.htjs for tag in wholes]),
        htjs_subtag=mean_of([subtag.htjs for subtag in subtags]),
        htjs_correlation=tags.correlation(cosines(shares, tags.random_pairs)),
        htjs_correlation_tfidf=tags.baselines[0],
        htjs_correlation_tags=tags.baselines[1],
    )

    def change(score: float | None) -> float | None:
        return score / random - 1 if random and score is not None else None

    scores.details |= {"tags": [], "subtags": list(map(list, subtags))}
    for tag in wholes:
        own = [subtag.htjs for subtag in found.get(tag.name, [])]
        scores.details["tags"].append([*tag, change(tag.htjs), len(own), mean_of(own), change(mean_of(own))])


def _members(layout: Layout, shares: SparseRows, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of topic and document: the topic holds half or more of a label that the document carries."""
    by_label = SparseRows(
        shares.offsets, layout.topic_groups[shares.columns], shares.values, layout.latent + 1
    )
    shares = kept_entries(shares, carried(by_label, documents))
    totals, places = by_group(shares, layout)
    leads = 2 * shares.values >= totals.values[places]
    return shares.columns[leads], row_of_each(shares.offsets)[leads]
