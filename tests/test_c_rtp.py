"""RTP packets pushed through the C library."""

import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from packets import cut, g711, pcap, sent, stream

import voxgauge
from voxgauge.dsp import resample

PROGRAM = r"""
#include <stdio.h>
#include <voxgauge.h>
#define EXPECT(code, work) if ((work) != (code)) return printf("line %d\n", __LINE__), 1
int main(void) {
  static const unsigned char gsm[45] = {0x80, 3}, rtcp[28] = {0x80, 200};
  static const int rates_hz[] = {8000, 8000, 16000};
  unsigned char packet[2000];
  double head[2];
  voxgauge_model* model;
  voxgauge_call* call;
  voxgauge_options options = VOXGAUGE_OPTIONS(8000);
  voxgauge_result result = VOXGAUGE_RESULT;
  voxgauge_network network = VOXGAUGE_NETWORK;
  EXPECT(0, voxgauge_model_builtin(NULL, &model));
  EXPECT(0, voxgauge_call_create(model, &options, 3, rates_hz, &call));
  EXPECT(VOXGAUGE_ERROR_ARGUMENT, voxgauge_call_set_jitter_buffer(call, 0, 90, 40));
  EXPECT(0, voxgauge_call_set_jitter_buffer(call, 0, 40, 40));
  EXPECT(VOXGAUGE_ERROR_STATE, voxgauge_call_set_jitter_buffer(call, 0, 60, 60));
  EXPECT(VOXGAUGE_ERROR_ARGUMENT, voxgauge_call_push_rtp(call, 2, rtcp, sizeof rtcp, 0));
  EXPECT(VOXGAUGE_ERROR_ARGUMENT, voxgauge_call_push_rtp(call, 3, rtcp, sizeof rtcp, 0));
  EXPECT(VOXGAUGE_ERROR_ARGUMENT, voxgauge_call_push_rtp(call, 0, NULL, 12, 0));
  EXPECT(VOXGAUGE_ERROR_ARGUMENT, voxgauge_call_push_rtp(call, 0, rtcp, sizeof rtcp, 1.7e9));
  EXPECT(VOXGAUGE_ERROR_AUDIO, voxgauge_call_push_rtp(call, 0, gsm, sizeof gsm, 0));
  EXPECT(0, voxgauge_call_push_rtp(call, 0, rtcp, sizeof rtcp, 0));
  while (fread(head, sizeof head, 1, stdin) && fread(packet, head[1], 1, stdin)) {
    EXPECT(0, voxgauge_call_advance_rtp(call, 0, head[0]));
    EXPECT(0, voxgauge_call_advance_rtp(call, 1, head[0]));
    EXPECT(0, voxgauge_call_push_rtp(call, 0, packet, head[1], head[0]));
  }
  EXPECT(0, voxgauge_call_finish(call));
  EXPECT(VOXGAUGE_ERROR_STATE, voxgauge_call_push_rtp(call, 0, rtcp, sizeof rtcp, 0));
  EXPECT(0, voxgauge_call_result(call, 0, &result) || voxgauge_call_network(call, 0, &network));
  printf("%.9g %.9g %.9g %ld %ld %ld\n", result.mos, result.end_s, network.jitter_ms,
         (long)network.packets, (long)network.packets_lost, (long)network.packets_late);
  return voxgauge_call_destroy(call) || voxgauge_model_destroy(model);
}
"""


def test_pushed_packets_score_as_their_capture_does(speech, tmp_path):
    library, rng = Path(voxgauge.get_library()), np.random.default_rng(0)
    (tmp_path / "main.c").write_text(PROGRAM)
    paths = ["-I", voxgauge.get_include(), library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", *paths], cwd=tmp_path, check=True)

    first, *rest = stream(cut(g711(resample(speech, 16000, 8000)), 160), start_s=0)
    rest = [replace(p, time_s=round(p.time_s + rng.exponential(0.01), 3)) for p in rest]
    packets = [first, *sorted((p for p in rest if rng.random() > 0.05), key=lambda p: p.time_s)]
    records = (struct.pack("dd", p.time_s, len(bytes(p))) + bytes(p) for p in packets)
    run = subprocess.run([tmp_path / "a.out"], input=b"".join(records), capture_output=True)
    assert run.returncode == 0, run.stdout

    (tmp_path / "call.pcap").write_bytes(pcap(sent(packets)))
    result = voxgauge.score(tmp_path / "call.pcap", jitter_buffer="fixed:40")
    n = result.network
    expected = result.mos, result.duration_s, n.jitter_ms, n.packets, n.packets_lost, n.packets_late
    assert n.packets_lost > 10 > n.packets_late > 0
    assert list(map(float, run.stdout.split())) == pytest.approx(expected, abs=0.002)
