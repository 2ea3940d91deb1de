"""For every reader, all of a file's audio is scored at its true time, or is said to be missing.

To run it wider, set VOXGAUGE_DAMAGE_TRIALS to the number of trials for each form.
"""

import os
import zlib
from contextlib import nullcontext

import numpy as np
import pytest
import soxr
from encoders import EVERY_FORM, ROUTES, hear, outage, source_of, without_extra
from scipy import signal

import voxgauge

TRIALS = int(os.environ.get("VOXGAUGE_DAMAGE_TRIALS", "4"))
SECONDS = 4
# Encoders add a delay and pad their last frame.
SLACK_S = 0.2


def lag_s(heard, start_s, expected):
    """How much later than `start_s` the expected samples are heard."""
    match = np.abs(signal.correlate(heard.samples, expected, "full"))[len(expected) - 1 :]
    first = max(round((start_s - 1.5) * heard.rate), 0)
    return (first + match[first : first + 3 * heard.rate].argmax()) / heard.rate - start_s


class Case:
    def __init__(self, name, speech, folder):
        self.form, self._path = EVERY_FORM[name], folder / name
        self.random = np.random.default_rng(zlib.crc32(name.encode()))
        # The noise lets any stretch be found again, even one in a pause.
        noisy = speech[: 16000 * SECONDS] + self.random.normal(0, 0.02, 16000 * SECONDS)
        self.samples = soxr.resample(noisy.astype(np.float32), 16000, self.form.rate)
        self.data = self.form.encode(self.samples, self.form.rate)
        self._intact = {}

    def choose_route(self):
        self.route = self.random.choice(ROUTES), self.form.needs_extra or self.random.random() < 0.5
        if self.route not in self._intact:
            self._intact[self.route] = self.hear(self.data)
        self.intact = self._intact[self.route]

    def hear(self, data):
        with nullcontext() if self.route[1] else without_extra():
            return hear(source_of(data, self._path, self.route[0]))

    def hear_or_refuse(self, data):
        """Returns None if the file is refused, or said to have audio missing."""
        try:
            heard = self.hear(data)
        except (voxgauge.AudioError, voxgauge.DependencyError):
            return None
        return None if heard.missing else heard

    def assert_in_time(self, heard, start_s, offset_s=0.0, within_s=0.01):
        expected = self.intact.samples[round(start_s * heard.rate) :][: heard.rate]
        assert abs(lag_s(heard, offset_s + start_s, expected)) <= within_s, self.route


def joined(case):
    count = case.random.integers(2, 4)
    heard = case.hear(case.data * count)
    assert not heard.missing, case.route
    assert heard.seconds == pytest.approx(count * case.intact.seconds, abs=0.01), case.route
    case.assert_in_time(heard, 2.5, (count - 1) * case.intact.seconds)


def gapped(case):
    """The gap begins in speech, since one in a pause may be the sender's own."""
    rate = case.form.rate
    levels = np.abs(case.samples[round(1.1 * rate) : round(1.8 * rate)])
    loud = np.flatnonzero(levels > 0.8 * levels.max())
    start_s, length_s = 1.15 + case.random.choice(loud) / rate, case.random.uniform(0.3, 1.2)
    edit = outage(start_s, start_s + length_s)
    heard = case.hear(case.form.encode(case.samples, case.form.rate, edit=edit))
    assert heard.missing, (case.route, start_s, length_s)
    assert heard.seconds == pytest.approx(case.intact.seconds, abs=0.03), case.route
    case.assert_in_time(heard, 3.2)


def truncated(case):
    size = case.random.integers(1, len(case.data))
    if heard := case.hear_or_refuse(case.data[:size]):
        share = 1 if case.form.states_length else size / len(case.data)
        assert heard.seconds > share * case.intact.seconds - (0.01 if share == 1 else 0.6), (
            case.route,
            size,
        )


def zeroed(case):
    """One or two files, since zeros over the header of a second must not hide it."""
    count, size = case.random.integers(1, 3), case.random.choice([64, 512, 2000])
    data = bytearray(case.data * count)
    near_join = count == 2 and case.random.random() < 0.3
    start = (
        len(case.data) - case.random.integers(size)
        if near_join
        else case.random.integers(len(data))
    )
    data[start : start + size] = bytes(len(data[start : start + size]))
    if heard := case.hear_or_refuse(bytes(data)):
        is_in_audio = start + size < len(data) or case.form.states_length
        if is_in_audio:
            assert heard.seconds > count * case.intact.seconds - case.form.slack_s, (
                case.route,
                count,
                start,
                size,
            )
        if count == 1:
            assert heard.seconds < case.intact.seconds + SLACK_S, (case.route, start, size)


@pytest.mark.parametrize("name", EVERY_FORM)
def test_no_audio_is_lost_without_a_word(name, speech, tmp_path, capfd):
    case = Case(name, speech, tmp_path)
    faults = [joined, truncated, zeroed, zeroed] + [gapped] * case.form.has_timestamps
    for trial in range(TRIALS + case.form.has_timestamps):
        case.choose_route()
        assert (case.intact.missing, case.intact.gaps) == ([], []), case.route
        assert SECONDS - 0.04 < case.intact.seconds < SECONDS + SLACK_S, case.route
        faults[trial % len(faults)](case)
    assert capfd.readouterr() == ("", "")
