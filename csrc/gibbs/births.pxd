# How a model whose topics are born joins the dense Gibbs sweep. An empty topic gives every word 1 / V, so a
# spare topic with a prior stands for "a new topic"; other spare topics have alpha 0 and are never drawn.
from scalars cimport i32, u8, u64

# Called once a token has moved to a watched topic. It may change `alpha` and `watched`. Returning false
# ends the sweep after that token, so that the caller can make room and go on from there.
ctypedef bint (*OnBirth)(void* context, i32 topic, float* alpha, u64* stream) noexcept nogil

# Dense.sweep takes a pointer to one of these in a capsule named "births".
cdef struct Births:
    const u8* watched  # for each topic
    OnBirth on_birth
    void* context
