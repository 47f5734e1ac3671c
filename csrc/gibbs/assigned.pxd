# Each token's topic, in corpus order: 16 bits each if the model's topics allow, and otherwise 32.
from scalars cimport i32, i64, u16

cdef struct Assigned:
    void* values
    bint wide


cdef inline Assigned assigned_in(topics) except *:
    """`topics` is a uint16 or int32 array, which must outlive the result."""
    cdef u16[::1] short_topics
    cdef i32[::1] wide_topics
    if topics.itemsize == 2:
        short_topics = topics
        return Assigned(&short_topics[0], False)
    wide_topics = topics
    return Assigned(&wide_topics[0], True)


cdef inline i32 topic_at(Assigned topics, i64 token) noexcept nogil:
    return (<i32*>topics.values)[token] if topics.wide else (<u16*>topics.values)[token]


cdef inline void assign(Assigned topics, i64 token, i32 topic) noexcept nogil:
    if topics.wide:
        (<i32*>topics.values)[token] = topic
    else:
        (<u16*>topics.values)[token] = <u16>topic
