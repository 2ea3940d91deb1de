"""Builds RTP streams, SIP calls and captures of them, with no code from the reader."""

import io
import ipaddress
import struct
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np
import soundfile

from voxgauge.audio import End, Gap
from voxgauge.capture import read_capture
from voxgauge.capture.options import CaptureOptions

EPOCH_S = 1_700_000_000
ALICE, BOB, RELAY = "10.0.0.1", "10.0.0.2", "10.0.0.9"
A, B = (ALICE, 4000), (BOB, 5000)
UDP, TCP = 17, 6


@dataclass(frozen=True)
class Rtp:
    time_s: float
    sequence: int
    timestamp: int
    payload: bytes
    type: int = 8
    ssrc: int = 0x1A2B3C4D
    marker: bool = False

    def __bytes__(self):
        numbers = self.sequence % 2**16, self.timestamp % 2**32, self.ssrc
        return struct.pack(">BBHII", 0x80, self.type | self.marker << 7, *numbers) + self.payload


def g711(samples, subtype="ALAW"):
    file = io.BytesIO()
    soundfile.write(file, samples, 8000, subtype, format="RAW")
    return file.getvalue()


def from_g711(data, subtype="ALAW"):
    form = {"samplerate": 8000, "channels": 1, "format": "RAW", "subtype": subtype}
    return soundfile.read(io.BytesIO(data), dtype="float32", **form)[0]


def cut(data, size):
    return [data[start : start + size] for start in range(0, len(data) - size + 1, size)]


def stream(payloads, ticks=160, packet_s=0.02, start_s=1.0, sequence=100, timestamp=5000, **more):
    """An empty payload is a frame that was not sent, as in a suppressed pause."""
    packets = []
    for n, payload in enumerate(payloads):
        if payload:
            numbers = sequence + len(packets), timestamp + n * ticks
            marker = n > 0 and not payloads[n - 1]
            packets.append(Rtp(start_s + n * packet_s, *numbers, payload, marker=marker, **more))
    return packets


def shifted(packets, **steps):
    return [replace(p, **{k: getattr(p, k) + step for k, step in steps.items()}) for p in packets]


def coded(codec, samples, rate_hz, kbps, dtx=False, lost=()):
    """A real encoder's frames, and what its own decoder makes of them when some are lost."""
    from voxgauge.training.simulator.codecs import CODECS, Job

    frame, frames = rate_hz * CODECS[codec].frame_ms // 1000, []
    pcm = (samples[: len(samples) // frame * frame] * 32768).astype(np.int16)

    def link(sent):
        frames.extend(sent)
        return [None if n in lost else packet for n, packet in enumerate(sent)]

    with ExitStack() as cleanup:
        decoded = CODECS[codec].run(Job(pcm, rate_hz, frame, kbps, dtx, link, cleanup))
    return frames, decoded / np.float32(32768)


def ip(source, destination, protocol, body, fragment=0):
    """`fragment` is IPv4's field of flags and offset."""
    ends = b"".join(ipaddress.ip_address(host).packed for host in (source, destination))
    if ":" in source:
        return struct.pack(">IHBB", 6 << 28, len(body), protocol, 64) + ends + body
    fields = 0x45, 0, 20 + len(body), 7, fragment, 64, protocol, 0
    return struct.pack(">BBHHHBBH", *fields) + ends + body


def udp(source, destination, payload):
    header = struct.pack(">HHHH", source[1], destination[1], 8 + len(payload), 0)
    return ip(source[0], destination[0], UDP, header + payload)


def tcp(source, destination, sequence, payload):
    fields = source[1], destination[1], sequence % 2**32, 0, 5 << 4, 0x18, 9999, 0, 0
    return ip(source[0], destination[0], TCP, struct.pack(">HHIIBBHHH", *fields) + payload)


def sent(packets, source=A, destination=B):
    """Traffic is a list of (time, IP packet)."""
    return [(packet.time_s, udp(source, destination, bytes(packet))) for packet in packets]


def sdp(end, formats="8 101", *attributes, protocol="RTP/AVP"):
    address = f"IN IP{6 if ':' in end[0] else 4} {end[0]}"
    lines = ["v=0", f"o=- 1 1 {address}", "s=-", f"c={address}", "t=0 0"]
    lines += [f"m=audio {end[1]} {protocol} {formats}", "a=rtpmap:101 telephone-event/8000"]
    return "".join(f"{line}\r\n" for line in [*lines, *(f"a={text}" for text in attributes)])


def sip(method, status=None, body="", call_id="call-1", in_dialog=False, from_callee=False):
    sides = ['"Alice" <sip:+15551230001@a.example>;tag=a', "<sip:+15551230002@b.example>"]
    sides[1] += ";tag=b" if status or in_dialog or from_callee or method != "INVITE" else ""
    lines = [
        f"SIP/2.0 {status} Reason" if status else f"{method} sip:bob@b.example SIP/2.0",
        "Via: SIP/2.0/UDP a.example;branch=z9hG4bK1",
        f"From: {sides[from_callee]}",
        f"To: {sides[not from_callee]}",
        f"Call-ID: {call_id}",
        f"CSeq: 1 {method}",
        *(["Content-Type: application/sdp"] if body else []),
        f"Content-Length: {len(body)}",
    ]
    return "\r\n".join([*lines, "", body]).encode()


def signal(time_s, source, destination, message):
    return time_s, udp((source, 5060), (destination, 5060), message)


def dialog(offer=None, answer=None, start_s=0.5, end_s=None, hosts=(ALICE, BOB), **more):
    there, back = hosts, hosts[::-1]
    traffic = [
        signal(start_s, *there, sip("INVITE", None, offer or sdp(A), **more)),
        signal(start_s + 0.1, *back, sip("INVITE", 200, answer or sdp(B), **more)),
    ]
    return traffic + ([signal(end_s, *there, sip("BYE", **more))] if end_s else [])


def ether_type(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


def ethernet(packet):
    return (bytes(12) + ether_type(packet) + packet).ljust(60, b"\0")


def in_time_order(traffic):
    return sorted(traffic, key=lambda entry: entry[0])


def pcap_header(link=1, order="<", magic=0xA1B2C3D4):
    return struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, 65535, link)


def pcap(traffic, link=1, frame=ethernet, order="<", nanoseconds=False, snap=None):
    per_s = 10**9 if nanoseconds else 10**6
    parts = [pcap_header(link, order, 0xA1B23C4D if nanoseconds else 0xA1B2C3D4)]
    for time_s, packet in in_time_order(traffic):
        whole, (seconds, ticks) = frame(packet), divmod(round(time_s * per_s), per_s)
        fields = EPOCH_S + seconds, ticks, len(whole[:snap]), len(whole)
        parts += struct.pack(order + "IIII", *fields), whole[:snap]
    return b"".join(parts)


def pcapng(traffic, order="<"):
    """Packets take turns on two interfaces, which differ in their link and their clock."""

    def block(kind, form, *fields, data=b""):
        body = struct.pack(order + form, *fields) + data + bytes(-len(data) % 4)
        size = struct.pack(order + "I", len(body) + 12)
        return struct.pack(order + "I", kind) + size + body + size

    parts = [
        block(0x0A0D0D0A, "IHHq", 0x1A2B3C4D, 1, 0, -1),
        block(1, "HHI", 1, 0, 0),
        block(4, "HH", 0, 0),  # Names of hosts.
        block(1, "HHI HHB3x HHq HH", 101, 0, 0, 9, 1, 9, 14, 8, EPOCH_S, 0, 0),
    ]
    for n, (time_s, packet) in enumerate(in_time_order(traffic)):
        data = packet if n % 2 else ethernet(packet)
        ticks = round(time_s * 1e9) if n % 2 else EPOCH_S * 10**6 + round(time_s * 1e6)
        fields = n % 2, *divmod(ticks, 2**32), len(data), len(data)
        parts.append(block(6, "IIIII", *fields, data=data))
    return b"".join(parts)


def play(capture, piece_bytes=1 << 18, **options):
    """Each call's recording, whose parties also have `sound` and `gaps` (start, length, lost)."""
    data = capture if isinstance(capture, bytes) else pcap(capture)
    pieces = (data[start : start + piece_bytes] for start in range(0, len(data), piece_bytes))
    recordings = []
    for recording, piece in read_capture(pieces, CaptureOptions.of(**options)):
        if recording not in recordings[-1:]:
            recordings.append(recording)
            for party in recording.parties:
                party.sound, party.gaps = np.zeros(0, np.float32), []
        if isinstance(piece, End):
            continue
        party = recording.parties[piece.party]
        samples = piece[1]
        if isinstance(piece, Gap):
            gap = len(party.sound) / party.rate_hz, piece.seconds, piece.lost
            party.gaps.append(tuple(round(value, 3) for value in gap))
            samples = np.zeros(round(piece.seconds * party.rate_hz), np.float32)
        party.sound = np.concatenate([party.sound, samples])
    return recordings


def hear(packets, *signalling, **options):
    """The one party of a capture of one stream."""
    (recording,) = play([*signalling, *sent(packets)], **options)
    (party,) = recording.parties
    return party
