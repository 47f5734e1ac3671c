"""Refuses work that will not fit in memory, before it is allocated."""

from plda_cli.core import cgroups
from plda_cli.core.errors import PldaError

# Asking costs more time than a small job can spare, and a small job fits anywhere.
ALWAYS_FITS = 2**27


def available_memory() -> int:
    """What is free on the machine, within the limits of control groups and of `ulimit -v`."""
    import resource

    import psutil

    room = [psutil.virtual_memory().available, *cgroups.memory_left()]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        room.append(address_space - psutil.Process().memory_info().vms)
    return max(0, int(min(room)))


def require_memory(needed: int, cure: str) -> None:
    if needed > ALWAYS_FITS and needed > (available := available_memory()):
        raise PldaError(
            f"training needs about {needed / 2**30:,.1f} GiB of memory, and {available / 2**30:,.1f} GiB is"
            f" free. To need less, {cure}"
        )
