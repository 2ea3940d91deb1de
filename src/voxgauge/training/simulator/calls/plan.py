"""Draws the settings of a call. Party 0 is the caller, and party 1 answers."""

from dataclasses import dataclass, replace

from voxgauge.training.simulator.chain import NARROW_HZ, WIDE_HZ
from voxgauge.training.simulator.dice import Dice

HEALTHY = "healthy"
# The first six are named as the findings that they should raise.
FAULTS = (
    "one_way",
    "leg_lost",
    "talker_echo",
    "drowned",
    "level_drop",
    "wrong_speed",
    "packet_loss",
    "outages",
    "mutes",
)
SHORTEST_S, LONGEST_S = 60, 600

_G711 = {("alaw", 64.0): 5, ("ulaw", 64.0): 5}
_CODECS = {
    NARROW_HZ: {**_G711, ("g729", 8.0): 1, ("amr_nb", 12.2): 1, ("gsm", 13.0): 1},
    WIDE_HZ: {("g722", 64.0): 3, ("opus", 20.0): 1},
}
_BACKGROUNDS = {"none": 4, "recorded": 3, "babble": 2, "hum": 1}


@dataclass(frozen=True)
class Line:
    """One party's room, terminal and line. Ratios are to that party's active speech level."""

    level_dbov: float
    irs: bool
    floor_snr_db: float
    background: str
    background_snr_db: float
    suppression: str
    """What fills the pauses: `idle` bytes or `comfort` noise. `none` sends them as they are."""
    hangover_ms: int
    codec: str
    kbps: float
    loss: float = 0

    @property
    def snr_db(self) -> float:
        """Against the louder of the floor and the background."""
        has_background = self.background != "none"
        return (
            min(self.floor_snr_db, self.background_snr_db) if has_background else self.floor_snr_db
        )


@dataclass(frozen=True)
class EchoPath:
    """How the other party's voice comes back. The loss is between the two recorded channels."""

    delay_ms: float
    loss_db: float
    kind: str
    """`hybrid` is a filter, `acoustic` a small room, and `coded` a filter and then a codec."""


@dataclass(frozen=True)
class Plan:
    seconds: int
    rate_hz: int
    lines: tuple[Line, Line]
    ringback: bool
    prompt: bool
    hold: bool
    fault: str
    party: int
    """Whose channel has the fault, and any echo."""
    echo: EchoPath | None
    amount: float
    """The fall of `level_drop` in decibels, the noise of `drowned` in decibels over the talker, or
    the speed of `wrong_speed`. Zero for the rest."""


def _draw_line(d: Dice, rate_hz: int) -> Line:
    codec, kbps = d.weighted(_CODECS[rate_hz])
    background = d.weighted(_BACKGROUNDS)
    return Line(
        level_dbov=d.between(-31, -20),
        irs=rate_hz == NARROW_HZ and d.chance(0.5),
        floor_snr_db=d.between(24, 44),
        background=background,
        background_snr_db=d.between(18, 38),
        suppression=d.weighted({"none": 6, "idle": 3, "comfort": 1.5}),
        hangover_ms=d.one_of([100, 160, 200, 300, 500]),
        codec=codec,
        kbps=kbps,
    )


def _draw_echo(d: Dice, least_db: float, most_db: float) -> EchoPath:
    kind = d.one_of(["hybrid", "acoustic", "coded"])
    return EchoPath(d.between(50, 800), d.between(least_db, most_db), kind)


def draw_plan(d: Dice, fault: str | None = None, seconds: int | None = None) -> Plan:
    """Half of all calls are healthy, unless `fault` chooses."""
    fault = fault or (HEALTHY if d.chance(0.5) else d.one_of(FAULTS))
    seconds = seconds or round(d.log_between(SHORTEST_S, LONGEST_S))
    amount = {
        "level_drop": d.between(15, 26),
        "drowned": d.between(6, 18),
        "wrong_speed": d.one_of([0.5, 2.0]),
    }.get(fault, 0)
    rate_hz = WIDE_HZ if d.chance(0.15) and fault != "packet_loss" else NARROW_HZ
    if fault == "wrong_speed":  # The rate is mistaken for the other one.
        rate_hz = WIDE_HZ if amount < 1 else NARROW_HZ
    party, lines = d.one_of([0, 1]), [_draw_line(d, rate_hz), _draw_line(d, rate_hz)]
    if fault == "packet_loss":
        codec, kbps = d.weighted(_G711)
        lines[party] = replace(lines[party], codec=codec, kbps=kbps, loss=0.03)

    echo = None
    if fault == "talker_echo" or (fault == "one_way" and d.chance(0.5)):
        echo = _draw_echo(d, 10, 30)
        # Echo that is under the noise, or that the line suppresses, is no fault.
        quiet_db = echo.loss_db + lines[party].level_dbov - lines[1 - party].level_dbov + 8
        lines[party] = replace(
            lines[party],
            floor_snr_db=max(lines[party].floor_snr_db, round(quiet_db, 2)),
            background_snr_db=max(lines[party].background_snr_db, round(quiet_db, 2)),
        )
    elif d.chance(0.15):
        echo = _draw_echo(d, 38, 55)
    # Prompts and music come from the side that answers, so they would be heard on its channel.
    has_exchange = not (fault == "one_way" and party == 1)
    return Plan(
        seconds=seconds,
        rate_hz=rate_hz,
        lines=(lines[0], lines[1]),
        ringback=d.chance(0.4),
        prompt=d.chance(0.3) and has_exchange,
        hold=d.chance(0.25) and has_exchange,
        fault=fault,
        party=party,
        echo=echo,
        amount=amount,
    )
