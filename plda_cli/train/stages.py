"""Fits that come one after another, as one run that is watched and that a checkpoint can save.

The code that asks for the fits simply runs again after a checkpoint: finished ones give their saved result.
"""

import json
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.parameters import spelled
from plda_cli.core.sparse import SparseRows
from plda_cli.train.loop import Run, Watch, run_sweeps
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler, State

if TYPE_CHECKING:
    from plda_cli.train.checkpoint import Checkpoint

Enough = Callable[[Run], bool]  # asked after each sweep; it ends a fit before its sampler would


class Stages:
    def __init__(self, problem: Problem, checkpoint: "Checkpoint | None", watch: Watch) -> None:
        self.problem, self._checkpoint, self._watch = problem, checkpoint, watch
        self._finished: list[Topics] = []
        self._asked = 0  # how many of those have been asked for
        self._saved: State | None = None  # of the fit that was under way
        self._whole = (checkpoint.resume(self) if checkpoint else None) or Run()

    def finished(self) -> Topics | None:
        """The result of the next fit, if a checkpoint had it."""
        if self._asked == len(self._finished):
            return None
        self._asked += 1
        return self._finished[self._asked - 1]

    def early(
        self, sampler: Sampler, result: Callable[[], Topics], is_enough: Enough = lambda run: False
    ) -> Topics:
        """One of the fits before the last. Its result is kept in memory and in checkpoints."""
        self._fit(sampler, is_enough, is_last=False)
        del self._sampler
        self._finished.append(result())
        self._asked += 1
        return self._finished[-1]

    def last(self, sampler: Sampler, is_enough: Enough) -> Run:
        self._fit(sampler, is_enough, is_last=True)
        return self._run

    def _fit(self, sampler: Sampler, is_enough: Enough, is_last: bool) -> None:
        whole, self._sampler = self._whole, sampler
        if self._saved is None:
            self._run = Run(last=sampler.problem.settings.num_iterations)
            sampler.start()
        else:
            sweeps, last = json.loads(str(self._saved["stages.run"]))
            self._run = Run(whole.curve[-sweeps:], last)
            sampler.restore(self._saved)
            self._saved = None

        def after_sweep(run: Run) -> None:
            if is_enough(run):
                run.last = len(run.curve)
            whole.curve.append(run.curve[-1])
            if is_last and run.last is not None:
                whole.last = len(whole.curve) + run.last - len(run.curve)
            self._watch(whole)
            if self._checkpoint:
                self._checkpoint.after_sweep(whole)

        run_sweeps(sampler, self._run, after_sweep)

    def state(self) -> State:
        state = self._sampler.state() | {
            "stages.run": np.array(json.dumps([len(self._run.curve), self._run.last])),
            "stages.finished": np.array([len(self._finished), self._origin_check()]),
        }
        for number, topics in enumerate(self._finished):
            counts = topics.counts
            arrays: State = {
                "sizes": topics.layout.sizes,
                "offsets": counts.offsets,
                "topics": counts.columns,
                "values": counts.values,
                "priors": np.append(topics.alpha, topics.beta),
            }
            state |= {f"stages.{number}.{name}": array for name, array in arrays.items()}
        return state

    def restore(self, state: State) -> None:
        finished, origin_check = state["stages.finished"].tolist()
        if origin_check != self._origin_check():
            raise PldaError(
                f"the checkpoint is of a run with another {spelled('input_model')}; delete it to start afresh"
            )
        for number in range(finished):
            sizes, offsets, topics, values, priors = (
                state[f"stages.{number}.{name}"]
                for name in ("sizes", "offsets", "topics", "values", "priors")
            )
            layout = Layout(self.problem.layout.labels, sizes)
            counts = SparseRows(offsets, topics, values, layout.num_topics)
            self._finished.append(Topics(layout, counts, priors[:-1], float(priors[-1])))
        self._saved = state

    def _origin_check(self) -> int:
        origin = self.problem.origin
        return zlib.crc32(origin.counts.values.data) if isinstance(origin, Topics) else -1
