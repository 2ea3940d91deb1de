import numpy as np
import pytest
from markov_oracle import in_hmmlearn, random_hmm

from voxgauge.training.hmm.markov import VARIANCE_FLOOR, Hmm
from voxgauge.training.hmm.refinement import refine
from voxgauge.training.hmm.trainer import class_of

both_kinds = pytest.mark.parametrize("full", [False, True])


def draw(model, count, length):
    return [in_hmmlearn(model).sample(length, random_state=seed)[0] for seed in range(count)]


@both_kinds
@pytest.mark.parametrize(
    ("states", "components", "dimensions"), [(16, 16, 29), (19, 3, 5), (1, 1, 2)]
)
def test_log_likelihoods_match_hmmlearn(full, states, components, dimensions):
    model = random_hmm(states, components, dimensions, full)
    for frames in draw(model, 1, 200)[0], np.random.default_rng(0).normal(0, 3, (200, dimensions)):
        assert model.native().log_likelihood(frames) == pytest.approx(
            in_hmmlearn(model).score(frames), rel=1e-4
        )


@both_kinds
def test_em_never_lowers_the_likelihood(full):
    sequences = draw(random_hmm(4, 2, 3, full), 6, 150)
    model, history = Hmm.from_clusters(sequences, 5, 3, full, 0), []
    for _ in range(25):
        counts = model.expect(sequences)
        history.append(counts.log_likelihood)
        model = model.maximise(counts)
    assert np.diff(history).min() > 0


@both_kinds
def test_em_recovers_a_known_model(full):
    truth = random_hmm(3, 2, 4, full, spread=1.5)
    truth.means[:] += 12 * np.eye(3, 4)
    sequences = draw(truth, 10, 600)
    fitted = Hmm.from_clusters(sequences, 3, 2, full, 0).refit(sequences, 40)
    order = np.argsort(fitted.means.mean(axis=0).argmax(axis=1))
    np.testing.assert_allclose(
        fitted.transitions[np.ix_(order, order)], truth.transitions, atol=0.03
    )
    for state, match in enumerate(order):
        pairing = [
            np.linalg.norm(fitted.means[:, match] - mean, axis=1).argmin()
            for mean in truth.means[:, state]
        ]
        for name, tolerance in ("weights", 0.06), ("means", 0.15), ("covariances", 0.2):
            np.testing.assert_allclose(
                getattr(fitted, name)[pairing, match],
                getattr(truth, name)[:, state],
                atol=tolerance,
            )


@both_kinds
def test_more_components_than_distinct_frames_stay_sound(full):
    sequences = [np.tile([[0.0, 1], [2, 1], [2, 1]], (4, 1))]
    model = Hmm.from_clusters(sequences, 4, 16, full, 0).refit(sequences, 5)
    variances = np.linalg.eigvalsh(model.covariances) if full else model.covariances
    assert variances.min() == pytest.approx(VARIANCE_FLOOR)
    assert np.isfinite(model.native().log_likelihood([[9, -9]]))


@both_kinds
def test_a_strong_prior_holds_a_model_where_it_is(full):
    model = random_hmm(3, 2, 4, full)
    held = model.refit(
        draw(random_hmm(3, 2, 4, full, seed=1), 1, 50), 1, prior=model.as_counts(1e7)
    )
    np.testing.assert_allclose(held.emissions(), model.emissions(), atol=1e-3)


@both_kinds
def test_refinement_tells_classes_apart_that_start_alike(full):
    start = random_hmm(2, 2, 3, full)
    sequences = draw(start, 32, 60)
    mos = np.tile([2.0, 4.0], 16)
    sequences = [s + 0.4 * (m - 3) for s, m in zip(sequences, mos, strict=True)]
    bad, good = (
        m.native() for m in refine([start, start], np.zeros(2), mos[:2], 1, sequences, mos, 40, 0)
    )
    assert [good.log_likelihood(s) > bad.log_likelihood(s) for s in sequences] == list(mos > 3)


def test_the_classes_are_the_papers():
    assert class_of(np.array([1, 1.24, 1.25, 2.74, 2.75, 4.74, 4.75, 5])).tolist() == [
        0,
        0,
        1,
        3,
        4,
        7,
        8,
        8,
    ]
