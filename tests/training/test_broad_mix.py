"""The steps that only the mix `broad` draws, and what is measured of a clip."""

import json

import numpy as np
import pytest
from scipy import signal as sp

from voxgauge.training.simulator.acoustics import Hall, Noise
from voxgauge.training.simulator.broad import BROAD
from voxgauge.training.simulator.clip import degrade
from voxgauge.training.simulator.corpus import Clip, read_corpus
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.filters import Comb, Highpass, Lowpass, Notch, Resample, Tilt
from voxgauge.training.simulator.interference import Hiss, Hum, Whistle
from voxgauge.training.simulator.measures import measure
from voxgauge.training.simulator.mixes import MIXES
from voxgauge.training.simulator.neural_codec import NeuralCodec
from voxgauge.training.simulator.partial import Above, During
from voxgauge.training.simulator.playout import JitterBuffer, SilenceSuppression
from voxgauge.training.simulator.processing import ParametricVocoder, Smear
from voxgauge.training.simulator.signals import power_db
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.suppressors import Rnnoise, WebrtcSuppressor
from voxgauge.training.simulator.terminal import Bandpass, Mnru, ShapedMnru, Telephone
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.transmission import Transmission
from voxgauge.training.simulator.utterance import Take


@pytest.fixture
def run(full_band):
    def run(*steps, rate=16000, frames=400, terse=False, **settings):
        sources, take = Sources([full_band], **settings), Take(rate, 25, quick=True, terse=terse)
        return degrade(sources.speakers[0], frames, steps, sources, np.random.default_rng(1), take)

    return run


def error(call):
    return call.signal - call.reference


def share_between(signal, rate, low_hz, high_hz):
    hz, power = sp.welch(signal, rate, "blackman", nperseg=rate // 4)
    return power[(hz >= low_hz) & (hz <= high_hz)].sum() / power.sum()


def frame_levels(call, signal):
    return np.sqrt(np.mean(call.frames(signal) ** 2, axis=1))


@pytest.mark.parametrize(
    ("steps", "band"),
    [
        ([Lowpass(12000, 0)], (0, 12000)),
        ([Lowpass(1000, 0)], (0, 1000)),
        ([Highpass(1000, 0)], (1000, 24000)),
        ([Bandpass(500, 2500, 8)], (500, 2500)),
        ([Notch(2000, 1, -30)], (0, 24000)),
        ([Transmission("opus", 64)], (0, 20000)),
        ([Resample(16000), Transmission("opus", 6)], (0, 4000)),
        ([Resample(16000), Transmission("opus", 6), Noise("white", 10)], (0, 4000)),
        ([Telephone(irs=False), Resample(48000), Hiss(8000, 20000, 5)], (0, 3800)),
        ([Resample(16000), Resample(48000), Whistle(11000, 0)], (0, 7600)),
    ],
)
def test_the_measured_band_is_that_of_the_speech(run, codecs, steps, band):
    measured = measure(run(*steps, rate=48000), 48000)
    assert measured["band_hz"] == pytest.approx(band, rel=0.13)
    assert measured["source_band_hz"][1] > 20000


def test_colouration_is_measured_for_uneven_filters_only(run):
    even, comb, tilt = (
        measure(run(step), 16000)["colouration_db"]
        for step in (Lowpass(3000, 0), Comb(2, 0.9), Tilt(-2))
    )
    assert even < 0.3
    assert comb > 4
    # Levels that are spread evenly over five octaves have this standard deviation.
    assert tilt == pytest.approx(2 * 5 / np.sqrt(12), abs=0.3)


@pytest.mark.parametrize(
    ("step", "band"),
    [
        (Whistle(11000, 20), (10990, 11010)),
        (Whistle(11000, 20, 0.01), (10870, 11130)),
        (Hum(60, 20, 5, -6), (50, 310)),
        (Hiss(8000, 12000, 20), (7950, 12050)),
    ],
)
def test_interference_has_its_level_and_its_frequencies(run, step, band):
    call = run(step, rate=48000)
    assert power_db(error(call)) == pytest.approx(-20, abs=0.01)
    assert share_between(error(call), 48000, *band) > 0.99
    high_db = measure(call, 48000)["high_error_db"]
    assert high_db == pytest.approx(-20, abs=0.3) if band[0] > 7500 else high_db < -70


def test_shaped_mnru_keeps_its_noise_where_the_speech_is(run):
    white, shaped = (error(run(kind(20), rate=48000)) for kind in (Mnru, ShapedMnru))
    assert power_db(shaped) == pytest.approx(-20, abs=2.5)
    assert share_between(white, 48000, 0, 4000) < 0.3 < 0.8 < share_between(shaped, 48000, 0, 4000)


def test_damage_can_be_kept_above_a_frequency(run):
    step = Above(Chop("zeroed", 2, 5), 8000)
    call = run(step, rate=48000)
    assert share_between(error(call), 48000, 7950, 24000) > 0.999
    assert not call.marks["muted"].any()
    assert step.describe() == {**step.step.describe(), "above_hz": 8000}


def test_a_fault_can_come_and_go(run):
    call = run(During(Chop("zeroed", 2, 10, regular=True), ((1, 2), (3, 3.5))))
    inside = np.isin(np.arange(400), np.r_[100:200, 300:350])
    assert call.marks["muted"][inside].sum() == pytest.approx(30, abs=2)
    assert not call.marks["muted"][~inside].any()
    assert frame_levels(call, error(call))[np.r_[:99, 201:299, 351:400]].max() < 1e-5


def test_a_step_that_changes_the_timing_cannot_be_confined(run):
    with pytest.raises(ValueError, match="changes the rate or the timing"):
        run(During(Chop("deleted", 2, 5), ((1, 2),)))


def test_a_hall_decays_at_its_rate(run):
    call = run()
    call.signal = np.zeros_like(call.signal)
    call.signal[0] = 1
    Hall(2, 0).apply(call)
    bass = sp.sosfilt(sp.butter(4, 900, fs=16000, output="sos"), call.signal)
    assert power_db(bass[1600:4800]) - power_db(bass[17600:20800]) == pytest.approx(30, abs=2)


@pytest.mark.parametrize("fill", ["zeros", "idle", "comfort"])
def test_silence_suppression_replaces_pauses_and_no_speech(run, fill):
    noise = Noise("hoth", 30)
    sent = run(noise, terse=True, frames=700)
    call = run(noise, SilenceSuppression(fill, 200), terse=True, frames=700)
    unsent, frames = call.marks["suppressed"], call.frames(call.signal)
    assert unsent.mean() > 0.3 > call.marks["speech"].mean() - 0.1
    assert not (unsent & call.marks["speech"]).any()
    np.testing.assert_array_equal(frames[~unsent], sent.frames(sent.signal)[~unsent])
    if fill == "comfort":
        assert -37 < power_db(frames[unsent]) < -28
    else:
        stored = np.rint(frames[unsent] * 32768 * 10 ** (-26 / 20))
        assert set(stored.ravel()) == {8 if fill == "idle" else 0}


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_jitter_buffer_leaves_punctual_packets_alone(run, adaptive):
    assert not error(run(JitterBuffer(2, 0, 0, 80, adaptive))).any()


def test_a_fixed_jitter_buffer_conceals_late_packets_in_place(run):
    call = run(JitterBuffer(20, 0, 0, 40, adaptive=False))
    erased = call.marks["erased"]
    assert 0.05 < erased.mean() < 0.25
    np.testing.assert_array_equal(call.origins, np.arange(400))
    assert not call.frames(error(call))[~erased & ~np.roll(erased, 1)].any()
    assert power_db(call.frames(call.signal)[erased & call.marks["speech"]]) > -8


def test_an_adaptive_jitter_buffer_waits_and_then_catches_up(run):
    call = run(JitterBuffer(3, 0.5, 140, 40, adaptive=True), frames=760)
    behind = np.arange(760) - call.origins
    assert behind.min() == 0
    assert behind.max() > 5
    assert (np.maximum.accumulate(behind) - behind).max() >= 4
    assert call.marks["erased"].any()
    assert call.marks["warped"].any()
    played = ~call.marks["erased"]
    said = frame_levels(call, call.reference)[call.origins]
    assert np.corrcoef(frame_levels(call, call.signal)[played], said[played])[0, 1] > 0.95


@pytest.mark.parametrize("step", [Rnnoise(60), WebrtcSuppressor(3)])
def test_real_suppressors_remove_noise_and_keep_the_timing(run, step):
    call = run(Noise("white", 10), step, frames=300)
    pauses = frame_levels(call, call.reference) < 0.01
    assert power_db(call.frames(call.signal)[pauses]) < -20
    assert abs(sp.correlate(call.signal, call.reference).argmax() - len(call.signal) + 1) <= 1


@pytest.mark.parametrize("step", [Smear(400, 2, 20), ParametricVocoder(2.5, 4000, 20, 2, 1)])
def test_vocoders_keep_the_envelope_and_change_the_waveform(run, step):
    call = run(step)
    levels = [frame_levels(call, x) for x in (call.signal, call.reference)]
    assert np.corrcoef(*levels)[0, 1] > 0.85
    assert power_db(error(call)) > -12
    assert power_db(call.signal) == pytest.approx(power_db(call.reference), abs=3)


def test_the_neural_codec_uses_as_many_codebooks_as_it_is_told(run, tiny_mimi):
    few, many, again = (run(NeuralCodec(n), neural_codec=str(tiny_mimi)) for n in (1, 32, 32))
    assert few.signal.shape == few.reference.shape
    assert np.isfinite(many.signal).all()
    assert not np.array_equal(few.signal, many.signal)
    np.testing.assert_array_equal(many.signal, again.signal)


def test_the_mix_has_its_shares_and_every_older_family():
    assert {*MIXES["field"].families, *MIXES["lab"].families} < set(BROAD)
    assert sum(family.weight for family in BROAD.values()) == pytest.approx(100)
    rng = np.random.default_rng(0)
    recipes = [MIXES["broad"].draw(rng, 25) for _ in range(3000)]
    full = [r.take.rate_hz == 48000 or Resample(48000) in r.steps for r in recipes]
    assert np.mean(full) == pytest.approx(0.2, abs=0.025)
    assert np.mean([r.take.hush_db == 25 for r in recipes]) == pytest.approx(0.75, abs=0.03)
    json.dumps([step.describe() for recipe in recipes for step in recipe.steps], allow_nan=False)


@pytest.mark.parametrize(
    "name", sorted({*BROAD} - {*MIXES["field"].families, *MIXES["lab"].families})
)
def test_every_new_family_runs_at_each_of_its_rates(run, codecs, tiny_mimi, name):
    family = BROAD[name]
    shares = {8000: family.narrow_share, 16000: 1 - family.full_share, 48000: family.full_share}
    for rate in (rate for rate, share in shares.items() if share):
        steps = family.draw(Dice(np.random.default_rng(rate)), rate)
        call = run(*steps, rate=max(rate, 16000), frames=150, neural_codec=str(tiny_mimi))
        assert call.rate_hz == (48000 if name == "upsampled" else rate)
        assert call.frame_count == 150
        assert -30 < power_db(call.signal) < 40


def test_a_broad_corpus_is_written_with_its_measures(cli, full_band, tiny_mimi, codecs, tmp_path):
    options = ["--mix=broad", "--clips=12", "--jobs=1", f"--neural-codec={tiny_mimi}"]
    assert cli("simulate", "--speech", full_band, "-o", tmp_path, *options).exit_code == 0
    clips = read_corpus(tmp_path)
    assert {clip.rate_hz for clip in clips} == {8000, 16000, 48000}
    for clip in clips:
        assert len(clip.signal()) == len(clip.frames()["suppressed"]) * clip.rate_hz // 100
        assert clip.entry["measured"]["band_hz"][1] <= clip.rate_hz / 2
        assert clip.key == Clip(tmp_path, {**clip.entry, "measured": {}}).key


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--neural-codec=nobody/nothing", "hf download nobody/nothing"),
        ("--device=abacus", "cannot use the device 'abacus'"),
    ],
)
def test_what_is_missing_is_named_before_any_work(
    cli, full_band, tiny_mimi, codecs, tmp_path, option, message
):
    options = ["--mix=broad", f"--neural-codec={tiny_mimi}", option]
    assert message in cli("simulate", "--speech", full_band, "-o", tmp_path / "c", *options).stderr
    assert not (tmp_path / "c").exists()


def test_the_mix_needs_full_band_speech(cli, folders, codecs, tmp_path):
    run = cli("simulate", "--speech", folders / "speech", "-o", tmp_path, "--mix=broad")
    assert "needs full-band speech" in run.stderr
