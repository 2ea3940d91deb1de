"""The plain words for results, which the terminal and the pages share."""

from voxgauge.catalogue import CAUSES as CAUSES
from voxgauge.catalogue import EVENTS as EVENTS
from voxgauge.catalogue import FINDINGS as FINDINGS
from voxgauge.catalogue import MEASURES
from voxgauge.result import Measures, Result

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
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"


def measures(m: Measures) -> dict[str, str]:
    """Those that are known, by name, with their units."""
    values = ((entry, getattr(m, name)) for name, entry in MEASURES.items())
    return {entry.label: entry.words(value) for entry, value in values if value is not None}


def worst(result: Result) -> str | None:
    """None if the recording is all one stretch."""
    if not (part := result.worst) or part.end_s - part.start_s > result.duration_s - 1:
        return None
    return f"{stretch(part.start_s, part.end_s)}, MOS {part.mos:.2f}"
