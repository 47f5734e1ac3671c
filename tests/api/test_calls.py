"""What a call does besides answering: imports, messages, threads and interrupts."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest

from plda_cli import PLDA
from plda_cli.api import fitting
from plda_cli.train import checkpoint
from tests.support import ROOT


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_imports_stay_light():
    assert not {"numpy", "click"} & modules_after("import plda_cli")
    used = modules_after("from plda_cli import LDA; LDA().fit(['some words']).transform(['words'])")
    assert "numpy" in used and not {"click", "tqdm", "scipy", "sklearn", "pandas"} & used


def test_nothing_is_printed_unless_asked(training, capsys):
    PLDA(num_iterations=3).fit(training.text, training.lists)
    assert capsys.readouterr() == ("", "")
    PLDA(num_iterations=3, verbose=True).fit(training.text, training.lists)
    printed = capsys.readouterr()
    assert "3/3" in printed.err and "240 documents" in printed.err and not printed.out


INTERRUPTED = """
import os, signal, threading
from plda_cli import LDA
from plda_cli.api import fitting

release, went_on, workers = threading.Event(), threading.Event(), []

def long_kernel(*arguments, **more):
    workers.append(threading.current_thread())
    os.kill(os.getpid(), signal.SIGINT)
    release.wait(30)
    went_on.set()

signal.signal(signal.SIGINT, signal.default_int_handler)
fitting.train = long_kernel
try:
    LDA().fit(["some words"])
except KeyboardInterrupt:
    print(workers[0].is_alive())
release.set()
workers[0].join()
print(went_on.is_set())
"""


def test_ctrl_c_does_not_wait_for_a_kernel_and_stops_the_work():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False"], done.stderr


def test_one_model_answers_in_several_threads(fitted, held_out):
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda text: fitted.predict_proba([text]), held_out.text))
    assert np.array_equal(np.concatenate(rows), fitted.predict_proba(held_out.text))


def test_a_stopped_fit_resumes_in_the_same_process(training, fitted, tmp_path, monkeypatch, capsys):
    @contextmanager
    def stopping_bar(unit, total):
        sweeps = count(1)
        yield lambda steps: 1 / (5 - next(sweeps))

    model = PLDA(checkpoint=tmp_path / "state", verbose=True)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError) as kept_by_a_notebook:
        patch.setattr(checkpoint, "SHORTEST_INTERVAL", 0)
        patch.setattr(fitting, "progress", stopping_bar)
        model.fit(training.text, training.lists)
    assert kept_by_a_notebook.traceback and (tmp_path / "state").exists()
    assert model.fit(training.text, training.lists).topics() == fitted.topics()
    assert "resuming at sweep" in capsys.readouterr().err and not list(tmp_path.iterdir())
