"""`voxgauge score` on a capture of many G.711 calls at once, start-up included."""

import numpy as np
import pytest
from meter import MOST_MB, cost
from packets import ALICE, BOB, EPOCH_S, Rtp, dialog, ethernet, g711, pcap, sdp, udp

from voxgauge.batch.cores import all_cores

YARDSTICK_S = 10
CALLS, SECONDS = 1000, 20
# A record's header, and the frame's headers up to the end of RTP's.
RECORD = np.dtype(
    [
        *[(name, "<u4") for name in ("seconds", "microseconds", "kept", "sent")],
        ("headers", "V44"),
        *[("sequence", ">u2"), ("timestamp", ">u4"), ("ssrc", ">u4"), ("payload", "u1", 160)],
    ]
)


def write_capture(path, speech, calls, seconds):
    """Both parties send all the time, and take turns to talk. One packet in a hundred is lost."""
    rng = np.random.default_rng(0)
    turn = np.concatenate([speech, rng.normal(0, 0.001, len(speech))])
    payloads = np.frombuffer(g711(turn), np.uint8).reshape(-1, 160)
    ends = [((ALICE, 10000 + 2 * n), (BOB, 20000 + 2 * n)) for n in range(calls)]
    frames = [
        ethernet(udp(*pair, bytes(Rtp(0, 0, 0, bytes(160)))))
        for a, b in ends
        for pair in ((a, b), (b, a))
    ]
    records, legs = np.zeros(len(frames), RECORD), np.arange(len(frames))
    records["headers"] = [np.void(frame[:44]) for frame in frames]
    records["kept"] = records["sent"] = len(frames[0])
    records["ssrc"] = legs + 1
    starts = legs // 2 + legs % 2 * (len(payloads) // 2)
    invitations = [dialog(sdp(a), sdp(b), call_id=f"call-{a[1]}") for a, b in ends]
    with path.open("wb") as file:
        file.write(pcap([message for messages in invitations for message in messages]))
        for n in range(50 * seconds):
            records["seconds"] = EPOCH_S + 1 + n // 50
            records["microseconds"] = n % 50 * 20000 + legs * 20000 // len(legs)
            records["sequence"], records["timestamp"] = n % 2**16, 160 * n
            records["payload"] = payloads[(starts + n) % len(payloads)]
            file.write(records[rng.random(len(legs)) > 0.01].tobytes())
    return path


@pytest.fixture(scope="module")
def capture(make_clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("capture") / "trunk.pcap"
    yield write_capture(path, make_clip(5, 8000), CALLS, SECONDS)
    path.unlink()


def test_a_thousand_overlapping_calls_on_one_core(capture, tmp_path, time_yardstick, note):
    before = time_yardstick()
    spent = cost("score", capture, "--jobs=1", "-o", tmp_path / "scores.csv")
    yardstick = YARDSTICK_S / min(before, time_yardstick())
    speed = CALLS * SECONDS / spent.cpu_s
    note(f"{speed / yardstick:5.2f} yardsticks: {speed:.0f} / {yardstick:.0f} x real time; {spent}")
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 1 + 2 * CALLS
    assert speed >= yardstick
    assert spent.peak_mb <= MOST_MB


def test_one_capture_uses_every_core(capture, tmp_path, note):
    spent = cost("score", capture, "-o", tmp_path / "scores.csv")
    note(f"{spent.cpu_s / spent.wall_s:.1f} of {all_cores()} cores busy; {spent}")
    assert spent.cpu_s / spent.wall_s >= 0.7 * min(all_cores(), 4)


def test_memory_does_not_follow_a_calls_length(make_clip, tmp_path, note):
    peaks_mb = []
    for seconds in 360, 3600:
        path = write_capture(tmp_path / "long.pcap", make_clip(5, 8000), 2, seconds)
        peaks_mb.append(cost("score", path, "--jobs=1", "-o", tmp_path / f"{seconds}.csv").peak_mb)
    note(f"two calls: {peaks_mb[0]:.0f} MB for 6 minutes, and {peaks_mb[1]:.0f} MB for an hour")
    assert peaks_mb[1] <= peaks_mb[0] + 20
