"""The figures in docs/accuracy.md, on fewer clips and so with some slack."""

from collections import Counter

import diagnosis
import numpy as np
import pytest
import telephone_faults
from unseen import Unseen, score

from voxgauge.audio import find_audio
from voxgauge.training.simulator.transmission import Transmission


@pytest.fixture(scope="module")
def unseen(data):
    return Unseen(data, clips=10)


def test_the_first_cause_is_the_fault(unseen):
    counts = diagnosis.first_causes(unseen)
    assert len({truth for truth, _ in counts}) == 5
    assert np.mean([truth == found for truth, found in counts.elements()]) >= 0.9


@pytest.mark.parametrize("after", [[], diagnosis.G711])
def test_mutes_are_found(unseen, after):
    assert np.mean(diagnosis.mutes_found(unseen, after)) >= 0.9


def test_clean_speech_has_under_one_event_in_five_minutes(data):
    kinds, minutes = diagnosis.false_events(data / "rated" / "tcd_voip" / "ref")
    assert kinds.total() < minutes / 5


def test_concealed_loss_is_timed(unseen):
    hits = Counter()
    for call in unseen.calls([Transmission("opus", 24, loss=0.08, burst=3)]):
        for event in score(call).events:
            frames = slice(round(100 * event.start_s), round(100 * event.end_s))
            if event.kind == "concealed_loss":
                hits[call.marks["erased"][frames].any()] += 1
    assert hits[True] >= max(20, 9 * hits[False])


def test_speech_is_not_refused(unseen):
    assert np.mean(np.concatenate(list(diagnosis.speech_refused(unseen).values()))) <= 0.005


def test_holding_a_call_does_not_move_its_score(unseen, data):
    music = list(find_audio(data / "noise" / "music_opsound"))
    assert np.mean(np.abs(diagnosis.shifts_from_holding(Unseen(data, 4), music))) < 0.1


def test_codec_chains_follow_the_listeners_of_sup23(data):
    theirs, ours = np.array(list(telephone_faults.replay_sup23(Unseen(data, 4)).values())).T
    assert np.corrcoef(theirs, ours)[0, 1] >= 0.95
    assert np.sqrt(np.mean((theirs - ours) ** 2)) <= 0.25


def test_g729_falls_with_loss_overload_and_tandems(data):
    ladders = telephone_faults.ladders(Unseen(data, 6), "G.729")
    assert (np.diff(ladders["random loss"]) < 0).all()
    assert (np.diff(ladders["tandem"]) < 0).all()
    assert (np.diff(ladders["overload"]) < 0).all()
    assert ladders["random loss"][3] <= ladders["random loss"][0] - 0.4
