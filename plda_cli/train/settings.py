"""What to train. The settings and the corpus decide the model; nothing else does.

Each setting is defined here alone. `plda train` makes its options from these fields, and the Python classes
make their parameters from them.
"""

from collections.abc import Iterable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS, Abilities
from plda_cli.core.parameters import spelled
from plda_cli.core.rules import Between, ByLabel, Flag, OneOf, Rule, SetOf, Text, Whole
from plda_cli.text.stem import stems_of

METHODS = ("cvb0", "gibbs")

DEFAULT_LDA_TOPICS = 20
DEFAULT_CONDITIONAL_TOPICS = 8

MAX_TOPICS = 4_000_000
MAX_GROUP_TOPICS = 50_000
MAX_DOCUMENT_TOKENS = 8_000_000
MAX_CHAINS = 256
MAX_LAMBDA_STEPS = 200
SMALLEST_PRIOR = 1e-6
LARGEST_PRIOR = 1e6

_TOPICS, _PRIOR, _SHARE = Whole(1, MAX_GROUP_TOPICS), Between(SMALLEST_PRIOR, LARGEST_PRIOR), Between(0, 1)
_CONCENTRATION = Between(0.001, 1000)
_LABELLED = tuple(kind for kind, can in KINDS.items() if can.uses_labels)
_SUGGESTING = tuple(kind for kind, can in KINDS.items() if can.suggests)


@dataclass(frozen=True)
class About:
    rule: Rule
    help: str | None  # None for a setting that only MALLET's commands choose
    kinds: tuple[str, ...]  # that take it


def _setting(default: Any, rule: Rule, help: str | None, kinds: tuple[str, ...] = tuple(KINDS)) -> Any:
    about = {"about": About(rule, help, kinds)}
    if default is dict:
        return field(default_factory=dict, metadata=about)
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Settings:
    """Checks itself. None leaves a choice to the trainer."""

    kind: str = _setting(
        "plda",
        OneOf(tuple(KINDS)),
        "The model. lda ignores labels; labeled-lda has one topic per label and none latent.",
    )
    method: str | None = _setting(
        None,
        OneOf(METHODS),
        "The sampler.  [default: cvb0, unless its counts would far outgrow the text]",
    )
    topics_per_label: int | None = _setting(
        None,
        _TOPICS,
        "Topics of each label; for pldp, how many to start from."
        f"  [default: as the text supports; conditional: at most {DEFAULT_CONDITIONAL_TOPICS}]",
        ("plda", "pldp", "conditional"),
    )
    label_topics: dict[str, int] = _setting(dict, ByLabel(_TOPICS), "Topics of single labels.", ("plda",))
    latent_topics: int | None = _setting(
        None,
        Whole(0, MAX_GROUP_TOPICS),
        "Topics that every document shares.  [default: as the text supports]",
        ("plda", "pldp"),
    )
    num_topics: int | None = _setting(
        None, _TOPICS, f"Topics for lda.  [default: {DEFAULT_LDA_TOPICS}]", ("lda",)
    )
    chains: int = _setting(
        1, Whole(1, MAX_CHAINS), "Fit so many times, keep the consensus, and give each topic its stability."
    )
    suggester: bool = _setting(
        True, Flag(), "Also fit the suggester, which gives each label of a new document its probability."
    )
    unlabeled: str = _setting(
        "guess",
        OneOf(("guess", "latent", "all")),
        "A document with no label may use the labels that it probably has, only the latent topics, or all.",
        _SUGGESTING,
    )
    seed_words: dict[str, list[str]] = _setting(
        dict, ByLabel(SetOf(Text())), "Start labels from a few words each.", _SUGGESTING
    )
    stem: str | None = _setting(None, Text(), "Merge words by stem, such as english or porter.")
    min_doc_freq: int = _setting(1, Whole(1), "Drop words in fewer documents than this.")
    max_doc_share: float = _setting(
        1.0, Between(0, 1, above_least=True), "Drop words in more than this share of the documents."
    )
    min_label_freq: int = _setting(1, Whole(1), "Drop labels on fewer documents than this.", _LABELLED)
    keep_labels: list[str] | None = _setting(None, SetOf(Text()), "Drop all labels but these.", _LABELLED)
    num_iterations: int | None = _setting(
        None, Whole(0), "Exactly so many sweeps.  [default: until converged]"
    )
    alpha: float | None = _setting(None, _PRIOR, "Prior of each topic in a document.  [default: fitted]")
    beta: float | None = _setting(None, _PRIOR, "Prior of each word in a topic.  [default: fitted]")
    optimize_interval: int | None = _setting(
        None, Whole(0), "Refit both priors, even given ones, every so many sweeps; 0 keeps them fixed."
    )
    cvb0_start: int | None = _setting(
        None,
        Whole(1),
        "For gibbs: start from so many sweeps of cvb0, such as 80. That takes cvb0's memory.",
        ("plda", "lda", "labeled-lda"),
    )
    concentration: float | None = _setting(
        None,
        _CONCENTRATION,
        "For pldp: how readily a label takes on topics; higher gives more.  [default: 1]",
        ("pldp",),
    )
    latent_concentration: float | None = _setting(
        None, _CONCENTRATION, "For pldp: the same for the latent class.  [default: as the labels']", ("pldp",)
    )
    lambda_steps: int | None = _setting(
        None,
        Whole(1, MAX_LAMBDA_STEPS),
        "Conditional: search lambda among 1/N, 2/N, ..., 1.  [default: 10]",
        ("conditional",),
    )
    lambda_grid: list[float] | None = _setting(
        None,
        SetOf(_SHARE, MAX_LAMBDA_STEPS + 1),
        "Conditional: search lambda among these values instead.",
        ("conditional",),
    )
    lambdas: dict[str, float] = _setting(  # the empty name stands for every class that is not named
        dict, ByLabel(_SHARE), "Conditional: fix lambda, for all classes or for one.", ("conditional",)
    )
    learn_transform: bool = _setting(
        False,
        Flag(),
        "Conditional: go on from the best lambda to an unrestricted matrix T for each class.",
        ("conditional",),
    )
    variant: str = _setting(
        "damped",
        OneOf(("damped", "paper")),
        "Conditional: damped discounts repeated words and long documents, and also weighs the evidence"
        " against a class; paper does neither.",
        ("conditional",),
    )
    random_seed: int = _setting(1, Whole(-(2**63), 2**63 - 1), "Seed of every random choice.")
    optimize_burn_in: int = _setting(0, Whole(0), None)
    symmetric_alpha: bool = _setting(False, Flag(), None)
    sort_labels: bool = _setting(True, Flag(), None)  # otherwise they are numbered as first met

    def __post_init__(self) -> None:
        for name, about in ABOUT.items():
            value = getattr(self, name)
            if value is not None or DEFAULTS[name] is not None:
                object.__setattr__(self, name, about.rule.checked(name, value))
        refuse_others(self.kind, (name for name in ABOUT if getattr(self, name) != DEFAULTS[name]))
        if self.cvb0_start and self.method != "gibbs":
            raise UsageError(f"{spelled('cvb0_start')} is for {spelled('method', 'gibbs')}")
        if self.stem is not None:
            object.__setattr__(self, "stem", self.stem.lower())
            stems_of([], self.stem)  # refuses an unknown language before the corpus is read

    @property
    def abilities(self) -> Abilities:
        return KINDS[self.kind]

    @property
    def has_latent_topics(self) -> bool:
        return self.abilities.has_latent and self.latent_topics != 0

    @property
    def fits_alpha(self) -> bool:
        return self.alpha is None if self.optimize_interval is None else self.optimize_interval > 0

    @property
    def fits_beta(self) -> bool:
        return self.beta is None if self.optimize_interval is None else self.optimize_interval > 0


ABOUT: dict[str, About] = {each.name: each.metadata["about"] for each in fields(Settings)}
DEFAULTS: dict[str, Any] = {
    each.name: {} if each.default is MISSING else each.default for each in fields(Settings)
}


def refuse_others(kind: str, names: Iterable[str]) -> None:
    """Refuses the settings that this kind of model does not take."""
    for name in names:
        refuse_unless(kind, name, ABOUT[name].kinds)


def refuse_unless(kind: str, name: str, kinds: Iterable[str]) -> None:
    if kind not in (kinds := list(kinds)):
        raise UsageError(f"{spelled(name)} is for {spelled('kind', ' or '.join(kinds))}, not {kind}")
