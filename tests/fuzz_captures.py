"""Atheris's target for the Python that reads a capture. scripts/fuzz runs it.

With `--seeds FOLDER`, it writes short captures for this target and the core's to start from.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["voxgauge.capture"]):
    from voxgauge.capture.calls import find_calls

from packets import (
    ALICE,
    BOB,
    RELAY,
    A,
    B,
    dialog,
    ethernet,
    ip,
    pcap,
    pcapng,
    sdp,
    sent,
    stream,
    udp,
)
from test_capture_reading import fragments, segments

from voxgauge.errors import AudioError

PAYLOADS = {
    "AMR/8000": b"\xf0\x44" + bytes(5),
    "AMR-WB/16000": b"\xf4\xc0" + bytes(5),
    "G729/8000": bytes(range(12)),
    "G723/8000": b"\2abc",
    "opus/48000/2": b"\x08abc",
    "L16/16000/2": bytes(range(8)),
}
PCAP_HEADER_BYTES, PCAPNG_HEADER_BYTES = 24, 108


def write_seeds(folder):
    plain = stream([bytes(range(40))] * 14 + [b""] * 3 + [bytes(40)] * 3, 40, 0.005)
    mixed = [replace(p, type=[8, 0, 13, 9, 101, 8][n % 6]) for n, p in enumerate(plain)]
    media = sent(plain[:11] + plain[13:])
    traffics = [
        dialog(end_s=2) + media + sent(mixed, B, A),
        segments(dialog(), 200) + media,
        fragments(dialog()) + media,
        sent(mixed, ("::1", 4000), ("::2", 5000)),
        [(t, ip(ALICE, BOB, 47, b"\x10\0\x88\xbe" + bytes(12) + ethernet(p))) for t, p in media],
        [
            (t, udp(A, (RELAY, 2152), b"\x34\xff" + bytes(9) + b"\x85\1\0\0\0" + p))
            for t, p in media
        ],
        *(
            dialog(sdp(A, "96", f"rtpmap:96 {name}", f"candidate:1 1 UDP 9 {ALICE} 4 typ host"))
            + sent(stream([payload] * 12, type=96))
            for name, payload in PAYLOADS.items()
        ),
    ]
    for number, traffic in enumerate(traffics):
        seeds = {
            "python/pcap": pcap(traffic),
            "python/pcapng": pcapng(traffic),
            "core/pcap": b"\0" + pcap(traffic)[PCAP_HEADER_BYTES:],
            "core/pcapng": b"\x08" + pcapng(traffic)[PCAPNG_HEADER_BYTES:],
        }
        for name, data in seeds.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}-{number}").write_bytes(data)


def read(data):
    with suppress(AudioError):
        for call in find_calls([data[:999], data[999:]]):
            assert call.id.isprintable()
            for _ in call.pieces():
                pass


if __name__ == "__main__":
    if sys.argv[1] == "--seeds":
        write_seeds(Path(sys.argv[2]))
    else:
        atheris.Setup(sys.argv, read)
        atheris.Fuzz()
