"""The mix `broad`: the families of `field` and `lab`, full-band chains, and rarer faults."""

from dataclasses import replace

from voxgauge.training.simulator import recipes as r
from voxgauge.training.simulator.acoustics import Echo, Hall, Noise
from voxgauge.training.simulator.chain import FULL_HZ, NARROW_HZ, WIDE_HZ, Step
from voxgauge.training.simulator.codecs import CODECS
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.filters import (
    BRICK_WALL,
    Comb,
    Highpass,
    Lowpass,
    Notch,
    Resample,
    Tilt,
)
from voxgauge.training.simulator.interference import Hiss, Hum, Whistle
from voxgauge.training.simulator.neural_codec import NeuralCodec
from voxgauge.training.simulator.partial import Above, During
from voxgauge.training.simulator.playout import JitterBuffer, SilenceSuppression
from voxgauge.training.simulator.processing import ParametricVocoder, Smear
from voxgauge.training.simulator.recipes import FIELD, LAB, Family
from voxgauge.training.simulator.suppressors import Rnnoise, WebrtcSuppressor
from voxgauge.training.simulator.terminal import Bandpass, Mnru, Overload, Pumping, ShapedMnru
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.transmission import Transmission

# Mimi is hard to tell from its input with many codebooks, so most of the ladder lies below.
CODEBOOK_WEIGHTS = {
    1: 4,
    2: 10,
    3: 12,
    4: 14,
    5: 9,
    6: 10,
    8: 14,
    10: 6,
    12: 6,
    16: 6,
    24: 4,
    32: 5,
}
SPANS_WITHIN_S = 7.6


def _maybe(d: Dice, probability: float, step: Step) -> list[Step]:
    return [step] if d.chance(probability) else []


def _band(d: Dice, rate_hz: int) -> list[Step]:
    """The usual filters on the way to that rate."""
    if rate_hz == FULL_HZ:
        return _maybe(d, 0.25, Lowpass(d.one_of([14000, 16000, 20000]), BRICK_WALL))
    return r.draw_band(d, rate_hz)


def _call_codec(d: Dice, rate_hz: int) -> Transmission:
    """A codec of today's calls, at a rate at which it is seldom the main fault."""
    names = {NARROW_HZ: ["alaw", "ulaw", "alaw", "g729"], WIDE_HZ: ["g722", "opus"]}
    name = d.one_of(names.get(rate_hz, ["celt"]))
    return Transmission(name, d.one_of(CODECS[name].kbps[rate_hz][-2:]))


def _ambience(d: Dice, lowest_db: float, highest_db: float) -> Step:
    kind = d.weighted({"recorded": 14, "babble": 3, "coloured": 2, "hoth": 1})
    return Noise(kind, d.between(lowest_db, highest_db))


def _mnru(d: Dice) -> Step:
    return (ShapedMnru if d.chance(0.45) else Mnru)(d.between(5, 45))


def _steepness(d: Dice) -> int:
    return d.weighted({BRICK_WALL: 4, 8: 2, 4: 2, 2: 1})


def _odd_filter(d: Dice, rate_hz: int) -> Step:
    top_hz = min(0.42 * rate_hz, 10000)
    gain_db = d.between(-35, -8) if d.chance(0.6) else d.between(5, 18)
    return d.weighted(
        {
            Lowpass(d.log_between(1000, top_hz), _steepness(d)): 30,
            Highpass(d.log_between(150, 1000), _steepness(d)): 18,
            Bandpass(d.log_between(250, 1000), d.log_between(1700, 3400), d.one_of([4, 6])): 14,
            Bandpass(500, 2500, d.one_of([4, 8])): 6,
            Notch(d.log_between(300, 0.8 * top_hz), d.log_between(0.2, 1.5), gain_db): 13,
            Tilt(d.between(-7, 7)): 10,
            Comb(d.log_between(0.4, 12), d.between(0.3, 0.95) * d.one_of([1, 1, -1])): 9,
        }
    )


def _whistle(d: Dice, low_hz: float, high_hz: float) -> Step:
    # Even steps in frequency visit the upper octaves, and even steps in pitch the lower ones.
    hz = round(d.between(low_hz, high_hz)) if d.chance(0.5) else d.log_between(low_hz, high_hz)
    return Whistle(hz, d.between(-5, 42), d.log_between(0.001, 0.015) if d.chance(0.2) else 0)


def _hum(d: Dice) -> Step:
    hz = d.one_of([50, 60, 100, 120, 217]) if d.chance(0.7) else d.log_between(40, 400)
    return Hum(hz, d.between(-5, 42), int(d.log_between(1, 80)), d.between(-12, 0))


def _high_sound(d: Dice) -> Step:
    """A whistle or hiss above the wideband channel."""
    if d.chance(0.55):
        return _whistle(d, 7000, 16000)
    low_hz = d.one_of([7000, 8000]) if d.chance(0.6) else d.between(7000, 13000)
    return Hiss(low_hz, min(low_hz * d.log_between(1.15, 4), 22000) // 1, d.between(0, 45))


def _same_length_chop(d: Dice) -> Step:
    frames = d.one_of([1, 2, 2, 3, 4, 6])
    return Chop(d.one_of(["zeroed", "repeated"]), frames, d.log_between(1, min(10, 30 / frames)))


def _band_limited(d: Dice, rate_hz: int) -> list[Step]:
    edge_hz = d.one_of([3400, 4000, 7000, 8000, 12000, 14000, 16000])
    top = Lowpass(edge_hz if d.chance(0.4) else d.log_between(3000, 19000), _steepness(d))
    return [top, *_maybe(d, 0.3, Highpass(d.log_between(50, 400), d.one_of([2, 4, 8])))]


def _full_coded(d: Dice, rate_hz: int) -> list[Step]:
    link = d.weighted({r.draw_codec: 58, r.draw_lossy_codec: 38, r.draw_overloaded_codec: 4})
    before = _maybe(d, 0.15, _ambience(d, 8, 40)) + _band(d, rate_hz)
    return [*before, *_maybe(d, 0.1, r.draw_codec(d, rate_hz)), link(d, rate_hz)]


def _full_fault(d: Dice, rate_hz: int) -> list[Step]:
    faults = {
        r.draw_noise: 32, _mnru: 18, r.draw_overload: 13, r.draw_chop: 17, r.draw_room: 7,
        r.draw_echo: 6, r.draw_gate: 4, r.draw_pumping: 2,
    }  # fmt: skip
    steps = [d.weighted(faults)(d)]
    if isinstance(steps[0], Noise):
        steps += _maybe(d, 0.2, r.draw_suppressor(d))
    elif d.chance(0.15):
        steps.insert(0, _ambience(d, 10, 45))
    return steps + (_band_limited(d, rate_hz) if d.chance(0.15) else _band(d, rate_hz))


def _high_damage(d: Dice, rate_hz: int) -> list[Step]:
    if d.chance(0.55):
        return [*_band(d, rate_hz), _high_sound(d)]
    damage = {
        Mnru(d.between(0, 35)): 4,
        Overload(d.between(-14, 6)): 2,
        _same_length_chop(d): 2,
        Pumping(d.between(20, 45), d.log_between(3, 25)): 2,
    }
    return [Above(d.weighted(damage), d.one_of([7000, 7000, 8000, 8000, 10000, 12000]))]


def _upsampled(d: Dice, rate_hz: int) -> list[Step]:
    """Telephone or wideband speech, delivered at 48 kHz."""
    chain = d.weighted({"clean": 4, "coded": 3, "one_fault": 2})
    steps = [*FIELD[chain].draw(d, rate_hz), Resample(FULL_HZ)]
    above = _whistle(d, 3600, 8000) if rate_hz == NARROW_HZ and d.chance(0.3) else _high_sound(d)
    return steps + _maybe(d, 0.55, above)


def _neural_codec(d: Dice, rate_hz: int) -> list[Step]:
    before = _maybe(d, 0.22, _ambience(d, 3, 35)) + _maybe(d, 0.05, r.draw_room(d))
    after = r.draw_band(d, rate_hz) if rate_hz == NARROW_HZ else []
    return [*before, NeuralCodec(d.weighted(CODEBOOK_WEIGHTS)), *after]


def _vocoded(d: Dice, rate_hz: int) -> list[Step]:
    frame_ms = d.one_of([10, 20, 20, 40])
    parametric = ParametricVocoder(
        d.between(1.2, 3.5),
        d.log_between(1500, 7000),
        frame_ms,
        d.between(0, 5),
        d.one_of([0, 0, 0.5, 1, 2]),
    )
    smear = Smear(d.log_between(400, 5000), d.between(0.5, 6), frame_ms)
    before = _maybe(d, 0.12, _ambience(d, 10, 35))
    return [*before, *_band(d, rate_hz), parametric if d.chance(0.4) else smear]


def _real_suppressor(d: Dice, rate_hz: int) -> list[Step]:
    suppressor = (
        Rnnoise(d.one_of([12, 20, 30, 60, 60]))
        if rate_hz == FULL_HZ or d.chance(0.2)
        else WebrtcSuppressor(d.one_of([1, 2, 3, 3, 4, 4]))
    )
    steps = [*_maybe(d, 0.12, r.draw_room(d)), _ambience(d, -3, 28), suppressor]
    return steps + _band(d, rate_hz) + _maybe(d, 0.2, _call_codec(d, rate_hz))


def _filtered(d: Dice, rate_hz: int) -> list[Step]:
    steps = _maybe(d, 0.15, _ambience(d, 10, 40)) + _band(d, rate_hz)
    steps += [_odd_filter(d, rate_hz), *_maybe(d, 0.15, _odd_filter(d, rate_hz))]
    return steps + _maybe(d, 0.15, _call_codec(d, rate_hz))


def _whistle_or_hum(d: Dice, rate_hz: int) -> list[Step]:
    sound = _whistle(d, 100, min(0.485 * rate_hz, 16000)) if d.chance(0.68) else _hum(d)
    coded = _maybe(d, 0.2, _call_codec(d, rate_hz))
    return [*_maybe(d, 0.15, _ambience(d, 15, 45)), *_band(d, rate_hz), *coded, sound]


def _silence_suppressed(d: Dice, rate_hz: int) -> list[Step]:
    fill = d.weighted({"zeros": 5, "comfort": 4, "idle": 3 * (rate_hz == NARROW_HZ)})
    steps = _maybe(d, 0.45, _ambience(d, 18, 50)) + _band(d, rate_hz)
    steps += _maybe(d, 0.6, d.weighted({_call_codec: 3, r.draw_lossy_codec: 1})(d, rate_hz))
    return [*steps, SilenceSuppression(fill, d.one_of([100, 140, 200, 300]))]


def _spans(d: Dice) -> tuple[tuple[float, float], ...]:
    """One to three stretches, apart from each other. One alone may reach either end of the clip."""
    count = d.weighted({1: 6, 2: 3, 3: 1})
    slot_s = SPANS_WITHIN_S / count
    spans = []
    for slot in range(count):
        length_s = d.log_between(0.1 * slot_s, 0.75 * slot_s)
        start_s = slot * slot_s + min(max(d.between(-0.15, 1.15), 0), 1) * (slot_s - length_s)
        spans.append((round(start_s, 2), round(start_s + length_s, 2)))
    return tuple(spans)


def _intermittent(d: Dice, rate_hz: int) -> list[Step]:
    lossy = replace(r.draw_lossy_codec(d, rate_hz), loss=d.log_between(0.06, 0.45))
    faults = {
        _ambience(d, -8, 22): 26,
        lossy: 24,
        _same_length_chop(d): 16,
        Mnru(d.between(4, 25)): 8,
        Overload(d.between(-14, 2)): 9,
        _whistle(d, 200, 0.45 * min(rate_hz, 32000)): 6,
        Echo(d.between(60, 280), d.log_between(0.1, 0.6)): 5,
        Smear(d.log_between(300, 1500), d.between(2, 6), 20): 3,
    }
    fault = During(d.weighted(faults), _spans(d))
    if isinstance(fault.step, Noise) and rate_hz == NARROW_HZ:
        return [fault, *_band(d, rate_hz)]
    return [*_maybe(d, 0.15, _ambience(d, 20, 45)), *_band(d, rate_hz), fault]


def _jitter(d: Dice, rate_hz: int) -> list[Step]:
    buffer_ms = d.one_of([20, 40, 60, 80])
    buffer = JitterBuffer(
        jitter_ms=round(buffer_ms * d.log_between(0.12, 0.5), 1),
        spikes_per_s=d.log_between(0.15, 1.3) if d.chance(0.7) else 0,
        spike_ms=buffer_ms + int(d.log_between(15, 240)),
        buffer_ms=buffer_ms,
        adaptive=d.chance(0.65),
    )
    steps = _maybe(d, 0.2, _ambience(d, 15, 45)) + _band(d, rate_hz)
    return [*steps, *_maybe(d, 0.6, _call_codec(d, rate_hz)), buffer]


def _reverberant(d: Dice, rate_hz: int) -> list[Step]:
    hall = Hall(d.log_between(0.5, 4), d.between(-10, 12))
    return [hall, *_maybe(d, 0.3, _ambience(d, 12, 45)), *_band(d, rate_hz)]


def _drowned(d: Dice, rate_hz: int) -> list[Step]:
    kind = d.weighted({"recorded": 10, "babble": 3, "coloured": 3, "white": 2, "hoth": 1})
    coded = _maybe(d, 0.25, _call_codec(d, rate_hz))
    return [Noise(kind, d.between(-15, 2)), *_band(d, rate_hz), *coded]


def _chopped_in_noise(d: Dice, rate_hz: int) -> list[Step]:
    """Noise that is added afterwards fills the gaps, and does not mend them."""
    noise = Noise(d.one_of(["white", "coloured", "hoth", "recorded"]), d.between(15, 50))
    return [*_band(d, rate_hz), r.draw_chop(d) if d.chance(0.85) else r.draw_gate(d), noise]


def _wide_mnru(d: Dice, rate_hz: int) -> list[Step]:
    return [_mnru(d)]


def _overloaded_codec(d: Dice, rate_hz: int) -> list[Step]:
    loud = replace(r.draw_codec(d, rate_hz, r.TANDEM_CODECS), level_dbov=d.between(-18, 6))
    after = _maybe(d, 0.25, r.draw_codec(d, rate_hz, r.TANDEM_CODECS))
    return [*r.draw_plain_band(d, rate_hz), loud, *after]


def _long_tandem(d: Dice, rate_hz: int) -> list[Step]:
    codecs = [r.draw_codec(d, rate_hz, r.TANDEM_CODECS) for _ in range(d.one_of([2, 3, 3, 4]))]
    for index in {int(d.between(0, len(codecs) - 0.01)) for _ in range(d.one_of([1, 1, 2]))}:
        loss, burst = d.log_between(0.01, 0.15), d.between(1.5, 5)
        codecs[index] = replace(codecs[index], loss=loss, burst=burst)
    return [*r.draw_plain_band(d, rate_hz), *codecs]


def _lc3(d: Dice, rate_hz: int) -> list[Step]:
    loss = d.log_between(0.01, 0.2) if d.chance(0.5) else 0
    return [Transmission("lc3", d.one_of(CODECS["lc3"].kbps[rate_hz]), loss=loss)]


_OLDER_WEIGHTS = {
    "clean": 3.5, "one_fault": 11.2, "coded": 6, "enhanced": 2.5, "whole_call": 5.5,
    r.NON_SPEECH: 1, "tandem": 3.5, "lossy": 5.5, "reference_unit": 1.7, "time_clipped": 1.5,
    "low_rate": 1.8, "suppressed": 2, "surroundings": 3.5,
}  # fmt: skip

# The weights add up to 100.
BROAD = {
    **{name: (LAB | FIELD)[name]._replace(weight=w) for name, w in _OLDER_WEIGHTS.items()},
    "full_clean": Family(1.8, 0, _band, full_share=1),
    "full_band_limited": Family(2.2, 0, _band_limited, full_share=1),
    "full_coded": Family(4.5, 0, _full_coded, full_share=1),
    "full_fault": Family(4, 0, _full_fault, full_share=1),
    "full_high_damage": Family(2, 0, _high_damage, full_share=1),
    "upsampled": Family(2.5, 0.45, _upsampled),
    "neural_codec": Family(7, 0.1, _neural_codec, full_share=0.2),
    "vocoded": Family(2.3, 0.15, _vocoded),
    "real_suppressor": Family(2.5, 0.25, _real_suppressor, full_share=0.06),
    "filtered": Family(3.2, 0.25, _filtered, full_share=0.15),
    "whistle_hum": Family(3.2, 0.3, _whistle_or_hum, full_share=0.15),
    "silence_suppressed": Family(2, 0.55, _silence_suppressed, full_share=0.05),
    "intermittent": Family(3, 0.35, _intermittent, full_share=0.1),
    "jitter": Family(2.3, 0.45, _jitter, full_share=0.1),
    "reverberant": Family(1.2, 0.3, _reverberant, full_share=0.1),
    "drowned": Family(1.2, 0.4, _drowned, full_share=0.1),
    "chopped_in_noise": Family(1.6, 0.3, _chopped_in_noise, full_share=0.1),
    "wide_mnru": Family(1.5, 0, _wide_mnru),
    "overloaded_codec": Family(1.2, 0.6, _overloaded_codec),
    "long_tandem": Family(1.2, 0.7, _long_tandem),
    "wide_lc3": Family(0.4, 0, _lc3),
}
