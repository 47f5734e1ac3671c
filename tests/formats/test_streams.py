import bz2
import gzip
import lzma
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats.streams import COMPRESSIONS, check_outputs, is_terminal, open_input, open_output
from tests.support import ROOT


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    return path


def write(path, content=b"new"):
    with open_output(path) as stream:
        stream.write(content)


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_compression_is_repeatable_and_damage_is_refused(tmp_path, suffix):
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix.upper()}"
    content = b"warm soil\n" * 1000
    write(first, content)
    write(second, content)
    assert first.read_bytes() == second.read_bytes() and first.stat().st_size < 1000
    with open_input(first) as stream:
        assert stream.read() == content
    for damaged in first.read_bytes()[:-6], content:
        second.write_bytes(damaged)
        with pytest.raises(PldaError, match="damaged"), open_input(second) as stream:
            stream.read()


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_several_streams_are_read_whole_or_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    texts, parts = [b"warm soil\n" * 30_000, b"cold sea\n" * 500], []
    for text in texts:
        write(path, text)
        parts.append(path.read_bytes())
    first, second = parts

    def read(content):
        path.write_bytes(content)
        try:
            with open_input(path) as stream:
                return stream.read()
        except PldaError as error:
            assert "damaged" in str(error)

    whole = b"".join(texts)
    assert read(first + second) == whole
    padded = read(first + bytes(8) + second + bytes(4))
    assert padded == whole if suffix in ("xz", "gz") else padded is None
    assert read(b"") is None
    for place in range(len(second)):
        assert read(first + second[:place] + bytes([second[place] ^ 0x55]) + second[place + 1 :]) in (
            None,
            whole,
        )
        assert place == 0 or read(first + second[:place]) is None


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_input_may_be_left_early(tmp_path, suffix, library):
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(library.compress(b"warm soil\n" * 50_000))
    with open_input(path) as stream:
        assert stream.readline() == b"warm soil\n"


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_replaced_on_success_only(target, monkeypatch, has_nameless_files):
    if not has_nameless_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
        monkeypatch.setattr("tempfile._O_TMPFILE_WORKS", False)
    target.chmod(0o640)
    with pytest.raises(KeyboardInterrupt), open_output(target) as stream:
        stream.write(b"half" * 100_000)
        raise KeyboardInterrupt
    assert target.read_bytes() == b"old"
    write(target)
    assert target.read_bytes() == b"new" and stat.S_IMODE(target.stat().st_mode) == 0o640
    assert os.listdir(target.parent) == ["out"]


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_process_leaves_nothing(target, kill):
    script = (
        "import os, sys\nfrom plda_cli.formats.streams import open_output\n"
        f"with open_output(sys.argv[1]) as out:\n out.write(bytes(10**6)); os.kill(os.getpid(), {kill:d})"
    )
    assert subprocess.run([sys.executable, "-c", script, target], cwd=ROOT).returncode == -kill
    assert target.read_bytes() == b"old" and os.listdir(target.parent) == ["out"]


def test_links_pipes_and_descriptors_are_written_through(target, tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(target)
    write(link)
    assert link.is_symlink() and target.read_bytes() == b"new"
    os.mkfifo(pipe)
    check_outputs([pipe])  # must not wait for a reader
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write(pipe)
    assert received.result() == b"new" and pipe.is_fifo()
    with target.open("ab") as appended:
        write(f"/dev/fd/{appended.fileno()}", b"er")
    assert target.read_bytes() == b"newer"


def test_outputs_are_checked(target, tmp_path):
    os.link(target, tmp_path / "twin")
    check_outputs([tmp_path / "new", None, os.devnull, os.devnull], [target, None])
    for outputs, inputs, error, message in [
        ([tmp_path / "twin"], [target], UsageError, "both an input and an output"),
        ([tmp_path / "new"], [tmp_path], UsageError, "folder that is an input"),
        ([tmp_path / "new", f"{tmp_path}/./new"], [], UsageError, "two outputs"),
        (["-", "/dev/stdout"], [], UsageError, "two outputs"),
        ([""], [], UsageError, "empty"),
        ([tmp_path], [], PldaError, "it is a folder"),
        ([tmp_path / "no" / "new"], [], PldaError, "its folder does not exist"),
        ([target / "new"], [], PldaError, "cannot be written"),
        ([tmp_path / ("n" * 300)], [], PldaError, "cannot be written"),
    ]:
        with pytest.raises(error, match=message):
            check_outputs(outputs, inputs)
    assert sorted(os.listdir(tmp_path)) == ["out", "twin"]


def test_a_terminal_is_not_waited_for(monkeypatch):
    controller, terminal = os.openpty()
    with open(controller), open(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(UsageError, match="-i"), open_input("-"):
            pass


def test_the_terminal_of_open_mpi_is_none(monkeypatch):
    controller, terminal = os.openpty()
    with open(controller), open(terminal, "w") as stream:
        assert is_terminal(stream)
        monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "1")
        assert not is_terminal(stream)
