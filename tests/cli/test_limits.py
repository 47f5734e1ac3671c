"""Limits on memory and processors, read from control groups laid out as Linux does it."""

import pytest

from plda_cli.core import cgroups
from plda_cli.core.threads import Processors
from plda_cli.train.memory import available_memory
from plda_cli.train.mpi import MpiCluster


@pytest.fixture
def system(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "PROC", str(tmp_path))

    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text.replace("ROOT", str(tmp_path)) + "\n")

    return lay_out


def test_a_slurm_job_is_limited_by_a_group_above_its_own(system):
    system(
        {
            "cgroup": "0::/slurm/job_7/step_0",
            "mountinfo": "30 24 0:26 / ROOT/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate",
            "v2/slurm/job_7/memory.max": "5000000",
            "v2/slurm/job_7/memory.stat": "anon 1000000\nfile 3000000\nshmem 500",
            "v2/slurm/job_7/cpu.max": "250000 100000",
            "v2/slurm/job_7/step_0/memory.max": "max",
            "v2/slurm/job_7/step_0/cpu.max": "max 100000",
            "v2/slurm/job_8/memory.max": "1",
        }
    )
    assert available_memory() == 3_999_500
    assert list(cgroups.cpu_quotas().values()) == [2.5]


def test_a_container_of_the_first_version_sees_its_own_group_as_the_top(system):
    mounts = [
        "1 0 0:1 /docker/ab ROOT/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct",
        "2 0 0:2 /docker/ab ROOT/memory ro - cgroup cgroup rw,memory",
        "3 0 0:3 / / rw - overlay overlay rw",
    ]
    system(
        {
            "cgroup": "5:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/",
            "mountinfo": "\n".join(mounts),
            "cpu,cpuacct/cpu.cfs_quota_us": "50000",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "9000",
            "memory/memory.stat": "cache 5000\nrss 1\ntotal_rss 2000",
        }
    )
    assert list(cgroups.memory_left()) == [7000]
    assert list(cgroups.cpu_quotas().values()) == [0.5]


def test_a_system_without_control_groups_has_no_limits(system):
    assert not cgroups.cpu_quotas() and not list(cgroups.memory_left())


@pytest.mark.parametrize(
    ("cores", "quotas", "threads"),
    [
        ([range(8)], [{"box": 2.5}], [3]),
        ([range(8)], [{"box": 0.5}], [1]),
        ([range(6)] * 3, [{}] * 3, [2, 2, 2]),  # a job's part of a larger machine
        ([range(4), range(4), range(4, 8)], [{}] * 3, [2, 2, 4]),  # pinned to sockets
        ([range(2)] * 4, [{}] * 4, [1] * 4),
        ([range(16)] * 2, [{"box": 4}] * 2, [2, 2]),
        ([range(16)] * 2, [{"one": 4}, {"two": 6}], [4, 6]),
    ],
)
def test_ranks_divide_what_they_share(cores, quotas, threads):
    ranks = [Processors(frozenset(own), quota) for own, quota in zip(cores, quotas, strict=True)]
    assert [rank.threads_among(ranks) for rank in ranks] == threads


@pytest.mark.parametrize(
    ("own", "others", "is_pinned"),
    [({0}, {1}, True), ({0, 4}, {1, 5}, True), ({0}, range(1, 8), False), (range(8), range(8), False)],
)
def test_open_mpi_is_told_on_when_it_leaves_cores_idle(monkeypatch, own, others, is_pinned):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    monkeypatch.setattr(
        "os.sched_getaffinity", lambda process: set(range(8) if process else own), raising=False
    )
    cluster = object.__new__(MpiCluster)
    cluster._neighbours = [Processors(frozenset(cores), {}) for cores in (own, others)]
    assert cluster.is_pinned == is_pinned
