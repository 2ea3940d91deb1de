"""Makes calls between two baresip softphones on loopback, through a relay that harms the packets.

For each call it writes NAME.pcap, with the SIP on both sides of the relay and the RTP as the relay
passed it on, and NAME.wav, which is what the callee played. experiments/captures.py compares them.
It needs Debian's baresip-core.
"""

import heapq
import os
import random
import re
import select
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import click
import dpkt
import numpy as np
import soundfile

from voxgauge.audio import read_mono
from voxgauge.dsp import resample

HOST = "127.0.0.1"
SECONDS = 14
TICK_S = 0.002


class Call(NamedTuple):
    codec: str
    rate_hz: int = 8000
    loss: float = 0
    burst: float = 1
    jitter_ms: float = 0
    """The mean of an exponential delay."""
    packet_ms: int = 20
    snr_db: float = 60
    account: str = ""

    @property
    def channels(self) -> int:
        return 2 if "opus" in self.codec else 1


CALLS = {
    "pcmu_clean": Call("PCMU"),
    "pcmu_30ms_loss8": Call("PCMU", loss=0.08, packet_ms=30),
    "pcma_noisy": Call("PCMA", snr_db=10),
    "pcma_jitter30": Call("PCMA", jitter_ms=30),
    "g726_loss2": Call("G726-32", loss=0.02),
    "g722_clean": Call("G722/16000", 16000),
    "amr_wb_burst6": Call("AMR-WB/16000", 16000, loss=0.06, burst=3),
    "opus_loss20": Call("opus/48000/2", 48000, loss=0.2),
    "pcmu_srtp": Call("PCMU", account=";mediaenc=srtp"),
}


def _socket(stack: ExitStack) -> socket.socket:
    bound = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    bound.bind((HOST, 0))
    return bound


def _free_port() -> int:
    with ExitStack() as stack:
        return int(_socket(stack).getsockname()[1])


class Loudspeaker:
    """Takes a phone's samples as fast as a sound card would, from ALSA's `file` device."""

    def __init__(self, call: Call, stack: ExitStack) -> None:
        self._own, self.phones_end = map(stack.enter_context, socket.socketpair())
        self.phones_end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)
        self._own.setblocking(False)
        self._call, self._data = call, bytearray()
        self._start_s: float | None = None

    def play(self) -> None:
        seconds = time.time() - (self._start_s or time.time() - TICK_S)
        due_bytes = int(seconds * self._call.rate_hz) * 2 * self._call.channels
        with suppress(BlockingIOError):
            self._data += self._own.recv(max(due_bytes - len(self._data), 0))
            self._start_s = self._start_s or time.time()

    def save(self, path: Path) -> None:
        samples = np.frombuffer(self._data, np.int16)[:: self._call.channels]
        soundfile.write(path, np.trim_zeros(samples), self._call.rate_hz)


class Relay:
    """A SIP proxy that puts itself in the path of the media, which it passes on both ways."""

    def __init__(self, call: Call, phones: list[int], writer: Any, stack: ExitStack) -> None:
        self._call, self._phones, self._writer = call, phones, writer
        self.sip = _socket(stack)
        self._media = [_socket(stack), _socket(stack)]  # Each faces one phone.
        self._media_ports = [0, 0]
        self._queue: list[tuple[float, int, bytes]] = []
        self._random, self._is_losing = random.Random(1), [False, False]

    def _record(self, source: int, destination: int, data: bytes) -> None:
        datagram = dpkt.udp.UDP(sport=source, dport=destination, ulen=8 + len(data), data=data)
        address = socket.inet_aton(HOST)
        packet = dpkt.ip.IP(src=address, dst=address, p=dpkt.ip.IP_PROTO_UDP, data=datagram)
        self._writer.writepkt(bytes(dpkt.ethernet.Ethernet(data=packet)), time.time())

    def _send(self, through: socket.socket, port: int, data: bytes) -> None:
        self._record(through.getsockname()[1], port, data)
        through.sendto(data, (HOST, port))

    def _signal(self) -> None:
        data, (_, port) = self.sip.recvfrom(65536)
        side, own_port = self._phones.index(port), self.sip.getsockname()[1]
        self._record(port, own_port, data)
        if stated := re.search(rb"m=audio (\d+)", data):
            self._media_ports[side] = int(stated[1])
            data = data.replace(stated[0], b"m=audio %d" % self._media[1 - side].getsockname()[1])
            length = len(data.partition(b"\r\n\r\n")[2])
            data = re.sub(rb"Content-Length: \d+", b"Content-Length: %d" % length, data)
        # Each phone then sends its responses here.
        via = own_port if side == 0 else self._phones[0]
        data = re.sub(rb"(Via: SIP/2.0/UDP [\d.]+:)\d+", rb"\g<1>%d" % via, data)
        self._send(self.sip, self._phones[1 - side], re.sub(rb"Route: .*\r\n", b"", data))

    def _impair(self, side: int) -> None:
        call, data = self._call, self._media[side].recv(65536)
        ending = 1 / call.burst if call.burst > 1 else 1 - call.loss
        chance = 1 - ending if self._is_losing[side] else call.loss * ending / (1 - call.loss)
        self._is_losing[side] = self._random.random() < chance
        if not self._is_losing[side]:
            delay_s = self._random.expovariate(1) * call.jitter_ms / 1000
            heapq.heappush(self._queue, (time.time() + delay_s, 1 - side, data))

    def run(self, seconds: float, loudspeakers: list[Loudspeaker]) -> None:
        end_s = time.time() + seconds
        while (now_s := time.time()) < end_s:
            while self._queue and self._queue[0][0] <= now_s:
                _, side, data = heapq.heappop(self._queue)
                if self._media_ports[side]:
                    self._send(self._media[side], self._media_ports[side], data)
            for loudspeaker in loudspeakers:
                loudspeaker.play()
            for ready in select.select([self.sip, *self._media], [], [], TICK_S)[0]:
                self._signal() if ready is self.sip else self._impair(self._media.index(ready))


def _configure(folder: Path, port: int, proxy_port: int, call: Call, speech: Path) -> None:
    folder.mkdir()
    samples, rate_hz = read_mono(speech)
    samples = np.resize(resample(samples, rate_hz, call.rate_hz), (SECONDS + 9) * call.rate_hz)
    samples += np.random.default_rng(port).normal(
        0, samples.std() * 10 ** (-call.snr_db / 20), len(samples)
    )
    soundfile.write(folder / "in.wav", np.tile(samples[:, None], call.channels), call.rate_hz)
    modules = "g711 g722 g726 amr opus plc aufile alsa srtp".split()
    settings = [
        f"sip_listen {HOST}:{port}",
        f"net_interface {HOST}",
        f"dns_server {HOST}:{proxy_port}",  # No name is used, so it is never asked.
        f"audio_source aufile,{folder}/in.wav",
        "audio_player alsa,loudspeaker",
        "jitter_buffer_delay 5-10",
        "module_path /usr/lib/baresip/modules",
        *(f"module {name}.so" for name in modules),
        "module_app account.so",
        "module_app menu.so",
    ]
    (folder / "config").write_text("\n".join(settings) + "\n")
    (folder / "accounts").write_text(
        f"<sip:{folder.name}@{HOST}:{port}>;regint=0;answermode=auto;ptime={call.packet_ms};"
        f'audio_codecs={call.codec};outbound="sip:{HOST}:{proxy_port}"{call.account}\n'
    )


def make_call(call: Call, speech: tuple[Path, Path], output: Path) -> None:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ports = [_free_port(), _free_port()]
        writer = dpkt.pcap.Writer(stack.enter_context(output.with_suffix(".pcap").open("wb")))
        relay = Relay(call, ports, writer, stack)
        for name, port, voice in zip("ab", ports, speech, strict=True):
            _configure(home / name, port, relay.sip.getsockname()[1], call, voice)
        log = stack.enter_context(output.with_suffix(".log").open("wb"))
        loudspeakers = []
        for name, *more in ["b"], ["a", "-e", f"/dial sip:b@{HOST}:{ports[1]}"]:
            loudspeakers.append(Loudspeaker(call, stack))
            descriptor = loudspeakers[-1].phones_end.fileno()
            (home / name / "alsa.conf").write_text(
                f"pcm.loudspeaker {{ type file; file {descriptor}; slave.pcm {{ type null }} }}\n"
            )
            phone = subprocess.Popen(
                ["baresip", "-4", "-f", str(home / name), "-t", str(SECONDS + 1), *more],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[descriptor],
                env=os.environ | {"ALSA_CONFIG_PATH": str(home / name / "alsa.conf")},
            )
            stack.callback(phone.wait)
            stack.callback(phone.kill)
            relay.run(0.7, loudspeakers)
        relay.run(SECONDS + 1, loudspeakers)
        loudspeakers[0].save(output.with_suffix(".wav"))


@click.command(help=__doc__)
@click.argument("speech", nargs=2, type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(CALLS)), multiple=True)
def main(speech: tuple[Path, Path], output: Path, only: tuple[str, ...]) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for name in only or CALLS:
        make_call(CALLS[name], speech, output / name)


if __name__ == "__main__":
    main()
