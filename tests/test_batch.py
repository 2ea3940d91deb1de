"""The same job gives the same bytes, wherever it runs and whichever worker dies."""

import itertools
import os
import socket
import subprocess
import sys
from pathlib import Path

import dask
import distributed
import pandas
import psutil
import pytest
from bulk import make_archive, paused_mid_run, wait_until

import voxgauge
from voxgauge.batch.job import Job
from voxgauge.batch.tasks import TASKS_PER_WORKER
from voxgauge.batch.workers import Workers
from voxgauge.scoring import Options


@pytest.fixture(scope="module")
def archive(tmp_path_factory, speech, cli):
    """Holds the clips, and their table from one worker."""
    folder = tmp_path_factory.mktemp("archive")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make_archive(speech, 900)
        cli("score", "calls", "--jobs=1", "-o", "one.csv")
    return folder


@pytest.fixture
def expected(archive, monkeypatch):
    monkeypatch.chdir(archive)
    return Path("one.csv").read_bytes()


@pytest.fixture(scope="module")
def cluster():
    """Its workers start in another folder than the archive's."""
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


def test_two_workers_write_what_one_does(cli, expected):
    assert cli("score", "calls", "--jobs=2", "-o", "two.csv").exit_code == 1
    assert Path("two.csv").read_bytes() == expected
    assert expected.count(b"\n") == 1 + 1200 + 1


def test_a_killed_worker_changes_nothing(expected):
    with paused_mid_run("killed.csv", "calls", "--jobs=2") as run:
        psutil.Process(run.pid).children()[0].kill()
        assert os.path.getsize("killed.csv") < len(expected) / 2
    assert "1 of 901 files" in run.said
    assert Path("killed.csv").read_bytes() == expected


def test_a_cluster_shares_the_work_and_writes_what_one_worker_does(cluster, cli, expected):
    cli("score", "calls", "--scheduler", cluster.scheduler_address, "-o", "cluster.csv")
    assert Path("cluster.csv").read_bytes() == expected
    with distributed.Client(cluster) as client:
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert [count > 3 for count in tasks.values()] == [True, True]
    wait_until(lambda: not cluster.scheduler.tasks)


def test_a_cluster_may_lose_every_worker_that_holds_the_model(cluster, expected):
    with paused_mid_run("lost.csv", "calls", "--scheduler", cluster.scheduler_address) as run:
        for nanny in cluster.workers.values():
            psutil.Process(nanny.pid).kill()
        assert os.path.getsize("lost.csv") < len(expected) / 2
    assert "1 of 901 files" in run.said
    assert Path("lost.csv").read_bytes() == expected


def test_a_scheduler_that_is_not_there_leaves_the_output_alone(cli, expected):
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        for output in "one.csv", "new.csv":
            run = cli("score", "calls", "--scheduler", address, "-o", output, "--overwrite")
            assert f"cannot reach a Dask scheduler at {address}" in run.stderr
    assert Path("one.csv").read_bytes() == expected
    assert not Path("new.csv").exists()


def test_a_file_that_kills_its_reader_gets_an_error_and_its_neighbours_do_not(
    expected, tmp_path, monkeypatch
):
    (tmp_path / "fatal.py").write_text(
        "import os\n"
        "def status(outcome):\n"
        "    if outcome.file.endswith('0060.wav') and outcome.status == 'ok':\n"
        "        os.kill(os.getpid(), 9)\n"
        "    return outcome.status\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    from fatal import status

    files = [f"calls/{number:04}.wav" for number in range(0, 180, 3) if number != 60]
    files.insert(45, "calls/0060.wav")
    statuses = list(Workers(2).run(Job(Options.of()), files, status))
    assert statuses == ["ok"] * 45 + ["error"] + ["ok"] * 14


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_name_their_files_and_come_in_order(expected, jobs):
    paths = [Path("calls/0001.wav"), "gone.wav", "calls/0002.wav", "calls/0001.wav"]
    stereo, gone, silent, again = voxgauge.score_many(paths, jobs=jobs, method="anique")
    assert (stereo.file, stereo) == ("calls/0001.wav", again)
    assert stereo.channels == voxgauge.score(paths[0], method="anique").channels
    assert (gone.file, gone.status, gone.mos) == ("gone.wav", "error", None)
    assert gone.message == "No such file or directory"
    assert (silent.file, silent.status) == ("calls/0002.wav", "no_speech")


def test_little_is_in_flight_and_stopping_early_ends_the_workers(expected):
    def workers():
        children = psutil.Process().children()
        return [c for c in children if "voxgauge.batch" in str(c.as_dict(["cmdline"]))]

    numbers = itertools.count()
    results = voxgauge.score_many(("calls/0000.wav" for _ in numbers), jobs=2)
    assert next(results).status == "ok"
    assert next(numbers) <= 2 * TASKS_PER_WORKER
    assert workers()
    del results
    assert not workers()


def test_results_go_into_pandas_as_the_commands_table_does(expected):
    frame = pandas.DataFrame(voxgauge.score_many("calls/000*", jobs=1).rows())
    frame = frame.where(frame.notna(), float("nan"))  # A column with no values holds None.
    table = pandas.read_csv("one.csv", nrows=14).fillna({"message": ""})
    frame["findings"] = frame["findings"].replace("", float("nan")).astype(table["findings"].dtype)
    pandas.testing.assert_frame_equal(frame, table, check_dtype=False)


def test_a_script_needs_no_main_guard(expected):
    Path("script.py").write_text(
        "import voxgauge\nprint(len(list(voxgauge.score_many('calls/001*', jobs=2))))"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "10\n"


@pytest.mark.parametrize(
    "options", [{"jobs": 0}, {"method": "pesq"}, {"channels": 2}, {"pair": "ab"}]
)
def test_bad_arguments_fail_before_any_result_is_taken(options):
    with pytest.raises(voxgauge.UsageError):
        voxgauge.score_many([], **options)
