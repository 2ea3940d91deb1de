"""Checks that files straight from many encoders are read whole, with nothing said to be missing.

    PYTHONPATH=tests python experiments/intact_files.py

It uses libsndfile, PyAV, and those of the programs below that are installed. Debian has them in
sox, lame, twolame, shineenc, flac, opus-tools, vorbis-tools, speex, mkvtoolnix and
gstreamer1.0-plugins-good.
"""

import io
import itertools
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
import soxr  # type: ignore[import-untyped]
from encoders import Pipe, encoded, hear, muxed  # type: ignore[import-not-found]

import voxgauge

RATES_HZ = (8000, 16000, 22050, 44100, 48000)
LENGTHS_S = (0.3, 1.0, 2.77, 5.3)
MOST_PADDING_S = 0.35
GSTREAMER = "gst-launch-1.0 -q filesrc location=in.wav ! wavparse ! audioconvert ! audioresample ! "
# Each writes `out`. Those that end in `| cat` cannot go back to put sizes in their headers.
COMMANDS = [
    *(
        f"sox -V0 in.wav -t {kind} out"
        for kind in "aiff aifc au caf w64 sph voc flac ogg mp3".split()
    ),
    *(f"sox -V0 in.wav -t {kind} - trim 1s | cat >out" for kind in "wav aiff au flac sph".split()),
    *(f"sox -V0 in.wav -e {coding} -t wav out" for coding in ("ima-adpcm", "ms-adpcm", "a-law")),
    *(
        f"lame --quiet {options} in.wav out"
        for options in (
            "",
            "-V9",
            "-V0 -t",
            "-p",
            "-b 320",
            "--freeformat -b 100",
            "--tt x --pad-id3v2",
        )
    ),
    "twolame --quiet in.wav out",
    "shineenc -q -b 64 in.wav out",
    *(f"flac -s {options} in.wav -o out" for options in ("-0", "-8 --lax -b 1000", "--ogg")),
    *(
        f"opusenc --quiet {options} in.wav out"
        for options in ("", "--framesize 2.5", "--framesize 60 --max-delay 0")
    ),
    *(f"oggenc -Q -q {quality} in.wav -o out" for quality in (-1, 6)),
    *(f"speexenc --quiet {options} in.wav out" for options in ("", "--vbr --dtx", "--nframes 3")),
    *(
        f"{encode} && mkvmerge -q -o out in"
        for encode in (
            "oggenc -Q in.wav -o in",
            "opusenc --quiet in.wav in",
            "lame --quiet in.wav in",
            "flac -s in.wav -o in",
            "cp in.wav in",
        )
    ),
    *(
        f"{GSTREAMER}{chain} ! filesink location=out"
        for chain in (
            "vorbisenc ! oggmux",
            "vorbisenc ! webmmux",
            "opusenc ! oggmux",
            "opusenc ! webmmux streamable=true",
            "opusenc ! mp4mux",
            "speexenc ! oggmux",
            "flacenc",
            "flacenc ! oggmux",
            "lamemp3enc ! xingmux ! apev2mux",
            "lamemp3enc ! mp4mux fragment-duration=500",
            "alawenc ! matroskamux",
            "wavenc",
        )
    ),
]
FFMPEG_FORMS = [
    *itertools.product(["matroska", "mp4", "ogg"], ["libopus", "flac"]),
    *itertools.product(["matroska", "mp4", "adts"], ["aac"]),
    *itertools.product(["mp3", "wav", "matroska", "mp4", "asf"], ["libmp3lame"]),
    *itertools.product(["wav", "w64"], ["pcm_s24le", "adpcm_ms", "adpcm_ima_wav"]),
    *itertools.product(["aiff", "au", "caf", "mov"], ["pcm_s16be", "pcm_mulaw"]),
    *[
        ("ipod", "alac"),
        ("caf", "alac"),
        ("aiff", "adpcm_ima_qt"),
        ("asf", "wmav2"),
        ("flac", "flac"),
    ],
]
SNDFILE_KINDS = "WAV WAVEX RF64 W64 AIFF AU CAF NIST FLAC OGG MP3".split()


def run(command: str, samples: Any, rate: int) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(Path(folder, "in.wav"), samples, rate)
        subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
        return Path(folder, "out").read_bytes()


def encoders() -> Iterator[tuple[str, Callable[[Any, int], bytes]]]:
    for command in COMMANDS:
        yield command.removeprefix(GSTREAMER), partial(run, command)
    for kind, codec in FFMPEG_FORMS:
        yield f"FFmpeg {kind} {codec}", partial(muxed, kind=kind, codec=codec, bit_rate=48000)
    for kind in SNDFILE_KINDS:
        for subtype in soundfile.available_subtypes(kind):
            yield f"libsndfile {kind} {subtype}", partial(encoded, kind=kind, subtype=subtype)


def fault(source: Any, seconds: float) -> str | None:
    try:
        heard = hear(source)
    except voxgauge.Error as error:
        return f"refused: {error}"
    if heard.missing or heard.gaps or abs(heard.seconds - seconds) > MOST_PADDING_S:
        return f"wrong: {heard.seconds:.2f} s, {heard.gaps[:2]}, {heard.missing[:2]}"
    return None


def main() -> None:
    speech, speech_hz = soundfile.read("examples/synthetic_clean.flac", dtype="float32")
    random, counts = np.random.default_rng(0), Counter[str]()
    for (name, encode), rate in itertools.product(encoders(), RATES_HZ):
        seconds, channels = random.choice(LENGTHS_S), random.integers(1, 3)
        samples = soxr.resample(speech, speech_hz, rate)[rate // 2 :][: round(seconds * rate)]
        samples[len(samples) // 2 : len(samples) * 3 // 4] = 0
        try:
            data = encode(np.column_stack([samples] * channels), rate)
        except (
            subprocess.CalledProcessError,
            soundfile.LibsndfileError,
            av.FFmpegError,
            ValueError,
        ):
            continue  # It is not installed, or does not take this rate or so many channels.
        counts["files"] += 1
        for route, source in ("file", io.BytesIO(data)), ("pipe", Pipe(data, 8000)):
            if found := fault(source, seconds):
                counts[found.partition(":")[0]] += 1
                print(f"{name}, {rate} Hz, {channels} channels, {seconds} s, {route}: {found}")
    print(dict(counts))


if __name__ == "__main__":
    main()
