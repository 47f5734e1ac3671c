"""Declares the compiled kernels. Metadata and tool settings are in pyproject.toml."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("csrc")
FOLDERS = [str(path) for path in sorted(SOURCES.iterdir()) if path.is_dir()]
HEADERS = [str(path) for path in sorted(SOURCES.rglob("*.h"))]

# PLDA_CHECKED=1 builds with bounds checks and the address and undefined-behaviour sanitizers.
CHECKED = os.environ.get("PLDA_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []

# Without contraction into fused multiply-adds, every build computes the same bits.
FLAGS = ["-O1" if CHECKED else "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-psabi"]
FLAGS += ["-fno-strict-aliasing"]  # kernels keep floats and integers side by side in one buffer

# Kernels that use simd.h are compiled once more for each of these; _kernels picks one at import.
WIDER_BUILDS = {"avx2": ["-mavx2", "-mpopcnt"]} if platform.machine() == "x86_64" else {}


def extension(name: str, source: Path | None, flags: list[str]) -> Extension:
    return Extension(
        f"plda_cli._kernels.{name}",
        [str(source)] if source else [],
        include_dirs=FOLDERS,
        depends=HEADERS,
        extra_compile_args=FLAGS + SANITIZERS + flags,
        extra_link_args=SANITIZERS,
    )


def wider_build(baseline: Extension, build: str) -> Extension:
    """The same generated C under another name, so that the two object files do not collide."""
    generated = Path(baseline.sources[0])
    copy = generated.with_stem(f"{generated.stem}_{build}")
    if not copy.exists() or copy.read_bytes() != generated.read_bytes():
        copy.write_bytes(generated.read_bytes())
    return extension(f"{build}.{generated.stem}", copy, WIDER_BUILDS[build])


# Cython's own support code is compiled once, not into every kernel, which shortens the build and each start.
support = extension("_support", None, [])
kernels = cythonize(
    [support, *(extension(source.stem, source, []) for source in sorted(SOURCES.rglob("*.pyx")))],
    shared_utility_qualified_name=support.name,
    include_path=FOLDERS,
    build_dir="build/checked" if CHECKED else "build/c",
    compiler_directives={
        "language_level": 3,
        "boundscheck": CHECKED,
        "initializedcheck": CHECKED,
        "wraparound": False,
        "cdivision": True,
        "auto_pickle": False,
    },
)
vectorised = [kernel for kernel in kernels if b'#include "simd.h"' in Path(kernel.sources[0]).read_bytes()]

setup(
    ext_modules=kernels + [wider_build(kernel, build) for kernel in vectorised for build in WIDER_BUILDS],
    options={"build_ext": {"parallel": os.cpu_count()}},
)
