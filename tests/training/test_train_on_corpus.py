import shutil
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl
import torch

import voxgauge
from voxgauge.cli import training_runs
from voxgauge.training import from_corpus
from voxgauge.training.corpora import Corpora
from voxgauge.training.from_corpus import train_on_corpora
from voxgauge.training.p563.trainer import P563Trainer
from voxgauge.training.simulator.clip import degrade, make_clip
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.timing import Chop


@pytest.mark.parametrize("method", ["p563", "anique", "augmented", "hmm"])
def test_the_papers_methods_train_on_a_corpus(cli, corpus, tmp_path, speech, method):
    options = ["--predistortion=minmax"] if method == "augmented" else []
    run = cli("train", corpus, "--method", method, *options, "-o", tmp_path / "m.vgm", "--jobs=1")
    assert float(run.stderr.split()[-1]) < 0.7
    assert voxgauge.score(speech, 16000, model=tmp_path / "m.vgm").status == "ok"


def test_the_command_makes_the_model_that_the_function_makes(cli, corpus, tmp_path, listening_test):
    options = "--method=p563", "--clips=12", "--seed=3", "--id=lab-1", "--jobs=1", "--device=cpu"
    run = cli("train", corpus, *options, "--monitor", listening_test, "-o", tmp_path / "m.vgm")
    trained = train_on_corpora(P563Trainer(seed=3), Corpora([corpus], clips=12), "lab-1")
    assert (tmp_path / "m.vgm").read_bytes() == trained.model
    assert f"label RMSE {trained.label_rmse:.3f}, {listening_test} r " in run.stderr
    assert "exists" in cli("train", corpus, *options, "-o", tmp_path / "m.vgm").stderr


def test_an_interrupted_network_is_finished_by_the_same_command(cli, corpus, tmp_path, monkeypatch):
    def train(name):
        options = "--epochs=2", "--batch=2", "--clips=4", "--jobs=1", "--device=cpu"
        return cli("train", corpus, *options, "-o", tmp_path / name)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    train("whole.vgm")
    with monkeypatch.context() as patch:
        patch.setattr(training_runs, "describe_agreement", interrupt)
        assert train("resumed.vgm").exit_code == 130
    assert not (tmp_path / "resumed.vgm").exists()
    told = train("resumed.vgm").stderr
    assert "resuming from" in told
    assert "epoch 1/2" not in told
    assert (tmp_path / "resumed.vgm").read_bytes() == (tmp_path / "whole.vgm").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed.vgm", "whole.vgm"]


def test_one_job_is_one_thread_in_every_library(corpus):
    class Counting(P563Trainer):
        def learn_base(self, simulated):
            pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
            raise InterruptedError(max(*pools, torch.get_num_threads()))

    with threadpoolctl.threadpool_limits(3):
        with pytest.raises(InterruptedError, match=r"^1$"):
            train_on_corpora(Counting(jobs=1), Corpora([corpus]))
        assert max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()) == 3


@pytest.mark.parametrize(
    ("output", "options", "words"),
    [
        ("c/manifest.jsonl", "", "is an input"),
        ("c/labels.csv", "", "both the model and the --labels"),
        ("c/clips/000003.flac", "", "is an input"),
        ("old.vgm", "--start-from=old.vgm", "is an input"),
        ("test/ratings.csv", "--monitor=test/ratings.csv", "is an input"),
        ("test/a4.wav", "--monitor=test/ratings.csv", "is an input"),
        ("new.vgm", "--labels=new.vgm", "both the model and the --labels"),
        ("new.vgm", "--id=neural-2", "kept for the shipped models"),
        ("new.vgm", "--device=abacus", "cannot use the device 'abacus'"),
        ("new.vgm", "--method=p563 --clips=3", "only 3 recordings"),
        ("new.vgm", "--method=p563 --start-from=old.vgm", "--start-from does not apply to p563"),
        ("new.vgm", "--method=p563 --scale=narrowband", "--scale does not apply to p563"),
        ("new.vgm", "--folds=2", "--folds does not apply to neural trained on a corpus"),
    ],
)
def test_a_refused_training_changes_no_file(
    cli, corpus, listening_test, tmp_path, monkeypatch, output, options, words
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(corpus, "c")
    shutil.copytree(listening_test.parent, "test")
    Path("old.vgm").write_bytes(b"old")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    run = cli("train", "c", *options.split(), "-o", output, "--overwrite", "--jobs=1")
    assert words in run.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_ctrl_c_leaves_an_earlier_model_whole(cli, corpus, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(from_corpus, "recordings_of", interrupt)
    (tmp_path / "m.vgm").write_bytes(b"old")
    run = cli("train", corpus, "--method=hmm", "-o", tmp_path / "m.vgm", "--overwrite", "--jobs=1")
    assert run.exit_code == 130
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_corpus_keeps_its_audio_on_the_disk(corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "c")
    examples = Corpora([tmp_path / "c"], clips=2).examples()
    window = examples[0].recording(slice(100, 600))
    assert len(window.samples) == 5 * window.rate_hz
    shutil.rmtree(tmp_path / "c/clips")
    with pytest.raises(voxgauge.AudioError):
        window.signal()


def test_a_folder_that_is_no_corpus_is_refused(cli, tmp_path):
    assert "voxgauge simulate" in cli("train", tmp_path, "-o", tmp_path / "m.vgm").stderr


def test_no_p563_parameter_is_constant_or_infinite_on_simulated_calls(data, codecs):
    sources = Sources([data / "clean/vctk"], [data / "noise"], [data / "rir"])
    calls = [make_clip(sources, 0, number)[0] for number in range(300)]
    calls.append(
        degrade(
            sources.speakers[0], 768, [Chop("repeated", 3, 7)], sources, np.random.default_rng(0)
        )
    )
    results = [voxgauge.score(call.signal / 50, call.rate_hz, method="p563") for call in calls]
    parameters = np.array([list(r.parameters.values()) for r in results if r.status == "ok"])
    assert np.isfinite(parameters).all()
    assert np.ptp(parameters, axis=0).min() > 0
