"""The steps of scanning that work on several bytes at a time. They may read SPARE bytes past the end."""

from libc.string cimport memcpy

from scalars cimport u8, u16, u32, u64


cdef extern from * nogil:
    """
    #define little_endian(x) (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(x) : (x))
    /* Sixteen bytes read at 16 - n keep the first n bytes of a string, in either byte order. */
    static const signed char MASKS[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

    /* Bit i is set if byte i of the sixteen is a space. */
    #ifdef __SSE2__
    #include <emmintrin.h>
    static inline int spaces_among(const unsigned char *at) {
        return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8(32)));
    }
    #else
    static inline int spaces_among(const unsigned char *at) {
        unsigned long long halves[2], ones = 0x0101010101010101ULL, low = 0x7F * ones;
        int bits = 0;
        __builtin_memcpy(halves, at, 16);
        for (int half = 0; half < 2; half++) {
            unsigned long long eight = little_endian(halves[half]) ^ 32 * ones;
            eight = ~(((eight & low) + low) | eight) >> 7 & ones;
            bits |= eight * 0x0102040810204080ULL >> 56 << 8 * half;
        }
        return bits;
    }
    #endif
    """
    int spaces_among(const u8 *)
    const signed char *MASKS
    u64 little_endian(u64)
    int lowest_bit "__builtin_ctzll"(u64)
    void prefetch "__builtin_prefetch"(const void *)

ctypedef fused char_t:
    u8
    u16
    u32

cdef enum:
    SPACE = 32
    HEAD = 16  # bytes of a string that its slot holds
    AHEAD = 32  # strings whose slots are on their way into the cache
    BLOCK = 32  # characters that are tried at once
    SPARE = 64  # bytes after a buffer's content, so that it can be read in whole blocks

cdef enum:  # a gap between two forms: a link, as in core/corpus.py, and a flag
    SPACED = 1
    HYPHENATED = 2
    ATTACHED = 3
    LINK_BITS = 3
    CLAUSE_ENDED = 4

cdef struct Key:
    const u8 *text
    u64 low, high  # the head of the string
    u64 hash
    u32 size


cdef inline u64 load(const u8 *at) noexcept nogil:
    cdef u64 value = 0
    memcpy(&value, at, 8)
    return value


cdef inline u64 mixed(u64 value) noexcept nogil:
    value *= 0x9E3779B97F4A7C15ULL
    return value ^ (value >> 32)


cdef inline void make_key(Key *key, const u8 *text, Py_ssize_t size) noexcept nogil:
    cdef const u8 *mask = <const u8 *>MASKS + HEAD - min(size, <Py_ssize_t>HEAD)
    cdef u64 low = load(text) & load(mask), high = load(text + 8) & load(mask + 8)
    cdef u64 hash = mixed(low) + high
    cdef Py_ssize_t at = HEAD
    while at < size:
        hash = mixed(hash) + load(text + min(at, size - 8))
        at += 8
    key[0] = Key(text, low, high, mixed(mixed(hash)), size)


cdef inline u8 *put_utf8(u8 *out, u32 code) noexcept nogil:
    cdef int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    out[0] = code if rest == 0 else <u8>((0xFF80 >> rest) | (code >> 6 * rest))
    for i in range(1, rest + 1):
        out[i] = 0x80 | ((code >> 6 * (rest - i)) & 0x3F)
    return out + rest + 1


cdef inline int take_utf8(const u8 *text, u32 *code) noexcept nogil:
    """Decodes one character of sound UTF-8, and returns its size."""
    if text[0] < 0x80:
        code[0] = text[0]
        return 1
    if text[0] < 0xE0:
        code[0] = (text[0] & 0x1F) << 6 | text[1] & 0x3F
        return 2
    if text[0] < 0xF0:
        code[0] = (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
        return 3
    code[0] = (text[0] & 0x07) << 18 | (text[1] & 0x3F) << 12 | (text[2] & 0x3F) << 6 | text[3] & 0x3F
    return 4


cdef inline Py_ssize_t find_edges(
    const u8 *text, Py_ssize_t start, Py_ssize_t end, u32 *edges
) noexcept nogil:
    """Where each run of bytes other than spaces starts and ends, and how many places that makes."""
    cdef Py_ssize_t block = start, part, _step, found = 0
    cdef u64 inside, changes, was_inside = 0
    while block <= end:
        inside = 0
        for part in range(4):
            inside |= <u64>(spaces_among(text + block + 16 * part) ^ 0xFFFF) << 16 * part
        if end - block < 64:
            inside &= (<u64>1 << (end - block)) - 1
        changes, was_inside = inside ^ (inside << 1 | was_inside), inside >> 63
        while changes:
            for _step in range(12):  # a fixed number, since the processor cannot foresee the true one
                edges[found] = <u32>(block + lowest_bit(changes | 1ULL << 63))
                found += changes != 0
                changes &= changes - 1
        block += 64
    return found


cdef inline bint copy_simple(const u8 *text, u8 *out, u8 case_bit) noexcept nogil:
    """Copies ASCII letters and digits and blanks the rest, in lanes. False if there is more to do."""
    cdef u8 block[BLOCK]
    cdef u8 code, letter, digit, unusual = 0
    cdef int i
    for i in range(BLOCK):
        code = text[i]
        unusual |= (text[i] > 127) | (code == c"'") | (code == c"_")
        letter, digit = <u8>((code | 32) - c"a") < 26, <u8>(code - c"0") < 10
        block[i] = SPACE + (-letter & ((code | case_bit) - SPACE)) + (-digit & (code - SPACE))
    memcpy(out, block, BLOCK)
    return not unusual
