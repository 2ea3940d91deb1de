"""Measures causes, mutes, SNR and refusal against the simulator's truth, on unseen speakers."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import soundfile
from unseen import GAIN, STUDIO, Unseen, score

import voxgauge
from voxgauge import _core
from voxgauge.audio import find_audio, read_mono
from voxgauge.training.screen.sounds import make_sound
from voxgauge.training.simulator.acoustics import Echo, Noise, Room
from voxgauge.training.simulator.chain import NARROW_HZ, WIDE_HZ, Step
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.signalling import call_progress
from voxgauge.training.simulator.sources import draw_loop
from voxgauge.training.simulator.terminal import Bandpass, Mnru, Overload, Telephone
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.transmission import Transmission

G711 = [Telephone(irs=True), Transmission("alaw", 64)]
STEADY = ("white", "coloured", "hoth")


def _single_faults(d: Dice) -> Iterator[tuple[str, Step]]:
    """Each with its true cause."""
    yield "noise", Noise(d.one_of(["recorded", "babble", *STEADY]), d.between(0, 25))
    yield (
        "interruptions",
        Chop(d.one_of(["zeroed", "repeated", "deleted"]), d.one_of([2, 4]), d.between(1, 5)),
    )
    yield "interruptions", Transmission("opus", 24, loss=d.between(0.04, 0.2))
    yield "distortion", d.one_of([Overload(d.between(-12, 4)), Mnru(d.between(8, 26))])
    yield "distortion", d.one_of([Transmission("speex", 5.75), Transmission("opus", 6)])
    yield "bandwidth", Bandpass(d.between(200, 600), d.between(1800, 3000), 6)
    yield "echo", d.one_of([Room(d.between(-12, 0)), Echo(d.between(40, 250), d.between(0.1, 0.5))])


def first_causes(unseen: Unseen) -> Counter[tuple[str, str]]:
    """Counts (true, found) over clips that one fault costs a MOS point or more."""
    counts: Counter[tuple[str, str]] = Counter()
    for number in range(unseen.clips):
        d = Dice(np.random.default_rng(number))
        clean = score(unseen.call(number, [])).mos or 0
        for truth, step in _single_faults(d):
            result = score(unseen.call(number, [step]))
            if result.mos and result.mos <= clean - 1:
                counts[truth, result.causes[0].name] += 1
    return counts


def mutes_found(unseen: Unseen, line: Sequence[Step]) -> list[bool]:
    """Whether each mute of 40 to 300 ms, begun in speech, is found with both ends within 20 ms.
    It comes after the first of the line's steps."""
    found = []
    for number in range(unseen.clips):
        call, rng, spans = unseen.call(number, line[:1]), np.random.default_rng(number), []
        for second in range(7):
            frame = 100 * second + int(rng.integers(5, 55))
            if call.marks["speech"][frame]:
                start_s = (frame + rng.random()) / 100
                spans.append((start_s, start_s + 0.04 * 7.5 ** rng.random()))
                call.signal[slice(*(round(t * call.rate_hz) for t in spans[-1]))] = 0
        for step in line[1:]:
            step.apply(call)
        mutes = [(e.start_s, e.end_s) for e in score(call).events if e.kind == "mute"]
        found += [any(np.allclose(mute, span, 0, 0.02) for mute in mutes) for span in spans]
    return found


def _coded(path: Path, subtype: str) -> io.BytesIO:
    narrow, file = voxgauge.dsp.resample(*read_mono(path), NARROW_HZ), io.BytesIO()
    soundfile.write(
        file, _core.normalise(narrow, NARROW_HZ) * GAIN, NARROW_HZ, subtype, format="WAV"
    )
    return io.BytesIO(file.getvalue())


def false_events(folder: Path, subtype: str | None = None) -> tuple[Counter[str], float]:
    """The events in a folder of clean speech, as it is or coded, and its minutes."""
    results = [voxgauge.score(_coded(p, subtype) if subtype else p) for p in find_audio(folder)]
    kinds: Counter[str] = Counter(event.kind for result in results for event in result.events)
    return kinds, sum(result.duration_s for result in results) / 60


def snr_errors(unseen: Unseen, snr_db: float) -> list[float]:
    """The truth counts the noise that the clean recording has already."""
    errors = []
    for number in range(unseen.clips):
        own, found = (
            score(unseen.call(number, steps)).measures.snr_db or 0
            for steps in ([], [Noise(STEADY[number % 3], snr_db)])
        )
        errors.append(found + 10 * np.log10(10 ** (-snr_db / 10) + 10 ** (-own / 10)))
    return errors


def sounds_refused(unseen: Unseen, music: Sequence[Path]) -> dict[str, list[bool]]:
    refused = defaultdict(list)
    for number in range(12 * unseen.clips):
        sound = make_sound(unseen.sources, music, 99, number)
        refused[sound.kind].append(voxgauge.score(sound.pcm, sound.rate_hz).mos is None)
    return refused


def speech_refused(unseen: Unseen) -> dict[str, list[bool]]:
    def refusals(pattern: str) -> list[bool]:
        return [voxgauge.score(path).mos is None for path in unseen.data.glob(pattern)]

    brief = (unseen.call(n, [Noise("hoth", 20)][: n % 2], 200) for n in range(4 * unseen.clips))
    return {
        "NOIZEUS at 0 dB": refusals("noizeus/*_0dB/*"),
        "the rest of NOIZEUS": refusals("noizeus/*[15]*dB/*") + refusals("noizeus/clean/*"),
        "rated": refusals("rated/*/audio/*"),
        "two seconds": [
            score(call).mos is None for call in brief if 50 < call.marks["speech"].sum() < 200
        ],
    }


def shifts_from_holding(unseen: Unseen, music: Sequence[Path]) -> list[float]:
    """What 20 s of ringback before a 30 s call, and 20 s of music inside it, do to its MOS."""
    shifts = []
    for number in range(unseen.clips):
        rng = np.random.default_rng(number)
        call = unseen.call(number, [Noise("hoth", rng.uniform(15, 50)), *G711], 3000)
        ringback, tune = (
            voxgauge.dsp.resample(wave / wave.std() * GAIN, WIDE_HZ, NARROW_HZ)
            for wave in (call_progress(20 * WIDE_HZ, rng), draw_loop(music, 20 * WIDE_HZ, rng))
        )
        before, after = np.split(call.signal * GAIN, [rng.integers(5 * NARROW_HZ, 25 * NARROW_HZ)])
        held = voxgauge.score(np.concatenate([ringback, before, tune, after]), NARROW_HZ)
        shifts.append((held.mos or 0) - (score(call).mos or 0))
    return shifts


def _share(outcomes: Sequence[bool]) -> str:
    return f"{100 * np.mean(outcomes):.1f} % of {len(outcomes)}"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("music", type=click.Path(exists=True, path_type=Path))
@click.option("--clips", default=60)
def main(data: Path, music: Path, clips: int) -> None:
    unseen = Unseen(data, clips, (*STUDIO, "cml_tts", "librispeech"))
    tunes = list(find_audio(music))
    counts = first_causes(unseen)
    print("First cause right:", _share([a == b for a, b in counts.elements()]), dict(counts))
    print("Mutes found:", _share(mutes_found(unseen, [])))
    print("Mutes found after G.711:", _share(mutes_found(unseen, G711)))
    print("Mutes found at 13 dB SNR:", _share(mutes_found(unseen, [Noise("hoth", 13)])))
    for folder in *(data / "clean").glob("*/"), data / "rated" / "tcd_voip" / "ref":
        (kinds, minutes), (coded, _) = false_events(folder), false_events(folder, "ALAW")
        print(f"Events in {minutes:.0f} min of {folder.name}:", dict(kinds), "A-law:", dict(coded))
    for snr_db in 5, 15, 25, 35:
        errors = snr_errors(Unseen(data, clips), snr_db)
        within = _share([abs(error) <= 3 for error in errors])
        print(f"SNR at {snr_db} dB: mean error {np.mean(errors):+.1f}, within 3 dB for {within}")
    for name, outcomes in (sounds_refused(unseen, tunes) | speech_refused(unseen)).items():
        print(f"Refused, {name}:", _share(outcomes))
    shifts = np.abs(shifts_from_holding(unseen, tunes))
    print(f"Holding moves a MOS by {shifts.mean():.2f} on average, and {shifts.max():.2f} at most")
    print("Holding moves it by under 0.15:", _share((shifts < 0.15).tolist()))


if __name__ == "__main__":
    main()
