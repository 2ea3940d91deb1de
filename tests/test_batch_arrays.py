"""`score_many` on clips that are in memory."""

import json
import pickle

import numpy as np
import pandas
import pytest
import torch

import voxgauge

LENGTHS = [40000, 24000, 32000]


@pytest.fixture(scope="module")
def clips(speech, with_noise):
    return [with_noise(speech[8000 : 8000 + n], 40 - 15 * i) for i, n in enumerate(LENGTHS)]


@pytest.fixture(scope="module")
def expected(clips):
    return [voxgauge.score(clip, 16000).mos for clip in clips]


@pytest.fixture
def batch(clips):
    """The padding is loud, so that it would show."""
    return np.stack([np.pad(c, (0, max(LENGTHS) - len(c)), constant_values=0.5) for c in clips])


def scores(audio, **options):
    return [result.mos for result in voxgauge.score_many(audio, rate=16000, **options)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_list_and_a_padded_batch_score_as_each_clip_does_alone(clips, batch, expected, jobs):
    assert scores(clips, jobs=jobs) == scores(pandas.Series(clips), jobs=jobs) == expected
    for padded in batch, batch[:, None], batch[:, :, None], list(batch):
        assert scores(padded, lengths=LENGTHS, jobs=jobs) == expected


def test_tensors_may_need_gradients_or_be_bfloat16(batch, expected):
    tensor, lengths = torch.tensor(batch, requires_grad=True), torch.tensor(LENGTHS)
    assert scores(tensor, lengths=lengths) == expected
    assert scores(tensor.bfloat16(), lengths=lengths) == pytest.approx(expected, abs=0.2)


def test_a_generator_may_fill_one_buffer_again(batch, expected):
    def refill(buffer):
        for clip in batch:
            buffer[:] = clip
            yield buffer

    assert scores(refill(batch[0].copy()), lengths=LENGTHS, jobs=2) == expected


def test_a_bad_clip_gives_a_failure_that_reads_like_a_result(clips):
    good, bad, odd = voxgauge.score_many([clips[0], clips[0] * np.nan, [{}]], rate=16000)
    assert [r.file + r.status for r in (good, bad, odd)] == ["0ok", "1error", "2error"]
    assert [name for name in dir(good) if name[0] != "_" and not hasattr(bad, name)] == []
    assert json.loads(json.dumps(bad.to_dict(), allow_nan=False)).keys() == good.to_dict().keys()
    assert (bad.mos, bad.measures.snr_db, bad.findings) == (None, None, ())
    assert pickle.loads(pickle.dumps(bad)) == bad


@pytest.mark.parametrize(
    ("audio", "options", "words"),
    [
        (np.zeros(16000), {}, "for one recording use score"),
        (np.zeros((16000, 2)), {}, "for one recording use score"),
        (np.zeros((2, 16000)), {"lengths": [1.0, 0.5]}, "whole numbers"),
        (np.zeros((2, 16000)), {"lengths": [9]}, "2 clips, but 1 lengths"),
        (np.zeros((2, 16000)), {"lengths": [9, 16001]}, "only 16000 samples"),
        (np.zeros((2, 16000)), {"rate": None}, "sample rate"),
        ("call.raw", {}, "raw="),
        (np.array(["call.raw"]), {}, "raw="),
    ],
)
def test_what_is_no_batch_is_refused(audio, options, words):
    with pytest.raises(voxgauge.UsageError, match=words):
        list(voxgauge.score_many(audio, **{"rate": 16000} | options))
