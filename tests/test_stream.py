import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxgauge
from voxgauge import _core


@given(st.sampled_from([8000, 11025, 16000, 44101, 48000]), st.lists(st.floats(0, 1), max_size=12))
def test_any_chunking_gives_exactly_the_whole_result(speech, rate, cuts):
    signal = _core.resample(np.tile(speech, 3), 16000, rate)
    stream = voxgauge.Stream(rate)
    chunks = np.split(signal, sorted(int(cut * len(signal)) for cut in cuts))
    early = [window for chunk in chunks for window in stream.push(chunk)]
    result = stream.finish()
    assert result == voxgauge.score(signal, rate)
    assert tuple(early) == result.windows[:-1]


def test_single_samples_give_exactly_the_whole_result(speech):
    signal = _core.resample(speech[8000:24000], 16000, 22050)
    stream = voxgauge.Stream(22050)
    for sample in signal[:, None]:
        stream.push(sample)
    assert stream.finish() == voxgauge.score(signal, 22050)


@pytest.mark.parametrize(
    ("size", "edges"),
    [(128000, [0]), (191999, [0]), (192000, [0, 8]), (319999, [0, 8]), (320000, [0, 8, 16])],
)
def test_a_tail_under_four_seconds_joins_the_window_before(speech, size, edges):
    windows = voxgauge.score(np.resize(speech, size), 16000).windows
    assert [(w.start_s, w.end_s) for w in windows] == list(
        itertools.pairwise([*edges, size / 16000])
    )


@given(st.integers(0, 200000))
def test_windows_cover_every_sample(speech, size):
    result = voxgauge.score(np.resize(speech, size), 8000)
    assert sum(w.end_s - w.start_s for w in result.windows) == pytest.approx(size / 8000, abs=1e-9)
    assert result.duration_s == size / 8000


def test_windows_are_levelled_apart_and_pooled_by_speech_time(speech, with_noise):
    clean, brief = (np.resize(with_noise(speech, 50), 128000), np.pad(speech[:50000], (0, 78000)))
    brief, hiss = with_noise(brief, 10), np.random.default_rng(0).normal(0, 3e-5, 128000)
    result = voxgauge.score(np.concatenate([clean / 2, hiss, brief]), 16000, method="anique")
    first, silent, last = result.windows
    alone = [voxgauge.score(x, 16000, method="anique").mos for x in (clean, brief)]
    assert [first.mos, last.mos] == pytest.approx(alone, abs=0.02)
    assert (silent.status, silent.mos) == ("no_speech", None)
    assert first.speech_s > 1.5 * last.speech_s
    weights = [first.speech_s, last.speech_s]
    assert result.mos == pytest.approx(np.average([first.mos, last.mos], weights=weights))


def test_a_refused_chunk_leaves_the_stream_as_it_was(speech):
    stream = voxgauge.Stream(16000)
    with pytest.raises(voxgauge.AudioError, match="NaN"):
        stream.push(np.append(np.tile(speech, 2), np.nan))
    with pytest.raises(voxgauge.AudioError, match="one channel"):
        stream.push(np.zeros((100, 2)))
    stream.push(speech)
    assert stream.finish() == voxgauge.score(speech, 16000)


def test_a_finished_stream_takes_nothing_more(speech):
    stream = voxgauge.Stream(16000)
    stream.finish()
    for call in stream.finish, lambda: stream.push(speech):
        with pytest.raises(voxgauge.UsageError, match="finished"):
            call()
