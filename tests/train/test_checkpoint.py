import errno
import os

import numpy as np
import pytest

from plda_cli.core.errors import PldaError
from plda_cli.train import checkpoint as checkpoints
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.cvb0 import sample
from plda_cli.train.fit import train
from plda_cli.train.settings import METHODS, Settings
from tests.support import corpus_of

CORPUS = corpus_of([("ab"[n % 2], [f"w{n % 2}{n * k % 7}" for k in range(12)]) for n in range(30)])


def stop_early(path, settings, match="the same command resumes", sweeps=2):
    checkpoint = Checkpoint(str(path))

    def watch(run):
        checkpoint.stop_requested = len(run.curve) == sweeps

    with pytest.raises(PldaError, match=match):
        train(CORPUS, settings, checkpoint=checkpoint, watch=watch)


@pytest.mark.parametrize("kind", ["plda", "pldp", "conditional"])
@pytest.mark.parametrize("method", METHODS)
def test_no_altered_array_reaches_a_kernel(tmp_path, kind, method):
    path, settings = tmp_path / "state.npz", Settings(kind, method, num_iterations=5)
    stop_early(path, settings)
    saved = dict(np.load(path))
    for name, array in saved.items():
        changes = [{}, {name: np.append(array, array)[:-1] if array.size > 1 else np.zeros(3)}]
        if array.dtype.kind in "iu" and array.size:
            changes += [{name: array.astype(float)}, {name: ~array}]
        for change in changes:
            np.savez(path, **{key: value for key, value in saved.items() if key != name}, **change)
            with pytest.raises(PldaError, match="is damaged"):
                train(CORPUS, settings, checkpoint=Checkpoint(str(path)))


@pytest.mark.parametrize("has_saved", [True, False])
def test_two_runs_never_share_a_checkpoint(tmp_path, monkeypatch, has_saved):
    monkeypatch.setattr(checkpoints, "SHORTEST_INTERVAL", -1)
    monkeypatch.setattr(checkpoints, "WORK_PER_SAVE", 0)
    path, settings = tmp_path / "state", Settings("lda", num_iterations=4)
    first = Checkpoint(str(path))

    def watch(run):
        if len(run.curve) == 1 + has_saved:
            stop_early(path, settings, match="in use by another run" if has_saved else "same command resumes")

    if has_saved:
        train(CORPUS, settings, checkpoint=first, watch=watch)
    else:
        with pytest.raises(PldaError, match="in use by another run"):
            train(CORPUS, settings, checkpoint=first, watch=watch)
    first.remove()
    assert os.listdir(tmp_path) == ([] if has_saved else ["state"])


def test_a_failed_save_ends_no_run(tmp_path, monkeypatch, caplog):
    def full_disk(*_, **_named):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", full_disk)
    monkeypatch.setattr(checkpoints, "SHORTEST_INTERVAL", -1)
    monkeypatch.setattr(checkpoints, "WORK_PER_SAVE", 0)
    settings = Settings("lda", num_iterations=6)
    trained = train(CORPUS, settings, checkpoint=Checkpoint(str(tmp_path / "state")))
    assert trained.model.curve == train(CORPUS, settings).model.curve
    assert caplog.text.count("No space left on device") == 1
    stop_early(tmp_path / "other", settings, match="could not be saved")


@pytest.mark.parametrize("sweeps", [3, 22], ids=["in the sample", "after it"])
def test_a_run_that_starts_from_a_sample_resumes_from_either_fit(tmp_path, monkeypatch, sweeps):
    monkeypatch.setattr(sample, "FEWEST_TOKENS", 0)
    monkeypatch.setattr(sample, "TOKENS_PER_TOPIC", 20)
    path, settings, watched = tmp_path / "state", Settings("lda", num_topics=2, num_iterations=4), []
    whole = train(CORPUS, settings, watch=watched.append).model
    assert len(whole.curve) == 4
    assert 3 < len(watched) - 4 < 22 < len(watched)
    stop_early(path, settings, sweeps=sweeps)
    resumed = train(CORPUS, settings, checkpoint=Checkpoint(str(path))).model
    assert resumed.curve == whole.curve
    assert np.array_equal(resumed.topics.counts.dense(), whole.topics.counts.dense())
