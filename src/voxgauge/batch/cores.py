"""Counts the cores that this process can really use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


def _quotas() -> Iterator[float]:
    """In cores, of each Linux control group that holds this process, and of those above it.

    A container mounts its own group as the root, so the folders named may not all exist.
    """
    for line in MEMBERSHIPS.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers:  # Version 2.
            root, files = GROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, files = GROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in group, *group.parents:
            with suppress(OSError, ValueError):  # With no quota, version 2 says "max".
                text = " ".join((root / folder / file).read_text() for file in files)
                quota_us, period_us = map(int, text.split())
                if quota_us > 0:
                    yield quota_us / period_us


def all_cores() -> int:
    """Those that this process may run on, or fewer if a container's CPU quota allows no more."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        return math.ceil(min([cores or 1, *_quotas()]))
    return cores or 1
