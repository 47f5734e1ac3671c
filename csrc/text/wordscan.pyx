"""Cleans texts and finds their words. The work is done without the GIL, a page of texts at a time."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.string cimport memcpy, memset

from scalars cimport i32, i64, u8, u16, u32, u64
from textscan cimport (
    ATTACHED, BLOCK, SPACE, SPACED, SPARE, char_t, copy_simple, find_edges, put_utf8, take_utf8
)

include "buffers.pxi"
include "cleaning.pxi"
include "finder.pxi"
include "joining.pxi"
include "unspaced.pxi"

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

cdef enum:
    PASSES = 3  # enough for HTML that was escaped twice


@cython.final
cdef class Page:
    """Some texts and, after `number`, their forms: the words before any is respelled or dropped."""

    cdef Finder finder
    cdef bint located
    cdef Buffer source, ends, firsts, lasts, rough, wide
    cdef Buffer cleaned[2]
    cdef Buffer letters, edges, gaps, offsets, origins
    cdef i64 counts[16]
    cdef Splitter splitter
    cdef readonly list texts  # as scanned: composed, if they hold a script without spaces
    cdef readonly bint has_unspaced

    def __cinit__(self, Finder finder not None, texts, bint located=False):
        cdef i64 end
        self.finder, self.located, self.texts = finder, located, list(texts)
        extend(&self.source, 1)[0] = 0
        for number, text in enumerate(self.texts):
            end = self.source.size
            if self.add(text):
                normal, self.has_unspaced = finder.composed(text), True
                if normal is not text:
                    self.texts[number], self.source.size = normal, end
                    self.add(normal)
            (<i64 *>extend(&self.ends, 8))[0] = self.source.size - 1
        if self.source.size >> 32:
            raise OverflowError("a text of 4 GB")

    def __dealloc__(self):
        close_splitter(&self.splitter)
        release(&self.source)
        release(&self.ends)
        release(&self.cleaned[0])
        release(&self.cleaned[1])
        release(&self.firsts)
        release(&self.lasts)
        release(&self.rough)
        release(&self.wide)
        release(&self.letters)
        release(&self.edges)
        release(&self.gaps)
        release(&self.offsets)
        release(&self.origins)

    cdef int add(self, str text) except -1:
        """Appends the text as UTF-8, and returns whether it holds a script without spaces."""
        cdef Py_ssize_t length = len(text)
        cdef int width = PyUnicode_KIND(text)
        if PyUnicode_IS_ASCII(text):
            memcpy(extend(&self.source, length + 1), PyUnicode_DATA(text), length + 1)
            return False
        if width == 1:
            return encode(self.finder, <u8 *>PyUnicode_DATA(text), length, &self.source)
        if width == 2:
            return encode(self.finder, <u16 *>PyUnicode_DATA(text), length, &self.source)
        return encode(self.finder, <u32 *>PyUnicode_DATA(text), length, &self.source)

    def number(self, strings):
        """Finds the forms, and gives rows of their numbers in `strings`."""
        cdef Py_ssize_t row, start = 1, end
        with nogil:
            (<i64 *>extend(&self.offsets, 8))[0] = 0
            reserve(&self.letters, self.source.size)
            for row in range(self.ends.size // 8):
                end = (<i64 *>self.ends.data)[row]
                self.scan_text(self.source.data + start, end - start)
                (<i64 *>extend(&self.offsets, 8))[0] = self.gaps.size
                start = end + 1
        edges = memoryview(copied(&self.edges)).cast("I")
        return strings.number_spans(copied(&self.letters, SPARE), edges, copied(&self.offsets))

    def gaps_before(self):
        return copied(&self.gaps)

    def places(self):
        """If `located`: the start and the end of each form as uint32, in characters of its text."""
        return copied(&self.origins)

    def debris(self):
        """How often each rule of cleaning applied."""
        return [self.counts[number] for number in range(<int>UNCOUNTED)]

    cdef int scan_text(self, const u8 *text, Py_ssize_t size) except -1 nogil:
        cdef Py_ssize_t form, first_form = self.gaps.size, base = self.letters.size
        cdef u32 *edges
        cdef u32 *place
        if self.located:
            self.number_characters(text, size)
        if self.finder.tables:
            text = self.cleaned_text(text, &size)
        self.blank_out(text, size, self.letters.data + base)
        self.collect(text, size, self.letters.data + base)
        self.letters.size += size
        if self.located:
            edges = <u32 *>self.edges.data
            for form in range(first_form, self.gaps.size):
                place = <u32 *>extend(&self.origins, 8)
                place[0] = (<u32 *>self.firsts.data)[edges[2 * form] - base]
                place[1] = (<u32 *>self.lasts.data)[edges[2 * form + 1] - base - 1]
        return 0

    cdef int number_characters(self, const u8 *text, Py_ssize_t size) except -1 nogil:
        cdef u32 *firsts = <u32 *>reserve(&self.firsts, 4 * size)
        cdef u32 *lasts = <u32 *>reserve(&self.lasts, 4 * size)
        cdef Py_ssize_t at
        cdef u32 characters = 0
        for at in range(size):
            characters += text[at] & 0xC0 != 0x80
            firsts[at], lasts[at] = characters - 1, characters
        return 0

    cdef const u8 *cleaned_text(self, const u8 *text, Py_ssize_t *size) except NULL nogil:
        cdef Edit edit
        cdef int turn
        memset(&edit, 0, sizeof(Edit))
        edit.tables, edit.counts = self.finder.tables, self.counts
        edit.firsts, edit.lasts = <u32 *>self.firsts.data, <u32 *>self.lasts.data
        for turn in range(PASSES):
            edit.text, edit.size, edit.out = text, size[0], reserve(&self.cleaned[turn % 2], size[0] + 2) + 1
            (edit.out - 1)[0] = 0
            clean(&edit)
            if edit.done:
                text, size[0] = edit.out, edit.written
            if not edit.again:
                break
            edit.tags_are_text = edit.had_tags  # what a page escapes, it means to show
        return text

    cdef int blank_out(self, const u8 *text, Py_ssize_t size, u8 *out) except -1 nogil:
        """Copies the text, with spaces for all but the words of scripts that have spaces."""
        cdef Py_ssize_t at = 0, end, width
        cdef u32 code = 0, following = 0
        cdef int kind
        cdef bint inside
        while at < size:
            end = min(at + BLOCK, size)
            if copy_simple(text + at, out + at, self.finder.case_bit):
                at = end
            while at < end:
                if text[at] < 128 and self.finder.kinds[text[at]] != JOINER:
                    at += 1
                    continue
                width = take_utf8(text + at, &code)
                kind = self.finder.kind(code)
                inside = kind == LETTER or (kind < UNSPACED and at > 0 and out[at - 1] != SPACE)
                if inside and kind == JOINER:
                    take_utf8(text + at + width, &following)
                    inside = self.finder.kind(following) <= MARK
                while width:
                    out[at] = text[at] if inside else SPACE
                    at, width = at + 1, width - 1
        return 0

    cdef int collect(self, const u8 *text, Py_ssize_t size, u8 *out) except -1 nogil:
        """Lists the forms: the words left by `blank_out`, joined into names, and what the gaps hold."""
        cdef u32 *rough = <u32 *>reserve(&self.rough, 4 * (size + 4))
        cdef Py_ssize_t found = find_edges(out, 0, size, rough), word = 0, start, end = 0, stop
        cdef const Tables *tables = self.finder.tables
        cdef int gap
        while word < found:
            start, stop = rough[word], rough[word + 1]
            word += 2
            gap = SPACED if start == end + 1 and text[end] == SPACE else self.read_gap(text, end, start, out)
            end = stop
            if text[end] != SPACE and tables:
                while word < found and joins(tables, text, start, end, rough[word], rough[word + 1]):
                    memcpy(out + end, text + end, rough[word] - end)
                    end = rough[word + 1]
                    word += 2
                stop = end_of_name(text, start, end)
                while end < stop:
                    out[end] = text[end]
                    end += 1
            self.emit(start, end, gap)
        self.read_gap(text, end, size, out)
        return 0

    cdef inline int emit(self, Py_ssize_t start, Py_ssize_t end, int gap) except -1 nogil:
        cdef u32 *edge = <u32 *>extend(&self.edges, 8)
        edge[0], edge[1] = self.letters.size + start, self.letters.size + end
        extend(&self.gaps, 1)[0] = gap
        return 0

    cdef int read_gap(self, const u8 *text, Py_ssize_t at, Py_ssize_t end, u8 *out) except -1 nogil:
        """Lists its signs and its words without spaces, and returns the gap that is left after them."""
        cdef int gap = ATTACHED, kind
        cdef u32 code = 0
        cdef Py_ssize_t width
        while at < end:
            width = take_utf8(text + at, &code)
            kind = self.finder.kind(code)
            if kind == UNSPACED:
                at, gap = self.split_run(text, at, end, out, gap), ATTACHED
                continue
            gap = widened(gap, kind)
            if kind == SIGN:
                memcpy(out + at, text + at, width)
                self.emit(at, at + width, gap)
            at += width
        return gap

    cdef Py_ssize_t split_run(
        self, const u8 *text, Py_ssize_t start, Py_ssize_t end, u8 *out, int gap
    ) except -1 nogil:
        """Lists the words of a run of letters without spaces, and returns its end."""
        cdef u16 *wide = <u16 *>reserve(&self.wide, 2 * (end - start))
        cdef Py_ssize_t at = start, width, units = 0, boundary
        cdef u32 code = 0
        while at < end:
            width = take_utf8(text + at, &code)
            if self.finder.kind(code) != UNSPACED and self.finder.kind(code) != MARK:
                break
            at, units = at + width, units + put_utf16(wide + units, code)
        memcpy(out + start, text + start, at - start)
        if not self.splitter.iterator:
            with gil:
                open_splitter(&self.splitter, self.finder.icu())
        start_splitting(&self.splitter, wide, units)
        end, at, units = at, start, 0
        while at < end:
            start, boundary = at, next_boundary(&self.splitter)
            while at < end and (units < boundary or boundary < 0):
                width = take_utf8(text + at, &code)
                if at == start and self.finder.kind(code) == MARK:
                    start += width
                at, units = at + width, units + 1 + (width == 4)
            if start < at:
                self.emit(start, at, gap)
            gap = ATTACHED
        return end


cdef int encode(Finder finder, const char_t *text, Py_ssize_t length, Buffer *buffer) except -1:
    """Asking about every character now spares the scan from waiting for the GIL."""
    cdef u8 *out = reserve(buffer, buffer.size + min(<int>sizeof(char_t) + 1, 4) * length + 1) + buffer.size
    cdef bint has_unspaced = False
    cdef Py_ssize_t at
    cdef u32 code
    for at in range(length):
        code = text[at]
        if code < 128:
            out[0] = code
            out += 1
        else:
            has_unspaced |= finder.kind(code) == UNSPACED
            out = put_utf8(out, code)
    out[0] = 0
    buffer.size = out + 1 - buffer.data
    return has_unspaced
