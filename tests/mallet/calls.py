"""Runs plda in this process, and real MALLET where it is installed."""

import gzip
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda

TABS = r"--line-regex '^([^\t]*)\t([^\t]*)\t(.*)$'"
LABELED = "run cc.mallet.topics.LabeledLDA"
TEXT_OUTPUTS = {
    "keys": "--output-topic-keys",
    "doc-topics": "--output-doc-topics",
    "weights": "--topic-word-weights-file",
    "counts": "--word-topic-counts-file",
    "topic-docs": "--output-topic-docs",
    "report": "--xml-topic-report",
    "phrases": "--xml-topic-phrase-report",
    "diagnostics": "--diagnostics-file",
    "state": "--output-state",
}

_FOUND = shutil.which(
    "mallet", path=os.environ["MALLET_HOME"] + "/bin" if "MALLET_HOME" in os.environ else None
)
# With MALLET_HOME set, as in CI, a missing MALLET is a failure.
needs_mallet = pytest.mark.skipif(
    not _FOUND and "MALLET_HOME" not in os.environ, reason="MALLET is neither in MALLET_HOME nor on PATH"
)


def ours(line, status=0, stdin=None):
    result = CliRunner().invoke(plda, shlex.split(line), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def theirs(line):
    return java(Path(_FOUND).resolve(), *shlex.split(line))


def java(*command):
    """Runs `java`, or a script that does."""
    quick = os.environ | {
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "LC_ALL": "C.UTF-8",
        "LD_PRELOAD": "",  # Java cannot run under our sanitizers
        "PATH": os.pathsep.join([str(Path(_FOUND).resolve().parent), os.environ["PATH"]]),  # conda's own
    }
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=quick)
    assert not done.returncode, done.stderr
    return done


def outputs(prefix):
    return " ".join(f"{option} {prefix}.{name}" for name, option in TEXT_OUTPUTS.items())


def text(path):
    data = Path(path).read_bytes()
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode()


def rows(path, separator="\t"):
    return [line.split(separator) for line in text(path).split("\n")[:-1] if not line.startswith("#")]


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
