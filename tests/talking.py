"""Builds small telephone calls from the example's speech."""

import numpy as np

from voxgauge import dsp

RATE = 8000
LEVEL = 0.05  # -26 dBov


def gain(db):
    return 10 ** (db / 20)


def voice(speech, pace=1.0):
    """Almost 8 s of talk. Another pace makes another talker."""
    talk = dsp.resample(speech, round(16000 * pace), RATE)
    return talk * LEVEL / talk[np.abs(talk) > 1e-3].std()


def noise(size, db, seed=0):
    """At a level relative to the speech."""
    return LEVEL * gain(db) * np.random.default_rng(seed).standard_normal(size)


def laid_out(seconds, *placed):
    """Takes pairs of a start in seconds and a sound."""
    track = np.zeros(round(seconds * RATE))
    for start_s, sound in placed:
        place = track[round(start_s * RATE) :][: len(sound)]
        place += sound[: len(place)]
    return track


def on_lines(*tracks, floor_db=-38):
    return np.stack([t + noise(len(t), floor_db, seed) for seed, t in enumerate(tracks)], axis=1)


def delayed(track, delay_ms, loss_db):
    return np.pad(track, (delay_ms * RATE // 1000, 0))[: len(track)] * gain(-loss_db)


def crowd(speech, size, db):
    paces = np.linspace(0.8, 1.25, 10)
    babble = sum(np.roll(np.resize(voice(speech, p), size), int(77777 * p)) for p in paces)
    return babble * LEVEL * gain(db) / babble.std()


def spoken_packets(track, hangover_ms):
    """For each sample, whether a voice detector that hears this clean track would send it."""
    is_loud = track.reshape(-1, 160).std(axis=1) > LEVEL * gain(-25)
    return (np.convolve(is_loud, np.ones(1 + hangover_ms // 20))[: len(is_loud)] > 0).repeat(160)


def codes(result):
    return [(finding.code, finding.channel) for finding in result.findings]
