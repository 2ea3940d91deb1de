"""The monotonic third-order mapping from scores to ratings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray
from scipy import optimize

Array = NDArray[Any]

COEFFICIENTS = 4


def fit_monotone_cubic(scores: Array, ratings: Array) -> Callable[[Array], Array]:
    """The least-squares cubic that never falls over the range of the scores.

    A quadratic slope that is nowhere negative on [0, 1] is a non-negative sum of x(1 - x) and of
    squares (x - r)^2. So the fit is a non-negative least squares over those, and is monotonic
    everywhere, not just on a grid. Beyond the scores' range, the map goes on at its mean slope.
    """
    low, span = scores.min(), max(np.ptp(scores), 1e-12)
    x = (scores - low) / span
    slopes = [Polynomial([0, 1, -1]), *(Polynomial([-r, 1]) ** 2 for r in np.linspace(0, 1, 201))]
    rises = np.array([slope.integ().coef for slope in slopes])
    # Projecting on the three powers of x first keeps the problem small for any number of scores.
    powers = np.vander(x, COEFFICIENTS, increasing=True)
    q, r = np.linalg.qr(powers[:, 1:] - powers[:, 1:].mean(axis=0))
    weights = optimize.nnls(r @ rises[:, 1:].T, q.T @ (ratings - ratings.mean()), maxiter=10_000)[0]
    cubic = Polynomial(weights @ rises)
    offset, mean_slope = np.mean(ratings - cubic(x)), cubic(1) - cubic(0)

    def mapping(values: Array) -> Array:
        u = (values - low) / span
        inside = np.clip(u, 0, 1)
        return np.asarray(offset + cubic(inside) + mean_slope * (u - inside))

    return mapping
