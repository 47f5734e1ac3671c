# A feature's two weights for a label, as one positive whole number that is short in decimal. Its last two
# digits are the evidence in tenths. The others are the machine's weight in steps: twice their number if it
# is positive, and one less if it is negative.
from scalars cimport i32, i64

cdef enum:
    WEIGHT_STEPS = 200
    EVIDENCE_STEPS = 10
    MOST_STEPS = 4999


cdef inline i64 packed(float weight, float evidence) noexcept nogil:
    cdef i64 steps = min(<i64>(max(weight, -weight) * WEIGHT_STEPS + <float>0.5), MOST_STEPS)
    cdef i64 tenths = min(<i64>(evidence * EVIDENCE_STEPS + <float>0.5), 99)
    return 100 * (2 * steps - (weight < 0 and steps > 0)) + tenths


cdef inline i32 weight_steps(i32 number) noexcept nogil:
    return (number // 100 >> 1) ^ -(number // 100 & 1)


cdef inline i32 evidence_steps(i32 number) noexcept nogil:
    return number % 100
