# SplitMix64 (Steele, Lea and Flood, 2014). A stream is one u64, so seeding one per document costs nothing
# and no generator's state has to be stored.
from scalars cimport u64


cdef inline u64 mix(u64 bits) noexcept nogil:
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline u64 stream_of(u64 seed, u64 first, u64 second) noexcept nogil:
    """The start of an independent stream for two numbers, such as a sweep and a document."""
    return mix(mix(mix(seed + 0x9E3779B97F4A7C15ULL) + first) + second)


cdef inline u64 next_bits(u64* stream) noexcept nogil:
    stream[0] += 0x9E3779B97F4A7C15ULL
    return mix(stream[0])


cdef inline double next_uniform(u64* stream) noexcept nogil:
    """In [0, 1)."""
    return (next_bits(stream) >> 11) * (1.0 / 9007199254740992.0)


cdef inline u64 next_below(u64* stream, u64 limit) noexcept nogil:
    """In [0, limit), for a limit up to 2**32."""
    return ((next_bits(stream) >> 32) * limit) >> 32
