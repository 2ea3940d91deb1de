"""Each of the 43 parameters, against a known answer or a known direction."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal as sp
from scipy import stats

import voxgauge
from voxgauge import _core, dsp

ANALYSER = _core.P563Analyser(
    (Path(voxgauge.__file__).with_name("models") / "p563-2.vgm").read_bytes()
)
AREAS = np.array([0.6, 0.5, 0.9, 2, 3.5, 4, 3, 2.2]) / 8


def measure(signal):
    analysis = ANALYSER.analyse(signal)
    assert analysis.speech_s > 0
    named = dict(zip(_core.P563_PARAMETERS, analysis.parameters, strict=True))
    return named | {"class": _core.P563_CLASSES[analysis.distortion_class]}


def white(size, seed=0):
    return np.random.default_rng(seed).standard_normal(size)


def vowels(period=64, jitter=0, areas=AREAS, gains=(1, 1, 1), breath=0.002):
    """Three vowels of 0.8 s with pauses between, from pulses through a tube."""
    rng = np.random.default_rng(0)
    behind = np.r_[1, areas[:-1]]
    a = np.ones(1)
    for reflection in ((areas - behind) / (areas + behind))[::-1]:
        a = np.r_[a, 0] - reflection * np.r_[0, a[::-1]]
    parts = []
    for gain in gains:
        pulses = breath * rng.standard_normal(6400)
        at = np.arange(20, 6380, period)
        pulses[at + rng.integers(-jitter, jitter + 1, len(at))] += 1
        vowel = sp.lfilter([0.1 * gain], a, pulses - pulses.mean()) * sp.windows.tukey(6400, 0.2)
        parts.append(np.pad(vowel, 2400))
    return np.concatenate(parts) + 1e-5 * white(33600)


@pytest.fixture(scope="module")
def talk(speech):
    return (
        dsp.resample(speech, 16000, 8000).astype(float)
        + 5e-5 * white(len(speech) // 2 + 1)[: -(-len(speech) // 2)]
    )


@pytest.fixture(scope="module")
def clean(talk):
    return measure(talk)


def noisy(talk, snr_db):
    return talk + white(len(talk), 1) * 10 ** (
        (dsp.speech_level(talk, 8000).speech_level_dbov - snr_db) / 20
    )


def loud_places(talk, count):
    """The starts of well separated loud stretches."""
    power = np.convolve(talk**2, np.ones(1000), "valid")
    peaks, _ = sp.find_peaks(power, distance=5000)
    return np.sort(peaks[np.argsort(power[peaks])[-count:]]) + 300


def muted(talk, milliseconds, count=3):
    x = talk.copy()
    for at in loud_places(talk, count):
        x[at : at + 8 * milliseconds] = 0
    return x


def test_an_undamaged_voice_is_classed_by_its_pitch(speech, clean):
    assert clean["class"] == "unnatural_female_voice"
    assert measure(speech[:90000])["class"] == "unnatural_male_voice"  # An octave lower at 8 kHz.


@pytest.mark.parametrize("period", [36, 80])
def test_pitch_and_voicing(period):
    p = measure(vowels(period, breath=0.05))
    assert p["PitchAverage"] == pytest.approx(period, abs=0.5)
    assert p["VtpVadOverlap"] > 0.9
    assert measure(np.pad(white(9000), 9000))["VtpVadOverlap"] == 0


def test_levels(talk, clean):
    quiet = measure(talk / 10)
    assert clean["SpeechLevel"] == pytest.approx(
        dsp.speech_level(talk, 8000).speech_level_dbov, abs=1
    )
    assert clean["SpeechLevel"] - quiet["SpeechLevel"] == pytest.approx(20, abs=0.01)
    assert measure(vowels())["SpeechSectionsLevelVar"] < 0.05
    # The sections stand at 1, 1 and 1/2 of an rms that makes the whole 1642.
    assert measure(vowels(gains=(1, 1, 0.5)))["SpeechSectionsLevelVar"] == pytest.approx(
        0.95, abs=0.08
    )


def burg_residual(x, order):
    forward, backward = x, x
    for _ in range(order):
        f, b = forward[1:], backward[:-1]
        k = -2 * f @ b / (f @ f + b @ b)
        forward, backward = f + k * b, b + k * f
    return forward


def test_speech_statistics_match_scipy(talk, clean):
    frames = np.lib.stride_tricks.sliding_window_view(_core.normalise(talk, 8000) * 1642.3, 256)[
        ::128
    ]
    frames = frames[np.mean(frames**2, axis=1) > 1e4].astype(float)
    residuals = np.array([burg_residual(frame, 21) for frame in frames])
    power = np.abs(np.fft.rfft(frames * np.sin(np.pi * (np.arange(256) + 0.5) / 256) ** 2)) ** 2
    cepstra = np.fft.irfft(np.log(power + 1) / 2)[:, 1:128]
    expected = {
        "LPCcurt": stats.kurtosis(residuals, axis=1).mean(),
        "LPCskew": stats.skew(residuals, axis=1).mean(),
        "LPCskewAbs": abs(stats.skew(residuals, axis=1).mean()),
        "CepADev": np.abs(cepstra - cepstra.mean(axis=1, keepdims=True)).mean(),
        "CepSkew": stats.skew(cepstra, axis=1).mean(),
        "CepCurt": stats.kurtosis(cepstra, axis=1).mean(),
    }
    assert {name: clean[name] for name in expected} == pytest.approx(expected, rel=0.005)


def test_a_vowels_tract_comes_back():
    p = measure(vowels(100))
    # The 100 Hz high-pass takes some of the lowest resonance, and with it some area at the lips.
    assert p["ArtAverage"] == pytest.approx(AREAS[:3].sum(), rel=0.25)
    assert p["VTPMaxTubeSection"] >= AREAS[0]
    assert measure(vowels(100, areas=AREAS * 100))["VTPMaxTubeSection"] > 2 * p["VTPMaxTubeSection"]
    narrow_lips = measure(vowels(100, areas=AREAS * [1, 1, 1, 1, 1, 1, 1, 0.4]))
    assert narrow_lips["FinalVtpAverage"] / p["FinalVtpAverage"] == pytest.approx(0.4, rel=0.3)


def test_a_steady_voice_is_steadier_than_a_rough_one():
    steady, rough = measure(vowels()), measure(vowels(jitter=1, breath=0.08))
    assert steady["ConsistentArtTracker"] > 2 * rough["ConsistentArtTracker"]
    assert steady["VTPPeakTracker"] < rough["VTPPeakTracker"]
    assert steady["PitchCrossCorrelOffset"] < 0.1 < rough["PitchCrossCorrelOffset"]
    assert steady["SpectralClarity"] > rough["SpectralClarity"] + 10


def test_cross_power_peaks_for_a_pure_tone_and_not_for_pulses():
    tone = np.pad(np.sin(2 * np.pi * np.arange(16000) / 32), 8000)
    assert (
        measure(tone)["PitchCrossPower"]
        > 4 * measure(vowels(32, areas=np.full(8, 0.5), breath=0.05))["PitchCrossPower"]
    )


def test_robotisation(talk, clean):
    held = np.repeat(talk[: len(talk) // 1024 * 1024].reshape(-1, 4, 256)[:, :1], 4, axis=1).ravel()
    assert clean["Robotization"] == 0
    assert measure(held)["Robotization"] > 0.3


def test_repeated_frames_are_counted():
    hiss = np.pad(white(24000), 8000) + 1e-3 * white(40000, 1)
    repeated = hiss.copy()
    for at in range(9600, 30000, 4800):
        repeated[at + 256 : at + 512] = repeated[at : at + 256]
    before, after = measure(hiss * 0.05), measure(repeated * 0.05)
    assert (before["FrameRepeats"], before["FrameRepeatsTotEnergy"]) == (0, 0)
    assert after["FrameRepeats"] == 5
    assert after["FrameRepeatsTotEnergy"] > 0


def test_beeps_are_counted():
    hiss = 0.02 * np.pad(white(24000), 8000) + 1e-5 * white(40000, 1)
    beeping = hiss.copy()
    for at in range(9600, 30000, 4800):
        beeping[at : at + 150] = 0.06 * np.sin(2 * np.pi * 700 * np.arange(150) / 8000)
        beeping[at - 20 : at] = beeping[at + 150 : at + 170] = 0
    before, after = measure(hiss), measure(beeping)
    assert [before[f"UnnaturalBeeps{n}"] for n in ("", "Mean", "AffectedSamples")] == [0, 0, 0]
    assert after["UnnaturalBeeps"] * 40 == pytest.approx(5, abs=1)
    assert after["UnnaturalBeepsAffectedSamples"] * 40000 == pytest.approx(5 * 280, rel=0.3)
    assert after["UnnaturalBeepsMean"] > 1e7


def test_an_inhuman_tract_is_far_from_its_pseudo_reference(talk, clean):
    poles = 0.97 * np.exp(1j * np.array([1.1, 1.2, 2.0]))
    p = measure(sp.lfilter([0.01], np.poly([*poles, *poles.conj()]).real, talk))
    assert p["BasicVoiceQualityAsym"] > 1.5 * clean["BasicVoiceQualityAsym"]
    assert 1 <= p["BasicVoiceQuality"] < clean["BasicVoiceQuality"] <= 11


@pytest.mark.parametrize("snr_db", [5, 12, 20, 30])
def test_the_noise_estimates_follow_the_truth(talk, snr_db):
    p = measure(noisy(talk, snr_db))
    assert p["SNR"] == pytest.approx(snr_db, abs=2.5)
    assert p["NoiseLevel"] == pytest.approx(
        dsp.speech_level(talk, 8000).speech_level_dbov - snr_db, abs=1.5
    )
    assert -2 < p["EstBGNoise"] - (-26 - snr_db) < 10  # The upper flank of the noise.
    assert (p["class"] == "background_noise") == (snr_db < 15)


def test_noise_fills_in_the_spectrum(talk, clean):
    p = measure(noisy(talk, 5))
    for name in "HiFreqVar", "SpectralClarity", "SpecLevelDev", "SpecLevelRange", "RelNoiseFloor":
        assert p[name] < clean[name]
    assert p["HiFreqVar"] == pytest.approx(np.pi / np.sqrt(24) / np.log(10), abs=0.02)  # Rayleigh.


def test_local_noise_is_found_between_phrases(talk):
    def with_gap(noise):
        return measure(np.concatenate([talk[:28000], noise * white(24000), talk[32000:]]))

    fluent, faint, loud = measure(talk[4000:26000]), with_gap(0.001), with_gap(0.01)
    assert faint["LocalBGNoise"] > fluent["LocalBGNoise"] + 0.05
    assert faint["LocalBGNoiseAffectedSamples"] >= faint["LocalBGNoise"]
    assert loud["LocalBGNoiseMean"] > 10 * faint["LocalBGNoiseMean"]
    assert loud["LocalBGNoiseLog"] == pytest.approx(10 * np.log10(1 + loud["LocalBGNoiseMean"]))
    assert fluent["GlobalBGNoise"] == pytest.approx(0.07 * 1.75 / 2.75, abs=0.005)


def test_modulated_noise_is_found(talk, clean):
    paused = np.pad(talk, 8000)
    found = {q: measure(paused * (1 + 10 ** (-q / 20) * white(len(paused)))) for q in (5, 12)}
    assert clean["EstSegSNR"] == 40
    assert found[5]["EstSegSNR"] < found[12]["EstSegSNR"] <= 25


def test_mutes_are_measured(talk, clean):
    p = measure(muted(talk, 60))
    assert (clean["SpeechInterruptions"], clean["MuteLength"]) == (0, 0)
    assert p["SpeechInterruptions"] == pytest.approx(100 * 0.18 / 6.9, rel=0.15)
    assert p["MuteLength"] == pytest.approx(3 * 15, abs=6)
    assert (p["SharpDeclines"] - clean["SharpDeclines"]) * len(talk) / 1000 == pytest.approx(
        3, abs=1.1
    )
    assert p["class"] == "interruptions"


def test_crowded_silences_are_unnatural(talk):
    gated = talk * (np.arange(len(talk)) % 8000 < 4000) + 1e-4 * white(len(talk))
    assert measure(talk[:30000])["UnnaturalSilenceMean"] == 0
    assert 20 < measure(gated)["UnnaturalSilenceMean"] < 45
