import itertools

import numpy as np
import pytest
from scipy import special, stats

from voxgauge import _core, dsp

BAND_STARTS = [
    10,
    12,
    13,
    15,
    17,
    19,
    21,
    23,
    26,
    28,
    30,
    33,
    36,
    39,
    42,
    46,
    49,
    53,
    57,
    62,
    67,
    72,
    77,
    83,
    90,
    96,
    104,
    111,
    120,
]


def test_bark_energies_match_numpy(speech):
    x = dsp.resample(speech[:40000], 16000, 8000)
    padded = np.pad(_core.normalise(x, 8000).astype(float), (64, 256))
    frames = np.array([padded[t * 128 :][:256] for t in range(len(x) // 128)])
    hann = np.sin(np.pi * (np.arange(256) + 0.5) / 256) ** 2
    power = np.abs(np.fft.rfft(frames * hann)[:, :128]) ** 2 / np.sum(hann**2) + 3e-6
    energies = np.add.reduceat(power, BAND_STARTS, axis=1)
    np.testing.assert_allclose(_core.bark_features(x, False, False, 0), energies, rtol=2e-3)

    db = 10 * np.log10(energies)
    db -= db[db.sum(axis=1) >= np.quantile(db.sum(axis=1), 0.5, method="higher")].mean(axis=0)
    edged = np.pad(db, ((1, 1), (0, 0)), "edge")
    expected = np.c_[db, edged[2:] - edged[:-2], np.diff(edged, 2, axis=0)]
    np.testing.assert_allclose(_core.bark_features(x, True, True, 2), expected, atol=0.02)


def test_the_passes_match_enumerating_every_path():
    rng = np.random.default_rng(0)
    starts, transitions = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3)
    weights, means, variances = (
        rng.dirichlet(np.ones(2), 3).T,
        rng.normal(size=(2, 3)),
        rng.uniform(0.3, 2, (2, 3)),
    )
    constants = np.log(weights) + stats.norm.logpdf(0, means, variances**0.5)
    model = _core.MarkovModel(starts, transitions, [means / variances, -0.5 / variances, constants])
    x = rng.normal(size=5)
    components = weights * stats.norm.pdf(x[:, None, None], means, variances**0.5)
    densities = components.sum(axis=1)

    paths = np.array(list(itertools.product(range(3), repeat=5)))
    chances = (
        starts[paths[:, 0]]
        * transitions[paths[:, :-1], paths[:, 1:]].prod(1)
        * densities[range(5), paths].prod(1)
    )
    posterior, visits = chances / chances.sum(), np.eye(3)[paths]
    shares = components / densities[:, None] * np.einsum("p,pts->ts", posterior, visits)[:, None]
    log_likelihood, first, pairs, moments = model.expect([x[:, None]])
    assert [log_likelihood, model.log_likelihood(x[:, None])] == pytest.approx(
        [np.log(chances.sum())] * 2, rel=1e-5
    )
    np.testing.assert_allclose(first, posterior @ visits[:, 0], atol=1e-5)
    np.testing.assert_allclose(
        pairs, np.einsum("p,pti,ptj->ij", posterior, visits[:, :-1], visits[:, 1:]), atol=1e-5
    )
    np.testing.assert_allclose(
        moments, np.einsum("mt,tks->mks", [x, x**2, x**0], shares), atol=1e-5
    )


def test_an_hour_of_frames_does_not_underflow():
    """With equal rows of transitions the frames are independent, and the answer is a sum."""
    means, shares = np.array([[-1.0, 0, 30]]), np.array([0.2, 0.5, 0.3])
    model = _core.MarkovModel(
        shares, [shares] * 3, [means, 0 * means - 0.5, stats.norm.logpdf(0, means)]
    )
    x = np.random.default_rng(0).normal(0, 10, (225_000, 1))
    expected = special.logsumexp(stats.norm.logpdf(x, means), b=shares, axis=1).sum()
    log_likelihood, _, _, moments = model.expect([x])
    assert [log_likelihood, model.log_likelihood(x)] == pytest.approx([expected] * 2, rel=1e-5)
    assert moments[-1].sum() == pytest.approx(225_000, rel=1e-3)
