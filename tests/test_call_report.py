import re
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import packets
import pytest
import soundfile
from bulk import faulty_call
from pages import reporter

import voxgauge
from voxgauge import Cause, Event, Window
from voxgauge.report.history import MAX_LISTED, MAX_MARKS, MAX_SEGMENTS, History
from voxgauge.report.level import LevelTrace
from voxgauge.report.spectrogram import Spectrogram


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return reporter(cli)


def test_a_call_shows_each_party_with_its_score_causes_events_and_flags(report, speech, with_noise):
    call = faulty_call(speech, with_noise)
    soundfile.write("call.wav", np.c_[call, 0 * call], 16000)
    page, result = report("call.wav", "--srmr"), voxgauge.score("call.wav")
    top, chart = page.text.split("The call over time")
    assert re.search(r"Findings one-way audio .* channel 1 is never heard .* Channel 0", top)
    assert f"{result.mos:.2f} MOS 90% interval {result.interval[0]:.1f} to" in top
    start_s, end_s = result.worst.start_s, result.worst.end_s
    assert f"Main cause background noise Worst stretch 0:{start_s:02.0f} to 0:{end_s:02.0f}" in top
    assert "Channel 1 No score: silence or an idle line" in top
    assert re.search(r"mute 0:0(8.9|9.0)\d 0:09.[23]\d \d+ ms", chart)
    assert re.search(r"SNR \d+ dB .* SRMR \d", chart)
    assert "audio/" not in page.source
    heights = [(window.mos - 1) * 25 for window in result.windows[1:]]
    assert np.ravel(page.styles("score")) == pytest.approx(heights, abs=0.01)
    assert len(page.styles("interval")) == 3
    assert page.styles("worst") == [
        pytest.approx([start_s / 0.32, (end_s - start_s) / 0.32], abs=0.01)
    ]
    assert pytest.approx([100 * 9 / 32, 100 * 0.3 / 32], abs=0.07) in page.styles("event")
    spoken, silent = page.pictures()
    row, column = np.unravel_index(spoken[:, :350].argmax(), (256, 350))
    assert (256 - row) * 31.25 == pytest.approx(425, abs=40)
    assert 1 <= column / 1400 * 32 <= 3
    assert np.ptp(silent) == 0


@pytest.mark.parametrize(
    ("seconds", "method", "words"),
    [(0, "neural", "No score"), (0.01, "neural", "No score"), (3, "p563", "none named")],
)
def test_the_shortest_clips_get_a_page(report, speech, seconds, method, words):
    soundfile.write("clip.wav", speech[: int(seconds * 16000)], 16000)
    page = report("clip.wav", "--method", method)
    assert (words in page.text, len(page.pictures())) == (True, 1)


def test_a_long_call_gets_a_close_up_of_its_worst_stretch(report, speech, with_noise):
    call = np.r_[np.zeros(16000 * 96), faulty_call(speech, with_noise)]
    soundfile.write("call.wav", call, 16000)
    page = report("call.wav")
    whole, close = page.pictures()
    assert re.search(r"close up .* 1:54 1:55 .* 1:59", page.text)
    assert np.median(close) > np.median(whole) + 40


def test_a_spectrogram_does_not_depend_on_the_blocks_that_it_is_fed(speech):
    whole, pieces = Spectrogram(16000, 1, 6), Spectrogram(16000, 1, 6)
    whole.push(speech)
    for block in np.array_split(speech, 700):
        pieces.push(block)
    assert np.abs(whole.finish().astype(int) - pieces.finish()).max() <= 1


def test_the_history_of_a_day_stays_small_and_loses_no_fault():
    history, count, held = History(), 10_800, []
    tracemalloc.start()
    for n in range(count):
        mos, end_s = (1.0, 8 * n + 6) if n == 7777 else (4.0, 8 * n + 1.1)
        causes, events = (Cause("noise", 1, 0.5),), (Event("mute", 8 * n + 1, end_s),)
        history.add([Window(8 * n, 8 * n + 8, "ok", mos, 5, (1, 5), causes, events * (n % 7 == 0))])
        if n in (count // 10, count - 1):
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    segments, lane = history.segments, history.lanes["mute"]
    assert held[1] < 1.5 * held[0]
    assert (len(segments) <= MAX_SEGMENTS, len(lane.marks) <= MAX_MARKS) == (True, True)
    assert [segment.start_s for segment in segments[1:]] == [
        segment.end_s for segment in segments[:-1]
    ]
    (worst,) = (segment for segment in segments if segment.lowest == 1)
    assert worst.start_s <= 8 * 7777 < worst.end_s
    assert worst.mean("mos") == pytest.approx(4 - 3 / history.windows_per_segment)
    assert worst.losses == {"noise": 0.5}
    assert lane.events == sum(mark.events for mark in lane.marks) == len(range(0, count, 7))
    assert len(history.listed) == MAX_LISTED
    assert Event("mute", 8 * 7777 + 1, 8 * 7777 + 6) in history.listed


def test_the_level_trace_is_the_power_of_each_column_in_any_blocks(speech):
    trace, samples = LevelTrace(16000, 7), speech[:112000]
    for block in np.array_split(samples, 333):
        trace.push(block)
    power = np.mean(samples.reshape(-1, 320).astype(float) ** 2, axis=1)
    assert trace.finish() == pytest.approx(10 * np.log10(np.maximum(power, 1e-8)))


@pytest.fixture
def one_way(report, speech, with_noise):
    call = (faulty_call(speech, with_noise).clip(-1, 0.99) * 32768).astype(np.int16)
    soundfile.write("call.wav", np.c_[call, 0 * call], 16000)
    return call, report("call.wav", "--audio")


def test_excerpts_are_the_calls_own_samples(one_way):
    call, page = one_way
    (both, rate), (worst, _) = page.sounds()
    result = voxgauge.score("call.wav")
    fullest = max(result.windows, key=lambda window: window.speech_s)
    start = round(rate * min(fullest.start_s, 22))  # It ends with the call at the latest.
    assert np.array_equal(both, np.c_[call, 0 * call][start : start + 160000])
    assert np.array_equal(worst, call[round(rate * result.worst.start_s) :][: 8 * rate])


def test_a_browser_plays_the_excerpts_and_fetches_nothing(one_way):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    play = """async audio => {
        await audio.play();
        while (audio.currentTime < 0.1) await new Promise(done => setTimeout(done, 20));
        return audio.duration;
    }"""
    address, fetched, complaints = Path("page.html").resolve().as_uri(), [], []
    with sync_api.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        tab.on("request", lambda request: fetched.append(request.url))
        tab.on("console", lambda message: complaints.append(message.text))
        tab.goto(address)
        assert [audio.evaluate(play) for audio in tab.locator("audio").all()] == [10, 8]
        for width in 1200, 390:
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        boxes = [plot.bounding_box() for plot in tab.locator(".call .plot").all()]
    assert len({(box["x"], box["width"]) for box in boxes}) == 1
    assert ([url for url in fetched if not url.startswith("data:")], complaints) == ([address], [])


def test_legs_of_different_rates_and_lengths_share_the_time_axis(report, speech):
    soundfile.write("a-in.wav", np.tile(speech[:120000], 2), 16000)
    soundfile.write("a-out.wav", np.zeros(8000), 8000)
    page = report("a-in.wav", "a-out.wav", "--audio")
    assert "15.0 s · 2 channels · 16 and 8 kHz" in page.text
    assert [picture.shape for picture in page.pictures()] == [(256, 1400), (128, 1400)]
    assert page.sounds()[0][0].shape == (160000, 2)


def test_a_capture_lists_its_calls_and_draws_loss_where_it_happened(cli, report, speech):
    voice = packets.g711(voxgauge.dsp.resample(speech[:96000], 16000, 8000))
    whole = packets.stream(packets.cut(voice, 160))
    lossy = [p for n, p in enumerate(whole) if not (150 <= n < 200 and n % 2)]
    traffic = packets.sent(whole) + packets.sent(lossy, ("10.0.1.1", 4002), ("10.0.1.2", 5002))
    Path("trace.pcap").write_bytes(packets.pcap(traffic))
    page = report("trace.pcap")
    assert ("2 calls" in page.text, page.links()) == (True, ["#call-1", "#call-0"])
    assert {"call-0", "call-1"} <= {element.get("id") for element in page.elements}
    titles = [element.get("title", "") for element in page.elements]
    assert [t for t in titles if "lost" in t] == ["0:03 to 0:04: 50.0% lost, 0.0% late"]
    assert len(page.styles("jitter")) == 12
    assert re.search(r"Lost or late Jitter .* 8.3% 0.0 ms .* 0.0% 0.0 ms", page.text)
    assert len(report("trace.pcap", "--calls=1").pictures()) == 1
    call_id = re.search(r"Call 2 call (.+?) ·", page.text)[1]
    assert "lost 25 (8.3%)" in report("trace.pcap", "--call", call_id).text
    assert "has no call 'x'" in cli("report", "trace.pcap", "--call=x").stderr


def test_the_terminal_tells_findings_before_scores(cli, one_way):
    lines = cli("score", "call.wav").stdout.splitlines()
    assert re.match(r"  one_way +one-way audio: .* \(.*0:\d\d to 0:\d\d\)", lines[1])
