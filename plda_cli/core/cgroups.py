"""The limits that Linux's control groups (Docker, Slurm, systemd) put on this process.

A limit may sit on the process's own group or on any group above it, in either version of the interface.
"""

import os
from collections.abc import Iterator

PROC = "/proc/self"


def cpu_quotas() -> dict[str, float]:
    """The cores' worth of time that each group with a quota may use, by its folder."""
    quotas = {}
    for folder in _folders("cpu"):
        match _words(folder, "cpu.max") or _words(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period] if quota.isdecimal():  # no quota is `max` or -1
                quotas[folder] = int(quota) / int(period)
    return quotas


def memory_left() -> Iterator[int]:
    """For each group with a limit, the bytes that all its processes have left. Cached files can give way."""
    for folder in _folders("memory"):
        for limit in _words(folder, "memory.max", "memory.limit_in_bytes"):
            if limit.isdecimal():
                words = _words(folder, "memory.stat")
                used = dict(zip(words[::2], words[1::2], strict=False))
                held = ("anon", "shmem") if "anon" in used else ("total_rss", "total_shmem")
                yield int(limit) - sum(int(used.get(name, 0)) for name in held)


def _folders(controller: str) -> Iterator[str]:
    """This process's group and those above it, as far up as they are mounted."""
    own: dict[str, str] = {}
    for line in _lines(PROC, "cgroup"):
        _, controllers, path = line.split(":", 2)
        own |= dict.fromkeys(controllers.split(","), path)  # version 2 names no controller
    for line in _lines(PROC, "mountinfo"):
        _, _, _, root, mount, *_, kind, _, options = line.split(" ")
        is_first_version = kind == "cgroup" and controller in options.split(",")
        if (is_first_version or kind == "cgroup2") and (group := own.get(controller * is_first_version)):
            steps = os.path.relpath(group, root).split(os.sep)
            steps = [] if steps[0] in (os.curdir, os.pardir) else steps
            yield from (os.path.join(mount, *steps[:depth]) for depth in range(len(steps) + 1))


def _lines(folder: str, name: str) -> list[str]:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read()).split("\n")[:-1]
    except OSError:
        return []


def _words(folder: str, *names: str) -> list[str]:
    return [word for name in names for line in _lines(folder, name) for word in line.split()]
