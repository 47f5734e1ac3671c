import os
import resource
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from plda_cli.cli.reading import reading_options
from tests.formats.reading import read_rows, saved
from tests.support import INPUTS, ROOT, SAMPLE

CLEAN = INPUTS / "clean.tsv"
IMPORT = [sys.executable, "-m", "plda_cli", "import"]


@pytest.fixture
def large(tmp_path):
    """Several batches, with every text twice."""
    rows = (f"d{number}\taa\tword{number // 2} {'soil ' * 50}\n" for number in range(4000))
    return saved(tmp_path, "".join(rows), "large.tsv")


def test_summary_and_standard_streams(plda, tmp_path):
    done = plda("import", stdin="id,label,text,year\nd1,aa,The 2 x soil,1\n\nd2,,of,2\n")
    assert done.stdout.splitlines()[1:] == ["d1\taa\tsoil\t~0 the", "d2\t\t\t~ of", "#plda-end"]
    assert done.stderr.splitlines() == [
        "Read standard input as CSV: ids from 'id'; text from 'text'; labels from 'label', one a cell.",
        "Columns not read: 'year'.",
        "Skipped 1 blank row.",
        "Imported 2 documents, 1 label, 1 token.",
        "Language: English (told from the text; --language sets it).",
        "Removed 2 stop words, 1 number, 1 single letter.",
        "Kept 1 empty document.",
        "Kept 1 document with no label.",
    ]
    assert plda("import", "-i", CLEAN, "-o", "docs.gz", "--quiet").stderr == ""
    assert read_rows(tmp_path / "docs.gz") == read_rows(CLEAN)


def test_unread_label_column_is_pointed_out(plda):
    warning = plda("import", "--quiet", stdin="text,genre\nsoil,aa\n").stderr
    assert "--label-column" in warning and "genre" in warning


def test_holdout_keeps_copies_together(plda, large, tmp_path):
    def split(seed):
        plda(
            "import",
            "-i",
            large,
            "-o",
            "a",
            "--holdout",
            0.25,
            "--holdout-output",
            "b",
            "--random-seed",
            seed,
        )
        return read_rows(tmp_path / "a"), read_rows(tmp_path / "b")

    kept, held = split(1)
    assert sorted(kept + held) == sorted(read_rows(large))
    assert 850 < len(held) < 1150
    assert not {row[2][0] for row in kept} & {row[2][0] for row in held}
    assert split(1)[1] == held != split(2)[1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--holdout", "0.5"],
        ["--holdout", "nan", "--holdout-output", "b"],
        ["--holdout", "0.5", "--holdout-output", "-"],
        ["--encoding", "base64"],
        ["--token-regex", "("],
        ["--label-separator", ""],
        ["-o", "docs.txt"],
    ],
)
def test_wrong_calls(plda, tmp_path, arguments):
    path = saved(tmp_path, CLEAN.read_bytes())
    assert plda("import", "-i", path, *arguments, status=2).stdout == ""
    assert path.read_bytes() == CLEAN.read_bytes()


def test_a_failure_reaches_the_next_command(plda, large, tmp_path):
    large.write_text(large.read_text() * 8 + "broken\n")
    partial = plda("import", "-i", large, status=1).stdout
    assert partial.count("\n") > 1000
    assert "cut short" in plda("import", "-o", "next", stdin=partial, status=1).stderr
    assert "is empty" in plda("import", "-o", "next", stdin="", status=1).stderr
    assert os.listdir(tmp_path) == ["large.tsv"]


def test_a_full_disk_leaves_the_old_output(large, tmp_path):
    old = saved(tmp_path, "old", "out")
    done = subprocess.run(
        [*IMPORT, "-i", large, "-o", old],
        cwd=ROOT,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, done.stderr) == (1, f"Error: {old}: File too large\n")
    assert old.read_text() == "old" and sorted(os.listdir(tmp_path)) == ["large.tsv", "out"]


def test_a_closed_pipe_ends_it_quietly(large):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*IMPORT, "-i", large, "-o", "/dev/stdout"], cwd=ROOT, **pipes) as process:
        assert process.stdout.readline().startswith(b"#plda-corpus 2 {")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_commands_with_a_model_refuse_tokeniser_options():
    @click.command()
    @reading_options(tokenizer=False)
    def command(inputs, reading):
        click.echo(f"{inputs} {reading.label_separator}")

    assert CliRunner().invoke(command, ["--label-separator", ";"]).output == "('-',) ;\n"
    refused = CliRunner().invoke(command, ["--preserve-case"])
    assert refused.exit_code == 2 and "stored in the model" in refused.output


def test_the_chunks_of_a_document_are_held_out_together(plda, tmp_path):
    split = "--holdout", 0.5, "--holdout-output", "held", "-o", "rest"
    plda("import", "-i", SAMPLE / "train.tsv", "--chunk-size", 5, *split)
    held, rest = (
        {line.split("#")[0] for line in (tmp_path / name).read_text().splitlines()[1:-1]}
        for name in ("held", "rest")
    )
    assert len(held) > 60 and len(rest) > 60 and not held & rest
