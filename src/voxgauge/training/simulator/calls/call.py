"""Makes one call. Call number n of a seed is the same in every corpus from those sources."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from voxgauge.training.simulator.calls.line import Network, idle_level
from voxgauge.training.simulator.calls.plan import Plan, draw_plan
from voxgauge.training.simulator.calls.script import Script, Segment
from voxgauge.training.simulator.calls.voice import Voice
from voxgauge.training.simulator.chain import Signal, amplitude
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.sources import Sources, Speaker

Span = tuple[float, float]

# The shortest and longest gap of each fault that has many, and the time from one to the next.
GAPS_S = {"outages": (1.2, 4, 15), "mutes": (0.02, 0.2, 3)}


AUDIBLE_SNR_DB = 10


@dataclass(frozen=True)
class SimulatedCall:
    samples: Signal
    """Shape (samples, 2), with full scale at one."""
    rate_hz: int
    """As the file states it, which `wrong_speed` makes untrue. All times are at this rate."""
    plan: Plan
    speakers: tuple[str, ...]
    segments: list[Segment]
    fault_spans_s: list[Span]

    def truth(self) -> dict[str, Any]:
        return {
            **asdict(self.plan),
            "rate_hz": self.rate_hz,
            "seconds": len(self.samples) / self.rate_hz,
            "speakers": list(self.speakers),
            "fault_spans_s": self.fault_spans_s,
            "segments": [asdict(segment) for segment in self.segments],
        }


def _draw_speakers(sources: Sources, rng: np.random.Generator) -> list[Speaker]:
    """Two talkers, and a voice for prompts. The talkers differ if there is a choice."""
    first, prompter = sources.draw_speaker(rng), sources.draw_speaker(rng)
    others = [speaker for speaker in sources.speakers if speaker != first] or [first]
    return [first, others[rng.integers(len(others))], prompter]


def _fault_spans(plan: Plan, segments: Sequence[Segment], rng: np.random.Generator) -> list[Span]:
    """A fault that sets in does so once the party has been heard for a while."""
    phrases = [s for s in segments if s.party == plan.party and s.kind == "speech"]
    if plan.fault in GAPS_S:
        shortest_s, longest_s, apart_s = GAPS_S[plan.fault]
        spans: list[Span] = []
        for phrase in phrases:
            start_s = rng.uniform(phrase.start_s, max(phrase.start_s, phrase.end_s - 0.3))
            if start_s > (spans[-1][1] + apart_s if spans else 0):
                end_s = start_s + shortest_s * (longest_s / shortest_s) ** rng.random()
                spans.append((round(start_s, 3), round(min(end_s, plan.seconds), 3)))
        return spans
    if plan.fault in ("leg_lost", "level_drop", "drowned"):
        spoken_s = np.cumsum([phrase.end_s - phrase.start_s for phrase in phrases])
        start_s = plan.seconds / 2
        if phrases:
            phrase = phrases[np.searchsorted(spoken_s, rng.uniform(0.25, 0.5) * spoken_s[-1])]
            start_s = round(min(phrase.end_s + rng.uniform(-1, 3), plan.seconds), 3)
        length_s = rng.uniform(5, 25) if plan.fault == "drowned" else plan.seconds
        return [(max(start_s, 0), round(min(start_s + length_s, plan.seconds), 3))]
    return [] if plan.fault == "healthy" else [(0, plan.seconds)]


def render(
    plan: Plan, sources: Sources, music: Sequence[Path], rng: np.random.Generator
) -> SimulatedCall:
    rate_hz, size = plan.rate_hz, plan.seconds * plan.rate_hz
    speakers = _draw_speakers(sources, rng)
    lines = *plan.lines, plan.lines[1]
    voices = [Voice(s, rate_hz, line.irs, rng) for s, line in zip(speakers, lines, strict=True)]
    script = Script(plan, voices, music, rng)
    segments, spans = script.segments, _fault_spans(plan, script.segments, rng)
    places = [slice(round(start * rate_hz), round(end * rate_hz)) for start, end in spans]
    if plan.fault == "one_way":
        segments = [s for s in segments if s.party != plan.party]
        script.tracks[plan.party] = 0

    network = Network(rate_hz, sources, rng)
    samples = np.zeros((size, 2), np.float32)
    # The faulty party comes last, since its echo is of what the other's channel holds.
    for party in 1 - plan.party, plan.party:
        line, fault = plan.lines[party], plan.fault if party == plan.party else None
        noise = network.surroundings(line, size, speakers[party].name)
        sound = script.tracks[party] * amplitude(line.level_dbov) + noise
        if plan.echo and party == plan.party:
            sound += network.echo(samples[:, 1 - party].copy(), plan.echo)
        if fault == "drowned":
            din = network.noise(rng.choice(["white", "coloured", "hoth"]), size)[places[0]]
            sound[places[0]] += din * amplitude(line.level_dbov + plan.amount)
        elif fault == "level_drop" and line.snr_db > plan.amount + AUDIBLE_SNR_DB:
            # The talker moves away, and the room stays. On a noisier line, all the gain falls.
            sound[places[0]] -= (sound - noise)[places[0]] * (1 - amplitude(-plan.amount))
            fault = None
        received = network.send(sound, line, float(np.mean(np.square(noise))))
        for place in places:
            if fault == "level_drop":
                received[place] *= amplitude(-plan.amount)
            elif fault == "leg_lost" or fault in GAPS_S:
                received[place] = idle_level(line)
        samples[:, party] = received

    speed = plan.amount if plan.fault == "wrong_speed" else 1
    return SimulatedCall(
        np.clip(samples, -1, 1),
        round(rate_hz * speed),
        plan,
        tuple(speaker.name for speaker in speakers[:2]),
        [replace(s, start_s=s.start_s / speed, end_s=s.end_s / speed) for s in segments],
        [(start / speed, end / speed) for start, end in spans],
    )


def make_call(
    sources: Sources,
    seed: int,
    number: int,
    music: Sequence[Path] = (),
    *,
    fault: str | None = None,
    seconds: int | None = None,
) -> SimulatedCall:
    """The fault and the length are drawn, unless they are given. Without music, hold is a tune."""
    rng = np.random.default_rng([seed, number])
    return render(draw_plan(Dice(rng), fault, seconds), sources, music, rng)


def write_call(
    folder: Path, sources: Sources, seed: int, number: int, music: Sequence[Path] = ()
) -> dict[str, Any]:
    """Writes calls/NUMBER.flac in the folder, and returns its entry in the manifest."""
    call, name = make_call(sources, seed, number, music), f"calls/{number:06}.flac"
    (folder / name).parent.mkdir(exist_ok=True)
    with (folder / name).open("wb") as file:
        soundfile.write(file, call.samples, call.rate_hz, "PCM_16", format="FLAC")
    return {"number": number, "file": name, **call.truth()}
