"""Sparse rows of numbers to lines of text, and back. Digits move eight at a time, in little-endian words."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memchr, memcpy

from scalars cimport i32, i64, u8, u64

cdef extern from * nogil:
    int __builtin_ctzll(u64 bits)

cdef enum:
    EIGHT_DIGITS = 100000000
    MAX_DIGITS = 18
    SLACK = 16  # whole words are stored, so a number may scribble past its end
    COUNT_BYTES = 32
    SHARE_BYTES = 16

cdef u64 ZEROS = 0x3030303030303030ULL


cdef inline u64 digits_of(u64 number) noexcept nogil:
    """The eight decimal digits of a number below 10**8, one in each byte."""
    cdef u64 fours = number // 10000 | (number % 10000) << 32
    cdef u64 hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FULL
    cdef u64 twos = hundreds | (fours - 100 * hundreds) << 16
    cdef u64 tens = (twos * 103 >> 10) & 0x000F000F000F000FULL
    return tens | (twos - 10 * tens) << 8


cdef inline u8* put_eight(u8* out, u64 number) noexcept nogil:
    cdef u64 text = digits_of(number) + ZEROS
    memcpy(out, &text, 8)
    return out + 8


cdef u8* put_long(u8* out, u64 number) noexcept nogil:
    return put_eight(put_whole(out, number // EIGHT_DIGITS), number % EIGHT_DIGITS)


cdef inline u8* put_whole(u8* out, u64 number) noexcept nogil:
    if number >= EIGHT_DIGITS:
        return put_long(out, number)
    cdef u64 text = digits_of(number)
    cdef int leading_zeros = __builtin_ctzll(text | 1ULL << 56) >> 3
    text = (text + ZEROS) >> 8 * leading_zeros
    memcpy(out, &text, 8)
    return out + 8 - leading_zeros


cdef inline u8* put_share(u8* out, double share) noexcept nogil:
    """Six decimals, or eight for a share so small that six would blur its rank."""
    cdef u64 units
    if not 0.000000005 <= share < 0.9999995:
        out[0] = c"1" if share > 0.5 else c"0"
        return out + 1
    units = <u64>(share * 1e8 + 0.5) if share < 0.001 else <u64>(share * 1e6 + 0.5) * 100
    out[0], out[1] = c"0", c"."
    out = put_eight(out + 2, units)
    while (out - 1)[0] == c"0":
        out -= 1
    return out


cdef inline const u8* take_whole(const u8* at, const u8* end, i64* number) noexcept nogil:
    """Reads the digits at `at`, which a line feed must follow before `end`. NULL if there are none."""
    cdef u64 text, others
    cdef int length = 0
    if end - at >= 8:
        memcpy(&text, at, 8)
        text ^= ZEROS
        others = (text | text + 0x7676767676767676ULL) & 0x8080808080808080ULL
        if others:
            length = __builtin_ctzll(others) >> 3
            if length == 0:
                return NULL
            text <<= 64 - 8 * length
            text = (text * 10 + (text >> 8)) & 0x00FF00FF00FF00FFULL
            text = (text * 100 + (text >> 16)) & 0x0000FFFF0000FFFFULL
            number[0] = (text * 10000 + (text >> 32)) & 0xFFFFFFFFULL
            return at + length
    number[0] = 0
    while c"0" <= at[length] <= c"9" and length < MAX_DIGITS:
        number[0] = number[0] * 10 + (at[length] - c"0")
        length += 1
    return at + length if length else NULL


def count_bytes(i64 rows, i64 entries):
    """The room that `format_counts` needs."""
    return rows + entries * COUNT_BYTES + SLACK


def format_counts(const i64[::1] offsets, const i32[::1] columns, const i64[::1] values, u8[::1] text):
    """Writes each row as a line of `column:value` pairs, and returns the number of bytes."""
    cdef u8* out = &text[0]
    cdef i64 row, entry
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for entry in range(offsets[row], offsets[row + 1]):
                out = put_whole(out, columns[entry])
                out[0] = c":"
                out = put_whole(out + 1, values[entry])
                out[0] = c" "
                out += 1
            out -= offsets[row + 1] > offsets[row]
            out[0] = c"\n"
            out += 1
    return out - &text[0]


cdef inline const u8* past_pair(const u8* at) noexcept nogil:
    """The first space or line feed in 16 bytes. Unlike digits and the colon, they lack bit 4."""
    cdef u64[2] text
    memcpy(text, at, 16)
    cdef u64 low = ~text[0] & 0x1010101010101010ULL, high = ~text[1] & 0x1010101010101010ULL
    return at + (__builtin_ctzll(low if low else high | 1ULL << 63) >> 3) + 8 * (low == 0)


def parse_counts(const u8[::1] text, i64[::1] offsets, i32[::1] columns, i64[::1] values, i64 width):
    """Reads whole lines of `format_counts` from entry `offsets[0]` on, until the text or the offsets end.

    Returns the rows and the bytes read, the values' sum, and whether all was well: columns ascend and are
    below `width`, values are positive, and there is room for them.
    """
    cdef const u8* at = &text[0]
    cdef const u8* end = at + text.shape[0]
    cdef const u8* after
    cdef i64 row = 0, entry = offsets[0], column = 0, previous = -1, value = 0
    cdef double total = 0
    cdef bint well = at[text.shape[0] - 1] == c"\n"
    with nogil:
        while well and at < end and row < offsets.shape[0] - 1:
            if previous >= 0 or at[0] != c"\n":
                after = take_whole(at, end, &column)
                well = after != NULL and after[0] == c":" and previous < column < width
                if well:
                    after = take_whole(after + 1, end, &value)
                if not (well and after != NULL and value != 0 and entry < columns.shape[0]):
                    well = False
                    break
                columns[entry], values[entry] = column, value
                entry, previous, total = entry + 1, column, total + value
                # Where the pair ends is found again, so that the next need not wait for this one's digits.
                at = past_pair(at) if end - at >= 16 and after - at < 16 else after
                well = after[0] == c" " or after[0] == c"\n"
            if at[0] == c"\n" and well:
                row, previous = row + 1, -1
                offsets[row] = entry
            at += 1
    return row, at - &text[0] if well else 0, total, well


def pass_lines(const u8[::1] text, i64 most):
    """The number and the bytes of the text's first `most` lines, or of as many as it has."""
    cdef const u8* found
    cdef i64 lines = 0, used = 0
    while lines < most and used < text.shape[0]:
        found = <const u8*>memchr(&text[used], c"\n", text.shape[0] - used)
        if found == NULL:
            break
        lines, used = lines + 1, found - &text[0] + 1
    return lines, used


cdef class Pieces:
    """Byte strings that can be copied without the GIL."""

    cdef bytes joined
    cdef const u8* text
    cdef const i64[::1] offsets

    def __init__(self, bytes joined, const i64[::1] offsets):
        self.joined, self.text, self.offsets = joined, joined, offsets


cdef inline i64 length_of(Pieces pieces, i64 number) noexcept nogil:
    return pieces.offsets[number + 1] - pieces.offsets[number]


cdef inline u8* put_piece(u8* out, Pieces pieces, i64 number) noexcept nogil:
    memcpy(out, pieces.text + pieces.offsets[number], length_of(pieces, number))
    return out + length_of(pieces, number)


def format_dense(
    Pieces starts, const i64[::1] offsets, const i32[::1] columns, const double[::1] shares, i64 width,
    u8 delimiter,
):
    """A line for each row: its start, then a delimiter and a share for every column, zeros included."""
    cdef i64 rows = offsets.shape[0] - 1, row, entry, column
    cdef i64 entries = offsets[rows] - offsets[0]
    cdef bytes room = PyBytes_FromStringAndSize(
        NULL, len(starts.joined) + rows * (2 * width + 1) + entries * SHARE_BYTES + SLACK
    )
    cdef bytes zeros = bytes([delimiter, c"0"]) * width
    cdef const u8* zero_cells = zeros
    cdef u8* first = room
    cdef u8* out = first
    with nogil:
        for row in range(rows):
            out = put_piece(out, starts, row)
            column = 0
            for entry in range(offsets[row], offsets[row + 1]):
                memcpy(out, zero_cells, 2 * (columns[entry] - column) + 1)
                out = put_share(out + 2 * (columns[entry] - column) + 1, shares[entry])
                column = columns[entry] + 1
            memcpy(out, zero_cells, 2 * (width - column))
            out += 2 * (width - column)
            out[0] = c"\n"
            out += 1
    return first[:out - first]


cdef enum Kind:
    TEXT, PIECE, WHOLE, SHARE


cdef class Field:
    """One part of each line: constant bytes, `(Pieces, numbers)`, whole numbers, or shares."""

    cdef Kind kind
    cdef Pieces pieces
    cdef const i64[::1] numbers
    cdef const double[::1] shares
    cdef bytes text

    def __init__(self, part):
        if isinstance(part, bytes):
            self.kind, self.text = TEXT, part
        elif isinstance(part, tuple):
            self.kind = PIECE
            self.pieces, self.numbers = part
        elif part.dtype.kind == "f":
            self.kind, self.shares = SHARE, part
        else:
            self.kind, self.numbers = WHOLE, part


cdef struct Source:
    Kind kind
    const u8* text
    i64 length
    const i64* offsets
    const i64* numbers
    const double* shares


def format_fields(list parts, i64 lines):
    """Each line's value of each part in turn, with parts as `Field` takes them. A negative is left out."""
    cdef Source[32] sources
    cdef Source* source
    cdef Field field
    cdef i64 count = len(parts), size = SLACK, line, at, length
    if count > 32:
        raise ValueError("too many fields")
    if lines == 0:
        return b""
    fields = [Field(part) for part in parts]
    for at, field in enumerate(fields):
        source = &sources[at]
        source.kind = field.kind
        if field.kind == TEXT:
            source.text, source.length = field.text, len(field.text)
            size += lines * source.length
        elif field.kind == SHARE:
            source.shares = &field.shares[0]
            size += lines * SHARE_BYTES
        elif field.kind == WHOLE:
            source.numbers = &field.numbers[0]
            size += lines * (MAX_DIGITS + 2)
        else:
            source.numbers, source.text = &field.numbers[0], field.pieces.text
            source.offsets = &field.pieces.offsets[0]
            for line in range(lines):
                if source.numbers[line] >= 0:
                    size += length_of(field.pieces, source.numbers[line])
    cdef bytes room = PyBytes_FromStringAndSize(NULL, size)
    cdef u8* first = room
    cdef u8* out = first
    with nogil:
        for line in range(lines):
            for at in range(count):
                source = &sources[at]
                if source.kind == TEXT:
                    memcpy(out, source.text, source.length)
                    out += source.length
                elif source.kind == SHARE:
                    if source.shares[line] >= 0:
                        out = put_share(out, source.shares[line])
                elif source.numbers[line] < 0:
                    continue
                elif source.kind == WHOLE:
                    out = put_whole(out, source.numbers[line])
                else:
                    length = source.offsets[source.numbers[line] + 1] - source.offsets[source.numbers[line]]
                    memcpy(out, source.text + source.offsets[source.numbers[line]], length)
                    out += length
    return first[:out - first]
