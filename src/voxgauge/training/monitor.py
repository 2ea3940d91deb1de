"""Watches how well a model in training agrees with listeners."""

from collections.abc import Mapping, Sequence

from voxgauge.errors import Error
from voxgauge.evaluation.ratings import Rating
from voxgauge.evaluation.report import Sample, predict
from voxgauge.evaluation.statistics import pearson
from voxgauge.model import Model


def describe_agreement(model: bytes, tests: Mapping[str, Sequence[Rating]]) -> list[str]:
    """A phrase for each listening test, with the correlation per file.

    A test that cannot be scored gives the reason instead: it is not worth losing a training for.
    """
    phrases = []
    for name, ratings in tests.items():
        try:
            files = Sample.of(ratings, [predict(ratings, Model(model))]).files(0)
            r = pearson(files.scores, files.ratings)
            phrases.append(f"{name} r {'undefined' if r is None else format(r, '.3f')}")
        except Error as error:
            phrases.append(str(error))
    return phrases
