"""Opens inputs and outputs: paths, `-` and compressed files. An output file changes only on success."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, BinaryIO, cast

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats.compression import packed, unpacked

Path = str | os.PathLike[str]

COMPRESSIONS = ("gz", "bz2", "xz", "zst")
# What to say of an input that begins with one of these signatures.
STILL_COMPRESSED = {
    b"\x1f\x8b": "is compressed; end its name in .gz, or pipe it through zcat",
    b"BZh91AY": "is compressed; end its name in .bz2, or pipe it through bzcat",
    b"\xfd7zXZ": "is compressed; end its name in .xz, or pipe it through xzcat",
    b"\x28\xb5\x2f\xfd": "is compressed; end its name in .zst, or pipe it through zstdcat",
}
_BUFFER = 1 << 16
_MAX_LINKS = 40  # Linux follows no more

# Whether an output besides standard output was asked for, and so the work outlives a reader such as `head`.
_has_named_output = False


def display_name(path: Path) -> str:
    """What a message calls this input."""
    return "standard input" if path == "-" else os.fsencode(path).decode(errors="replace")


def compression_of(path: Path) -> str | None:
    suffix = os.path.splitext(path)[1][1:].lower()
    return suffix if suffix in COMPRESSIONS else None


def format_suffix(path: Path) -> str:
    """`csv` for both `a.CSV` and `a.csv.gz`."""
    name = os.path.splitext(path)[0] if compression_of(path) else path
    return os.path.splitext(name)[1][1:].lower()


def is_terminal(stream: IO[Any] | None) -> bool:
    """Open MPI gives each rank a pseudo-terminal, wherever the job's output goes."""
    return stream is not None and stream.isatty() and "OMPI_COMM_WORLD_SIZE" not in os.environ


@contextmanager
def open_input(path: Path, *, find_gzip: bool = False) -> Iterator[BinaryIO]:
    """A buffered binary stream. `find_gzip` is for a format that is gzipped whatever its name."""
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("no input: name a file with -i (a model: with -m), or pipe one in")
    with ExitStack() as stack:
        try:
            stream: BinaryIO = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise PldaError(f"cannot be read: {error.strerror}", display_name(path)) from error
        is_gzip = find_gzip and begins_with(stream, b"\x1f")
        if compression := "gz" if is_gzip else compression_of(path):
            raw = stack.enter_context(unpacked(stream, compression, display_name(path)))
            stream = io.BufferedReader(raw, _BUFFER)
        yield stream


def begins_with(stream: BinaryIO, start: bytes) -> bool:
    """Looks at a stream from `open_input` without using any of it."""
    if isinstance(stream, io.BytesIO):  # standard input, redirected within Python
        return stream.getvalue().startswith(start, stream.tell())
    return cast(io.BufferedReader, stream).peek(len(start)).startswith(start)


@contextmanager
def open_output(path: Path, compression: str | None = None) -> Iterator[BinaryIO]:
    """A buffered binary stream. A regular file is replaced when the block ends without an exception.

    `compression` is used if the name implies none.
    """
    if path == "-" and sys.stdout is not sys.__stdout__:  # redirected within Python
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    _check_writable(path)
    with ExitStack() as stack:
        if (inherited := _descriptor_named(path)) is not None:
            descriptor = os.dup(inherited)  # opening it anew would lose the shell's `>>`
            stack.callback(os.close, descriptor)
        elif os.path.exists(path) and not os.path.isfile(path):
            descriptor = os.open(path, os.O_WRONLY)
            stack.callback(os.close, descriptor)
        else:
            descriptor = stack.enter_context(_replacement(os.path.realpath(path)))
        stream: BinaryIO = stack.enter_context(io.BufferedWriter(_Sink(descriptor, path), _BUFFER))
        compression = compression_of(path) or compression
        yield stack.enter_context(packed(stream, compression)) if compression else stream


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuses, before any work, outputs that cannot be written or that would overwrite something in use."""
    global _has_named_output
    read = {_identity(path, 0) for path in inputs if path is not None and _is_stored(path, 0)}
    written = set()
    for path in outputs:
        if path is None or path == os.devnull:
            continue
        name = _output_name(path)
        identity = _identity(path, 1)
        if identity in read:
            raise UsageError("is both an input and an output; write to another file", name)
        if identity in written:
            raise UsageError("is given for two outputs; name a file for each", name)
        written.add(identity)
        _has_named_output |= _descriptor_named(path) != 1
        _check_writable(path)
        if path != "-" and any(_identity(folder, 1) in read for folder in _folders_above(path)):
            raise UsageError("lies in a folder that is an input; write it elsewhere", name)


def _output_name(path: Path) -> str:
    return "standard output" if path == "-" else display_name(path)


def _status(path: Path, standard: int) -> os.stat_result | None:
    try:
        return os.stat(standard if path == "-" else path)
    except OSError:
        return None


def _is_stored(path: Path, standard: int) -> bool:
    """A terminal or a socket may well be read and written at once."""
    status = _status(path, standard)
    return status is not None and (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))


def _identity(path: Path, standard: int) -> object:
    status = _status(path, standard)
    return (status.st_dev, status.st_ino) if status else os.path.realpath(path)


def _folders_above(path: Path) -> Iterator[str]:
    folder = os.path.realpath(path)
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def _check_writable(path: Path) -> None:
    if not os.fspath(path):
        raise UsageError("an output's name is empty; give a file, or - for standard output")
    if _descriptor_named(path) is not None:
        return
    try:
        if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
            raise OSError(errno.EISDIR, "it is a folder; name a file")
        with suppress(FileNotFoundError):
            mode = os.stat(path).st_mode
            if not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            if not stat.S_ISREG(mode):
                return
        os.close(_nameless_file(os.path.dirname(os.path.realpath(path))))
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise PldaError(f"cannot be written: {cause}", display_name(path)) from error


def _descriptor_named(path: Path) -> int | None:
    """N if the path leads to /dev/fd/N, as /dev/stdout does."""
    if path == "-":
        return 1
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name) if os.path.exists(path) else None
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _nameless_file(folder: str) -> int:
    """A file that vanishes with this process, however that ends."""
    with suppress(AttributeError, OSError):
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    import tempfile

    with tempfile.TemporaryFile(dir=folder) as file:
        return os.dup(file.fileno())


@contextmanager
def _replacement(target: str) -> Iterator[int]:
    folder = os.path.dirname(target)
    descriptor = _nameless_file(folder)
    finished = os.path.join(folder, f".plda-{os.urandom(8).hex()}")
    try:
        yield descriptor
        _give_name(descriptor, finished)
        with suppress(OSError):  # the target is new, or the file system has no owners and modes
            old = os.stat(target)
            os.chmod(finished, stat.S_IMODE(old.st_mode))
            os.chown(finished, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        os.replace(finished, target)
    finally:
        os.close(descriptor)
        with suppress(FileNotFoundError):
            os.unlink(finished)


def _give_name(descriptor: int, name: str) -> None:
    try:
        # Any src_dir_fd makes Python call linkat, which alone follows the link in /proc.
        os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
    except OSError:
        import shutil

        with open(descriptor, "rb", closefd=False) as source, open(name, "xb") as copy:
            source.seek(0)
            shutil.copyfileobj(source, copy)


class _Sink(io.FileIO):
    """Names the file in a failure such as a full disk. Only standard output may raise BrokenPipeError."""

    def __init__(self, descriptor: int, path: Path) -> None:
        super().__init__(descriptor, "wb", closefd=False)
        self._path = path

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError as error:
            if _descriptor_named(self._path) != 1:
                raise PldaError("its reader stopped before the end", display_name(self._path)) from error
            if not _has_named_output:
                raise
            return len(data)
        except OSError as error:
            error.filename = _output_name(self._path)
            raise
