"""Which charts a model gets, and what is said under each."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log1p
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import row_of_each
from plda_cli.core.log import counted
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest, rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.groups import Groups
from plda_cli.report import charts
from plda_cli.report.projection import map_of
from plda_cli.report.survey import Survey
from plda_cli.report.svg import Picture, short

# As much as a reader takes in from one chart.
MATRIX_LABELS, SURFACE_LABELS, BAR_LABELS, PAIRS, CURVE_POINTS = 20, 40, 15, 20, 2_000
FEW_DOCUMENTS = 5  # a label with fewer borrows whatever those few happen to say, so its pairs are not ranked


class Figure(NamedTuple):
    name: str  # of its file
    section: str
    title: str
    caption: str
    picture: Picture


def figures_of(survey: Survey) -> list[Figure]:
    model = survey.model
    return [
        *_topic_numbers(model),
        *_curve(model),
        *(_lambda_surface(model) if model.abilities.classifies else ()),
        *_maps(survey),
        *(_borrowing(survey, survey.borrowing) if survey.borrowing else ()),
    ]


def first_of(shown: int, every: int, which: str, nouns: str) -> str:
    return f" Shown: the {shown} {which} of {every:,} {nouns}." if shown < every else ""


def _curve(model: Model) -> Iterator[Figure]:
    points = list(enumerate(model.curve, 1))
    if not points:
        return
    caption = "How well the model fitted its training words after each sweep. A level end means it settled."
    if any(later < earlier - 0.02 for earlier, later in pairwise(model.curve[:60])):
        if model.abilities.classifies:
            caption += " It may fall when λ or the priors change, as those are chosen to classify well."
        else:
            caption += " It jumps when the priors are fitted, or topics are split, merged or dropped."
    shown = points[:: -(len(points) // CURVE_POINTS + 1)][::-1]
    picture = charts.lines({"training": shown}, "sweep", "log likelihood per token")
    yield Figure("training", "overview", "Training curve", caption, picture)


def _lambda_surface(model: Model) -> Iterator[Figure]:
    from plda_cli.train.conditional.surface import surface_table

    labels, (_, table) = model.layout.labels, surface_table(model)
    values = sorted({row[1] for row in table})
    if len(table) <= (1 if len(labels) == 2 else len(labels)):  # λ was fixed
        return
    caption = "λ is the share of a class's second set of topics that it takes from the shared ones. "
    if len(labels) == 2:
        keys = sorted({row[0] for row in table}, reverse=True)
        names, titles = [f"{key:.3g}" for key in keys], [f"λ of {short(label)}" for label in labels]
        caption += (
            "Darker pairs classified left-out training documents better; the dot marks the chosen pair."
        )
    else:
        keys = names = labels[:SURFACE_LABELS]
        titles = ["", "λ"]
        caption += (
            "Each row varies one class's λ with the others as chosen. Darker values classified left-out "
            "training documents better; the dots mark the chosen ones."
        ) + first_of(len(keys), len(labels), "first", "labels")
    best, worst = max(row[2] for row in table), min(row[2] for row in table)
    cells = []
    for key, value, height, chosen in (row for row in table if row[0] in keys):
        row, depth = keys.index(key), 1 - log1p(best - height) / log1p(max(best - worst, 1))
        note = f"λ {names[row]}, {value:.3g}: log likelihood {height:,.1f}{' (chosen)' * chosen}"
        cells.append(charts.Cell(row, values.index(value), depth, note, "●" * chosen))
    picture = charts.table(names, [f"{value:.3g}" for value in values], cells, (titles[0], titles[1]))
    yield Figure("lambda", "overview", "The λ surface", caption, picture)


def _topic_numbers(model: Model) -> Iterator[Figure]:
    layout = model.layout
    if not layout.labels or not (model.abilities.grows or np.ptp(layout.sizes[:-1])):
        return
    groups, sizes = np.argsort(-layout.sizes, kind="stable")[:BAR_LABELS].tolist(), layout.sizes.tolist()
    names, caption = layout.group_names, "A label with more text, and more varied text, supports more topics."
    bars = [charts.Bar(names[at], sizes[at], f"{sizes[at]:,}", f"#label-{at}") for at in groups if sizes[at]]
    if len(groups) < len(sizes):
        caption += f" Shown: the {len(groups)} with most. The list of labels has every number."
    yield Figure("topics-per-label", "overview", "Topics per label", caption, charts.bars(bars))


def _maps(survey: Survey) -> Iterator[Figure]:
    model, corpus, rows = survey.model, survey.corpus, survey.mapped.tolist()
    if len(rows) < 3 or model.layout.num_topics < 2:
        return
    shares = survey.mapped_shares
    if not model.layout.labels:
        classes = [top[0][0] for top in highest(shares, 1)]
        names, colour = list(map(survey.topic_title, range(shares.width))), "its largest topic"
    else:
        classes, names = survey.mapped_labels, model.layout.labels
        colour = "its label" if survey.labelled.any() else "its likeliest label"
        if np.diff(survey.documents.label_offsets).max() > 1:
            colour += " (of several, the one with the largest share)"
    uses = Counter(each for each in classes if each >= 0)
    coloured = [each for each, _ in uses.most_common(len(charts.COLOURS))]
    series = [coloured.index(each) if each in coloured else len(charts.COLOURS) for each in classes]
    rest = "others" if len(uses) > len(coloured) else "no label" if -1 in classes else None
    notes = [
        f"{corpus.ids[row]}: {names[each] if each >= 0 else 'no label'}"
        for row, each in zip(rows, classes, strict=True)
    ]

    legend = dict(enumerate(names[each] for each in coloured)) | ({len(charts.COLOURS): rest} if rest else {})

    def drawn(shares: SparseRows) -> Picture:
        dots = map(
            charts.Dot,
            *map_of(shares).round(3).T.tolist(),
            series,
            notes,
            (f"#document-{row}" for row in rows),
        )
        return charts.scatter(list(dots), legend)

    sampled = len(rows) < np.count_nonzero(survey.documents.lengths)
    which = f"a random sample of {len(rows):,}" if sampled else f"the {len(rows):,}"
    caption = f"Each mark is one of {which} documents, coloured by {colour}."
    if model.layout.labels and survey.is_mostly_seen:
        caption += " The model was trained on them, so labels lie further apart than they would for new ones."
    if not model.abilities.classifies:
        yield Figure("map", "map", "Documents by their topics", caption, drawn(shares))
        return
    before = "Before the transformation: the mixtures θ, which do not say whose topics they draw on. "
    yield Figure("map-theta", "map", "θ", before + caption, drawn(survey.mapped_components()))
    after = "After it: the same documents by their shares of each class's own topics and of the shared ones."
    yield Figure("map", "map", "Tθ", after, drawn(shares))


def _borrowing(survey: Survey, groups: Groups) -> Iterator[Figure]:
    """The strongest pairs, and where labels are few enough to fit, all of them as a table."""
    layout, labels = survey.model.layout, np.array(list(map(int, groups.names)))
    if survey.model.abilities.classifies:
        name, title, verb = "confusion", "Which classes are taken for which", "are classified as"
        caption = "A → B is the mean of p(B | words) over the documents of A, weighted by their length."
    else:
        name, title, verb = "borrowing", "Which labels borrow from which", "borrow from"
        caption = (
            "The model was not told the documents' labels. A → B is the share of the words in A's documents "
            "that it then credited to B, although they do not carry B."
        )
    if survey.is_mostly_seen and survey.model.abilities.classifies:
        caption += " The model was trained on them, so it errs less than it would on new ones."
    caption += first_of(len(labels), int(np.count_nonzero(survey.label_uses)), "commonest", "labels")
    if survey.label_uses.max() > survey.borrowing_sample:
        caption += f" From a random sample of up to {counted(survey.borrowing_sample, 'document')} of each."
    fits = layout.latent <= MATRIX_LABELS
    if fits:
        shares = rows_of(groups.shares, np.argsort(labels)).dense()[:, : layout.latent]
        picture = _matrix([layout.labels[label] for label in np.sort(labels)], layout.labels, shares, verb)
        yield Figure(name, name, title, f"{caption} Rows are A and columns B, in %.", picture)
    least = min(FEW_DOCUMENTS, int(groups.documents.max()))
    if bars := _strongest_pairs(groups, labels, layout.labels, least):
        if groups.documents.min() < least:
            caption += f" Labels with under {least} documents are not ranked."
        yield Figure(
            f"{name}-pairs" if fits else name, name, "The strongest pairs", caption, charts.bars(bars)
        )


def _strongest_pairs(groups: Groups, labels: np.ndarray, names: list[str], least: int) -> list[charts.Bar]:
    shares, rows = groups.shares, row_of_each(groups.shares.offsets)
    ranked = (groups.documents[rows] >= least) & (labels[rows] != shares.columns) & (shares.values >= 0.0005)
    entries = np.flatnonzero(ranked)[np.argsort(-shares.values[ranked], kind="stable")[:PAIRS]]
    pairs = zip(labels[rows[entries]], shares.columns[entries], shares.values[entries], strict=True)
    return [
        charts.Bar(
            f"{short(names[label], 25)} → {short(names[other], 25)}", share, f"{share:.1%}", f"#label-{label}"
        )
        for label, other, share in pairs
    ]


def _matrix(rows: list[str], columns: list[str], shares: np.ndarray, verb: str) -> Picture:
    top = max(0.01, shares.max())
    decimals = int(top < 0.095)
    cells = [
        charts.Cell(
            row,
            column,
            (share / top) ** 0.5,
            f"{rows[row]} → {columns[column]}: {share:.1%}",
            f"{100 * share:.{decimals}f}" if round(100 * share, decimals) else "",
        )
        for (row, column), share in np.ndenumerate(shares)
    ]
    return charts.table(rows, columns, cells, ("documents of", verb))
