import csv

import numpy as np
import pytest
import soundfile
from scipy import stats

import voxgauge
from voxgauge import _core, dsp


def test_the_features_are_p563s_parameters_and_moments_of_aniques(speech):
    features = voxgauge.features(speech, 16000)
    names, values = list(features), list(features.values())
    assert len(names) == 319
    assert (
        dict(list(features.items())[:43]) == voxgauge.score(speech, 16000, method="p563").parameters
    )
    assert (names[43], names[-1]) == ("articulation_125hz_mean", "band_power_3500hz_kurtosis")
    analysis = _core.AniqueAnalysis(dsp.resample(speech, 16000, 8000))
    x = analysis.features[np.array(analysis.weights) == max(analysis.weights)].astype(float)
    expected = np.c_[x.mean(axis=0), x.var(axis=0), stats.skew(x), stats.kurtosis(x)]
    np.testing.assert_allclose(values[43:], expected.ravel(), rtol=1e-3, atol=1e-3)


def test_a_channel_must_be_chosen_and_must_hold_speech(speech):
    stereo = np.c_[0 * speech, speech]
    assert voxgauge.features(stereo, 16000, channel=1) == voxgauge.features(speech, 16000)
    with pytest.raises(voxgauge.UsageError, match="2 channels"):
        voxgauge.features(stereo, 16000)
    with pytest.raises(voxgauge.AudioError, match="silence"):
        voxgauge.features(stereo, 16000, channel=0)


def test_raw_audio_has_the_features_of_its_samples(speech, tmp_path):
    speech.astype("<f4").tofile(tmp_path / "a.raw")
    assert voxgauge.features(tmp_path / "a.raw", 16000, raw="f32le") == voxgauge.features(
        speech, 16000
    )


def test_csv_and_npz_hold_the_same_named_values(cli, examples, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    inputs = [examples / "synthetic_call.wav", tmp_path / "silent.wav", tmp_path / "gone.wav"]
    assert [
        cli("features", *inputs, "-o", tmp_path / name).exit_code for name in ("f.csv", "f.NPZ")
    ] == [1, 1]
    with (tmp_path / "f.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    arrays = np.load(tmp_path / "f.NPZ")
    assert (
        [row["status"] for row in rows]
        == arrays["statuses"].tolist()
        == ["ok", "ok", "no_speech", "error"]
    )
    from_csv = np.array(
        [[row[name] or "nan" for name in arrays["names"]] for row in rows], np.float32
    )
    np.testing.assert_array_equal(from_csv, arrays["features"])
    assert from_csv[1].tolist() == list(voxgauge.features(inputs[0], channel=1).values())
