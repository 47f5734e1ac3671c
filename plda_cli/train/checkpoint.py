"""Saves a run so that the same command can go on with it.

The file is NumPy's zip of arrays. Under MPI the other ranks first write files named for the sweep, and
rank 0's file then says which sweep counts, so a kill at any moment leaves a whole set.
"""

import fcntl
import glob
import hashlib
import json
import os
import time
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict
from typing import BinaryIO, Protocol

import numpy as np

from plda_cli import __version__
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.log import log
from plda_cli.core.parameters import spelled
from plda_cli.formats.streams import compression_of, open_output
from plda_cli.train.loop import Run
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State

SHORTEST_INTERVAL = 2.0  # seconds
WORK_PER_SAVE = 30  # training time between saves, as a multiple of the time that one takes


class Saved(Protocol):
    """A sampler, or several fits in a row."""

    problem: Problem

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Checkpoint:
    def __init__(self, path: str) -> None:
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise UsageError(f"{spelled('checkpoint')} needs the name of a regular file")
        if compression_of(path):
            raise UsageError(
                f"a checkpoint is not compressed; give {spelled('checkpoint')} a name without"
                f" .{compression_of(path)}"
            )
        self.path = path
        self.is_live = False  # whether a run has begun that a stop should wait to save
        self.stop_requested = False
        self._claim = _Claim(path)
        self._failed_before = False

    def resume(self, sampler: Saved) -> Run | None:
        """Restores the sampler, if there is a checkpoint."""
        self._sampler, self._cluster = sampler, sampler.problem.cluster
        self._identity = _identity(sampler)
        self._due = time.monotonic() + SHORTEST_INTERVAL
        saved = self._read(self.path) if self._cluster.rank == 0 and self._claim.take() else None
        sweep, *_ = self._cluster.each(len(saved["run.curve"]) if saved else None)
        if sweep is None:
            return None
        saved = saved or self._read(self._own_path(sweep))
        run = Run(saved.pop("run.curve").tolist(), json.loads(str(saved.pop("run.last"))))
        sampler.restore(saved)
        log.info(f"resuming at sweep {sweep}")
        return run

    def after_sweep(self, run: Run) -> None:
        stop, due = self._cluster.sum(np.array([self.stop_requested, time.monotonic() > self._due], np.int64))
        if stop or due:
            started = time.monotonic()
            failure = self._save(run)
            self._due = time.monotonic() + max(
                SHORTEST_INTERVAL, WORK_PER_SAVE * (time.monotonic() - started)
            )
            if stop:
                self._claim.release()
                end = f"the same command resumes from {self.path}"
                end = f"the checkpoint could not be saved ({failure})" if failure else end
                raise PldaError(f"stopped after sweep {len(run.curve)}; {end}")
            if failure and not self._failed_before:
                log.warning(
                    f"the checkpoint could not be saved ({failure}); training goes on, and will retry"
                )
            self._failed_before = bool(failure)
        self.is_live = not run.finished

    def release(self) -> None:
        """Lets a later run in this same process resume."""
        self._claim.release()

    def remove(self) -> None:
        if self._claim.is_ours():
            os.unlink(self.path)
        self._claim.release()
        self._remove_own_files_but(None)

    def _own_path(self, sweep: int | str) -> str:
        return f"{self.path}.rank{self._cluster.rank}.sweep{sweep}" if self._cluster.rank else self.path

    def _save(self, run: Run) -> str | None:
        """Returns why it failed on any rank, in which case the last checkpoint is left whole."""
        path = self._own_path(len(run.curve))
        is_lost = self._cluster.rank == 0 and os.path.exists(path) and not self._claim.is_ours()
        if any(list(self._cluster.each(is_lost))):  # by a run that began before our first save
            raise self._claim.refusal()
        for turn_of_rank_0 in False, True:
            own = self._write(run, path) if turn_of_rank_0 == (self._cluster.rank == 0) else None
            if failures := list(filter(None, self._cluster.each(own))):
                if self._cluster.rank:
                    with suppress(OSError):
                        os.unlink(path)
                return failures[0]
        if self._cluster.rank == 0:
            self._claim.take()
        self._remove_own_files_but(path)
        return None

    def _write(self, run: Run, path: str) -> str | None:
        try:
            arrays = {"run.curve": np.array(run.curve), "run.last": np.array(json.dumps(run.last))}
            arrays |= self._sampler.state()
            header = {"run.identity": json.dumps(self._identity), "run.seal": _seal(arrays)}
            with open_output(path) as stream:
                np.savez(stream, **header, **arrays)  # type: ignore[arg-type]
        except OSError as error:
            return f"{path}: {error.strerror}"
        except (PldaError, MemoryError) as error:
            return str(error) or "out of memory"
        return None

    def _remove_own_files_but(self, kept: str | None) -> None:
        if self._cluster.rank:
            for path in glob.glob(glob.escape(self._own_path("")) + "[0-9]*"):
                if path != kept:
                    os.unlink(path)

    def _read(self, path: str) -> State:
        try:
            return self._checked_arrays(path)
        except PldaError:
            self._claim.release()
            raise

    def _checked_arrays(self, path: str) -> State:
        cure = f"delete it to start afresh, or give {spelled('checkpoint')} another name"
        damaged = PldaError(f"is damaged, or is not a checkpoint; {cure}", path)
        try:
            with zipfile.ZipFile(path), np.load(path) as archive:
                arrays = dict(archive)
            identity = dict(json.loads(str(arrays.pop("run.identity"))))
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError, EOFError, NotImplementedError) as error:
            raise damaged from error
        if changed := [part for part, value in self._identity.items() if identity.get(part) != value]:
            raise PldaError(f"is the checkpoint of a run with {' and '.join(changed)}; {cure}", path)
        if str(arrays.pop("run.seal", "")) != _seal(arrays):
            raise damaged
        return arrays


class _Claim:
    """Keeps other runs off a checkpoint by a lock on it, which is taken anew after each save replaces it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file: BinaryIO | None = None

    def take(self) -> bool:
        """False if there is no file yet."""
        self.release()
        if not os.path.exists(self._path):
            return False
        self._file = open(self._path, "r+b")  # noqa: SIM115
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            self.release()
            raise self.refusal() from error
        except OSError:
            pass  # some clusters' file systems have no locks; `is_ours` still notices another run
        return True

    def is_ours(self) -> bool:
        with suppress(FileNotFoundError):
            return self._file is not None and os.path.samestat(
                os.fstat(self._file.fileno()), os.stat(self._path)
            )
        return False

    def refusal(self) -> PldaError:
        cure = f"wait for it, or give {spelled('checkpoint')} another name"
        return PldaError(f"is in use by another run; {cure}", self._path)

    def release(self) -> None:
        if self._file:
            self._file.close()
        self._file = None


def _seal(arrays: State) -> str:
    """Kernels trust what they restore, so it must be what was saved: names, types, shapes and values."""
    checks = {}
    for name, value in sorted(arrays.items()):
        array = np.asarray(value, order="C")
        checks[name] = array.dtype.str, array.shape, zlib.crc32(array.data) if array.size else 0
    return json.dumps(checks)


def _identity(sampler: Saved) -> dict[str, object]:
    """All that the saved state depends on, each under the words for a change in it."""
    problem, corpus = sampler.problem, sampler.problem.corpus
    digest = hashlib.sha256(json.dumps([corpus.vocabulary, corpus.label_names]).encode())
    for array in corpus.words, corpus.word_offsets, corpus.labels, corpus.label_offsets:
        digest.update(np.ascontiguousarray(array).data)
    return {
        "another corpus": digest.hexdigest(),
        "other options": json.dumps(asdict(problem.settings), sort_keys=True),
        f"another {spelled('num_threads')}": problem.threads.count
        if problem.settings.method == "gibbs"
        else None,
        "another number of ranks": problem.cluster.size,
        "another version of plda": __version__,
    }
