"""Training's work runs in the same worker processes as a batch's."""

import math
import subprocess
import sys

import pytest

from voxgauge.batch import cores
from voxgauge.training.workers import map_in_order

SCRIPT = """
from typing import NamedTuple
from voxgauge.training.workers import map_in_order
class Twice(NamedTuple):
    value: int
def twice(value):
    return Twice(2 * value)
if {guard}:
    print(*map_in_order(twice, range(2), 2, ""))
"""


def test_results_come_in_order_up_to_an_exception_which_keeps_its_type():
    results = []
    with pytest.raises(ValueError, match="In a worker"):
        results.extend(map_in_order(math.isqrt, range(5000, -9, -1), 2, ""))
    assert results == [math.isqrt(n) for n in range(5000, -1, -1)]


@pytest.mark.parametrize(
    ("guard", "words"),
    [("__name__ == '__main__'", "Twice(value=0) Twice(value=2)"), ("True", "needs `if __name__")],
)
def test_a_script_may_define_the_work(tmp_path, guard, words):
    (script := tmp_path / "script.py").write_text(SCRIPT.format(guard=guard))
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert words in run.stdout + run.stderr


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/a/b", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "300000 100000"}, 3),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000"}, 1),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_the_default_job_count_follows_a_cpu_quota(
    tmp_path, monkeypatch, membership, files, expected
):
    for name, text in (files | {"self": membership, "cpu/cpu.cfs_period_us": "100000"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "MEMBERSHIPS", tmp_path / "self")
    monkeypatch.setattr(cores, "GROUPS", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert cores.all_cores() == expected
