"""What is asked of a model about documents: the options of `plda infer`, which check themselves."""

from dataclasses import dataclass, replace

from plda_cli.core.errors import UsageError
from plda_cli.core.model import Model
from plda_cli.core.parameters import spelled
from plda_cli.core.rules import Between, Flag, OneOf, Rule, Text, Whole
from plda_cli.infer.label_lookup import group_of
from plda_cli.infer.predictions import has_probabilities

BY = ("label", "topic", "word", "document")
LABELS = ("all", "given")
BY_LABELS = "labels"  # groups by the documents' own labels, unless a column has this name

RULES: dict[str, Rule] = {
    "by": OneOf(BY),
    "labels": OneOf(LABELS),
    "top": Whole(1),
    "min_probability": Between(0, 1),
    **dict.fromkeys(["group_by", "trend", "within"], Text()),
    **dict.fromkeys(["predict", "intervals", "borrowed", "untransformed"], Flag()),
}


@dataclass(frozen=True)
class Question:
    """Each field is the option of that name. `settled` fills in what was left out."""

    by: str | None = None
    labels: str | None = None
    top: int | None = None
    predict: bool = False
    min_probability: float | None = None
    group_by: str | None = None
    intervals: bool = False
    trend: str | None = None
    within: str | None = None
    borrowed: bool = False
    untransformed: bool = False

    def __post_init__(self) -> None:
        for name, rule in RULES.items():
            if getattr(self, name) is not None or isinstance(rule, Flag):
                object.__setattr__(self, name, rule.checked(name, getattr(self, name)))
        self._check_combination()

    def _check_combination(self) -> None:
        by_label, by_topic, all_labels = (
            spelled("by", "label"),
            spelled("by", "topic"),
            spelled("labels", "all"),
        )
        summing = f"{spelled('group_by')} or {spelled('trend')}"
        has_shares, summed = self.by not in ("word", "document"), self.column is not None
        of_all_labels = self.by in (None, "label") and self.labels != "given"
        rules = [
            *((name, has_shares, f"{by_label} or {by_topic}") for name in ("top", "group_by", "trend")),
            ("trend", self.group_by is None, f"no {spelled('group_by')}: choose one"),
            ("intervals", summed, spelled("group_by")),
            ("within", summed, summing),
            ("borrowed", summed and of_all_labels, f"{summing}, {by_label} and {all_labels}"),
            ("untransformed", self.by == "topic" and self.within is None, f"{by_topic}, for all topics"),
            (
                "predict",
                of_all_labels and not summed and self.top is None,
                f"{by_label} and {all_labels}, and with no {spelled('top')}, {summing}",
            ),
            (
                "min_probability",
                self.predict or (self.top is not None and of_all_labels and not summed),
                f"{spelled('predict')}, or with {spelled('top')} among all labels",
            ),
        ]
        for name, fits, company in rules:
            value = getattr(self, name)
            require(fits or value is None or value is False, name, f"goes with {company}")

    @property
    def column(self) -> str | None:
        """What the documents are summed by."""
        return self.trend if self.group_by is None else self.group_by

    @property
    def given(self) -> bool:
        return self.labels == "given"

    @property
    def uses_labels(self) -> bool:
        """Whether the documents' own labels bear on the answer."""
        return self.given or self.by == "document" or self.column is not None

    @property
    def measures_borrowing(self) -> bool:
        """Then a training document, which was fitted to its own labels, is answered as if it were new."""
        has_breadth = self.by == "document" or (self.group_by is not None and not self.intervals)
        return self.borrowed or (has_breadth and not self.given)

    def gives_probabilities(self, model: Model) -> bool:
        return self.top is not None and self.by == "label" and has_probabilities(model)

    def topics_of(self, model: Model) -> slice:
        """The topics that `within` leaves."""
        if self.within is None:
            return slice(0, model.layout.num_topics)
        group = group_of(model.layout.group_names, self.within)
        return slice(*model.layout.offsets[group : group + 2].tolist())

    def settled(self, model: Model) -> "Question":
        """Checked against the model, and with `by` and `labels` chosen."""
        needs_labels = self.borrowed or self.predict or self.min_probability is not None
        if not model.layout.labels and (
            needs_labels or self.by == "document" or (self.by == "label" and self.top)
        ):
            raise UsageError(f"this model has no labels; use {spelled('by', 'topic')}")
        require(
            model.abilities.classifies or not self.untransformed, "untransformed", "needs a conditional model"
        )
        require(
            self.min_probability is None or has_probabilities(model),
            "min_probability",
            "needs a model that gives probabilities, and this one has no suggester; train it again",
        )
        if self.within is not None:
            group_of(model.layout.group_names, self.within)
        of_topics = not model.layout.labels or (self.within is not None and not self.borrowed)
        by = self.by or ("topic" if of_topics else "label")
        # Documents that were chosen for a label are known to have it, whatever their words suggest.
        labels = self.labels or ("given" if self.within is not None and by == "topic" else "all")
        return replace(self, by=by, labels=labels)


def require(condition: bool, parameter: str, rule: str) -> None:
    if not condition:
        raise UsageError(f"{spelled(parameter)} {rule}")
