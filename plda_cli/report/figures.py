"""Which charts a model gets, and what is said under each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from plda_cli.core.log import counted
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest, rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.topics import topic_words
from plda_cli.report import charts
from plda_cli.report.drawing import svg_of
from plda_cli.report.projection import map_of
from plda_cli.report.survey import Survey

MATRIX_LABELS = 20
MATRIX_GROUPS = 40
BAR_LABELS = 30
CURVE_POINTS = 2_000


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # of its file
    section: str
    title: str
    caption: str
    spec: charts.Spec

    @cached_property
    def svg(self) -> str:
        return svg_of(self.spec)


def figures_of(survey: Survey, group_by: str | None = None) -> list[Figure]:
    model = survey.model
    return [
        *_curve(model),
        *(_lambda_surface(model) if model.kind == "conditional" else ()),
        *(_topic_numbers(model) if model.kind == "pldp" and model.layout.labels else ()),
        *_maps(survey),
        *_borrowing(survey),
        *(_usage(survey, group_by) if group_by is not None else ()),
    ]


def _curve(model: Model) -> Iterator[Figure]:
    points = list(enumerate(model.curve, 1))
    if not points:
        return
    caption = "How well the model fitted its training words after each sweep. A level end means it settled."
    if any(later < earlier - 0.02 for earlier, later in pairwise(model.curve[:60])):
        caption += {
            "conditional": " It may fall when λ or the priors change, as those are chosen to classify well.",
            "pldp": " It jumps when topics are split, merged or dropped.",
        }.get(model.kind, " It may dip when the priors are first fitted.")
    shown = points[:: -(len(points) // CURVE_POINTS + 1)][::-1]
    spec = charts.lines({"training": shown}, "sweep", "log likelihood per token")
    yield Figure("training", "overview", "Training curve", caption, spec)


def _lambda_surface(model: Model) -> Iterator[Figure]:
    from plda_cli.train.conditional.surface import surface_table

    labels, (_, table) = model.layout.labels, surface_table(model)
    values = sorted({row[1] for row in table})
    if len(table) <= (1 if len(labels) == 2 else len(labels)):  # λ was fixed
        return
    caption = "λ is the share of a class's second set of topics that it takes from the shared ones. "
    if len(labels) == 2:
        keys = sorted({row[0] for row in table}, reverse=True)
        names, titles = [f"{key:.3g}" for key in keys], [f"λ of {charts.short(label)}" for label in labels]
        caption += "Darker pairs classified left-out training documents better; the dot is the chosen pair."
    else:
        keys = names = labels[:MATRIX_GROUPS]
        titles = ["", "λ"]
        caption += (
            "Each row varies one class's λ with the others as chosen. Darker values classified left-out "
            "training documents better; the dots are the chosen ones."
        ) + _first_of(len(keys), len(labels), "first", "labels")
    best = max(row[2] for row in table)
    cells = []
    for key, value, height, chosen in (row for row in table if row[0] in keys):
        row = keys.index(key)
        note = f"λ {names[row]}, {value:.3g}: log likelihood {height:,.1f}{' (chosen)' * chosen}"
        cells.append((row, values.index(value), round(best - height, 3), bool(chosen), note))
    spec = charts.surface(names, [f"{value:.3g}" for value in values], cells, (titles[0], titles[1]))
    yield Figure("lambda", "overview", "The λ surface", caption, spec)


def _first_of(shown: int, every: int, which: str, nouns: str) -> str:
    return f" Shown: the {shown} {which} of {every:,} {nouns}." if shown < every else ""


def _topic_numbers(model: Model) -> Iterator[Figure]:
    layout = model.layout
    groups = np.argsort(-layout.sizes, kind="stable")[:BAR_LABELS].tolist()
    caption = "PLDP gives each label as many topics as its documents call for."
    if len(groups) < len(layout.sizes):
        caption += f" Shown: the {len(groups)} with most. The list of labels has every number."
    spec = charts.bars(
        [layout.group_names[group] for group in groups], layout.sizes[groups].tolist(), "topics"
    )
    yield Figure("topics-per-label", "overview", "Topics per label", caption, spec)


def _topic_titles(model: Model) -> list[str]:
    """Each topic's name and first words. Where all are latent, the number is name enough."""
    names = model.layout.topic_names if model.layout.labels else range(model.layout.num_topics)
    return [
        " ".join([f"{name}:", *(word.text for word in words)])
        for name, words in zip(names, topic_words(model, 2), strict=True)
    ]


def _maps(survey: Survey) -> Iterator[Figure]:
    model, corpus, rows = survey.model, survey.corpus, survey.mapped.tolist()
    if len(rows) < 3 or model.layout.num_topics < 2:
        return
    shares = survey.mapped_shares()
    if not model.layout.labels:
        classes = [top[0][0] for top in highest(shares, 1)]
        names, colour = _topic_titles(model), "its largest topic"
    else:
        classes, names = survey.mapped_labels, model.layout.labels
        colour = "its label" if survey.labelled.any() else "its likeliest label"
        if np.diff(survey.documents.label_offsets).max() > 1:
            colour += " (of several, the one with the largest share)"
    uses = Counter(each for each in classes if each >= 0)
    coloured = [each for each, _ in uses.most_common(len(charts.COLOURS))]
    series = [coloured.index(each) if each in coloured else len(coloured) for each in classes]
    rest = "others" if len(uses) > len(coloured) else "no label" if -1 in classes else None
    notes = [
        f"{corpus.ids[row]}: {names[each] if each >= 0 else 'no label'}"
        for row, each in zip(rows, classes, strict=True)
    ]

    def drawn(shares: SparseRows) -> charts.Spec:
        points = list(zip(*np.round(map_of(shares), 3).T.tolist(), series, notes, strict=True))
        return charts.scatter(points, [names[each] for each in coloured], rest)

    sampled = len(rows) < np.count_nonzero(survey.documents.lengths)
    which = f"a random sample of {len(rows):,}" if sampled else f"the {len(rows):,}"
    caption = f"Each mark is one of {which} documents, coloured by {colour}."
    if model.layout.labels and survey.is_training_corpus:
        caption += " The model was trained on them, so labels lie further apart than they would for new ones."
    if model.kind != "conditional":
        yield Figure("map", "map", "Documents by their topics", caption, drawn(shares))
        return
    before = "Before the transformation: the mixtures θ, which do not say whose topics they draw on. "
    yield Figure("map-theta", "map", "θ", before + caption, drawn(survey.mapped_shares(untransformed=True)))
    after = "After it: the same documents by their shares of each class's own topics and of the shared ones."
    yield Figure("map", "map", "Tθ", after, drawn(shares))


def _borrowing(survey: Survey) -> Iterator[Figure]:
    groups, layout = survey.borrowing, survey.model.layout
    if groups is None:
        return
    places = {int(name): place for place, name in enumerate(groups.names)}
    labels = sorted([label for label in survey.common_labels.tolist() if label in places][:MATRIX_LABELS])
    shares = rows_of(groups.shares, [places[label] for label in labels]).dense()
    others = [label for label in range(layout.latent) if label not in labels]
    columns = labels if len(labels) + len(others) > MATRIX_LABELS else labels + others
    names, matrix = [layout.labels[label] for label in columns], shares[:, columns]
    if len(columns) < layout.latent:
        names, matrix = [*names, "(other labels)"], np.column_stack([matrix, shares[:, others].sum(axis=1)])
    if survey.model.kind == "conditional":
        name, title, across = "confusion", "Which classes are taken for which", "are classified as"
        caption = (
            "Each row is the mean of p(class | words) over a class's documents, weighted by length, in %."
        )
    else:
        name, title, across = "borrowing", "Which labels borrow from which", "borrow from"
        caption = (
            "The model was not told the documents' labels. Each row shows the words of a label's documents "
            "that it then credited to labels they do not carry, in % of all their words."
        )
    if survey.is_training_corpus:
        caption += (
            " The model was trained on them, so they keep to their own labels more than new ones would."
        )
    caption += _first_of(len(labels), len(np.unique(survey.documents.labels)), "commonest", "labels")
    if np.bincount(survey.documents.labels).max() > survey.borrowing_sample:
        caption += f" From a random sample of up to {counted(survey.borrowing_sample, 'document')} of each."
    spec = charts.share_matrix(names[: len(labels)], names, matrix.tolist(), ("documents of", across))
    yield Figure(name, name, title, caption, spec)


def _natural(name: str) -> tuple[int, int, str]:
    """Whole numbers in their order, before other names."""
    return (0, len(name), name) if name.isdecimal() else (1, 0, name)


def _usage(survey: Survey, column: str) -> Iterator[Figure]:
    model = survey.model
    for by_topic, noun in [(False, "label"), (True, "topic")][not model.layout.labels :]:
        groups = survey.usage(column, by_topic)
        rows = np.argsort(-groups.documents, kind="stable")[:MATRIX_GROUPS].tolist()
        rows.sort(key=lambda row: _natural(groups.names[row]))
        shares = rows_of(groups.shares, rows).dense()
        totals = groups.tokens[rows] @ shares
        columns = sorted(
            np.argsort(-totals, kind="stable")[: min(MATRIX_LABELS, np.count_nonzero(totals))].tolist()
        )
        every = _topic_titles(model) if by_topic else model.layout.group_names
        names = [every[each] for each in columns]
        caption = (
            f"Each row shows the {noun}s' shares of a group's words, in %, over all of its documents, "
            "whose number is in brackets."
            + _first_of(len(rows), len(groups.names), "largest", "groups")
            + _first_of(len(columns), int(np.count_nonzero(totals)), "most used", f"{noun}s")
        )
        if columns:
            sizes = [f" ({groups.documents[row]:,})" for row in rows]
            values = [
                charts.short(groups.names[row] or "none", len(size)) + size
                for row, size in zip(rows, sizes, strict=True)
            ]
            spec = charts.share_matrix(
                values, names, shares[:, columns].tolist(), (charts.short(column), noun)
            )
            yield Figure(f"usage-by-{noun}", "usage", f"{noun.title()}s by {column}", caption, spec)
