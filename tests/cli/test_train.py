import gzip
import os
import signal
import subprocess
import sys
import time

import pytest

from plda_cli.formats.model import read_model
from tests.support import INPUTS, ROOT, SAMPLE

TRAIN = SAMPLE / "train.tsv"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--alpha", "nan"], "--alpha"),
        (["--beta", "-1"], "--beta"),
        (["--max-doc-share", "nan"], "--max-doc-share"),
        (["--topics-per-label", "0"], "--topics-per-label"),
        (["--num-topics", "5"], "--num-topics is for --type lda"),
        (["--type", "labeled-lda", "--latent-topics", "2"], "--latent-topics is for"),
        (["--variant", "paper"], "--variant is for --type conditional"),
        (["--cvb0-start", "5"], "--cvb0-start is for --method gibbs"),
        (["--type", "pldp", "--method", "gibbs", "--cvb0-start", "5"], "--cvb0-start is for --type plda"),
        (["--stem", "klingon"], "english"),
        (["--output-doc-topics", "model"], "two outputs"),
    ],
)
def test_wrong_calls_are_refused_before_any_reading(plda, tmp_path, arguments, message):
    assert message in plda("train", "-i", "missing.tsv", "-o", "model", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_outputs_are_checked_before_training(plda, tmp_path):
    done = plda("train", "-i", TRAIN, "-o", "model", "--output-doc-topics", "no/where.tsv", status=1)
    assert "folder does not exist" in done.stderr
    assert "training" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_pipeline_raw_input_and_every_build_give_the_same_model(plda):
    corpus = plda("import", "-i", TRAIN).stdout
    piped = plda("train", "--quiet", stdin=corpus)
    assert piped.stdout.startswith("#plda-model 2")
    assert piped.stderr == ""
    for build in "baseline", "avx2":
        assert plda("train", "-i", TRAIN, env={"PLDA_KERNELS": build}).stdout == piped.stdout


def test_a_failed_import_or_a_full_disk_loses_nothing(plda, tmp_path):
    (tmp_path / "model").write_text("the last good one")
    part = plda("import", "-i", TRAIN, "-i", INPUTS / "unclosed_quote.csv", status=1).stdout
    plda("train", "-o", "model", stdin=part, status=1)
    assert (tmp_path / "model").read_text() == "the last good one"
    if os.path.exists("/dev/full"):
        plda("train", "-i", TRAIN, "-o", "model", "--output-doc-topics", "/dev/full", status=1)
        assert read_model(tmp_path / "model").documents == 240


def test_empty_documents_keep_their_rows(plda, tmp_path):
    plda("train", "-i", INPUTS / "empty_rows.tsv", "-o", "model", "--output-doc-topics", "shares.tsv")
    header, *rows = (line.split("\t") for line in (tmp_path / "shares.tsv").read_text().splitlines())
    assert header[:3] == ["id", "tokens", "cooking/0"]
    assert [(row[0], row[1] == "0") for row in rows] == [(f"e{n}", n % 2 == 0) for n in range(1, 7)]
    assert [round(sum(map(float, row[2:])), 3) for row in rows] == [1, 0] * 3


def test_a_model_is_not_poured_onto_a_terminal():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "plda_cli", "train", "-i", TRAIN]
    done = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, cwd=ROOT, text=True, timeout=60)
    os.close(screen)
    os.close(terminal)
    assert done.returncode == 2
    assert "-o docs.model" in done.stderr


def test_files_of_labels_as_people_save_them(plda, tmp_path):
    (tmp_path / "keep").write_bytes(b"\xef\xbb\xbfgarden\r\n\r\ntravel \r\n")
    (tmp_path / "sizes").write_bytes("garden\t2\r\n".encode("utf-16"))
    plda("train", "-i", TRAIN, "--keep-labels", "keep", "--label-topics", "sizes", "-o", "model")
    layout = read_model(tmp_path / "model").layout
    assert (layout.labels, layout.sizes[0]) == (["garden", "travel"], 2)
    (tmp_path / "sizes").write_text("garden\t2\ntravel\tmany\n")
    assert "sizes, line 2" in plda("train", "-i", TRAIN, "--label-topics", "sizes", status=1).stderr


def started(folder, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", "plda_cli", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any(line.startswith("training") for line in process.stderr)
    return process


# Small enough to finish soon, and long enough to be caught in the middle.
LONG_RUN = ("train", "-i", TRAIN, "--num-iterations", 8000, "--alpha", 0.1, "--beta", 0.01, "-o", "model")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_checkpoint_and_the_same_command_resumes(plda, tmp_path, stop):
    with started(tmp_path, *LONG_RUN, "--checkpoint", "state") as process:
        process.send_signal(stop)
        assert "the same command resumes" in process.stderr.read()
    assert process.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["state"]

    assert "other options" in plda(*LONG_RUN, "--checkpoint", "state", "--random-seed", 2, status=1).stderr
    assert (
        "another corpus"
        in plda(*LONG_RUN, "--checkpoint", "state", "-i", SAMPLE / "test.tsv", status=1).stderr
    )
    assert "resuming at sweep" in plda(*LONG_RUN, "--checkpoint", "state").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert plda(*LONG_RUN[:-2]).stdout == (tmp_path / "model").read_text()


def test_a_killed_run_leaves_a_checkpoint_and_nothing_else(tmp_path):
    endless = "train", "-i", TRAIN, "--num-iterations", 10**9, "-o", "model", "--checkpoint", "state"
    with started(tmp_path, *endless) as process:
        while not (tmp_path / "state").exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert [path.name for path in tmp_path.iterdir()] == ["state"]
    with started(tmp_path, *endless) as process:
        message = process.stderr.readline()
        process.kill()
    assert message.startswith("resuming at sweep")


def test_ctrl_c_without_a_checkpoint_just_stops(tmp_path):
    with started(tmp_path, "train", "-i", TRAIN, "--num-iterations", 10**9, "-o", "model") as process:
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Aborted!"
    assert process.returncode == 1
    assert not list(tmp_path.iterdir())


def test_another_file_is_never_taken_for_a_checkpoint(plda, tmp_path):
    (tmp_path / "notes").write_text("precious")
    assert "not a checkpoint" in plda("train", "-i", TRAIN, "--checkpoint", "notes", status=1).stderr
    assert (tmp_path / "notes").read_text() == "precious"


def test_the_state_has_a_line_for_each_token(plda, tmp_path):
    plda("train", "-i", TRAIN, "-o", "model", "--output-state", "state.gz")
    lines = gzip.decompress((tmp_path / "state.gz").read_bytes()).splitlines()
    assert len(lines) - 3 == read_model(tmp_path / "model").word_counts.sum()
