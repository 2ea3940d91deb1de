"""The plain words for results, which the terminal and the pages share."""

from voxgauge.capture.network import Network
from voxgauge.engine.catalogue import CAUSES as CAUSES
from voxgauge.engine.catalogue import EVENTS as EVENTS
from voxgauge.engine.catalogue import FINDINGS as FINDINGS
from voxgauge.engine.catalogue import MEASURES
from voxgauge.result import CallSummary, Finding, Measures, Result

NO_CAUSE = "none named (only the neural method names causes, and none in clean speech)"


def clock(seconds: float, digits: int = 0) -> str:
    """A time in a recording as a player shows it, such as 1:02.5 or 2:00:07."""
    minutes, rest = divmod(round(seconds, digits), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{3 + digits if digits else 2}.{digits}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


def stretch(start_s: float, end_s: float) -> str:
    return f"{clock(start_s)} to {clock(end_s)}"


def length(seconds: float) -> str:
    if abs(seconds) < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"


def measures(m: Measures) -> dict[str, str]:
    """Those that are known, by name, with their units."""
    values = ((entry, getattr(m, name)) for name, entry in MEASURES.items())
    return {entry.label: entry.words(value) for entry, value in values if value is not None}


def listed(values: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def finding(code: str) -> str:
    """A table may have codes that a later release added."""
    return {str(known): label for known, label in FINDINGS.items()}.get(code, code)


def where(found: Finding, channels: int) -> str:
    is_brief = found.end_s - found.start_s < 1
    when = f"at {clock(found.start_s, 1)}" if is_brief else stretch(found.start_s, found.end_s)
    party = f"channel {found.channel}"
    is_clear = found.channel is None or channels == 1 or party in found.text
    return when if is_clear else f"{party}, {when}"


def ratings(result: Result) -> dict[str, str]:
    """P.835's, if the method gives them."""
    values = {"SIG": result.sig, "BAK": result.bak}
    return {name: f"{value:.2f}" for name, value in values.items() if value is not None}


def turns(call: CallSummary | None) -> dict[str, str]:
    """How the two parties took turns."""
    if call is None:
        return {}
    times = {
        "both talk": call.talk_over_s,
        "neither talks": call.silence_s,
        "usual response": call.response_s,
    }
    return {name: length(value) for name, value in times.items() if value is not None}


def network(n: Network) -> dict[str, str]:
    sent = max(n.packets - n.packets_duplicated + n.packets_lost, 1)
    values = {
        "codec": n.codec,
        "packets": f"{n.packets:,}",
        "lost": f"{n.packets_lost:,} ({n.packets_lost / sent:.1%})",
        "late": f"{n.packets_late:,} ({n.packets_late / sent:.1%})",
        "jitter": f"{n.jitter_ms:.1f} ms",
        "highest jitter": f"{n.max_jitter_ms:.1f} ms",
        "reordered": f"{n.packets_reordered:,}",
        "duplicated": f"{n.packets_duplicated:,}",
        "burst ratio": f"{n.burst_ratio:.1f}",
        "SSRC": f"0x{n.ssrc:08X}",
    }
    return values if n.emodel_mos is None else values | {"E-model MOS": f"{n.emodel_mos:.2f}"}


def worst(result: Result) -> str | None:
    """None if the recording is all one stretch."""
    if not (part := result.worst) or part.end_s - part.start_s > result.duration_s - 1:
        return None
    return f"{stretch(part.start_s, part.end_s)}, MOS {part.mos:.2f}"
