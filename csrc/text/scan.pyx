"""Text to numbered strings and back: the loops that run once per character or token."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport (
    PyUnicode_AsUTF8AndSize,
    PyUnicode_DecodeUTF8,
    PyUnicode_FindChar,
    PyUnicode_Substring,
)
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy

from scalars cimport i32, i64, u8, u32, u64
from textscan cimport (
    AHEAD, CLAUSE_ENDED, HEAD, HYPHENATED, LINK_BITS, Key, find_edges, make_key, prefetch
)

from array import array

include "buffers.pxi"

cdef enum:
    LISTED_AT_ONCE = 16384  # bytes of edges: enough to keep the prefetching going, and still in the cache

cdef enum:  # a form's role, as in text/spelling.py
    NEGATES = 1
    CUT_BEFORE = 2
    CUT_AFTER = 4
    STOP_SHIFT = 3
    NEGATION_REACH = 3

cdef struct Slot:
    u64 low, high
    u32 size  # 0 marks a free slot
    i32 number


@cython.final
cdef class Strings:
    """Numbers distinct strings in order of first appearance. One thread may use it at a time.

    Each method that numbers rows returns the bytes of int32 numbers and of int64 row offsets.
    """

    cdef Buffer letters, starts, text, edges, numbers
    cdef Slot *slots
    cdef u64 mask
    cdef Py_ssize_t count

    def __cinit__(self):
        (<i64 *>extend(&self.starts, 8))[0] = 0
        self.rebuild(256)

    def __dealloc__(self):
        free(self.slots)
        release(&self.letters)
        release(&self.starts)
        release(&self.text)
        release(&self.edges)
        release(&self.numbers)

    def __len__(self):
        return self.count

    def since(self, Py_ssize_t first):
        """The strings from this number on."""
        cdef Py_ssize_t i
        return [
            PyUnicode_DecodeUTF8(<const char *>self.spelling(i), self.size(i), NULL)
            for i in range(max(first, 0), self.count)
        ]

    def number_lists(self, rows):
        """Rows that are lists of strings. Empty strings are left out."""
        cdef Py_ssize_t size = 0
        cdef Key key
        offsets = self.begin()
        for row in rows:
            for item in row:
                text = self.padded(item, &size)
                if size:
                    make_key(&key, text, size)
                    (<i32 *>extend(&self.numbers, 4))[0] = self.number(&key)
            offsets.append(self.numbers.size // 4)
        return copied(&self.numbers), offsets

    def number_items(self, rows):
        """Rows that are strings of items between spaces."""
        cdef Py_ssize_t size = 0
        offsets = self.begin()
        for row in rows:
            text = self.padded(row, &size)
            self.list_items(text, 0, size)
            self.number_listed(text)
            offsets.append(self.numbers.size // 4)
        return copied(&self.numbers), offsets

    def number_fields(self, const u8[::1] block, const i64[:] starts, const i64[:] ends):
        """Rows that are parts of a block, with items between spaces. SPARE bytes follow the last."""
        offsets = self.begin() * (starts.shape[0] + 1)
        cdef i64[::1] row_ends = offsets
        cdef Py_ssize_t row
        with nogil:
            for row in range(starts.shape[0]):
                self.list_items(&block[0], starts[row], ends[row])
                row_ends[row + 1] = self.numbers.size // 4 + self.edges.size // 8
                if self.edges.size > LISTED_AT_ONCE:
                    self.number_listed(&block[0])
            self.number_listed(&block[0])
        return copied(&self.numbers), offsets

    def number_spans(self, const u8[::1] letters, const u32[::1] edges, offsets):
        """Rows that are given: string n is `letters[edges[2 * n]:edges[2 * n + 1]]`."""
        self.begin()
        if edges.shape[0]:
            with nogil:
                self.number_edges(&letters[0], &edges[0], edges.shape[0] // 2)
        return copied(&self.numbers), offsets

    def number_those_of(self, Strings other not None, Py_ssize_t first):
        """The bytes of the numbers here of the other's strings, from its number `first` on."""
        cdef Py_ssize_t i
        cdef u32 *edge
        self.begin()
        if other.letters.size >> 32:
            raise OverflowError("words of 4 GB")
        for i in range(max(first, 0), other.count):
            edge = <u32 *>extend(&self.edges, 8)
            edge[0], edge[1] = (<i64 *>other.starts.data)[i], (<i64 *>other.starts.data)[i + 1]
        self.number_listed(other.letters.data)
        return copied(&self.numbers)

    cdef begin(self):
        self.numbers.size = self.edges.size = 0
        return array("q", [0])

    cdef const u8 *padded(self, str text, Py_ssize_t *size) except NULL:
        cdef const char *encoded = PyUnicode_AsUTF8AndSize(text, size)
        return <u8 *>memcpy(reserve(&self.text, size[0]), encoded, size[0])

    cdef int list_items(self, const u8 *text, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
        if end >> 32:
            with gil:
                raise OverflowError("a text of 4 GB")
        cdef u8 *edges = reserve(&self.edges, self.edges.size + 4 * (end - start + 2)) + self.edges.size
        self.edges.size += 4 * find_edges(text, start, end, <u32 *>edges)
        return 0

    cdef int number_listed(self, const u8 *text) except -1 nogil:
        self.number_edges(text, <u32 *>self.edges.data, self.edges.size // 8)
        self.edges.size = 0
        return 0

    cdef int number_edges(self, const u8 *text, const u32 *edges, size_t found) except -1 nogil:
        cdef size_t i
        cdef Key keys[AHEAD]
        cdef Slot *slot
        cdef i32 *numbers = <i32 *>extend(&self.numbers, 4 * found)
        for i in range(found + AHEAD):
            if i >= AHEAD:
                numbers[i - AHEAD] = self.number(&keys[i % AHEAD])
            if i < found:
                make_key(&keys[i % AHEAD], text + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
                slot = self.slots + (keys[i % AHEAD].hash & self.mask)
                prefetch(slot)
                prefetch(&slot.number)  # which may lie on the next line of the cache
        return 0

    cdef inline Slot *slot_for(self, const Key *key) noexcept nogil:
        """The slot that holds this string, or the free one where it belongs."""
        cdef u64 place = key.hash
        cdef Slot *slot
        while True:
            slot = self.slots + (place & self.mask)
            if (slot.low == key.low) & (slot.high == key.high) & (slot.size == key.size):
                if key.size <= HEAD or memcmp(self.spelling(slot.number), key.text, key.size) == 0:
                    return slot
            elif slot.size == 0:
                return slot
            place += 1

    cdef inline const u8 *spelling(self, Py_ssize_t number) noexcept nogil:
        return self.letters.data + (<i64 *>self.starts.data)[number]

    cdef inline Py_ssize_t size(self, Py_ssize_t number) noexcept nogil:
        return self.spelling(number + 1) - self.spelling(number)

    cdef inline i32 number(self, const Key *key) except -1 nogil:
        cdef Slot *slot = self.slot_for(key)
        return slot.number if slot.size else self.add(key, slot)

    cdef i32 add(self, const Key *key, Slot *slot) except -1 nogil:
        if self.count == 0x7FFFFFFF:
            with gil:
                raise MemoryError()
        memcpy(extend(&self.letters, key.size), key.text, key.size)
        (<i64 *>extend(&self.starts, 8))[0] = self.letters.size
        slot[0] = Slot(key.low, key.high, key.size, self.count)
        self.count += 1
        if 2 * <u64>self.count > self.mask:
            self.rebuild(4 * (self.mask + 1))
        return <i32>self.count - 1

    cdef int rebuild(self, Py_ssize_t capacity) except -1 nogil:
        cdef Slot *slots = <Slot *>allocated(capacity * sizeof(Slot))
        cdef Key key
        cdef Py_ssize_t i
        free(self.slots)
        self.slots, self.mask = slots, capacity - 1
        for i in range(self.count):
            make_key(&key, self.spelling(i), self.size(i))
            self.slot_for(&key)[0] = Slot(key.low, key.high, key.size, i)
        return 0


def renumber(i32[::1] numbers, const i32[::1] new_numbers):
    """`numbers[:] = new_numbers[numbers]`."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(numbers.shape[0]):
            numbers[i] = new_numbers[numbers[i]]


def translate(i32[::1] numbers, i64[::1] offsets, const i32[::1] meanings, i64[::1] dropped):
    """In place, puts each number's meaning for it. Meaning -1 - r drops it and counts in `dropped[r]`."""
    cdef Py_ssize_t row, i, start = 0, kept = 0
    cdef i32 meaning
    with nogil:
        for row in range(1, offsets.shape[0]):
            for i in range(start, offsets[row]):
                meaning = meanings[numbers[i]]
                numbers[kept] = meaning
                kept += meaning >= 0
                dropped[~meaning & (meaning >> 31)] += meaning < 0
            start, offsets[row] = offsets[row], kept


def read_context(
    const i32[::1] forms,
    const i64[::1] offsets,
    const u8[::1] gaps,
    const i32[::1] meanings,
    const i32[::1] roles,
    u8[::1] marks,
    i32[::1] stop_words,
    i64[::1] stop_offsets,
):
    """Fills in the marks of the forms that `translate` will keep, and the stop words among the others.

    `marks` and `stop_words` have room for one more than the forms. Returns the number of marks.
    """
    cdef Py_ssize_t row, i, ahead, kept = 0, stopped = 0
    cdef u32 role, is_kept, links, distance, gap
    with nogil:
        for row in range(1, offsets.shape[0]):
            links = distance = 0
            for i in range(offsets[row - 1], offsets[row]):
                ahead = forms[min(i + AHEAD, forms.shape[0] - 1)]
                prefetch(&roles[ahead])
                prefetch(&meanings[ahead])
                role, is_kept, gap = roles[forms[i]], meanings[forms[i]] >= 0, gaps[i]
                if (gap & LINK_BITS == HYPHENATED) & (is_kept != (links != 0)):
                    role |= CUT_AFTER  # what is left of `state-of-the-art` is part of no phrase
                    if links:
                        marks[kept - 1] &= ~LINK_BITS
                distance &= -<u32>(gap & CLAUSE_ENDED == 0)
                marks[kept] = gap & links & -<u32>(role & CUT_BEFORE == 0) | distance << 2
                kept += is_kept
                stop_words[stopped] = (role >> STOP_SHIFT) - 1
                stopped += role >> STOP_SHIFT != 0
                links = LINK_BITS & -(is_kept & (role & CUT_AFTER == 0))
                distance = (distance + (is_kept & (distance != 0))) % (NEGATION_REACH + 1)
                distance ^= (distance ^ 1) & -(role & NEGATES)  # 1 after a negation
            stop_offsets[row] = stopped
    return kept


def drop_repeats(i32[::1] numbers, i64[::1] offsets, i64[::1] zeros):
    """In place, keeps the first of each number in a row. `zeros` has a place for every number."""
    cdef Py_ssize_t row, i, start = 0, kept = 0
    with nogil:
        for row in range(1, offsets.shape[0]):
            for i in range(start, offsets[row]):
                if zeros[numbers[i]] != row:
                    zeros[numbers[i]] = row
                    numbers[kept] = numbers[i]
                    kept += 1
            start, offsets[row] = offsets[row], kept


def join_items(const i32[::1] numbers, const i64[::1] offsets, const u8[::1] items, const i64[::1] starts):
    """Each row's items as bytes. Item n is `items[starts[n]:starts[n + 1]]`, a space at its end."""
    cdef Buffer buffer = Buffer(NULL, 0, 0)
    cdef i64[::1] ends = array("q", [0]) * offsets.shape[0]
    cdef Py_ssize_t row, i, start, size = 0, written = 0
    cdef u8 *out
    try:
        with nogil:
            for i in range(offsets[0], offsets[offsets.shape[0] - 1]):
                size += starts[numbers[i] + 1] - starts[numbers[i]]
                prefetch(&items[starts[numbers[i]]])
            out = reserve(&buffer, size)
            for row in range(1, offsets.shape[0]):
                for i in range(offsets[row - 1], offsets[row]):
                    start = starts[numbers[i]]
                    size = starts[numbers[i] + 1] - start
                    if size <= HEAD and start + HEAD <= items.shape[0]:
                        memcpy(out + written, &items[start], HEAD)  # a fixed size is one instruction
                    else:
                        memcpy(out + written, &items[start], size)
                    written += size
                ends[row] = written
        return [
            PyBytes_FromStringAndSize(<char *>buffer.data + ends[row], max(ends[row + 1] - ends[row] - 1, 0))
            for row in range(offsets.shape[0] - 1)
        ]
    finally:
        release(&buffer)


def split_at(str text not None, Py_UCS4 delimiter):
    """`text.split(delimiter)`, several times as fast where the pieces are long."""
    cdef Py_ssize_t start = 0, end, length = len(text)
    pieces = []
    while start <= length:
        end = find(text, delimiter, start)
        pieces.append(PyUnicode_Substring(text, start, end))
        start = end + 1
    return pieces


def split_simply_quoted(str line not None, Py_UCS4 delimiter):
    """The cells of the usual row, in which each pair of quotes encloses exactly one cell; or else None."""
    cdef Py_ssize_t start = 0, end, length = len(line), quote = find(line, '"', 0)
    cells = []
    while start <= length:
        if start == quote < length:
            end = find(line, '"', start + 1) + 1
            if end > length or (end < length and line[end] != delimiter):
                return None
            cells.append(PyUnicode_Substring(line, start + 1, end - 1))
            quote = find(line, '"', end)
        else:
            end = find(line, delimiter, start)
            if quote < end:
                return None
            cells.append(PyUnicode_Substring(line, start, end))
        start = end + 1
    return cells


cdef inline Py_ssize_t find(str text, Py_UCS4 wanted, Py_ssize_t start) except -1:
    """The text's length, if it is not there."""
    cdef Py_ssize_t found = PyUnicode_FindChar(text, wanted, start, len(text), 1)
    return len(text) if found < 0 else found
