"""Scores audio as it arrives: the parties of a call, or one channel."""

import operator
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxgauge import _core
from voxgauge.audio.samples import check_rate, check_samples
from voxgauge.engine.party_log import PartyLog
from voxgauge.errors import AudioError, UsageError
from voxgauge.model import Method, ModelSource, resolve_model, resolve_scale
from voxgauge.models.devices import Device
from voxgauge.result import CallSummary, Event, Finding, Result, Scale, Window, combine

OnStart = Callable[[int, Event | Finding], object]


def _rates(rate: int | Sequence[int], parties: int | None) -> tuple[int, ...]:
    given = np.asarray(rate)
    is_list = given.ndim == 1
    count = (given.size if is_list else 2) if parties is None else parties
    if count not in range(1, _core.MAX_PARTIES + 1):
        raise UsageError(f"the call has {count!r} parties; 1 to {_core.MAX_PARTIES} are accepted")
    rates = given.tolist() if is_list else [rate] * int(count)
    if len(rates) != count:
        raise UsageError(f"the call has {count} parties, but {len(rates)} rates were given")
    return tuple(map(check_rate, rates))


class Call:
    """The parties of a live call, on one clock.

    However the audio is cut into pushes, and in whatever order the parties are pushed, the result
    is exactly that of `score`. Two parties are judged as far as both have come, so when one sends
    nothing, tell of its `gap`. One may be up to 30 minutes ahead of the other.

    Args:
        rate: The sample rate in hertz, or one for each party.
        parties: How many there are. The default is 2, or the number of rates. More than two are
            independent channels.
        related: False makes two parties independent channels too.
        keep_windows: If false, memory never grows, and the result has only the windows and events
            that were not returned earlier.
        on_start: Called with the party and each `Finding` or long `Event`, as soon as it begins.

    The other arguments are those of `score`.
    """

    def __init__(
        self,
        rate: int | Sequence[int],
        parties: int | None = None,
        *,
        method: Method | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        srmr: bool = False,
        device: Device | None = None,
        related: bool = True,
        keep_windows: bool = True,
        on_start: OnStart | None = None,
    ) -> None:
        self.rates = _rates(rate, parties)
        self.parties = len(self.rates)
        self.model = resolve_model(method, model, device)
        self.scale: Scale = resolve_scale(scale, self.model)
        self._native = _core.Call(
            self.model._native, self.rates, self.scale, bool(srmr), bool(related)
        )
        self._logs = [
            PartyLog(party, self.model, self.scale, keep_windows) for party in range(self.parties)
        ]
        self._on_start = on_start
        self._unreturned: list[Window] = []

    def push(self, party: int, samples: ArrayLike) -> list[Window]:
        """Takes a party's next samples, of shape (samples,). Returns the windows that are now
        finished, of any party; each names its `channel`."""
        if isinstance(samples, bytes | bytearray):
            raise UsageError(
                "the samples are bytes; pass G.711 to push_g711, and PCM through numpy.frombuffer"
            )
        array = check_samples(samples)
        if array.ndim != 1:
            raise AudioError(f"a push takes one channel, but the samples have shape {array.shape}")
        return self._windows_in(self._native.push(self._check(party), array))

    def push_g711(self, party: int, payload: bytes, law: Literal["alaw", "ulaw"]) -> list[Window]:
        """As `push`, for G.711 bytes as RTP carries them."""
        if law not in ("alaw", "ulaw"):
            raise UsageError(f"the law is {law!r}; the choices are: alaw, ulaw")
        push = self._native.push_alaw if law == "alaw" else self._native.push_mulaw
        return self._windows_in(push(self._check(party), np.frombuffer(payload, np.uint8)))

    def gap(self, party: int, seconds: float, lost: bool = True) -> list[Window]:
        """As `push`, for time that passes with no samples. Either audio was `lost`, or the sender
        left out a silence, which is no fault."""
        if not isinstance(seconds, Real):
            raise UsageError(f"the gap is {seconds!r}; it must be a number of seconds")
        return self._windows_in(self._native.gap(self._check(party), float(seconds), bool(lost)))

    def current(self) -> Result:
        """The result for the latest 8 s that have been analysed, which end about 3 s ago. Its
        findings and event totals are those of the whole call so far."""
        scores = [self._native.current(party) for party in range(self.parties)]
        self._take(self._native.take_news())
        call = self._summary()
        return combine([log.latest(s, call) for log, s in zip(self._logs, scores, strict=True)])

    def finish(self) -> Result:
        """Fills out the shorter parties with silence, rates what is left, and returns the result
        for the whole call."""
        self._take(self._native.finish(), are_last=True)
        call = self._summary()
        return combine(
            [log.whole(self._native.result(n), call) for n, log in enumerate(self._logs)]
        )

    def _check(self, party: int) -> int:
        if not hasattr(party, "__index__") or not 0 <= party < self.parties:
            raise UsageError(f"there is no party {party!r}; they are 0 to {self.parties - 1}")
        return operator.index(party)

    def _summary(self) -> CallSummary | None:
        return CallSummary(**self._native.turns()) if self.parties == 2 else None

    def _take(self, news: "_core.News", are_last: bool = False) -> None:
        begun = []
        for party, item in news:
            if isinstance(item, _core.Score):
                self._unreturned.append(self._logs[party].add_window(item, are_last))
            elif notice := self._logs[party].add_notice(item):
                begun.append((party, notice))
        if self._on_start:  # Last, so that nothing is lost if it raises.
            for party, notice in begun:
                self._on_start(party, notice)

    def _windows_in(self, news: "_core.News") -> list[Window]:
        if news:
            self._take(news)
        windows, self._unreturned = self._unreturned, []
        return windows

    def __repr__(self) -> str:
        return f"<voxgauge.Call of {self.parties}, {self.model.id}, {self.scale}>"


class Stream:
    """One channel of live audio: a `Call` of one party, whose arguments and methods these are."""

    def __init__(
        self,
        rate: int,
        *,
        method: Method | None = None,
        scale: Scale | None = None,
        model: ModelSource = None,
        srmr: bool = False,
        device: Device | None = None,
        keep_windows: bool = True,
        on_start: OnStart | None = None,
    ) -> None:
        self.rate = check_rate(rate)
        self._call = Call(
            self.rate,
            1,
            method=method,
            scale=scale,
            model=model,
            srmr=srmr,
            device=device,
            keep_windows=keep_windows,
            on_start=on_start,
        )
        self.model = self._call.model
        self.scale: Scale = self._call.scale

    def push(self, samples: ArrayLike) -> list[Window]:
        """Takes samples of shape (samples,), and returns the windows that they finish."""
        return self._call.push(0, samples)

    def push_g711(self, payload: bytes, law: Literal["alaw", "ulaw"]) -> list[Window]:
        """As `push`, for G.711 bytes as RTP carries them."""
        return self._call.push_g711(0, payload, law)

    def gap(self, seconds: float, lost: bool = True) -> list[Window]:
        """As `push`, for time that passes with no samples."""
        return self._call.gap(0, seconds, lost)

    def current(self) -> Result:
        """The result for the latest 8 s that have been analysed, with the findings so far."""
        return self._call.current()

    def finish(self) -> Result:
        """Rates what is left, and returns the result for all that was pushed."""
        return self._call.finish()

    def __repr__(self) -> str:
        return f"<voxgauge.Stream at {self.rate} Hz, {self.model.id}, {self.scale}>"
