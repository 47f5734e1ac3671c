import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import ROOT, SAMPLE

TRAIN = SAMPLE / "train.tsv"
MPIEXEC = shutil.which("mpiexec", path=os.path.dirname(sys.executable)) or shutil.which("mpiexec")
pytestmark = pytest.mark.skipif(MPIEXEC is None, reason="needs mpiexec")


def launch(folder, ranks, *arguments, program=("-m", "plda_cli"), flags=()):
    return subprocess.Popen(
        [MPIEXEC, *flags, "-n", str(ranks), sys.executable, *program, "train", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, succeeds=True):
    try:
        messages = process.communicate(timeout=240)[1]
    finally:
        process.terminate()
    assert "Traceback" not in messages
    assert (process.returncode == 0) == succeeds, messages
    return messages


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_more_ranks_than_cores_get_a_warning(tmp_path):
    pinned = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}]); import plda_cli.__main__"
    arguments = "--mpi", "-i", TRAIN, "-o", "model", "--type", "lda", "--num-iterations", 1
    assert finish(launch(tmp_path, 2, *arguments, program=("-c", pinned))).count("start at most 1") == 1
    assert "more ranks than cores" not in finish(launch(tmp_path, 1, *arguments))


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (2, ["--stem", "english", "--min-doc-freq", 2, "--max-doc-share", 0.1, "--unlabeled", "all"]),
        (3, ["--num-iterations", 45, "--num-threads", 2]),
        (2, ["--type", "pldp"]),
        (3, ["--chains", 3]),
        (2, ["--input-model", ROOT / "tests" / "fixtures" / "v1-plda.model", "--chains", 2]),
        (3, ["--type", "lda", "--num-iterations", 12]),
        (2, ["--type", "labeled-lda"]),
    ],
)
def test_ranks_write_the_same_bytes_as_one_process(plda, tmp_path, ranks, options):
    alone = plda("train", "-i", TRAIN, "-o", "one", "--output-doc-topics", "one.tsv", *options)
    outputs = "-o", "many", "--output-doc-topics", "many.tsv"
    messages = finish(launch(tmp_path, ranks, "--mpi", "-i", TRAIN, *outputs, *options))
    assert alone.stderr.splitlines()[-1] in messages
    assert messages.count("training ") == 1
    assert (tmp_path / "many").read_bytes() == (tmp_path / "one").read_bytes()
    assert (tmp_path / "many.tsv").read_bytes() == (tmp_path / "one.tsv").read_bytes()


@pytest.mark.parametrize("kind", ["plda", "pldp"])
def test_empty_shares_and_a_word_whose_sum_passes_32_bits(plda, tmp_path, kind):
    (tmp_path / "two.tsv").write_text(f"a\tx\t{'wave ' * 70_000}sail\nb\tx y\t{'wave ' * 90_000}boat\n")
    options = "-i", "two.tsv", "--num-iterations", 6, "--type", kind
    finish(launch(tmp_path, 3, "--mpi", *options, "-o", "many"))
    assert (tmp_path / "many").read_text() == plda("train", *options).stdout


@pytest.mark.parametrize("flags", [[], ["-pmi-port"]])
def test_ranks_without_the_option_write_nothing(tmp_path, flags):
    process = launch(tmp_path, 2, "-i", TRAIN, "-o", "model", flags=flags)
    assert finish(process, succeeds=False).count("add --mpi") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("options", "cure"), [([], "add --mpi"), (["--mpi"], "--mpi=pmix")])
def test_every_task_of_srun_says_why_it_stops(plda, options, cure):
    task = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "2"}
    assert cure in plda("train", "-i", TRAIN, "-o", "model", *options, env=task, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-i", "missing.tsv"], "missing.tsv"),  # every rank fails
        (["-i", TRAIN, "-o", "no/where"], "folder does not exist"),  # only the first
        (["-i", TRAIN, "--alpha", "-1"], "Invalid value"),  # before MPI starts
        (["-i", TRAIN, "--method", "gibbs"], "--mpi trains by cvb0"),
        (["-i", TRAIN, "--extra-stopwords", "-"], "reads --extra-stopwords itself"),
        (["-i", TRAIN, "--keep-labels", "/dev/stdin"], "reads --keep-labels itself"),
    ],
)
def test_a_failure_ends_the_job_with_one_message(tmp_path, arguments, message):
    assert finish(launch(tmp_path, 3, "--mpi", *arguments), succeeds=False).count(message) == 1


def test_a_late_rank_that_fails_in_a_sweep_ends_the_job(tmp_path):
    program = """
from plda_cli.cli.main import main
from plda_cli.train.cvb0 import Cvb0
update = Cvb0.update
def failing(self, *arguments):
    if self.problem.cluster.rank == 1:
        raise MemoryError
    return update(self, *arguments)
Cvb0.update = failing
main()
"""
    process = launch(tmp_path, 2, "--mpi", "-i", TRAIN, "-o", "model", program=("-c", program))
    assert finish(process, succeeds=False).count("out of memory") == 1
    assert not list(tmp_path.iterdir())


def test_checkpoints(plda, tmp_path):
    options = "-i", TRAIN, "--num-iterations", 1500
    arguments = "--mpi", *options, "-o", "model", "--checkpoint", "state"
    process = launch(tmp_path, 2, *arguments)
    assert any(line.startswith("training") for line in process.stderr)
    time.sleep(0.02)
    ranks = [child for child in psutil.Process(process.pid).children(recursive=True) if not child.children()]
    ranks[-1].terminate()
    assert "the same command resumes" in finish(process, succeeds=False)
    assert "another number of ranks" in plda("train", *arguments[1:], status=1).stderr
    assert "resuming at sweep" in finish(launch(tmp_path, 2, *arguments))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model").read_text() == plda("train", *options).stdout
