# ICU's word iterator (ubrk.h), called through pointers because its Python binding holds the GIL.

ctypedef void *(*OpenIterator)(int, const char *, const u16 *, i32, int *) noexcept nogil
ctypedef void (*SetText)(void *, const u16 *, i32, int *) noexcept nogil
ctypedef i32 (*NextBoundary)(void *) noexcept nogil
ctypedef void (*CloseIterator)(void *) noexcept nogil

cdef enum:
    UBRK_WORD = 1

cdef struct Splitter:
    void *iterator
    SetText set_text
    NextBoundary next
    CloseIterator close


cdef int open_splitter(Splitter *splitter, tuple addresses) except -1:
    """The addresses are those of ubrk_open, ubrk_setText, ubrk_next and ubrk_close."""
    cdef int status = 0
    splitter.set_text = <SetText><size_t>addresses[1]
    splitter.next = <NextBoundary><size_t>addresses[2]
    splitter.close = <CloseIterator><size_t>addresses[3]
    splitter.iterator = (<OpenIterator><size_t>addresses[0])(UBRK_WORD, "und", NULL, 0, &status)
    if status > 0:
        raise MemoryError(f"ICU's error {status}")
    return 0


cdef inline int start_splitting(Splitter *splitter, const u16 *text, Py_ssize_t units) except -1 nogil:
    cdef int status = 0
    splitter.set_text(splitter.iterator, text, <i32>units, &status)
    if status > 0:
        with gil:
            raise MemoryError(f"ICU's error {status}")
    return 0


cdef inline i32 next_boundary(Splitter *splitter) noexcept nogil:
    """In UTF-16 units; negative after the last."""
    return splitter.next(splitter.iterator)


cdef inline void close_splitter(Splitter *splitter) noexcept nogil:
    if splitter.iterator:
        splitter.close(splitter.iterator)


cdef inline int put_utf16(u16 *out, u32 code) noexcept nogil:
    if code < 0x10000:
        out[0] = code
        return 1
    out[0], out[1] = 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF)
    return 2
