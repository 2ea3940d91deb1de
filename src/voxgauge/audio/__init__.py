"""Finds audio files, and reads each as a recording of parties on one clock."""

from voxgauge.audio.arrays import filled, read_mono, read_parties
from voxgauge.audio.folders import find_audio
from voxgauge.audio.raw import RawForm
from voxgauge.audio.recording import End, Gap, Missing, Party, Piece, Pieces, Recording, Samples
from voxgauge.audio.sources import Source, is_capture, open_recording, open_source

__all__ = [
    "End",
    "Gap",
    "Missing",
    "Party",
    "Piece",
    "Pieces",
    "RawForm",
    "Recording",
    "Samples",
    "Source",
    "filled",
    "find_audio",
    "is_capture",
    "open_recording",
    "open_source",
    "read_mono",
    "read_parties",
]
