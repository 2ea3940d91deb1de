import numpy as np
import pytest
import torch

import voxgauge
from voxgauge.training.labels import opinions
from voxgauge.training.labels.examples import labelled_examples
from voxgauge.training.labels.labellers import LABELLERS, audiobox, dnsmos
from voxgauge.training.labels.opinions import HEARD_SAMPLES, OpinionFile, as_heard

BY_NAME = {labeller.name: labeller for labeller in LABELLERS}


@pytest.mark.parametrize("name", BY_NAME)
def test_each_labeller_hears_noise_in_a_batch(name, speech, with_noise):
    batch = np.stack([speech[:48000], with_noise(speech, 5)[:48000]]).astype(np.float32)
    if name == "audiobox" and not audiobox.is_downloaded():
        pytest.skip("tests download nothing, and Audiobox's weights are not at hand")
    clean, noisy = BY_NAME[name](torch.from_numpy(batch)).tolist()
    assert clean > noisy + 0.4 > 1.4


def test_our_dnsmos_agrees_with_the_published_one(speech, with_noise):
    for signal in speech, with_noise(speech, 15).astype(np.float32):
        ours = float(BY_NAME["dnsmos"](torch.tensor(signal)[None]))
        assert ours == pytest.approx(dnsmos.as_published(signal), abs=0.03)


def test_the_labellers_are_spared_long_pauses():
    signal, spoken = np.zeros(HEARD_SAMPLES, np.float32), np.zeros(768, np.bool_)
    signal[16000:40000], spoken[100:250] = 0.1, True
    assert np.mean(as_heard(signal, 16000, spoken) != 0) > 0.65


@pytest.fixture
def asked(monkeypatch):
    """Stands in for the labellers, and records how many clips they were given."""
    counts = []

    def first(signals):
        counts.append(len(signals))
        return 3 + signals.std(dim=1)

    others = [lambda signals: 3 + signals.amax(dim=1)] * (len(LABELLERS) - 1)
    monkeypatch.setattr(opinions, "LABELLERS", [first, *others])
    return counts


def test_an_interrupted_run_resumes_and_no_clip_is_rated_twice(corpus, tmp_path, asked):
    path = tmp_path / "labels.csv"
    labelled_examples([corpus], path, jobs=1, clips=3)
    with path.open("a") as log:
        log.write("0123456789ab,3.")
    resumed = labelled_examples([corpus], path, jobs=2, clips=7)
    assert sum(asked) == len(path.read_text().splitlines()) - 1 == 7

    fresh = labelled_examples([corpus], tmp_path / "other.csv", jobs=1, clips=7)
    np.testing.assert_array_equal(
        *([example.span_targets(slice(None)) for example in run] for run in (resumed, fresh))
    )


@pytest.mark.parametrize("text", ["file,mos\na.wav,3", "clip,distill_mos,dnsmos\nabc,3,3\n"])
def test_another_table_is_not_appended_to(tmp_path, text):
    (tmp_path / "ratings.csv").write_text(text)
    with pytest.raises(voxgauge.TableError, match="not a label file"):
        OpinionFile(tmp_path / "ratings.csv")
    assert (tmp_path / "ratings.csv").read_text() == text
