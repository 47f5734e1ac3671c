# Memory that can grow without the GIL. SPARE bytes after the content can always be read and written.

from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.stdlib cimport free, realloc

from textscan cimport SPARE


cdef struct Buffer:
    u8 *data
    Py_ssize_t size, capacity


cdef extern from * nogil:
    """
    #include <sys/mman.h>
    /* A table that is read at random waits less for its addresses if it lies on huge pages. */
    static inline void *table_of_zeros(size_t size) {
        #ifdef MADV_HUGEPAGE
        void *table;
        if (size >> 21 && !posix_memalign(&table, 1 << 21, size))
            return madvise(table, size, MADV_HUGEPAGE), memset(table, 0, size);
        #endif
        return calloc(size, 1);
    }
    """
    void *table_of_zeros(size_t)


cdef void *allocated(size_t size) except NULL nogil:
    cdef void *zeros = table_of_zeros(size)
    if not zeros:
        with gil:
            raise MemoryError()
    return zeros


cdef int grow(Buffer *buffer, Py_ssize_t capacity) except -1 nogil:
    cdef void *data = realloc(buffer.data, capacity + SPARE)
    if not data:
        with gil:
            raise MemoryError()
    buffer.data, buffer.capacity = <u8 *>data, capacity
    return 0


cdef inline u8 *reserve(Buffer *buffer, Py_ssize_t size) except NULL nogil:
    """Its start, with room for this many bytes in all."""
    if size >= buffer.capacity:
        grow(buffer, max(size + SPARE, 2 * buffer.capacity))
    return buffer.data


cdef inline u8 *extend(Buffer *buffer, Py_ssize_t size) except NULL nogil:
    """This many more bytes at its end."""
    cdef u8 *end = reserve(buffer, buffer.size + size) + buffer.size
    buffer.size += size
    return end


cdef inline void release(Buffer *buffer) noexcept nogil:
    free(buffer.data)


cdef bytearray copied(Buffer *buffer, Py_ssize_t spare=0):
    return PyByteArray_FromStringAndSize(<char *>reserve(buffer, buffer.size), buffer.size + spare)
