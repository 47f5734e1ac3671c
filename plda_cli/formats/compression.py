"""Compressed streams. An input is read to its very end, or refused."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from plda_cli.core.errors import PldaError

# Python's own readers of these stop in silence at padding or damage between two streams (CPython issue
# 88300). The values are cramjam's names for them.
_BY_CRAMJAM = {"xz": "xz", "bz2": "bzip2"}


def packed(stream: BinaryIO, compression: str) -> BinaryIO:
    if compression != "zst":
        return _xopen(stream, "wb", compression)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    # xopen would leave out the checksum, without which damage goes unseen.
    return cast(BinaryIO, zstd.ZstdFile(stream, "wb", options={zstd.CompressionParameter.checksum_flag: 1}))


@contextmanager
def unpacked(stream: BinaryIO, compression: str, name: str) -> Iterator[io.RawIOBase]:
    """`name` is what a message calls the input."""
    if compression in _BY_CRAMJAM:
        source: Any = _Piped(stream.read(), _BY_CRAMJAM[compression])
    elif not isinstance(stream, io.BufferedReader) or stream.peek(1):
        source = _xopen(stream, "rb", compression)
    else:  # gzip's reader would take it for an empty text
        raise _damaged(name, compression, "it has no bytes")
    with source:
        yield _Explained(source, compression, name)


def _xopen(stream: BinaryIO, mode: str, compression: str) -> BinaryIO:
    from xopen import xopen

    # With no threads xopen starts no outside program, whose bytes would vary with what is installed.
    return cast(BinaryIO, xopen(stream, cast(Any, mode), threads=0, format=compression))


def _damaged(name: str, compression: str, cause: object) -> PldaError:
    return PldaError(
        f"is damaged, cut short or not a .{compression} file ({cause}); copy it again, or correct its name",
        name,
    )


class _Piped(io.FileIO):
    """cramjam writes all its output in one call, so a thread has it write to a pipe."""

    def __init__(self, data: bytes, codec: str) -> None:
        from threading import Thread

        import cramjam

        reader, writer = os.pipe()
        super().__init__(reader)
        self._failure: Exception | None = None

        def unpack() -> None:
            try:
                getattr(cramjam, codec).decompress_into(data, cramjam.File(f"/dev/fd/{writer}", read=False))
            except Exception as error:
                self._failure = error
            finally:
                os.close(writer)

        self._thread = Thread(target=unpack, daemon=True)
        self._thread.start()

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        if not count and self._failure:
            raise self._failure
        return count or 0

    def close(self) -> None:
        super().close()  # which ends the thread at its next write
        self._thread.join()


class _Explained(io.RawIOBase):
    """Turns every decompressor's own kind of exception into one message."""

    def __init__(self, source: io.BufferedIOBase, compression: str, name: str) -> None:
        self._source, self._compression, self._name = source, compression, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._source.readinto(buffer)
        except MemoryError:
            raise
        except Exception as error:
            raise _damaged(self._name, self._compression, error) from error
