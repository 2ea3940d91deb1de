"""Measures the findings and events against the truth of simulated calls of 1 to 10 minutes.

The voices, noises and seed here set none of the thresholds. MUSIC is a folder of music for hold.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

import voxgauge
from voxgauge.audio import find_audio, read_mono
from voxgauge.training.simulator.calls.call import SimulatedCall, render
from voxgauge.training.simulator.calls.plan import FAULTS, HEALTHY, draw_plan
from voxgauge.training.simulator.dice import Dice
from voxgauge.training.simulator.sources import Sources

SEED = 2
SPEECH = ("clean/librispeech", "voices/emodb", "voices/speechocean_children", "voices/yoruba")
NOISE = ("noise/blanket", "noise/esc10")
FINDINGS = FAULTS[:6]
HEALTHY_PER_FAULTY = 4
FULL_SCALE = 0.97  # G.711 stops a little short of one.


@dataclass(frozen=True)
class Trial:
    truth: SimulatedCall
    """Without its samples."""
    parties: Sequence[voxgauge.Result]
    false_events: Sequence[str]
    """They are false if the call is healthy."""
    echo_shift: float | None
    """What the echo did to its carrier's MOS."""
    told_after_s: float | None
    """How long a live call took to tell of a lost leg."""

    @property
    def faulty_party(self) -> voxgauge.Result:
        return self.parties[self.truth.plan.party]

    @property
    def codes(self) -> set[str]:
        return {finding.code for party in self.parties for finding in party.findings}

    @property
    def lowest_mos(self) -> float:
        return min(party.mos or 0 for party in self.parties)


def simulate(
    sources: Sources, music: Sequence[Path], fault: str, number: int, has_echo: bool = True
) -> SimulatedCall:
    rng = np.random.default_rng([SEED, (HEALTHY, *FAULTS).index(fault), number])
    plan = draw_plan(Dice(rng), fault)
    return render(plan if has_echo else replace(plan, echo=None), sources, music, rng)


def _parties(call: SimulatedCall) -> Sequence[voxgauge.Result]:
    return voxgauge.score(call.samples, call.rate_hz).channels


def _seconds_to_tell(call: SimulatedCall) -> float:
    live, lost_s = voxgauge.Call(call.rate_hz, parties=2), call.fault_spans_s[0][0]
    for second in range(len(call.samples) // call.rate_hz):
        for party in 0, 1:
            live.push(party, call.samples[second * call.rate_hz :][: call.rate_hz, party])
        if second >= lost_s and any(f.code == "leg_lost" for f in live.current().findings):
            return second + 1 - lost_s
    return np.inf


def _false_events(call: SimulatedCall, party: voxgauge.Result) -> Iterator[str]:
    """Tones and music may really have been played, and a loud talker may really have clipped."""
    signals = [s for s in call.segments if s.kind in ("tone", "music") and s.party == party.channel]
    for event in party.events:
        place = slice(int(event.start_s * call.rate_hz), int(event.end_s * call.rate_hz) + 1)
        if event.kind in ("tone", "music"):
            is_true = any(s.start_s < event.end_s and event.start_s < s.end_s for s in signals)
        else:
            peak = np.abs(call.samples[place, party.channel]).max(initial=0)
            is_true = event.kind == "clipping" and peak > FULL_SCALE
        if not is_true:
            yield event.kind


def run_trial(sources: Sources, music: Sequence[Path], fault: str, number: int) -> Trial:
    call = simulate(sources, music, fault, number)
    parties, shift = _parties(call), None
    if fault == "talker_echo":
        without = _parties(simulate(sources, music, fault, number, has_echo=False))
        shift = (parties[call.plan.party].mos or 0) - (without[call.plan.party].mos or 0)
    told_after_s = _seconds_to_tell(call) if fault == "leg_lost" else None
    events = [kind for party in parties for kind in _false_events(call, party)]
    return Trial(
        replace(call, samples=call.samples[:0].copy()), parties, events, shift, told_after_s
    )


def gaps_found(trials: Sequence[Trial]) -> Iterator[bool]:
    for trial in trials:
        starts = [e.start_s for e in trial.faulty_party.events if e.kind in ("mute", "dead_air")]
        for start_s, _ in trial.truth.fault_spans_s:
            yield any(abs(found_s - start_s) < 0.05 for found_s in starts)


def _of(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def report_healthy(trials: Sequence[Trial]) -> None:
    minutes = sum(trial.truth.plan.seconds for trial in trials) / 60
    events = Counter(kind for trial in trials for kind in trial.false_events)
    codes = Counter(code for trial in trials for code in trial.codes)
    print("Healthy calls with a finding:", _of([bool(t.codes) for t in trials]), dict(codes))
    rate = 10 * events.total() / minutes
    print(f"False events: {rate:.2f} in ten minutes, over {minutes:.0f}", dict(events))


def report_echo(trials: Sequence[Trial]) -> None:
    within = []
    for trial in trials:
        path, found = trial.truth.plan.echo, trial.faulty_party.measures
        assert path is not None
        delay_error = abs((found.echo_delay_ms or np.inf) - path.delay_ms)
        loss_error = abs((found.echo_loss_db or np.inf) - path.loss_db)
        within.append(delay_error <= 10 and loss_error <= 4)
    shifts = np.abs([trial.echo_shift or 0 for trial in trials])
    print("Echo measured within 10 ms and 4 dB:", _of(within))
    print("Echo moves the MOS by 0.15 or less:", _of(list(shifts <= 0.15)))
    print(f"It moves it by {shifts.mean():.2f} on average, and {shifts.max():.2f} at most")


def report_lost_legs(trials: Sequence[Trial]) -> None:
    for is_idle, name in (False, "a live line"), (True, "a line with idle pauses"):
        plans = [(t.truth.plan, t.told_after_s or np.inf) for t in trials]
        waits = [s for p, s in plans if (p.lines[p.party].suppression == "idle") == is_idle]
        print(f"Lost leg told within 12 s, on {name}:", _of([s <= 12 for s in waits]))


def report_order(trials: dict[str, list[Trial]]) -> None:
    """Sorts the archive by findings and then by the lower party's score."""

    def place(trial: Trial) -> tuple[bool, float]:
        return not trial.codes, trial.lowest_mos

    first_healthy = min(map(place, trials[HEALTHY]))
    for name, faults in ("with a finding's fault", FINDINGS), ("with any fault", FAULTS):
        ahead = [place(trial) < first_healthy for fault in faults for trial in trials[fault]]
        print(f"Calls {name} that sort before the first healthy one:", _of(ahead))


def report_speed(data: Path) -> None:
    folders = [*(data / "clean").glob("*/"), *(data / "voices").glob("*/"), data / "fullband/clean"]
    wrong: dict[float, list[bool]] = {0.5: [], 1: [], 2: []}
    for speaker in Sources(folders).speakers:
        parts = [voxgauge.dsp.resample(*read_mono(path), 16000) for path in speaker.files[:4]]
        wide = np.concatenate(parts)
        narrow = voxgauge.dsp.resample(wide, 16000, 8000)
        for speed, samples, rate in (
            (1, wide, 16000),
            (1, narrow, 8000),
            (0.5, wide, 8000),
            (2, narrow, 16000),
        ):
            wrong[speed].append(
                any(f.code == "wrong_speed" for f in voxgauge.score(samples, rate).findings)
            )
    for speed, outcomes in wrong.items():
        print(f"wrong_speed for single speakers at {speed} times their speed:", _of(outcomes))


def report(trials: dict[str, list[Trial]]) -> None:
    report_healthy(trials[HEALTHY])
    for code in FINDINGS:
        raised = [any(f.code == code for f in t.faulty_party.findings) for t in trials[code]]
        print(f"{code} raised:", _of(raised))
    report_echo(trials["talker_echo"])
    report_lost_legs(trials["leg_lost"])
    causes = [trial.faulty_party.cause == "interruptions" for trial in trials["packet_loss"]]
    print("The cause of G.711 with 3 % loss is interruptions:", _of(causes))
    for fault in "outages", "mutes":
        print(f"{fault.capitalize()} found:", _of(list(gaps_found(trials[fault]))))
    report_order(trials)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("music", type=click.Path(exists=True, path_type=Path))
@click.option("--calls", default=20, help="For each fault. Four times as many are healthy.")
def main(data: Path, music: Path, calls: int) -> None:
    sources = Sources([data / name for name in SPEECH], [data / name for name in NOISE])
    tunes = list(find_audio(music))
    counts = {HEALTHY: HEALTHY_PER_FAULTY * calls} | dict.fromkeys(FAULTS, calls)
    report(
        {f: [run_trial(sources, tunes, f, n) for n in range(count)] for f, count in counts.items()}
    )
    report_speed(data)


if __name__ == "__main__":
    main()
