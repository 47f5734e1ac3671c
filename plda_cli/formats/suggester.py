"""The suggester's part of a model file. docs/model-format.md describes it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plda_cli._kernels import candidates, combiner
from plda_cli.core.suggester import Combiner, Doubt, Features, Suggester, View, Weights
from plda_cli.formats.sections import Chunk, Sections, all_of, are_counts, record, table_chunks

COMBINER_WEIGHTS = (candidates.SIGNALS + 1) * combiner.COLUMNS
LARGEST_WEIGHT = 1e6  # packed or the combiner's, so that no sum of them overflows


def suggester_chunks(suggester: Suggester | None) -> Iterator[Chunk]:
    if suggester is None:
        yield record("suggester", None)
        return
    features, weights = suggester.features, suggester.weights
    summary = {"features": len(features.keys), **features.view._asdict()}
    summary |= {name: getattr(suggester, name) for name in ("candidates", "never_none", "scores", "doubts")}
    yield record("suggester", summary)
    yield record("combiners", [vars(each) for each in (suggester.combiner, *suggester.unlearners)])
    yield record("suggester-cuts", np.rint(suggester.cuts * 1000).astype(np.int64))
    yield record("suggester-documents", weights.label_documents)
    yield record("suggester-sizes", weights.label_features)
    yield record("feature-keys", np.diff(features.keys.astype(np.int64), prepend=0))
    yield record("feature-counts", features.counts)
    yield from table_chunks("label-names", features.names)
    yield from table_chunks("weights", weights.table)


def read_suggester(file: Sections, labels: int) -> Suggester | None:
    """Checks all that a kernel relies on."""
    summary = file.record("suggester", dict | None)
    if summary is None:
        return None
    fields = "features", "candidates", "never_none", "scores", "doubts"
    count, most, never_none, scores, doubts = map(summary.get, fields)
    view = View._make(map(summary.get, View._fields))
    file.require(are_counts([count, most], 2) and 0 < count < 2**24 and 0 < most <= labels, "bad #suggester")
    file.require(
        all_of([*view[1:], never_none], {bool}) and isinstance(view.stemmer, str | None), "bad #suggester"
    )
    file.require(
        isinstance(scores, dict) and _are_numbers([*scores.values()], most=2.0**62), "bad #suggester"
    )
    file.require(all_of(doubts, {list}), "bad doubts")
    file.require(all(list(map(type, doubt)) == [str, str, bool, float] for doubt in doubts), "bad doubts")
    combiners = [_combiner(file, each, labels) for each in file.record("combiners", list)]
    file.require(len(combiners) in (1, 3), "bad #combiners")
    cuts = file.counts("suggester-cuts", labels) / 1000
    documents, sizes = file.counts("suggester-documents", labels), file.counts("suggester-sizes", labels)

    steps, counts = file.counts("feature-keys", count), file.counts("feature-counts", count)
    file.require(steps[0] == 0 and 0 not in steps[1:] and int(steps.sum()) < 2**32, "bad #feature-keys")
    file.require(counts[0] == counts.max(), "bad #feature-counts")
    names, table = file.table("label-names", labels, count), file.table("weights", count, labels)
    file.require(table.values.max(initial=0) < LARGEST_WEIGHT, "bad #weights")
    features = Features(view, np.cumsum(steps).astype(np.uint32), counts, names)
    weights, doubts = Weights(table, documents, sizes), [Doubt(*doubt) for doubt in doubts]
    return Suggester(
        features, weights, combiners[0], tuple(combiners[1:]), most, cuts, never_none, scores, doubts
    )


def _are_numbers(values: Any, length: int | None = None, most: float = LARGEST_WEIGHT) -> bool:
    return all_of(values, {float, int}, length) and all(abs(value) < most for value in values)


def _combiner(file: Sections, fields: Any, labels: int) -> Combiner:
    file.require(isinstance(fields, dict), "bad #combiners")
    weights, shifts, lengths, one_each = map(fields.get, ("weights", "shifts", "lengths", "one_each"))
    is_sound = _are_numbers(weights, COMBINER_WEIGHTS) and _are_numbers(lengths, 2) and type(one_each) is bool
    file.require(is_sound and _are_numbers(shifts) and len(shifts) in (0, labels), "bad #combiners")
    return Combiner(np.array(weights, float), np.array(shifts, float), (lengths[0], lengths[1]), one_each)
