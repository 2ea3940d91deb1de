"""Finds audio files and reads them, in blocks."""

from voxgauge.audio.decoded import Audio
from voxgauge.audio.folders import find_audio
from voxgauge.audio.opening import Source, first_channel, open_audio, read_mono
from voxgauge.audio.raw import RawForm

__all__ = [
    "Audio",
    "RawForm",
    "Source",
    "find_audio",
    "first_channel",
    "open_audio",
    "read_mono",
]
