"""Conditional LDA under the one training loop.

While tuning, chains leave out a fold each, and sweeps alternate with searches of the grid on those documents.
Then the probabilities are calibrated, the folds join in, and the topics settle with lambda fixed.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli.core.arrays import Floats, Int32s, offsets_of
from plda_cli.core.conditional import ClassScorer, Entries
from plda_cli.core.log import counted, log
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.train.conditional.chain import WAYS, Chain, ClassedDocuments, GibbsChain
from plda_cli.train.conditional.choices import Choices
from plda_cli.train.conditional.folds import held_out_entries, held_out_folds
from plda_cli.train.conditional.judge import Judge
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler, State, gain_per_sweep
from plda_cli.train.table import LINE, lines_for

# Where to start and how long to tune were chosen by cross-validation on training documents.
START_ALPHA = 0.5
START_BETA = 0.1
START_LAMBDAS = 0.25, 0.6
INSIDE = 0.05, 0.95  # between searches; at either end some topics would empty for good
SEARCHES = 3
ROUND = {"cvb0": 8, "gibbs": 40}  # sweeps before each search, and before the calibration
TUNING_SHARE = 0.7  # of a given number of sweeps; the rest let the held-out documents settle
SETTLED = 5e-4  # gain in log likelihood per token and sweep
NAMED_CLASSES = 20  # in the summary, which should stay a line or two
COUNT_BYTES = 11  # for a cell of the table, in a model or a scorer: most cells are kept, at 12 bytes each
SCORE_BYTES = 26  # measured: a search holds about three copies of each score
ASCENT_COPIES = 6  # of a transform: itself, the last two stages, its slopes and Adam's two means
SHARES_AT_ONCE = 2**19  # they are dense while they are worked out


class ConditionalSampler(Sampler):
    refit_interval = 0  # the priors are chosen with each search

    def __init__(self, problem: Problem, method: str) -> None:
        super().__init__(problem)
        settings = problem.settings
        self.choices = Choices.of(settings, self.layout.labels)
        self.data = ClassedDocuments(problem, self.choices.damped)
        self.held_out = held_out_folds(self.data, self.choices.chains, settings.random_seed)
        self._kind = GibbsChain if method == "gibbs" else Chain
        # Undamped tokens settle more slowly, and a calibration of unsettled topics is too timid.
        self._round = ROUND[method] * (1 if self.choices.damped or method == "gibbs" else 2)
        self._tuning_sweeps = (SEARCHES + 1) * self._round
        if settings.num_iterations is not None:
            self._tuning_sweeps = int(TUNING_SHARE * settings.num_iterations)
        self._searches = {self._tuning_sweeps * turn // (SEARCHES + 1) for turn in range(1, SEARCHES + 1)}
        self.alpha[:], self.beta = settings.alpha or START_ALPHA, settings.beta or START_BETA
        self.details: dict[str, Any] = {}
        self.transforms: list[Floats] = []
        self._folds: list[tuple[Entries, Int32s]] = []

    @property
    def _tuning(self) -> bool:
        return "calibration" not in self.details

    def bytes_needed(self) -> int:
        """The chains, and beside them the larger of a search's scores and the finished topics."""
        lanes, cells = LINE * int(lines_for(self.layout.sizes)[0]), LINE * self.data.cells.lines
        chain = 2 * WAYS * lanes * len(self.data.entries.words) + 4 * cells
        if self._kind is GibbsChain:
            chain += 4 * int(self.data.entries.repeats.sum())
        classes, trials = self.layout.latent, max(map(len, self.choices.grids))
        chains, scorers = max(self.choices.chains, len(self.held_out)), len(self.held_out)
        if self.choices.learn_transform:
            chain += ASCENT_COPIES * 8 * classes * self.layout.num_topics * 2 * self.data.topics
            scorers = chains
        scores = (trials + 4) * (classes + LINE) * int(sum(fold.sum() for fold in self.held_out))
        searching = (scorers + 1) * COUNT_BYTES * cells + SCORE_BYTES * scores
        return chains * chain + max(searching, self.choices.chains * COUNT_BYTES * cells)

    def _make_chains(self, count: int) -> None:
        everything = np.ones(len(self.data.classes), bool)
        active = [~fold for fold in self.held_out] if self._tuning else []
        active += [everything] * (count - len(active))
        self.chains = []  # frees the memory first
        self.chains = [self._kind(self.data, number, active[number]) for number in range(count)]
        if self._tuning and not self._folds:
            self._folds = [held_out_entries(chain) for chain in self.chains[: len(self.held_out)]]

    def _start_from(self, value: float, chains: int) -> None:
        self.lambdas = np.array([np.clip(value, grid[0], grid[-1]) for grid in self.choices.grids], float)
        self._make_chains(chains)
        self.problem.threads.map(lambda chain: chain.start(self.lambdas), self.chains)

    def start(self) -> None:
        """Topics favour the lambda that they were fitted under, so short trials choose where to begin."""
        heights = dict.fromkeys(START_LAMBDAS, 0.0)
        if max(map(len, self.choices.grids)) > 1:
            for value in START_LAMBDAS:
                self._start_from(value, len(self.held_out))
                for number in range(min(self._round, *self._searches)):
                    self._sweep_chains(number + 1)
                heights[value] = self._judge().calibrate()[1]
        self._start_from(max(heights, key=heights.__getitem__), max(self.choices.chains, len(self.held_out)))
        self._after(0)

    def state(self) -> State:
        state = {
            f"{chain.number}.{name}": array for chain in self.chains for name, array in chain.state().items()
        }
        priors = np.array([self.alpha[0], self.beta])
        tuned = {"lambdas": self.lambdas, "priors": priors, "transforms": np.array(self.transforms)}
        return state | tuned | {"details": np.array(json.dumps(self.details))}

    def restore(self, state: State) -> None:
        self.details, self.transforms = json.loads(str(state["details"])), list(state["transforms"])
        self.lambdas, (self.alpha[:], self.beta) = state["lambdas"], state["priors"].tolist()
        self._make_chains(max(self.choices.chains, len(self.held_out) * self._tuning))
        for chain in self.chains:
            own = (name.partition(".") for name in state)
            chain.restore({name: state[f"{of}.{name}"] for of, _, name in own if of == str(chain.number)})

    def sweep(self, number: int, last: int | None) -> float:
        likelihood = self._sweep_chains(number)
        self._after(number)
        return likelihood

    def _sweep_chains(self, number: int) -> float:
        threads = self.problem.threads
        across = (
            len(self.chains) >= min(threads.count, len(self.data.parts(threads.count)))
            or self._kind is GibbsChain
        )
        outer, inner = (threads, Threads()) if across else (Threads(), threads)
        alpha = float(self.alpha[0])
        sums = outer.map(
            lambda chain: chain.sweep(number, alpha, self.beta, self.lambdas, inner), self.chains
        )
        return sum(sums) / float(sum(self.data.entries.lengths[chain.active].sum() for chain in self.chains))

    def _judge(self) -> Judge:
        return Judge(self.chains, self._folds, float(self.alpha[0]), self.beta, self.lambdas)

    def _after(self, sweeps: int) -> None:
        if sweeps in self._searches:
            self._search(final=sweeps == max(self._searches))
        if sweeps == self._tuning_sweeps:
            self._finish_tuning()

    def _search(self, final: bool) -> None:
        judge, settings, grids = self._judge(), self.problem.settings, self.choices.grids
        if settings.optimize_interval is None:
            if settings.fits_beta:
                self.beta = judge.improve("beta")
            if settings.fits_alpha:
                self.alpha[:] = judge.improve("alpha")
        found = judge.search(grids)
        chosen = [float(grid[place]) for grid, place in zip(grids, found.chosen, strict=True)]
        scored = len(judge.criterion.classes)
        self.details = {
            "lambda": chosen,
            "grids": grids,
            "surface": found.surface,
            "scored_documents": scored,
        }
        searched = np.array([len(grid) > 1 and not final for grid in grids])
        self.lambdas = np.where(searched, np.clip(chosen, *INSIDE), chosen)

    def _finish_tuning(self) -> None:
        judge = self._judge()
        calibration, height = judge.calibrate()
        if self.choices.learn_transform:
            self.details["lambda_log_likelihood"] = height
            self.transforms, calibration, height = judge.learn_transforms(calibration)
        self.details |= {
            "log_likelihood": height,
            "calibration": {"slopes": calibration.slopes.tolist(), "offsets": calibration.offsets.tolist()},
            "token_scale": self.data.token_scale,
        }
        self._folds = []
        del self.chains[self.choices.chains :]
        self.problem.threads.map(self._take_in_fold, self.chains)

    def _take_in_fold(self, chain: Chain) -> None:
        chain.active = ~chain.active
        chain.sweep(0, float(self.alpha[0]), self.beta, self.lambdas, Threads())
        chain.activate(np.ones_like(chain.active))

    def refit_alpha(self) -> None:
        if self._tuning:
            self.alpha[:] = self._judge().improve("alpha")

    def refit_beta(self) -> None:
        if self._tuning:
            self.beta = self._judge().improve("beta")

    def sweeps_left(self, curve: list[float]) -> int | None:
        gain = gain_per_sweep(curve[self._tuning_sweeps + 1 :], self._round // 2)
        return 0 if gain < SETTLED else None

    def results(self) -> list[Topics]:
        counts = self.problem.threads.map(Chain.topic_counts, self.chains)
        self.chains = []
        transforms = [each.tolist() for each in self.transforms] or [None] * len(counts)
        self._first, *more = [
            Topics(self.layout, table, self.alpha, self.beta, {"transform": transform})
            for table, transform in zip(counts, transforms, strict=False)
        ]
        self._first = replace(self._first, details=self.details | self._first.details)
        self._scorer: ClassScorer | None = None
        self._summarise()
        return [self._first, *more]

    def _summarise(self) -> None:
        details = self.details
        named = [
            f"{label} {value:g}" for label, value in zip(self.layout.labels, details["lambda"], strict=True)
        ]
        more = f", and {len(named) - NAMED_CLASSES:,} more in the model" if len(named) > NAMED_CLASSES else ""
        if len(set(details["lambda"])) == 1:
            named, more = [f"{details['lambda'][0]:g} for every class"], ""
        log.info(f"lambda: {', '.join(named[:NAMED_CLASSES])}{more}")
        if not (scored := details["scored_documents"]):
            log.warning(
                "too few documents to hold any out: lambda is a guess, and the shares are not calibrated"
            )
            return
        summary = f"mean log p(class | words) {details['log_likelihood'] / scored:.4f}"
        if self.transforms:
            summary += f" with the learned T and {details['lambda_log_likelihood'] / scored:.4f} with lambda"
        log.info(f"{summary}, on {counted(scored, 'held-out document')}")

    def document_shares(self, start: int, stop: int) -> SparseRows:
        """T theta under each document's own class."""
        if self._scorer is None:
            self._scorer = ClassScorer.of(
                self._first, self.lambdas, self.transforms[0] if self.transforms else None
            )
        scorer, step = self._scorer, SHARES_AT_ONCE // self.layout.num_topics + 1
        parts = self.problem.threads.map(
            lambda first: self._shares(scorer, first, min(first + step, stop)), range(start, stop, step)
        )
        return SparseRows(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            self.layout.num_topics,
        )

    def _shares(self, scorer: ClassScorer, start: int, stop: int) -> SparseRows:
        corpus = self.problem.corpus.select(np.arange(start, stop))
        classes = np.zeros((len(corpus), self.layout.latent))
        classes[np.flatnonzero(corpus.label_counts), corpus.labels] = 1
        classes[corpus.lengths == 0] = 0
        return scorer.topic_shares(Entries.of(corpus.words, corpus.word_offsets), classes)
