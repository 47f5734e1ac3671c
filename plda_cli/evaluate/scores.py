"""What can be asked of `evaluate`, and the form of its results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plda_cli.core.rules import Between, Flag, Rule, SetOf, Text, Whole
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

RULES: dict[str, Rule] = {
    "given": Flag(),
    "label": Text(),
    "modelled_labels": SetOf(Text()),
    "max_tag_share": Between(0, 1, above_least=True),
    "num_pairs": Whole(2, 10**7),
    "num_top_words": Whole(2, 1000),
    "random_seed": Whole(0, 2**63 - 1),
}


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    given: bool = True  # whether perplexity may use the documents' labels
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


def mean_of(values: Sequence[float]) -> float | None:
    """Of those that are not NaN."""
    known = [value for value in values if value == value]
    return sum(known) / len(known) if known else None
