"""A simulated call holds what its truth says that it does."""

import json

import numpy as np
import pytest
from scipy import signal

from voxgauge.training.simulator.calls.call import make_call

pytestmark = pytest.mark.usefixtures("codecs")


def call_with(sources, fault, number=0):
    return make_call(sources, 3, number, fault=fault, seconds=30)


def level_db(call, party, start_s, end_s):
    samples = call.samples[round(start_s * call.rate_hz) : round(end_s * call.rate_hz), party]
    return 10 * np.log10(samples.var() + 1e-12)


def test_a_number_always_gives_the_same_call(sources):
    first, again, other = (call_with(sources, None, number) for number in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert json.dumps(first.truth()) == json.dumps(again.truth()) != json.dumps(other.truth())


def test_each_party_speaks_at_its_level_when_the_script_says(sources):
    call = call_with(sources, "healthy")
    phrases = [s for s in call.segments if s.kind == "speech" and s.end_s - s.start_s > 1]
    assert {phrase.party for phrase in phrases} == {0, 1}
    for phrase in phrases:
        found_db = level_db(call, phrase.party, phrase.start_s, phrase.end_s)
        assert found_db == pytest.approx(call.plan.lines[phrase.party].level_dbov, abs=6)


def test_echo_comes_after_its_delay(sources):
    call = call_with(sources, "talker_echo")
    carrier, source = call.samples.T[call.plan.party], call.samples.T[1 - call.plan.party]
    lag = np.abs(signal.correlate(carrier, source)[len(source) - 1 :][: call.rate_hz]).argmax()
    assert 1000 * lag / call.rate_hz == pytest.approx(call.plan.echo.delay_ms, abs=10)


@pytest.mark.parametrize("fault", ["leg_lost", "outages", "mutes"])
def test_gaps_are_flat(sources, fault):
    call = call_with(sources, fault)
    assert call.fault_spans_s
    assert all(level_db(call, call.plan.party, *span) < -110 for span in call.fault_spans_s)


def test_a_din_is_over_the_talker_by_its_amount(sources):
    call = call_with(sources, "drowned")
    expected_db = call.plan.lines[call.plan.party].level_dbov + call.plan.amount
    found_db = level_db(call, call.plan.party, *call.fault_spans_s[0])
    assert found_db == pytest.approx(expected_db, abs=2)


def test_a_mistaken_rate_stretches_the_truth_too(sources):
    call = call_with(sources, "wrong_speed")
    assert call.rate_hz == call.plan.rate_hz * call.plan.amount
    assert call.fault_spans_s == [(0, call.truth()["seconds"])]
