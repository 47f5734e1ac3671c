"""The compiled kernels: `from plda_cli._kernels import cvb0`.

A kernel that uses vector lanes exists in several builds that give the same bits. The folder of the widest one
that this processor runs is searched first. PLDA_KERNELS=baseline leaves it out.
"""

import os

from plda_cli._kernels import cpu

if os.environ.get("PLDA_KERNELS") != "baseline" and cpu.has_avx2():
    __path__.insert(0, os.path.join(__path__[0], "avx2"))
