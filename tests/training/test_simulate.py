import numpy as np
import pytest
import soundfile

from voxgauge.audio import libraries
from voxgauge.errors import UsageError
from voxgauge.training.simulator.clip import make_clip
from voxgauge.training.simulator.corpus import read_corpus, read_manifest
from voxgauge.training.simulator.mixes import MIXES
from voxgauge.training.simulator.sources import Sources


@pytest.fixture
def simulate(cli, folders, codecs):
    def run(output, *options):
        sources = [f"--{kind}={folders / kind}" for kind in ("speech", "noise", "rooms")]
        return cli("simulate", *sources, "-o", output, "--jobs=1", *options)

    return run


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_corpus_depends_on_its_seed_alone(simulate, tmp_path):
    simulate(tmp_path / "a", "--clips=20")
    simulate(tmp_path / "b", "--clips=20", "--jobs=2")
    simulate(tmp_path / "c", "--clips=20", "--seed=1")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    clips = read_corpus(tmp_path / "a")
    assert len({clip.key for clip in clips + read_corpus(tmp_path / "c")}) == 40
    for clip in clips:
        assert len(clip.signal()) == len(clip.frames()["erased"]) * clip.rate_hz // 100


def test_an_interrupted_corpus_is_completed(simulate, tmp_path):
    simulate(tmp_path / "whole", "--clips=6")
    simulate(tmp_path / "torn", "--clips=4")
    manifest = tmp_path / "torn/manifest.jsonl"
    manifest.write_bytes(manifest.read_bytes()[:-30])
    simulate(tmp_path / "torn", "--clips=6")
    assert contents(tmp_path / "torn") == contents(tmp_path / "whole")


def test_other_folders_are_left_alone(simulate, tmp_path):
    simulate(tmp_path / "corpus", "--clips=1")
    before = contents(tmp_path)
    assert "another seed" in simulate(tmp_path / "corpus", "--clips=2", "--seed=5").stderr
    assert "neither empty nor a corpus" in simulate(tmp_path, "--clips=2").stderr
    assert contents(tmp_path) == before


def test_a_missing_codec_names_its_package(simulate, tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "_locate", lambda name: None if name == "bcg729" else name)
    run = simulate(tmp_path / "corpus")
    assert run.exit_code == 1
    assert run.stderr.endswith("apt-get install libbcg729-0\n")


def test_a_folder_without_audio_is_refused(cli, tmp_path):
    assert "holds no audio" in cli("simulate", "--speech", tmp_path, "-o", tmp_path / "c").stderr


@pytest.mark.parametrize(("mix", "clips"), [("field", 150), ("lab", 60)])
def test_speech_alone_is_enough_for_every_family(folders, codecs, mix, clips):
    sources, families = Sources([folders / "speech"]), set()
    for number in range(clips):
        call, entry = make_clip(sources, 0, number, mix)
        assert np.isfinite(call.signal).all()
        assert call.signal.any()
        assert call.marks["speech"].any() == bool(entry["speaker"])
        families.add(entry["family"])
    assert families == set(MIXES[mix].families)


def test_a_corpus_is_kept_apart_from_its_sources(simulate, folders):
    before = contents(folders)
    assert "is within the input" in simulate(folders / "speech/corpus").stderr
    assert "holds the input" in simulate(folders).stderr
    assert contents(folders) == before


def test_whole_calls_can_be_simulated_and_not_trained_on(simulate, folders, tmp_path):
    options = "--mix=calls", "--clips=1", f"--music={folders / 'noise'}"
    assert simulate(tmp_path, *options).exit_code == 0
    (entry,) = read_manifest(tmp_path)
    assert soundfile.info(tmp_path / entry["file"]).channels == 2
    assert "another seed" in simulate(tmp_path, *options[:2]).stderr
    with pytest.raises(UsageError, match="holds whole calls"):
        read_corpus(tmp_path)
