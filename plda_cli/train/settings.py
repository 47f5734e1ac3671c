"""What to train. The settings and the corpus decide the model; nothing else does."""

from dataclasses import dataclass, field

from plda_cli.core.kinds import KINDS, Abilities

METHODS = ("cvb0", "gibbs")

DEFAULT_TOPICS_PER_LABEL = 4
DEFAULT_LATENT_TOPICS = 8
DEFAULT_LDA_TOPICS = 20
DEFAULT_CONDITIONAL_TOPICS = 8

MAX_TOPICS = 4_000_000
MAX_GROUP_TOPICS = 50_000
MAX_DOCUMENT_TOKENS = 8_000_000
SMALLEST_PRIOR = 1e-6
LARGEST_PRIOR = 1e6


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the trainer. The fields follow the options of `plda train`."""

    kind: str = "plda"
    method: str | None = None
    topics_per_label: int | None = None
    label_topics: dict[str, int] = field(default_factory=dict)
    latent_topics: int | None = None  # for lda, all its topics
    num_iterations: int | None = None
    alpha: float | None = None
    beta: float | None = None
    optimize_interval: int | None = None
    optimize_burn_in: int = 0
    symmetric_alpha: bool = False
    stem: str | None = None
    min_doc_freq: int = 1
    max_doc_share: float = 1.0
    min_label_freq: int = 1
    keep_labels: list[str] | None = None
    unlabeled: str = "latent"
    random_seed: int = 1
    cvb0_start: int | None = None
    chains: int = 1
    suggester: bool = True
    seed_words: dict[str, list[str]] = field(default_factory=dict)
    concentration: float | None = None
    latent_concentration: float | None = None
    lambda_steps: int | None = None
    lambda_grid: list[float] | None = None
    lambdas: dict[str, float] = field(default_factory=dict)  # the empty name stands for every other class
    learn_transform: bool = False
    variant: str = "damped"

    @property
    def abilities(self) -> Abilities:
        return KINDS[self.kind]

    @property
    def fits_alpha(self) -> bool:
        return self.alpha is None if self.optimize_interval is None else self.optimize_interval > 0

    @property
    def fits_beta(self) -> bool:
        return self.beta is None if self.optimize_interval is None else self.optimize_interval > 0
