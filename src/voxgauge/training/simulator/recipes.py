"""Draws chains of steps at 8 and 16 kHz. Slight damage is as likely as heavy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from voxgauge.training.simulator.acoustics import Echo, Noise, Room
from voxgauge.training.simulator.chain import FULL_HZ, NARROW_HZ, WIDE_HZ, Step
from voxgauge.training.simulator.codecs import CODECS
from voxgauge.training.simulator.dice import Dice as Dice
from voxgauge.training.simulator.processing import Denoiser, PulseVocoder, Suppressor, Vocoder
from voxgauge.training.simulator.terminal import Bandpass, Mnru, Overload, Pumping, Telephone
from voxgauge.training.simulator.timing import Chop, Gate
from voxgauge.training.simulator.transmission import Transmission

# Each of these maps a choice to its weight.
CODEC_WEIGHTS = {
    NARROW_HZ: {
        "alaw": 7, "ulaw": 7, "g729": 24, "amr_nb": 17, "gsm": 9, "g726": 11,
        "g723_1": 5, "opus": 7, "speex": 8, "codec2": 3, "mp3": 2,
    },
    WIDE_HZ: {"amr_wb": 30, "opus": 30, "g722": 13, "speex": 12, "celt": 7, "mp3": 5, "aac": 3},
    FULL_HZ: {"opus": 40, "celt": 16, "lc3": 22, "mp3": 12, "aac": 10},
}  # fmt: skip
NOISE_WEIGHTS = {
    "recorded": 50, "coloured": 12, "white": 6, "hoth": 5, "babble": 11,
    "talker": 11, "hum": 2, "tones": 1, "clicks": 2,
}  # fmt: skip
NON_SPEECH_WEIGHTS = {
    "recorded": 40,
    "coloured": 14,
    "white": 6,
    "hum": 8,
    "tones": 28,
    "clicks": 4,
}


def draw_noise(d: Dice, lowest_db: float = 0, highest_db: float = 50) -> Step:
    kind = d.weighted(NOISE_WEIGHTS)
    return Noise(kind, d.between(max(lowest_db, 6 if kind == "talker" else -5), highest_db))


def draw_room(d: Dice) -> Step:
    return Room(d.between(-24, 0))


def draw_echo(d: Dice) -> Step:
    feedback = d.between(0.2, 0.9) if d.chance(0.25) else 0
    return Echo(d.between(15, 280), d.log_between(0.01, 0.6), feedback)


def draw_overload(d: Dice) -> Step:
    return Overload(d.between(-14, 14), soft=d.chance(0.25))


def draw_mnru(d: Dice) -> Step:
    return Mnru(d.between(4, 46))


def draw_chop(d: Dice) -> Step:
    mode = d.weighted({"zeroed": 4, "repeated": 3, "deleted": 3})
    frames = d.weighted({1: 3, 2: 8, 3: 3, 4: 4, 6: 2, 10: 1})
    if mode == "zeroed" and d.chance(0.15):
        return Chop(mode, int(d.log_between(12, 60)), d.between(0.15, 0.6))
    return Chop(mode, frames, d.log_between(0.3, min(8, 22 / frames)), regular=d.chance(0.3))


def draw_gate(d: Dice) -> Step:
    comfort_db = d.between(-55, -28) if d.chance(0.5) else None
    return Gate(
        d.between(-30, -3), d.one_of([0, 0, 1, 2, 4, 7]), d.one_of([1, 4, 10, 20]), comfort_db
    )


def draw_pumping(d: Dice) -> Step:
    return Pumping(d.between(6, 28), d.log_between(1, 12))


def draw_bandpass(d: Dice) -> Step:
    return Bandpass(d.log_between(50, 700), d.between(1800, 7500), d.one_of([2, 4, 6]))


def draw_vocoder(d: Dice) -> Step:
    return Vocoder(d.one_of([24, 40, 64, 80, 128]), d.log_between(0.3, 3), d.one_of([0, 1, 3, 6]))


def draw_suppressor(d: Dice) -> Step:
    kind = d.weighted({"mask": 5, "wiener": 3, "subtraction": 2})
    return Suppressor(kind, d.between(8, 50 if kind == "mask" else 30), d.log_between(0.7, 4))


def draw_codec(d: Dice, rate_hz: int, names: Sequence[str] = tuple(CODECS)) -> Transmission:
    name = d.weighted({n: w for n, w in CODEC_WEIGHTS[rate_hz].items() if n in names})
    kbps = 32 if name == "g726" and d.chance(0.5) else d.one_of(CODECS[name].kbps[rate_hz])
    dtx = name in ("g729", "amr_nb", "amr_wb", "opus") and d.chance(0.15)
    return Transmission(name, kbps, d.between(-32, -21), dtx)


def draw_lossy_codec(d: Dice, rate_hz: int) -> Transmission:
    return replace(
        draw_codec(d, rate_hz, [name for name, codec in CODECS.items() if codec.conceals]),
        loss=d.log_between(0.01, 0.25),
        burst=d.between(1.5, 5) if d.chance(0.45) else 1,
        frames_per_packet=d.weighted({1: 6, 2: 3, 3: 1}),
    )


def draw_corrupted_codec(d: Dice, rate_hz: int) -> Step:
    names = [name for name, codec in CODECS.items() if codec.header_bytes is not None]
    return replace(
        draw_codec(d, rate_hz, names), dtx=False, bit_error_rate=d.log_between(2e-4, 2e-2)
    )


def draw_overloaded_codec(d: Dice, rate_hz: int) -> Step:
    return replace(draw_codec(d, rate_hz), level_dbov=d.between(-14, 4))


def draw_band(d: Dice, rate_hz: int) -> list[Step]:
    if rate_hz == WIDE_HZ:
        return [Bandpass(d.between(50, 120), d.between(6800, 7600), 6)] if d.chance(0.2) else []
    irs = d.chance(0.5)
    line = [Bandpass(d.between(100, 320), d.between(3300, 3700), d.one_of([4, 6]))]
    return [Telephone(irs), *(line if d.chance(0.4 if irs else 0.6) else [])]


def _one_fault(d: Dice, rate_hz: int) -> list[Step]:
    fault = d.weighted(
        {draw_noise: 28, draw_chop: 19, draw_echo: 12, draw_overload: 9, draw_mnru: 10,
         draw_room: 7, draw_gate: 5, draw_vocoder: 6, draw_bandpass: 3, draw_pumping: 2}
    )(d)  # fmt: skip
    steps = (
        [fault, *draw_band(d, rate_hz)]
        if isinstance(fault, Room | Noise)
        else [*draw_band(d, rate_hz), fault]
    )
    if isinstance(fault, Mnru) and d.chance(0.3):
        steps.insert(0, draw_noise(d, highest_db=45))
    return steps


def _network(d: Dice, rate_hz: int) -> list[Step]:
    """A codec, or a tandem of them, with one link that may be faulty."""
    steps: list[Step] = [draw_codec(d, rate_hz) for _ in range(d.weighted({0: 60, 1: 27, 2: 13}))]
    link = d.weighted(
        {draw_codec: 46, draw_lossy_codec: 42, draw_corrupted_codec: 6, draw_overloaded_codec: 6}
    )
    steps.insert(len(steps) if d.chance(0.7) else 0, link(d, rate_hz))
    return steps


def _coded(d: Dice, rate_hz: int) -> list[Step]:
    return [*draw_band(d, rate_hz), *_network(d, rate_hz)]


def _enhanced(d: Dice, rate_hz: int) -> list[Step]:
    steps = [draw_room(d)] if d.chance(0.15) else []
    steps += [draw_noise(d, -3, 25), draw_suppressor(d), *draw_band(d, rate_hz)]
    return [*steps, draw_codec(d, rate_hz)] if d.chance(0.2) else steps


def _whole_call(d: Dice, rate_hz: int) -> list[Step]:
    def some(chances: Mapping[Callable[[Dice], Step], float]) -> list[Step]:
        return [draw(d) for draw, probability in chances.items() if d.chance(probability)]

    steps = some({draw_room: 0.2, draw_echo: 0.07})
    if d.chance(0.7):
        steps += [draw_noise(d, 8, 45), *some({draw_suppressor: 0.25})]
    steps += draw_band(d, rate_hz) + some(
        {draw_bandpass: 0.1, draw_overload: 0.1, draw_pumping: 0.05, draw_gate: 0.1}
    )
    steps += _network(d, rate_hz) if d.chance(0.85) else []
    return steps + some(
        {draw_chop: 0.12, draw_overload: 0.05, lambda d: draw_noise(d, 25, 55): 0.1}
    )


def draw_plain_band(d: Dice, rate_hz: int) -> list[Step]:
    """With the speech at times in a noisy place, as listening tests of codecs have it."""
    noise = [Noise(d.one_of(["recorded", "hoth"]), d.between(8, 35))] if d.chance(0.15) else []
    band = (
        [Telephone(irs=True)] if rate_hz == NARROW_HZ and d.chance(0.6) else draw_band(d, rate_hz)
    )
    return [*noise, *band]


TANDEM_CODECS = ("alaw", "g726", "g729", "gsm", "amr_nb", "amr_wb", "g722", "opus")


def _tandem(d: Dice, rate_hz: int) -> list[Step]:
    codecs = [draw_codec(d, rate_hz, TANDEM_CODECS) for _ in range(d.weighted({1: 4, 2: 3, 3: 3}))]
    if d.chance(0.2):
        codecs = codecs[:1] * int(d.one_of([2, 3, 4]))
    if d.chance(0.15):
        codecs[0] = replace(codecs[0], level_dbov=d.between(-14, 4))
    return [*draw_plain_band(d, rate_hz), *codecs]


def _lossy(d: Dice, rate_hz: int) -> list[Step]:
    before = [draw_codec(d, rate_hz, TANDEM_CODECS)] if d.chance(0.2) else []
    return [*draw_plain_band(d, rate_hz), *before, draw_lossy_codec(d, rate_hz)]


def _reference_unit(d: Dice, rate_hz: int) -> list[Step]:
    noise = [Noise("recorded", d.between(0, 50))] if d.chance(0.4) else []
    return [*noise, *draw_plain_band(d, rate_hz), draw_mnru(d)]


def _time_clipped(d: Dice, rate_hz: int) -> list[Step]:
    brief = Chop("zeroed", d.one_of([1, 2, 2, 3, 4]), d.log_between(0.5, 10))
    coded = [draw_codec(d, rate_hz)] if d.chance(0.4) else []
    return [*draw_plain_band(d, rate_hz), brief if d.chance(0.7) else draw_gate(d), *coded]


def _low_rate(d: Dice, rate_hz: int) -> list[Step]:
    name = d.one_of(["opus", "speex", "codec2" if rate_hz == NARROW_HZ else "amr_wb"])
    codec = Transmission(name, d.one_of(CODECS[name].kbps[rate_hz][:3]))
    pulses = PulseVocoder(d.between(1.2, 3.5), d.log_between(1500, 7000))
    return [*draw_band(d, rate_hz), d.weighted({codec: 3, pulses: 4, draw_vocoder(d): 3})]


def _suppressed(d: Dice, rate_hz: int) -> list[Step]:
    noise = Noise(d.weighted({"recorded": 7, "babble": 2, "coloured": 1}), d.between(-3, 22))
    suppressor = Denoiser(int(d.between(10, 40))) if d.chance(0.3) else draw_suppressor(d)
    return [noise, *draw_band(d, rate_hz), suppressor]


def _surroundings(d: Dice, rate_hz: int) -> list[Step]:
    return [d.weighted({draw_noise: 6, draw_echo: 3, draw_room: 1})(d), *draw_band(d, rate_hz)]


def draw_line(d: Dice) -> list[Step]:
    """What tones and music go through on their way to a recorder."""
    rate_hz = NARROW_HZ if d.chance(0.7) else WIDE_HZ
    link = d.weighted({draw_codec: 8, draw_lossy_codec: 1, draw_overloaded_codec: 1})
    return [*draw_band(d, rate_hz), *([link(d, rate_hz)] if d.chance(0.45) else [])]


def _non_speech(d: Dice, rate_hz: int) -> list[Step]:
    sound = Noise(d.weighted(NON_SPEECH_WEIGHTS), d.between(0, 35))
    hiss = [Noise("coloured", d.between(35, 60))] if d.chance(0.4) else []
    coded = [draw_codec(d, rate_hz)] if d.chance(0.4) else []
    return [sound, *hiss, *draw_band(d, rate_hz), *coded]


class Family(NamedTuple):
    """A kind of clip, and how often it is drawn."""

    weight: float
    narrow_share: float
    """Of the clips that are not full band, the share that end at 8 kHz."""
    draw: Callable[[Dice, int], list[Step]]
    """Draws the steps, given the rate that the clip is to have."""
    full_share: float = 0
    """The share that start from full-band speech, at 48 kHz."""


NON_SPEECH = "non_speech"
FIELD = {
    "clean": Family(5, 0.3, draw_band),
    "one_fault": Family(37, 0.25, _one_fault),
    "coded": Family(29, 0.6, _coded),
    "enhanced": Family(9, 0.2, _enhanced),
    "whole_call": Family(17, 0.5, _whole_call),
    NON_SPEECH: Family(3, 0.5, _non_speech),
}
LAB = {
    "clean": Family(8, 0.35, draw_band),
    "tandem": Family(24, 0.8, _tandem),
    "lossy": Family(22, 0.6, _lossy),
    "reference_unit": Family(6, 0.5, _reference_unit),
    "time_clipped": Family(5, 0.5, _time_clipped),
    "low_rate": Family(10, 0.3, _low_rate),
    "suppressed": Family(14, 0.3, _suppressed),
    "surroundings": Family(11, 0.2, _surroundings),
}
