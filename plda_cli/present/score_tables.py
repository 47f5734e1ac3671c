"""What `plda evaluate` writes, and what each figure means."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

from plda_cli.evaluate.scores import BASELINES, DETAILS, Scores, baseline_of
from plda_cli.formats import tables

HIGHER, LOWER = "higher", "lower"

# Name: (which way is better, meaning), in the order of the table.
MEANINGS = {
    "perplexity": (LOWER, "how well words that were not seen are predicted"),
    "scored_tokens": ("", "tokens that perplexity predicted"),
    "skipped_tokens": ("", "tokens of unknown words"),
    "precision": (HIGHER, "of the documents given the label, those that have it"),
    "recall": (HIGHER, "of the documents that have the label, those given it"),
    "f1": (HIGHER, "the harmonic mean of those two"),
    "precision_at_1": (HIGHER, "documents whose first suggestion is right"),
    "r_precision": (HIGHER, "if a document has 3 labels, how many of the first 3 are right"),
    "mean_average_precision": (HIGHER, "precision at the rank of each right label"),
    "accuracy": (HIGHER, "documents that are given exactly their labels"),
    "micro_f1": (HIGHER, "F1 over all label decisions"),
    "macro_f1": (HIGHER, "mean F1 of the labels, rare ones counting as much as common ones"),
    "log_loss": (LOWER, "mean of -log p(right class | words)"),
    "labelled_documents": ("", "documents that the label scores rest on"),
    "npmi": (HIGHER, "how much a topic's top words occur together, from -1 to 1"),
    "umass": (HIGHER, "log probability of a top word, given a higher one; at most 0"),
    "exclusivity": (HIGHER, "how far a topic's top words are its own, from 0 to 1"),
    "distinct_words": (HIGHER, "share of all top words that is left without repeats"),
    "topics": ("", "topics in those means; nearly empty ones are left out"),
    "htjs_random": ("", "overlap of held-out tags between random documents"),
    "htjs_tag": ("", "the same between documents that share a modelled tag"),
    "htjs_subtag": (HIGHER, "the same between documents that share a tag's topic"),
    "htjs_correlation": (HIGHER, "how well the cosine of topic shares tracks that overlap"),
    "htjs_correlation_tfidf": ("", "baseline: the cosine of tf-idf vectors"),
    "htjs_correlation_tags": ("", "baseline: the overlap of modelled tags"),
}


def _rounded(row: list[Any]) -> list[Any]:
    return [round(value, 6) + 0.0 if isinstance(value, float) else value for value in row]


def summary_table(names: list[str], scores: list[Scores], style: str) -> Iterator[bytes]:
    """A row per score or baseline, and a column per model. A classifier's confusion matrix follows."""
    header = ["metric", *(tables.column_names(names, ["metric"]) if len(names) > 1 else ["value"])]
    metrics = [name for metric in MEANINGS for name in (metric, *(f"{metric}_{kind}" for kind in BASELINES))]
    rows = {
        metric: _rounded([metric, *(own.values.get(metric) for own in scores)])
        for metric in metrics
        if any(metric in own.values for own in scores)
    }
    matrices = [_cells(own) if "log_loss" in own.values else {} for own in scores]
    if style != tables.ALIGNED:
        cells = [
            [f"confusion:{cell[0]}->{cell[1]}", *(own.get(cell, 0) if own else None for own in matrices)]
            for cell in sorted({cell for matrix in matrices for cell in matrix})
        ]
        yield from tables.table_chunks(header, [*rows.values(), *cells], style)
        return
    values = ChainMap(*(own.values for own in scores))  # a baseline is that of the first model with one
    shown = [[*rows[name], baseline_of(values, name), *MEANINGS[name]] for name in MEANINGS if name in rows]
    yield from tables.table_chunks([*header, "no model", "better", "meaning"], shown, style)
    for name, matrix in zip(names, matrices, strict=True):
        if matrix:
            yield tables.encoded(
                f"\n{tables.printable(name)}: documents by class and predicted class\n" + _grid(matrix)
            )


def _cells(scores: Scores) -> dict[tuple[str, str], int]:
    return {(label, predicted or ""): count for label, predicted, count in scores.details["confusion"]}


def _grid(matrix: dict[tuple[str, str], int]) -> str:
    classes = sorted({name for cell in matrix for name in cell} - {""})
    rows = [
        [at, label, *(matrix.get((label, other), 0) for other in classes)]
        for at, label in enumerate(classes, 1)
    ]
    return tables.aligned([[None, "", *range(1, len(classes) + 1)], *rows])


def detail_table(
    detail: str, names: list[str], scores: list[Scores], style: str, topic_names: Mapping[str, str]
) -> Iterator[bytes]:
    """With several models, the first column names the model. `topic_names` has the user's own."""
    header, skip = ["model", *DETAILS[detail][1]], len(names) == 1
    renamed = topic_names if header[1] == "topic" else {}
    rows = (
        _rounded([name, renamed.get(first, first), *rest][skip:])
        for name, own in zip(names, scores, strict=True)
        for first, *rest in own.details.get(detail, [])
    )
    return tables.table_chunks(header[skip:], rows, style)
