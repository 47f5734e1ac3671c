# The kinds of characters, the tables for cleaning, and what a gap between two words amounts to.

from cpython.unicode cimport PyUnicode_Find, PyUnicode_READ

from textscan cimport CLAUSE_ENDED, HYPHENATED, LINK_BITS


cdef enum Kind:  # as in text/words.py
    UNKNOWN, LETTER, MARK, JOINER, UNSPACED, OTHER, WHITE, NEWLINE, HYPHEN, CLAUSE_END, SIGN

cdef enum:
    LINE_ENDED = 8  # only while a gap is read


@cython.final
cdef class Finder:
    """What a tokeniser's pages share. Any number of threads may use it.

    `kind_of(character)` is asked once about each character met, and `icu()` once if a script without spaces
    is. With `names`, the table of text/cleaning.py, texts are cleaned and names are kept whole.
    """

    cdef object kind_of, icu, composed, phrases
    cdef u8 *kinds
    cdef u8 case_bit
    cdef Tables *tables

    def __cinit__(self, kind_of, icu, composed, bint lowercase, dict names, list phrases):
        self.kind_of, self.icu, self.composed, self.phrases = kind_of, icu, composed, phrases
        self.case_bit = 32 * lowercase
        self.kinds = <u8 *>allocated(0x110000)
        for code in range(128):
            self.kind(code)
        if names:
            self.fill_tables(names, phrases)

    cdef fill_tables(self, dict names, list phrases):
        cdef bytes text
        cdef u8 head[8]
        cdef u64 hash
        assert 2 * len(names) < TABLE_SLOTS
        self.tables = <Tables *>allocated(sizeof(Tables) + len(phrases) * sizeof(Phrase))
        for name, value in names.items():
            text = name.encode()
            hash = hash_of_name(text[0], <const u8 *>text + 1, len(text) - 1, 0)
            self.tables.values[slot_of(self.tables, hash)] = value
            self.tables.hashes[slot_of(self.tables, hash)] = hash
        self.tables.phrases, self.tables.phrase_count = <Phrase *>(self.tables + 1), len(phrases)
        for number, (text, action, anywhere) in enumerate(phrases):
            assert len(text) >= 4
            memset(head, 0, 8)
            memcpy(head, <const char *>text, 4)
            self.tables.phrases[<Py_ssize_t>number] = Phrase(head_of(head), action, anywhere, len(text), text)
            self.tables.is_head[head_of(head) % <u32>HEAD_SLOTS] = True

    def __dealloc__(self):
        free(self.kinds)
        free(self.tables)

    cdef inline int kind(self, u32 code) except 0 nogil:
        if self.kinds[code] == UNKNOWN:
            with gil:
                self.kinds[code] = self.kind_of(chr(code))
        return self.kinds[code]

    def gaps(self, str text not None, list forms not None):
        """What lies before each of the forms that a pattern found in this text."""
        cdef bytearray gaps = bytearray(len(forms))
        cdef Py_ssize_t number, at, start, end = 0
        cdef int gap
        for number, form in enumerate(forms):
            start, gap = PyUnicode_Find(text, form, end, len(text), 1), ATTACHED
            for at in range(end, start):
                gap = widened(gap, self.kind(PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at)))
            gaps[number], end = gap, max(start, end) + len(form)
        return gaps


cdef inline int widened(int gap, int kind) noexcept nogil:
    """The gap between two words once it has one more character."""
    cdef int link = gap & LINK_BITS
    if kind == CLAUSE_END or kind == SIGN or (kind == NEWLINE and gap & LINE_ENDED):
        return CLAUSE_ENDED
    if kind == WHITE or kind == NEWLINE:
        link = SPACED if link == ATTACHED or link == SPACED else 0
    else:
        link = HYPHENATED if kind == HYPHEN and link == ATTACHED else 0
    return gap & ~LINK_BITS | link | LINE_ENDED * (kind == NEWLINE)
