"""Bytes to lines of text."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from plda_cli._kernels import scan
from plda_cli.core.errors import PldaError
from plda_cli.core.parameters import spelled
from plda_cli.formats.signatures import binary_problem
from plda_cli.formats.streams import Path, display_name, open_input

MAX_LINE = 250_000_000  # characters; 5 million tokens take about a fifth of it

_CHUNK = 1 << 17


def read_lines(stream: BinaryIO, name: str, encoding: str | None = None) -> Iterator[str]:
    """Lines without their ends. With no encoding, the file must be UTF-8 or have a byte-order mark."""
    return chain.from_iterable(_line_blocks(stream, name, encoding))


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    with open_input(path) as stream:
        yield from read_lines(stream, display_name(path), encoding)


def _line_blocks(stream: BinaryIO, name: str, encoding: str | None) -> Iterator[list[str]]:
    import webencodings

    chunk = stream.read(_CHUNK)
    if problem := binary_problem(chunk, name):
        raise PldaError(problem, name)
    if chunk.startswith(b"#plda-"):
        encoding = None
    codec = codecs.lookup(encoding or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict")
    unfinished: list[str] = []
    number, waiting, held, lone_cr_ends_line = 1, 0, "", None
    while True:
        try:
            text = held + decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            raise _undecodable(
                error, decoder.encoding.codec_info, name, number, encoding is not None
            ) from error
        if number == 1 and not waiting and text[:1000].count("\0") > len(text[:1000]) // 50:
            raise PldaError(f"is not text, or is UTF-16 and needs {spelled('encoding', 'utf-16-le')}", name)
        text, held = (text[:-1], "\r") if chunk and text.endswith("\r") else (text, "")
        if lone_cr_ends_line is None and ("\n" in text or "\r" in text):
            lone_cr_ends_line = _ends_lines_with_cr(text)
        if lone_cr_ends_line:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = scan.split_at(text, "\n")
        unfinished.append(lines[0])
        waiting += len(lines[0])
        if waiting > MAX_LINE:
            raise PldaError(f"the line has over {MAX_LINE:,} characters; split the document", name, number)
        if len(lines) > 1:
            lines[0] = "".join(unfinished)
            unfinished = [lines.pop()]
            number, waiting = number + len(lines), len(unfinished[0])
            yield [line.rstrip("\r") for line in lines]
        if not chunk:
            if waiting:
                yield ["".join(unfinished).rstrip("\r")]
            return
        chunk = stream.read(_CHUNK)


def _ends_lines_with_cr(text: str) -> bool:
    """True of old Mac files. Elsewhere a lone CR is part of some text, and must not start a row."""
    outside_quotes = text.split('"')[::2]  # such files keep LF for the breaks within a cell
    first_line, line_feed, _ = text.partition("\n")
    return not line_feed or ("\r" in first_line.rstrip("\r") and "\n" not in "".join(outside_quotes))


def _undecodable(
    error: UnicodeError, codec: codecs.CodecInfo, name: str, line: int, is_choice: bool
) -> PldaError:
    if isinstance(error, UnicodeDecodeError):
        before = codec.decode(error.object[: error.start], "replace")[0]
        line += before.count("\n") or before.count("\r")
    cure = f"name its encoding, as in {spelled('encoding', 'cp1252')}" if is_choice else "save it as UTF-8"
    return PldaError(f"this is not {codec.name.upper()} text; {cure}", name, line)
