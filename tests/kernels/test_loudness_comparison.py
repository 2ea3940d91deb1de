import itertools

import numpy as np
import pytest

import voxgauge
from voxgauge import _core


def bark(hz):
    return 7 * np.arcsinh(hz / 650)


def oracle(reference, degraded, rate):
    size, edges = rate * 32 // 1000, [2]
    last = min(7000, rate // 2) * size // rate
    while edges[-1] < last:
        high = round(650 * np.sinh((bark(edges[-1] * 31.25) + 0.42) / 7) / 31.25)
        edges.append(min(max(high, edges[-1] + 1), last))
    edges = np.array(edges)
    width = np.diff(bark((edges - 0.5) * 31.25))
    khz = (edges[1:] + edges[:-1] - 1) * 31.25 / 2000
    quiet_db = 3.64 * khz**-0.8 - 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) + 1e-3 * khz**4
    threshold = 10 ** (np.maximum(quiet_db, 10) / 10)
    hann = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2

    def densities(x):
        x = np.pad(_core.normalise(x, rate).astype(float), (size // 4, size))
        frames = np.array([x[t * size // 2 :][:size] for t in range(2 * len(degraded) // size)])
        power = np.abs(np.fft.rfft(frames * hann)) ** 2 / np.sum(hann**2) / (size / 2)
        return np.add.reduceat(power[:, :last], edges[:-1], axis=1) * 10**7.9 / width

    def sones(p):
        return (
            0.165 * (2 * threshold) ** 0.23 * np.maximum((0.5 + 0.5 * p / threshold) ** 0.23 - 1, 0)
        )

    ref, deg = densities(reference), densities(degraded)
    active = ref @ width >= 2.5e6
    ref *= np.clip((deg[active] + 300).sum(0) / (ref[active] + 300).sum(0), 0.1, 10)
    ratios = np.clip((deg @ width + 3e5) / (ref @ width + 3e5), 10**-0.7, 10**0.7)
    ref *= np.c_[list(itertools.accumulate(ratios, lambda g, r: 0.8 * g + 0.2 * r, initial=1))[1:]]
    a, b = sones(ref), sones(deg)
    weight = 0.3 + 0.7 * (ref @ width) / (ref @ width + 2.5e6)
    difference = np.c_[weight] * np.maximum(np.abs(a - b) - 0.25 * np.minimum(a, b), 0)
    asymmetry = np.minimum(((deg + 300) / (ref + 300)) ** 1.2, 12)
    symmetric = np.sqrt(difference**2 @ width * width.sum())
    return symmetric, difference * np.where(asymmetry < 3, 0, asymmetry) @ width


@pytest.mark.parametrize("rate", [8000, 16000])
def test_matches_numpy(speech, with_noise, rate):
    reference = _core.resample(speech, 16000, rate)
    degraded = with_noise(np.clip(reference, -0.1, 0.1), 25)
    got = _core.compare_loudness(reference, degraded, rate)
    expected = oracle(reference, degraded, rate)
    for kind, frames in zip((got.symmetric, got.asymmetric), expected, strict=True):
        np.testing.assert_allclose(kind.frames, frames, rtol=5e-3, atol=5e-3)
        intervals = [np.mean(frames[t : t + 20] ** 6) ** (1 / 6) for t in range(0, len(frames), 10)]
        assert kind.pooled == pytest.approx(np.sqrt(np.mean(np.square(intervals))), rel=1e-3)


def test_gain_alone_is_no_disturbance(speech):
    assert _core.compare_loudness(speech, speech / 7, 16000).symmetric.pooled < 1e-3


def test_disturbance_grows_with_noise(speech, with_noise):
    noisy = [with_noise(speech, snr_db) for snr_db in (50, 40, 30, 20, 10)]
    pooled = [_core.compare_loudness(speech, x, 16000).asymmetric.pooled for x in noisy]
    assert np.all(np.diff(pooled) > 0)


def test_lags_follow_a_cut_so_that_only_the_join_disturbs(speech):
    cut = np.delete(speech, slice(100 * 256, 100 * 256 + 700))
    lags = np.where(np.arange(len(cut) // 256) < 100, 0, 700)
    frames = _core.compare_loudness(speech, cut, 16000, lags).symmetric.frames
    assert frames.argmax() in (99, 100)
    assert frames[120:].max() < 0.01


@pytest.mark.parametrize(
    ("size", "rate", "lags"), [(9000, 44100, None), (9, 8000, None), (9000, 8000, [0])]
)
def test_bad_arguments_are_refused(size, rate, lags):
    with pytest.raises(voxgauge.UsageError, match="loudness comparison"):
        _core.compare_loudness(np.ones(size), np.ones(size), rate, lags)
