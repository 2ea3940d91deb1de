"""What the labels promise. The labellers are stood in for by ones that hear nothing wrong, which is
the hardest case: each promise must then be kept by the recipe and the reference."""

import pickle

import numpy as np
import pytest

from voxgauge.training.labels.anchors import Anchor
from voxgauge.training.labels.examples import CAUSES, FRAME_TARGETS, SPAN_TARGETS, Example
from voxgauge.training.labels.labelling import study
from voxgauge.training.labels.mixing import VOTES
from voxgauge.training.simulator.acoustics import Echo, Noise
from voxgauge.training.simulator.clip import CLIP_FRAMES, degrade
from voxgauge.training.simulator.corpus import Clip
from voxgauge.training.simulator.filters import BRICK_WALL, Lowpass, Resample, Tilt
from voxgauge.training.simulator.interference import Hiss, Whistle
from voxgauge.training.simulator.measures import measure
from voxgauge.training.simulator.partial import During
from voxgauge.training.simulator.playout import SilenceSuppression
from voxgauge.training.simulator.terminal import Mnru, Telephone
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.transmission import Transmission

DEAF = {name: vote.clean for name, vote in VOTES.items()}
LINE, G729, FULL = Telephone(irs=True), Transmission("g729", 8), Resample(48000)


@pytest.fixture
def example(sources, tmp_path):
    def make(*steps, opinions=DEAF):
        rng = np.random.default_rng(1)
        chain = degrade(sources.speakers[0], CLIP_FRAMES, steps, sources, rng)
        entry = {
            "number": 0,
            "split": "train",
            "rate_hz": chain.rate_hz,
            "steps": [step.describe() for step in steps],
            "measured": measure(chain, 16000),
        }
        clip = Clip(tmp_path, entry)
        clip.write(chain)
        return Example(clip, study(clip, False)[0], opinions)

    return make


def targets(example, crop=slice(None)):
    return dict(zip(SPAN_TARGETS, example.span_targets(crop), strict=True))


@pytest.fixture
def label(example):
    return lambda *steps, **options: targets(example(*steps, **options))


def falls(scores, by):
    return np.all(np.diff(scores) < -by)


def test_an_example_is_small_and_has_every_target(example):
    noisy = pickle.loads(data := pickle.dumps(example(Noise("white", 20), Chop("zeroed", 2, 8))))
    assert len(data) < 10_000
    assert noisy.frame_targets(slice(10, 110)).shape == (100, len(FRAME_TARGETS))
    assert np.isfinite(noisy.span_targets(slice(0, 400))).all()
    assert np.isnan(noisy.span_targets(slice(0, 20))).all()


def test_each_scale_charges_for_the_band_that_it_expects(label):
    wide, telephone = label(), label(LINE)
    assert wide["wideband"] > 4.4
    assert wide["wideband"] - 0.4 < wide["fullband"] < wide["wideband"] - 0.1
    assert telephone["fullband"] < telephone["wideband"] < wide["wideband"] - 0.8
    assert telephone["narrowband"] == pytest.approx(wide["narrowband"], abs=0.2)
    assert telephone["band_cost_narrowband"] == 0


def test_a_telephone_clip_and_its_upsampled_twin_agree(label):
    chain = Noise("hoth", 25), LINE
    assert label(*chain, FULL)["wideband"] == pytest.approx(label(*chain)["wideband"], abs=0.05)


def test_each_halving_of_the_band_costs_and_is_put_down_to_the_band(label):
    labels = [label(), *(label(Lowpass(hz, BRICK_WALL)) for hz in (3500, 1750, 875))]
    assert falls([found["wideband"] for found in labels], by=0.5)
    for found in labels[1:]:
        assert found["band_cost_wideband"] > 0.8 * (labels[0]["wideband"] - found["wideband"])


def test_a_tilt_is_not_charged_as_a_cut(label):
    assert label()["wideband"] - 0.5 > label(Tilt(-6))["wideband"] > 3


def test_a_band_that_a_codec_drops_is_charged_once(label, codecs):
    asked_wide = label(Transmission("opus", 6))
    assert asked_wide["band_cost_wideband"] > 0.7
    narrow = label(Telephone(irs=False), Transmission("opus", 6))
    assert asked_wide["wideband"] == pytest.approx(narrow["wideband"], abs=0.25)


@pytest.mark.parametrize("hz", [300, 1000, 4000, 7500, 12000])
def test_a_whistle_costs_at_any_pitch_and_is_noise(label, hz):
    assert label(FULL, Whistle(hz, 10))["wideband"] < label(FULL)["wideband"] - 1.3
    loud = label(FULL, Whistle(hz, 0))
    assert loud["wideband"] < 2.5
    assert loud["noise"] > 0.9


def test_a_sound_that_a_filter_removes_costs_nothing(label):
    line = label(LINE)["wideband"]
    for sound in Whistle(6000, 5), Hiss(5000, 7000, 10):
        assert label(sound, LINE)["wideband"] == pytest.approx(line, abs=0.1)


@pytest.mark.parametrize("per_s", [1, 3, 8])
def test_faint_noise_lowers_chopped_speech_though_the_labellers_prefer_it(label, per_s):
    chop, kinder = Chop("zeroed", 2, per_s), {name: x + 0.3 for name, x in DEAF.items()}
    noisy = label(chop, Noise("white", 35), opinions=kinder)
    assert noisy["wideband"] < label(chop)["wideband"]


def test_silence_suppression_costs_nothing(example, label):
    for fill in "zeros", "comfort":
        suppressed = example(SilenceSuppression(fill, 100))
        assert suppressed.clip.frames()["suppressed"].any()
        assert targets(suppressed)["wideband"] == pytest.approx(label()["wideband"], abs=0.01)


def test_drowned_speech_is_at_the_bottom(label):
    drowned = label(Noise("white", -15))
    assert max(drowned["wideband"], drowned["bak"]) < 1.3
    assert drowned["sig"] < 2.3


def test_sig_follows_distortion_and_bak_follows_noise(label):
    noisy, distorted = label(Noise("hoth", 12)), label(Mnru(14))
    assert noisy["sig"] > noisy["bak"] + 1.3
    assert distorted["bak"] > distorted["sig"] + 1


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Noise("white", 10), "noise"),
        (Chop("repeated", 2, 4), "interruptions"),
        (Mnru(15), "distortion"),
        (Echo(150, 0.3), "echo"),
    ],
)
def test_the_heavier_fault_has_the_larger_share(label, step, cause):
    found = label(step, Noise("hoth", 40), Mnru(40))
    assert found[cause] > 0.7
    assert sum(found[name] for name in CAUSES) == pytest.approx(1)


def test_a_crop_is_charged_only_for_the_faults_in_it(example, label):
    clip = example(
        During(Noise("white", 5), ((0, 3),)), opinions={n: x - 1.3 for n, x in DEAF.items()}
    )
    bad, whole, good = (
        targets(clip, crop)["wideband"] for crop in (slice(0, 300), slice(None), slice(350, None))
    )
    assert bad + 0.3 < whole < good - 1
    assert good == pytest.approx(label()["wideband"], abs=0.25)


def test_each_codec_each_loss_and_overload_lower_the_label(label, codecs):
    def narrowband(*chain):
        return label(LINE, *chain)["narrowband"]

    assert falls([narrowband(*[G729] * count) for count in (0, 1, 2, 3)], by=0.25)
    assert falls([narrowband(Transmission("g729", 8, loss=p)) for p in (0, 0.03, 0.1, 0.2)], by=0.2)
    assert falls([narrowband(Transmission("g729", 8, dbov)) for dbov in (-26, -12, -6, 0)], by=0.1)


def test_loss_is_added_as_in_the_e_model_and_bursts_cost_more():
    anchor = Anchor.of([(Transmission("g729", 8, loss=0.02).describe(), 8000)])
    # G.107 gives 19 for this, with a robustness of 19. Listening tests take three quarters of that.
    assert anchor.with_loss(0.02) == pytest.approx(11 + 84 * 2 / (2 + 0.75 * 19))
    assert anchor.with_loss(0.1, burst_ratio=2) > anchor.with_loss(0.1) + 5


def test_the_telephone_band_methods_are_not_taught_what_they_cannot_hear(example):
    assert example(Whistle(6000, 10)).recording(slice(0, 500)) is None
    window = example(Whistle(2000, 10)).recording(slice(0, 500))
    assert (len(window.samples), window.clean) == (80000, False)
