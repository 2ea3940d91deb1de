"""What every method promises, and what some add to a result."""

import json

import numpy as np
import pytest

import voxgauge
from voxgauge import _core, dsp
from voxgauge.evaluation.ratings import read_ratings
from voxgauge.model import SHIPPED, resolve_model

every_method = pytest.mark.parametrize("method", SHIPPED)


@every_method
def test_noise_lowers_the_score(speech, with_noise, method):
    results = [voxgauge.score(with_noise(speech, snr), 16000, method=method) for snr in (60, 20, 5)]
    assert np.all(np.diff([r.mos for r in results]) < 0)
    assert results[0].mos - results[2].mos > 1
    assert results[0].model == SHIPPED[method]
    assert results[0].scale == ("wideband" if method == "neural" else "narrowband")


@every_method
def test_gain_and_polarity_do_not_move_the_score(speech, with_noise, method):
    signal = with_noise(speech, 30)
    scores = [
        voxgauge.score(signal * gain, 16000, method=method).mos for gain in (1, 0.18, 5.6, -1)
    ]
    assert np.ptp(scores) < 0.02


@every_method
def test_packets_give_exactly_the_whole_result(speech, method):
    signal = dsp.resample(np.tile(speech, 2), 16000, 8000)
    stream = voxgauge.Stream(8000, method=method)
    for start in range(0, len(signal), 160):
        stream.push(signal[start : start + 160])
    assert stream.finish() == voxgauge.score(signal, 8000, method=method)


@every_method
def test_silence_steady_sounds_and_scraps_get_no_number(speech, method):
    hiss = 0.05 * np.random.default_rng(0).standard_normal(80000)
    for signal in 0 * hiss, hiss, 0.2 * np.sin(np.arange(80000) * np.pi / 8), speech[10000:14800]:
        result = voxgauge.score(signal, 16000, method=method)
        assert (result.mos, result.parameters, result.distortion_class) == (None, {}, None)


@pytest.mark.parametrize(
    ("method", "name", "least"),
    [
        ("neural", "tcd_voip", 0.89),
        ("neural", "p835_wideband", 0.925),
        ("p563", "tcd_voip", 0.62),
        ("anique", "tcd_voip", 0.70),
        ("augmented", "tcd_voip", 0.77),
        ("augmented", "p835_wideband", 0.80),
        ("hmm", "tcd_voip", 0.77),
        ("hmm", "p835_wideband", 0.80),
        ("gan", "tcd_voip", 0.62),
    ],
)
def test_the_shipped_models_agree_with_listeners(cli, data, method, name, least):
    run = cli(
        "evaluate", data / "rated" / name / "ratings.csv", "--format=json", "--method", method
    )
    report = json.loads(run.stdout)
    assert not report["left_out"]
    assert report["evaluations"][0]["per_file"]["unmapped"]["pearson"] >= least


def test_intervals_hold_the_ratings_of_a_talker_that_did_not_set_them(data):
    table = read_ratings(data / "rated" / "tcd_voip" / "ratings.csv")
    rows = [row for row in table if row.speaker == "mk"]
    low, high = np.transpose([voxgauge.score(row.file).interval for row in rows])
    ratings = np.array([row.mos for row in rows])
    assert 0.85 <= np.mean((low <= ratings) & (ratings <= high)) <= 0.95
    assert np.mean(high - low) <= 1.6


def test_intervals_widen_for_short_clips(speech, with_noise):
    signal = with_noise(speech, 25)
    brief = [voxgauge.score(signal[s : s + 16000], 16000).interval for s in (10000, 30000, 80000)]
    assert np.mean(np.diff(brief)) > np.ptp(voxgauge.score(signal, 16000).interval)


def test_p563_exposes_its_class_and_its_43_parameters(speech, with_noise):
    result = voxgauge.score(with_noise(speech, 8), 16000, method="p563")
    assert result.distortion_class == "background_noise"
    assert list(result.parameters) == _core.P563_PARAMETERS
    assert len(result.parameters) == 43
    assert result.parameters["SpeechLevel"] == pytest.approx(
        result.measures.speech_level_dbov, abs=2
    )


def test_p563_pools_classes_by_speech_time(speech, with_noise):
    first, second = (np.resize(x, 128000) for x in (speech, with_noise(speech, 8)))
    result = voxgauge.score(np.r_[first, second], 16000, method="p563")
    share = result.windows[1].speech_s / sum(w.speech_s for w in result.windows)
    assert result.classes["background_noise"] == pytest.approx(share)


def test_p563_scores_and_flags_what_is_outside_its_range(speech):
    def flags(signal):
        result = voxgauge.score(signal, 16000, method="p563")
        assert result.status == "ok"
        assert all(flag in result.message for flag in result.flags)
        return " ".join(result.flags)

    usual = np.pad(speech, 20000)
    assert flags(usual) == ""
    assert "level" in flags(usual / 30)
    assert "20 s" in flags(np.tile(usual, 3))
    assert "3 s" in flags(speech[:40000])
    assert "activity" in flags(speech[7000:56000])


@pytest.fixture
def muted(speech):
    """With three mutes in loud vowels, and where they are."""
    power = np.convolve(speech**2, np.ones(2000), "valid")
    starts = np.array(
        [start + power[start : start + 20000].argmax() + 400 for start in (8000, 34000, 80000)]
    )
    spans = np.c_[starts, starts + np.array([480, 800, 1200])]
    signal = speech.copy()
    for start, end in spans:
        signal[start:end] = 0
    return signal, spans / 16000


def test_a_mute_is_found_where_it_was_put(speech, muted):
    signal, spans_s = muted
    assert dsp.detect_mutes(speech, 16000).shape == (0, 2)
    np.testing.assert_allclose(dsp.detect_mutes(signal, 16000), spans_s, atol=0.012)


def test_anique_adds_up_its_three_distortions(speech, muted):
    clean, damaged = (voxgauge.score(x, 16000, method="anique") for x in (speech, muted[0]))
    assert clean.parameters["mute_distortion"] == 0 < damaged.parameters["mute_distortion"]
    assert damaged.mos == pytest.approx(4.5 - 3.5 * sum(damaged.parameters.values()), abs=1e-5)
    assert damaged.mos < clean.mos - 0.2


def test_a_recent_mute_costs_more_than_an_old_one(muted, speech):
    early, late = (
        voxgauge.score(np.concatenate(parts), 16000, method="anique")
        for parts in ((muted[0], speech[:56000]), (speech[:56000], muted[0]))
    )
    assert late.parameters["mute_distortion"] > early.parameters["mute_distortion"]


def test_crackle_is_a_non_speech_burst(speech):
    signal = dsp.resample(speech, 16000, 8000)
    crackle = np.zeros(8000, np.float32)
    crackle[::300] = 0.8
    before, after = (
        _core.AniqueAnalysis(np.r_[signal, tail]).burst_power for tail in (0 * crackle, crackle)
    )
    assert after > before + 3


def test_the_hmm_score_is_the_mean_of_its_posterior(speech, with_noise):
    result = voxgauge.score(with_noise(speech, 25), 16000, method="hmm")
    entries = resolve_model("hmm", None).entries()
    assert len(result.classes) == 9
    assert sum(result.classes.values()) == pytest.approx(1, abs=1e-6)
    assert max(result.classes.values()) < 0.95
    mean = sum(share * entries.get(f"{name}.mos", 0) for name, share in result.classes.items())
    assert result.mos == pytest.approx(mean, abs=1e-5)
