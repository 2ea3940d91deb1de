"""`voxgauge extract`"""

import numpy as np
import soundfile
from packets import A, B, cut, dialog, from_g711, g711, pcap, sdp, sent, shifted, stream

TONE = g711(0.2 * np.sin(np.arange(16000) * 0.2))
OUT = stream(cut(TONE, 160))


def saved(folder, traffic):
    (folder / "trace.pcap").write_bytes(pcap(traffic))
    return folder / "trace.pcap"


def test_each_call_is_written_with_the_caller_on_the_left(cli, tmp_path):
    other = sent(OUT, (A[0], 4002), (B[0], 5002))
    capture = saved(tmp_path, dialog() + sent(shifted(OUT, time_s=0.5)) + sent(OUT, B, A) + other)
    run = cli("extract", capture, "-o", tmp_path / "heard")
    names = ["trace-001-call-1.wav", "trace-002-rtp-1A2B3C4D-5002.wav"]
    assert run.stdout.split() == [str(tmp_path / "heard" / name) for name in names]
    both, rate_hz = soundfile.read(tmp_path / "heard" / names[0], dtype="float32")
    assert rate_hz == 8000
    assert np.array_equal(both[4000:, 0], from_g711(TONE))
    assert np.array_equal(both[:16000, 1], from_g711(TONE))
    assert soundfile.info(tmp_path / "heard" / names[1]).channels == 1


def test_legs_at_different_rates_are_written_at_the_higher(cli, tmp_path):
    wide = stream([bytes(640)] * 100, 320, type=96)
    capture = saved(tmp_path, sent(OUT) + sent(wide, B, A))
    run = cli("extract", capture, "-o", tmp_path, "--payload-type", "96=L16/16000")
    info = soundfile.info(run.stdout.strip())
    assert (info.samplerate, info.channels, info.frames) == (16000, 2, 32000)


def test_an_id_cannot_lead_out_of_the_folder_and_nothing_is_replaced_unasked(cli, tmp_path):
    capture = saved(tmp_path, dialog(call_id="../../x y") + sent(OUT))
    arguments = "extract", capture, "-o", tmp_path, "--call", "../../x y"
    assert cli(*arguments).stdout.strip() == str(tmp_path / "trace-001-_x_y.wav")
    assert "exists" in cli(*arguments).stderr
    assert cli(*arguments, "--overwrite").exit_code == 0
    assert "no call with the id z" in cli("extract", capture, "--call", "z").stderr


def test_an_encrypted_call_gets_a_message_and_no_file(cli, tmp_path):
    capture = saved(
        tmp_path, dialog(*(sdp(end, protocol="RTP/SAVP") for end in (A, B))) + sent(OUT)
    )
    run = cli("extract", capture, "-o", tmp_path)
    assert (run.exit_code, run.stdout) == (1, "")
    assert "encrypted" in run.stderr
    assert list(tmp_path.iterdir()) == [capture]
