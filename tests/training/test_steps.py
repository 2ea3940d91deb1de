"""Each step does what its settings say, and marks the frames that it touched."""

import numpy as np
import pytest
import soundfile
from scipy import signal as sp

from voxgauge import _core
from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.acoustics import NOISES, Echo, Noise, Room
from voxgauge.training.simulator.clip import degrade
from voxgauge.training.simulator.codecs import CODECS
from voxgauge.training.simulator.filters import Resample
from voxgauge.training.simulator.processing import Suppressor, Vocoder
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.terminal import Bandpass, Mnru, Overload, Pumping, Telephone
from voxgauge.training.simulator.timing import Chop, Gate
from voxgauge.training.simulator.transmission import Transmission, erasures


@pytest.fixture
def run(sources):
    return lambda *steps: degrade(
        sources.speakers[0], 600, steps, sources, np.random.default_rng(1)
    )


def db(x):
    return 10 * np.log10(np.mean(np.square(x)) + 1e-20)


def snr_db(call):
    return db(call.reference) - db(call.signal - call.reference)


def band(rate):
    return {8000: [Telephone(irs=False)], 16000: [], 48000: [Resample(48000)]}[rate]


def envelope(x, rate):
    return sp.oaconvolve(np.abs(x), sp.windows.hann(rate // 50), "same")


def test_clean_speech_is_levelled_and_its_pauses_are_marked(run):
    call = run()
    assert _core.speech_level(call.signal, 16000).dbov == pytest.approx(0, abs=0.01)
    frames, speech = call.frames(call.signal), call.marks["speech"]
    assert db(frames[speech]) > db(frames[~speech]) + 20


def test_hushing_lowers_the_background_and_leaves_the_speech(speech, with_noise, tmp_path):
    soundfile.write(tmp_path / "hissy.wav", with_noise(speech, 35), 16000)
    plain, hushed = (
        degrade(s.speakers[0], 700, [], s, np.random.default_rng(2)).signal
        for s in (Sources([tmp_path], hush_db=depth) for depth in (0, 20))
    )
    levels = [
        np.percentile([db(frame) for frame in x.reshape(-1, 320)], [3, 90]) for x in (plain, hushed)
    ]
    assert levels[1][0] < levels[0][0] - 16
    assert levels[1][1] == pytest.approx(levels[0][1], abs=0.5)


@pytest.mark.parametrize("kind", NOISES)
def test_noise_is_added_at_its_snr(run, kind):
    call = run(Noise(kind, 17))
    assert db(call.signal - call.reference) == pytest.approx(-17, abs=0.01)


def test_echo_is_a_feedback_comb(run):
    call = run(Echo(10, 0.3, 0.5))
    delay = np.eye(161)[160]
    expected = call.reference + sp.lfilter(
        0.3 * delay, np.eye(161)[0] - 0.5 * delay, call.reference
    )
    np.testing.assert_allclose(call.signal, expected, atol=1e-5)


def test_a_room_keeps_the_direct_sound_in_place(run):
    dry, wet = run(Room(-30)), run(Room(0))
    assert sp.correlate(dry.signal, dry.reference).argmax() == len(dry.signal) - 1
    assert snr_db(dry) > snr_db(wet) + 5


def test_mnru_noise_is_q_below_the_speech(run):
    # The output filter takes an eighth of the noise.
    assert snr_db(run(Mnru(20))) == pytest.approx(20.5, abs=0.5)


def test_filters_reach_the_reference_too(run):
    call = run(Telephone(irs=True), Bandpass(300, 2000, 6))
    np.testing.assert_array_equal(call.signal, call.reference)
    hz, power = sp.welch(call.signal, 8000)
    assert power[(hz < 150) | (hz > 3000)].sum() < 1e-3 * power.sum()


def test_overload_limits_and_marks_the_peaks(run):
    call = run(Overload(6))
    assert np.abs(call.signal).max() == pytest.approx(2, abs=0.01)
    np.testing.assert_array_equal(
        call.marks["clipped"], call.frames(np.abs(call.signal - call.reference) > 1e-6).any(1)
    )


def test_pumping_stays_within_its_depth(run):
    call = run(Pumping(12, 4))
    sound = np.abs(call.reference) > 1e-3
    assert 6 < np.ptp(20 * np.log10(call.signal[sound] / call.reference[sound])) <= 12


def test_chopped_frames_are_zeroed_or_repeated_where_marked(run):
    zeroed, repeated = (run(Chop(mode, 2, 3, regular=True)) for mode in ("zeroed", "repeated"))
    muted = zeroed.marks["muted"]
    assert muted.sum() == pytest.approx(2 * 3 * 6, abs=2)
    np.testing.assert_array_equal(
        zeroed.frames(zeroed.signal), zeroed.frames(zeroed.reference) * ~muted[:, None]
    )
    frames, hit = repeated.frames(repeated.signal), np.flatnonzero(repeated.marks["repeated"])
    assert len(hit) > 30
    np.testing.assert_array_equal(frames[hit], frames[hit - 2])


def test_origins_follow_deleted_frames(run):
    call = run(Chop("deleted", 3, 4))
    assert call.frame_count == 600
    np.testing.assert_array_equal(
        call.frames(call.signal), call.frames(call.reference)[call.origins]
    )
    np.testing.assert_array_equal(call.marks["skipped"][1:], np.diff(call.origins) > 1)


def test_a_late_gate_cuts_the_start_of_speech(run):
    call = run(Gate(-20, attack_frames=5, hold_frames=10))
    onset = np.argmax(np.mean(call.frames(call.reference) ** 2, axis=1) > 0.01)
    assert np.argmin(call.marks["muted"]) == onset + 5
    assert not call.frames(call.signal)[call.marks["muted"]].any()


@pytest.mark.parametrize("kind", ["subtraction", "wiener", "mask"])
def test_suppressors_remove_noise(run, kind):
    assert (
        snr_db(run(Noise("white", 5), Suppressor(kind, 20, 1.5)))
        > snr_db(run(Noise("white", 5))) + 4
    )


def test_the_vocoder_keeps_the_envelope_and_loses_the_waveform(run):
    call = run(Vocoder(64, 3, 3))
    assert snr_db(call) < 3
    assert np.corrcoef(envelope(call.signal, 16000), envelope(call.reference, 16000))[0, 1] > 0.9


@pytest.mark.parametrize("overlap", [2, 4])
def test_synthesis_inverts_analysis(speech, overlap):
    again = spectra.synthesise(spectra.analyse(speech, 320, overlap), len(speech), overlap)
    np.testing.assert_allclose(again, speech, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "rate"), [(n, rate) for n, c in CODECS.items() for rate in c.kbps]
)
def test_codecs_return_the_speech_on_time_and_repeatably(run, codecs, name, rate):
    steps = [*band(rate), Transmission(name, CODECS[name].kbps[rate][-1])]
    call = run(*steps)
    heard, said = envelope(call.signal, rate), envelope(call.reference, rate)
    assert snr_db(call) < 60
    assert np.corrcoef(heard, said)[0, 1] > 0.9
    assert abs(sp.correlate(heard, said).argmax() - len(said) + 1) < 0.004 * rate
    np.testing.assert_array_equal(run(*steps).signal, call.signal)


@pytest.mark.parametrize("name", [name for name, codec in CODECS.items() if codec.conceals])
def test_erased_frames_are_marked_and_concealed(run, codecs, name):
    rate, rates = next(iter(CODECS[name].kbps.items()))
    whole, lossy = (run(*band(rate), Transmission(name, rates[-1], loss=p)) for p in (0, 0.08))
    erased, speech = lossy.marks["erased"], lossy.marks["speech"]
    damage = lossy.frames(lossy.signal - whole.signal)
    assert 0.03 < erased.mean() < 0.14
    assert not damage[: max(0, np.argmax(erased) - 1)].any()
    assert db(damage[erased & speech]) > -12
    assert db(lossy.frames(lossy.signal)[erased & speech]) > -12


def test_bit_errors_are_marked_where_they_land(run, codecs):
    whole, hit = (run(*band(8000), Transmission("alaw", 64, bit_error_rate=p)) for p in (0, 5e-4))
    np.testing.assert_array_equal(
        hit.marks["bit_errors"], hit.frames(hit.signal != whole.signal).any(1)
    )
    assert hit.marks["bit_errors"].any()


@pytest.mark.parametrize(("burst", "mean_run"), [(1, 1 / 0.9), (4, 4)])
def test_erasures_have_their_rate_and_burst_length(burst, mean_run):
    lost = erasures(200_000, 0.1, burst, np.random.default_rng(0))
    assert lost.mean() == pytest.approx(0.1, rel=0.05)
    assert lost.sum() / np.sum(lost[1:] & ~lost[:-1]) == pytest.approx(mean_run, rel=0.05)
