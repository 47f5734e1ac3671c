"""A script may trust the exit status, and no value that it gives is dropped."""

import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from plda_cli.cli.inputs import names_input, refuse_dropped_values
from plda_cli.cli.main import COMMANDS
from plda_cli.cli.main import plda as group
from plda_cli.core.errors import UsageError
from tests.support import ROOT, SAMPLE

TRAIN = SAMPLE / "train.tsv"
QUICK = "--type", "lda", "--num-iterations", "2"


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **streams):
        command = [sys.executable, "-m", "plda_cli", *map(str, arguments)]
        streams = {"stderr": subprocess.PIPE} | streams
        return subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, **streams)

    return run


def test_a_closed_or_full_standard_error_stops_no_work(run, closed_pipe, tmp_path):
    assert (
        run("train", "-i", TRAIN, *QUICK, "-o", "model", stdout=closed_pipe, stderr=closed_pipe).returncode
        == 0
    )
    with open("/dev/full" if os.path.exists("/dev/full") else os.devnull, "w") as full:
        assert (
            run("infer", "-m", "model", "-i", TRAIN, "--by", "topic", "-o", "out", stderr=full).returncode
            == 0
        )
        assert run("topics", "-m", "missing", stderr=full).returncode == 1
    assert len((tmp_path / "out").read_text().splitlines()) == len(TRAIN.read_text().splitlines())


def test_named_outputs_are_written_though_standard_output_closes(run, closed_pipe, tmp_path):
    split = "import", "-i", TRAIN, "--holdout", 0.5, "--holdout-output"
    assert run(*split, "held", stdout=closed_pipe).returncode == 0
    assert run(*split, "again", "-o", os.devnull).returncode == 0
    assert (tmp_path / "held").read_bytes() == (tmp_path / "again").read_bytes()


def test_a_named_pipe_that_closes_is_a_failure(run, closed_pipe, tmp_path):
    split = "--holdout", 0.5, "--holdout-output", f"/dev/fd/{closed_pipe}"
    done = run("import", "-i", TRAIN, "-o", "corpus", *split, pass_fds=[closed_pipe])
    assert done.returncode == 1 and b"its reader stopped" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_closed_standard_output_is_a_failure(run):
    done = run("import", "-i", TRAIN, preexec_fn=lambda: os.close(1))
    assert done.returncode == 1 and b"standard output" in done.stderr


def single_options():
    for name in COMMANDS:
        command = group.get_command(None, name)
        nested = command.commands if isinstance(command, click.Group) else {None: command}
        for inner, each in nested.items():
            for option in each.params:
                names_column = "column" in f"{option.opts[-1]} {option.metavar}".lower()
                if (names_input(option) or names_column) and not option.multiple:
                    yield [name, *filter(None, [inner])], option.opts


def test_no_input_model_or_column_is_dropped():
    found = list(single_options())
    assert {"--model", "--input", "--id-column", "--keep-labels", "--inferencer"} <= {o[-1] for _, o in found}
    for words, names in found:
        result = CliRunner().invoke(group, [*words, names[0], "a", "--quiet", f"{names[-1]}=b"])
        assert result.exit_code == 2 and "was given a and b" in result.stderr, (words, names)


def test_other_repeats_stay_allowed():
    train = group.get_command(None, "train")
    refuse_dropped_values(train, ["-o", "a", "-o", "b", "--alpha", "1", "--alpha", "2", "-i", "a", "-i", "b"])
    refuse_dropped_values(train, ["--keep-labels", "a", "--keep-labels", "a", "-i", "-", "-o", "-"])
    with pytest.raises(UsageError, match="standard input can hold only one"):
        refuse_dropped_values(train, ["--mpi", "-i-", "--extra-stopwords", "-"])
