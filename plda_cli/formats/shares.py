"""Documents' label or topic shares, as `infer` writes them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plda_cli._kernels import numtext
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, row_of_each
from plda_cli.core.ranking import kept_entries, ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.formats import tables

LEFT_OUT = 0.0004  # the most that a JSON line's missing shares add up to, which leaves room for rounding
LEAST_WRITTEN = 5e-9  # a smaller number is written as 0
CHUNK_CELLS = 1 << 20
SHOWN, LEAST_SHOWN = 5, 0.005  # shares on a terminal, where a document has one line


class Ranking(NamedTuple):
    """Each document's columns, the first in rank first."""

    offsets: Int64s
    columns: Int32s
    shares: Floats
    probabilities: Floats | None = None

    @classmethod
    def of(cls, shares: SparseRows, top: int | None = None) -> "Ranking":
        entries, offsets = ranked_entries(shares, top)
        return cls(offsets, shares.columns[entries], shares.values[entries])


class ShareTable:
    """Formats one batch after another, with `chunks` or, if it is `ranked`, with `ranked_lines`."""

    def __init__(
        self, names: Sequence[str], style: str, ranked: bool = False, probabilities: bool = False
    ) -> None:
        self._names, self._style = names, style
        self._dense = not ranked and style in tables.DELIMITERS
        cells = tables.escaped(names, style)
        self._pieces = tables.pieces([f'"{cell}": ' for cell in cells] if style == "jsonl" else cells)
        own = ["id", "tokens"]
        more = tables.column_names(names, own) if self._dense else ["rank", "name", "share"]
        self._header = own + more + ["probability"] * probabilities

    def whole(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        return tables.with_header(self._header, lines, self._style)

    def chunks(self, ids: Sequence[str], tokens: ArrayLike, shares: SparseRows) -> Iterator[bytes]:
        """The lines of these documents, a few megabytes at a time."""
        tokens = np.ascontiguousarray(tokens, np.int64)
        cells = np.arange(len(ids) + 1) * shares.width if self._dense else shares.offsets
        for start, stop in even_ranges(cells, int(cells[-1]) // CHUNK_CELLS + 1):
            if start == stop:
                continue
            entries = slice(shares.offsets[start], shares.offsets[stop])
            part = SparseRows(
                np.ascontiguousarray(shares.offsets[start : stop + 1] - entries.start, np.int64),
                np.ascontiguousarray(shares.columns[entries], np.int32),
                np.ascontiguousarray(shares.values[entries], np.float64),
                shares.width,
            )
            yield self._lines(ids[start:stop], tokens[start:stop], part)

    def _lines(self, ids: Sequence[str], tokens: Int64s, shares: SparseRows) -> bytes:
        if self._style == tables.ALIGNED:
            shown = kept_entries(shares, shares.values >= LEAST_SHOWN)
            return self.ranked_lines(ids, tokens, Ranking.of(shown, SHOWN))
        if self._style == "jsonl":
            return self.ranked_lines(ids, tokens, Ranking.of(_without_smallest(shares)))
        gap = tables.DELIMITERS[self._style]
        starts = _starts(tables.escaped(ids, self._style), tokens, "{}" + gap + "{}")
        return numtext.format_dense(
            starts, shares.offsets, shares.columns, shares.values, shares.width, ord(gap)
        )

    def ranked_lines(self, ids: Sequence[str], tokens: Int64s, ranking: Ranking) -> bytes:
        if self._style == tables.ALIGNED:
            return self._aligned_lines(ids, tokens, ranking)
        ids = tables.escaped(ids, self._style)
        if self._style == "jsonl":
            return self._json_lines(ids, tokens, ranking)
        gap = tables.DELIMITERS[self._style]
        rows, ranks, names, *numbers = _ranked_lines(ranking)
        cells = [
            piece for field in (ranks, (self._pieces, names), *numbers) for piece in (gap.encode(), field)
        ]
        starts = _starts(ids, tokens, "{}" + gap + "{}")
        return numtext.format_fields([(starts, rows), *cells, b"\n"], len(rows))

    def _json_lines(self, ids: Sequence[str], tokens: Int64s, ranking: Ranking) -> bytes:
        """A piece for each share, and after a document's shares one for each of its probabilities."""
        starts = _starts(ids, tokens, '{{"id": "{}", "tokens": {}, "shares": {{')
        rows, ranks, names, *numbers = _ranked_lines(ranking)
        opens, ends, values = np.where(ranks > 1, -1, rows), np.diff(rows, append=len(ids)), numbers[0]
        if len(numbers) > 1:
            order = np.argsort(np.tile(rows, 2), kind="stable")
            twice = (opens, np.full(len(rows), -1)), (names, names), numbers, (2 * ends, ends)
            opens, names, values, ends = (np.concatenate(halves)[order] for halves in twice)
        closings = tables.pieces([", ", "}}\n", '}, "probabilities": {'])
        parts = [(starts, opens), (self._pieces, names), values, (closings, ends)]
        return numtext.format_fields(parts, len(names))

    def _aligned_lines(self, ids: Sequence[str], tokens: Int64s, ranking: Ranking) -> bytes:
        title = "shares" if ranking.probabilities is None else "probabilities"
        pairs = list(zip(ranking.columns.tolist(), getattr(ranking, title).tolist(), strict=True))
        lists = (
            in_words(self._names, pairs[start:stop]) for start, stop in pairwise(ranking.offsets.tolist())
        )
        rows = zip(ids, tokens.tolist(), lists, strict=True)
        return tables.encoded(tables.aligned([("id", "tokens", title), *rows]))


def in_words(names: Sequence[str], shares: list[tuple[int, float]]) -> str:
    return ", ".join(f"{names[column]} {share:.1%}" for column, share in shares) or "-"


def _starts(ids: Sequence[str], tokens: Int64s, template: str) -> numtext.Pieces:
    return tables.pieces(list(map(template.format, ids, tokens.tolist())))


def _ranked_lines(ranking: Ranking) -> list[np.ndarray]:
    """Each line's row, rank, column, share and any probability. An empty row has a line of -1s."""
    lengths = np.diff(ranking.offsets)
    line_offsets = offsets_of(np.maximum(lengths, 1))
    rows = row_of_each(line_offsets).astype(np.int64)
    ranks = np.where(lengths[rows] > 0, np.arange(len(rows)) - line_offsets[rows] + 1, -1)
    numbers = [np.asarray(each, np.float64) for each in ranking[2:] if each is not None]
    empty = ranking.offsets[:-1][lengths == 0]
    return [
        rows,
        ranks,
        *(np.insert(each, empty, -1) for each in (ranking.columns.astype(np.int64), *numbers)),
    ]


def _without_smallest(shares: SparseRows) -> SparseRows:
    entries, offsets = ranked_entries(shares)
    # Whole numbers, so that a document's neighbours cannot change the rounding of its running sum.
    sums = offsets_of(np.ceil(shares.values[entries] * 1e10).astype(np.int64))
    from_here_on = sums[offsets[1:]][row_of_each(offsets)] - sums[:-1]
    keep = np.empty(len(entries), bool)
    keep[entries] = from_here_on > LEFT_OUT * 1e10
    return kept_entries(shares, keep)
