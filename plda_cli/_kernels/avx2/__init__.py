"""The AVX2 builds of the kernels that use vector lanes."""
