"""MALLET's text: its tokens, Java's spelling of numbers, and the lines of a state file."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdlib cimport atoi
from libc.string cimport memchr, memcpy

from scalars cimport i32, i64, u8, u32

cdef enum:
    UNKNOWN, GAP, INNER, EDGE

cdef enum:
    NUMBER_BYTES = 26
    MAX_DIGITS = 9


cdef class RunFinder:
    """Finds what the pattern `edge [edge inner]* edge` would, of `shortest` characters or more."""

    cdef object is_edge, is_inner
    cdef i64 shortest
    cdef u8[::1] kinds

    def __init__(self, is_edge, is_inner, shortest):
        self.is_edge, self.is_inner, self.shortest = is_edge, is_inner, shortest
        self.kinds = bytearray(0x110000)

    def tokens(self, str text not None):
        """The tokens, with a space after each."""
        cdef bytes room = PyBytes_FromStringAndSize(NULL, 4 * len(text) + 4)
        cdef u32* out = <u32*><char*>room
        cdef u8* kinds = &self.kinds[0]
        cdef i64 start = 0, end = 0, used = 0  # of the token so far, and of what may yet join it
        cdef Py_UCS4 character
        cdef u8 kind
        for character in text + " ":
            kind = kinds[<u32>character]
            if kind == UNKNOWN:
                kind = EDGE if self.is_edge(character) else INNER if self.is_inner(character) else GAP
                kinds[<u32>character] = kind
            out[used] = character
            if kind == EDGE:
                end = used = used + 1
            elif kind == INNER:
                used += used > start
            else:
                if end - start >= self.shortest:
                    out[end] = c" "
                    start = end + 1
                end = used = start
        return PyUnicode_FromKindAndData(4, out, start)


def java_numbers(bytes listed, i64[::1] offsets):
    """Respells a JSON list of finite doubles as Java would: `0.001`, but `1.0E-4` and `1.0E7`.

    Returns the numbers end to end, and fills in where each of them starts.
    """
    cdef i64 count = offsets.shape[0] - 1, number
    cdef bytes room = PyBytes_FromStringAndSize(NULL, count * NUMBER_BYTES + 1)
    cdef u8* first = room
    cdef u8* out = first
    cdef const u8* at = listed
    cdef const u8* start
    cdef u8[64] digits
    cdef int length, exponent
    cdef bint is_fraction
    with nogil:
        for number in range(count):
            offsets[number] = out - first
            at += 1
            if at[0] == c"-":
                out[0] = c"-"
                out += 1
                at += 1
            start, length, exponent, is_fraction = at, 0, -1, False
            while at[0] == c"." or c"0" <= at[0] <= c"9":
                if at[0] == c".":
                    is_fraction = True
                elif length or at[0] != c"0":
                    digits[length] = at[0]
                    length += 1
                    exponent += not is_fraction
                else:
                    exponent -= is_fraction
                at += 1
            if at[0] != c"," and at[0] != c"]":
                exponent += atoi(<const char*>at + 1)
                while at[0] != c"," and at[0] != c"]":
                    at += 1
            if length == 0 or -3 <= exponent < 7:
                memcpy(out, start, at - start)
                out += at - start
            else:
                out = put_scientific(out, digits, length, exponent)
        offsets[count] = out - first
    return first[:out - first]


cdef inline u8* put_scientific(u8* out, u8* digits, int length, int exponent) noexcept nogil:
    cdef int scale = 100
    digits[length] = c"0"
    while length > 2 and digits[length - 1] == c"0":
        length -= 1
    length = max(length, 2)
    out[0], out[1] = digits[0], c"."
    memcpy(out + 2, digits + 1, length - 1)
    out[length + 1], out[length + 2] = c"E", c"-"
    out += length + 2 + (exponent < 0)
    exponent = max(exponent, -exponent)
    while scale:
        if exponent >= scale:
            out[0] = c"0" + exponent // scale % 10
            out += 1
        scale //= 10
    return out


cdef inline const u8* number_before(const u8* start, const u8* end, i32* number) noexcept nogil:
    """Reads the field that ends at `end`, and returns the space before it. NULL if it is no number."""
    cdef i32 scale = 1
    cdef const u8* at = end - 1
    number[0] = 0
    while at > start and c"0" <= at[0] <= c"9" and end - at <= MAX_DIGITS:
        number[0] += scale * (at[0] - c"0")
        scale *= 10
        at -= 1
    return at if start <= at < end - 1 and at[0] == c" " else NULL


def parse_state(bytes text, i32[:, ::1] rows):
    """Reads whole lines `doc source pos typeindex type topic` into the columns doc, pos and topic of `rows`.

    Returns the number of good lines, and their words with a space after each. MALLET lets sources and words
    hold spaces, so a line is read from both ends; a space within a word becomes %20.
    """
    cdef bytes room = PyBytes_FromStringAndSize(NULL, 3 * len(text))
    cdef u8* first = room
    cdef u8* out = first
    cdef const u8* start = text
    cdef const u8* stop = start + len(text)
    cdef const u8* end
    cdef const u8* gap
    cdef const u8* word
    cdef const u8* word_end
    cdef const u8* before
    cdef i64 line = 0
    cdef i32 unused
    with nogil:
        while line < rows.shape[1]:
            end = <const u8*>memchr(start, c"\n", stop - start)
            gap, rows[0, line] = start, 0
            while c"0" <= gap[0] <= c"9" and gap - start < MAX_DIGITS:
                rows[0, line] = 10 * rows[0, line] + (gap[0] - c"0")
                gap += 1
            if end == NULL or gap == start or gap[0] != c" ":
                break
            start = end + 1
            while end > gap and ((end - 1)[0] == c"\r" or (end - 1)[0] == c" "):
                end -= 1
            word_end = number_before(gap, end, &rows[2, line])
            if word_end == NULL:
                break
            word, before = word_end - 1, NULL
            while before == NULL and word > gap + 1:
                word -= 1
                if word[0] == c" ":
                    before = number_before(gap + 1, word, &unused)
                    if before != NULL:
                        before = number_before(gap + 1, before, &rows[1, line])
            if before == NULL:
                break
            while word + 1 < word_end:
                word += 1
                out[0] = word[0]
                if word[0] == c" ":
                    memcpy(out, b"%20", 3)
                    out += 2
                out += 1
            out[0] = c" "
            out += 1
            line += 1
    return line, first[:out - first]
