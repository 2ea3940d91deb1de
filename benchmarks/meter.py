"""What a run of the command costs."""

import subprocess
import sys
from typing import NamedTuple

MOST_MB = 150

# A process inherits its parent's peak memory, so a small one stands between pytest and the command.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """Of the command and its workers together."""
    peak_mb: float
    """Of the largest of those processes."""

    def __str__(self):
        return f"{self.wall_s:.1f} s, {self.cpu_s:.1f} s of CPU, {self.peak_mb:.0f} MB"


def python(*arguments, stdin=None):
    command = [sys.executable, "-c", METER, sys.executable, *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(command, stdin=stdin).split()[-3:]))


def cost(*arguments, stdin=None):
    return python("-m", "voxgauge", *arguments, stdin=stdin)
