from libc cimport stdint

ctypedef stdint.uint8_t u8
ctypedef stdint.uint16_t u16
ctypedef stdint.uint32_t u32
ctypedef stdint.uint64_t u64
ctypedef stdint.int32_t i32
ctypedef stdint.int64_t i64
