"""The plain words for results, which the terminal and the pages share."""

from voxgauge.result import CauseName, EventKind, Measures, Result

CAUSES: dict[CauseName, str] = {
    "noise": "background noise",
    "interruptions": "gaps in the speech",
    "distortion": "codec or clipping distortion",
    "echo": "echo or reverberation",
    "bandwidth": "narrow bandwidth",
}
EVENTS: dict[EventKind, str] = {
    "mute": "mute",
    "dead_air": "dead air",
    "concealed_loss": "concealed loss",
    "clipping": "clipping",
    "tone": "tone",
    "music": "music",
}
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
    forms = (
        ("speech level", m.speech_level_dbov, "{:.0f} dBov"),
        ("noise level", m.noise_level_dbov, "{:.0f} dBov"),
        ("SNR", m.snr_db, "{:.0f} dB"),
        ("bandwidth", m.bandwidth_hz and m.bandwidth_hz / 1000, "{:.1f} kHz"),
        ("activity", m.activity, "{:.0%}"),
        ("clipped", m.clipped_share, "{:.2%}"),
        ("SRMR", m.srmr, "{:.1f}"),
    )
    return {name: form.format(value) for name, value, form in forms if value is not None}


def worst(result: Result) -> str | None:
    """None if the recording is all one stretch."""
    if not (part := result.worst) or part.end_s - part.start_s > result.duration_s - 1:
        return None
    return f"{stretch(part.start_s, part.end_s)}, MOS {part.mos:.2f}"
