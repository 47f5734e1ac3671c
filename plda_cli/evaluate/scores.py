"""What can be asked of `evaluate`, and the form of its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled
from plda_cli.core.rules import Between, OneOf, Rule, SetOf, Text, Whole
from plda_cli.evaluate.coherence import TOP_WORDS
from plda_cli.evaluate.htjs import PAIRS

METRICS = ("perplexity", "labels", "coherence", "htjs")

# Name: (the metric that yields it, columns).
DETAILS = {
    "labels": ("labels", ["label", "documents", "predicted", "precision", "recall", "f1"]),
    "confusion": ("labels", ["label", "predicted", "documents"]),
    "topics": ("coherence", ["topic", "npmi", "umass", "exclusivity", "tokens", "empty"]),
    "tags": (
        "htjs",
        ["tag", "documents", "htjs_tag", "tag_change", "subtags", "htjs_subtag", "subtag_change"],
    ),
    "subtags": ("htjs", ["topic", "documents", "htjs"]),
}

# A baseline is named as its score is, and then by what stands in for the model.
BASELINES = ("unigram", "commonest", "always", "alike")

RULES: dict[str, Rule] = {
    "labels": OneOf(("all", "given")),
    "label": Text(),
    "modelled_labels": SetOf(Text()),
    "max_tag_share": Between(0, 1, above_least=True),
    "num_pairs": Whole(2, 10**7),
    "num_top_words": Whole(2, 1000),
    "random_seed": Whole(0, 2**63 - 1),
}


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    labels: str = "given"  # or "all", which hides the documents' labels from perplexity
    label: str | None = None  # the one label whose documents and topics are scored
    modelled_labels: Sequence[str] | None = None  # the tags that are not held out; None: the models' labels
    max_tag_share: float = 1.0
    num_pairs: int = PAIRS
    num_top_words: int = TOP_WORDS
    random_seed: int = 1

    def __post_init__(self) -> None:
        for name, rule in RULES.items():
            if getattr(self, name) is not getattr(ScoreOptions, name):
                object.__setattr__(self, name, rule.checked(name, getattr(self, name)))


@dataclass
class Scores:
    """One model's. `details` has the rows of each table in DETAILS that was measured."""

    values: dict[str, float] = field(default_factory=dict)
    details: dict[str, list[list[Any]]] = field(default_factory=dict)

    def record(self, **values: float | None) -> None:
        self.values |= {name: value for name, value in values.items() if value is not None}

    def rows(self, detail: str) -> list[dict[str, Any]]:
        """As `pandas.DataFrame` takes them."""
        return [dict(zip(DETAILS[detail][1], row, strict=True)) for row in self.details.get(detail, [])]


def metrics_for(metrics: Sequence[str], details: str | None) -> tuple[str, ...]:
    """A table of details needs its own metric and no other."""
    if details is None:
        return tuple(metrics)
    metric = DETAILS[OneOf(tuple(DETAILS)).checked("details", details)][0]
    if set(metrics) - {metric}:
        raise UsageError(f"{spelled('details', details)} goes with {spelled('metric', metric)} alone")
    return (metric,)


def baseline_of(values: Mapping[str, float], metric: str) -> float | None:
    return next((values[name] for kind in BASELINES if (name := f"{metric}_{kind}") in values), None)


def mean_of(values: Sequence[float]) -> float | None:
    """Of those that are not NaN."""
    known = [value for value in values if value == value]
    return sum(known) / len(known) if known else None
