"""A GP that judges every dialogue, and asks for a rating only when unsure (Su et al. 2016)."""

from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gpdial.policy.gp.classification import Classifier
from gpdial.policy.gp.regression import Floats
from gpdial.support.archive import read_about, read_arrays, reporting_damage, write_archive
from gpdial.support.formats import REWARD_MODEL

from .signs import NAMES, Trail, is_booked, signs

SHIPPED = Path(__file__).with_name("prior.npz")
DEVIATION = 0.45  # of each weight, about what simulation has made it
SURE = 0.85  # of success or of failure; Su et al.'s final threshold
ASKED_ANYWAY = 0.05  # so that the raters' honesty and the success rate stay measurable
BOOKED = 0.97  # the least chance that a dialogue with a booking succeeded

# The ways in which people may be rating: the chance of a no to a success, that of a yes to a
# failure, and how likely each way is at first. The last three tell nothing, or the opposite.
_FALSE_NO, _FALSE_YES, _AT_FIRST = np.array(
    [
        (0.02, 0.02, 0.55), (0.1, 0.1, 0.2), (0.2, 0.2, 0.1), (0.3, 0.3, 0.04), (0.5, 0.5, 0.02),
        (0.98, 0.02, 0.04), (0.02, 0.98, 0.03), (0.98, 0.98, 0.02),
    ]
).T  # fmt: skip
_CHANGE = 0.01  # the chance that the way changes between one rating and the next
_LEAST_SLOPE = 0.2  # or a thousand ratings that each say next to nothing would add up


class Verdict(NamedTuple):
    success: float  # a probability
    deviation: float  # what ratings of such dialogues could still change of it


class RewardModel:
    """It starts from simulated dialogues. Ratings teach it as far as they have proved true."""

    def __init__(self, classifier: Classifier | None = None) -> None:
        self.classifier = classifier or Classifier(_shipped_mean(), flat_prior().covariance)
        self.ratings = 0
        self._ways: Floats = _AT_FIRST

    @property
    def noise(self) -> tuple[float, float]:
        """The chances of a false no and of a false yes, as ratings now stand."""
        return float(self._ways @ _FALSE_NO), float(self._ways @ _FALSE_YES)

    def verdict(self, trail: Trail, rating: bool | None = None) -> Verdict:
        chance, deviation = self._predict(trail)
        if rating is not None:  # Bayes' rule
            floor, slope = _informative(self._ways)
            if_success, if_failure = (x if rating else 1 - x for x in (floor + slope, floor))
            chance *= if_success / (chance * if_success + (1 - chance) * if_failure)
        return Verdict(chance, deviation)

    def is_unsure(self, trail: Trail) -> bool:
        return 1 - SURE < self._predict(trail)[0] < SURE

    def learn(self, trail: Trail, rating: bool) -> None:
        """Which way people are rating is a hidden Markov chain, filtered beside the weights."""
        chance = self._predict(trail)[0]
        yes = chance * (1 - _FALSE_NO) + (1 - chance) * _FALSE_YES
        ways = self._ways * (yes if rating else 1 - yes)
        if not is_booked(trail):  # those say how true ratings are, and leave nothing to learn
            self.classifier.observe(signs(trail), rating, *_informative(self._ways))
        self._ways = (1 - _CHANGE) * ways / ways.sum() + _CHANGE * _AT_FIRST
        self.ratings += 1

    def save(self, path: str | Path) -> None:
        arrays = {"names": np.array(NAMES), "ways": self._ways, **vars(self.classifier)}
        write_archive(Path(path), REWARD_MODEL, {"ratings": self.ratings}, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A sign that the file lacks has no weight yet."""
        about, arrays = read_about(Path(path), REWARD_MODEL), read_arrays(Path(path))
        model = cls(flat_prior())
        with reporting_damage(Path(path)):
            places = [NAMES.index(name) for name in arrays["names"].tolist()]
            model.classifier.mean[places] = arrays["mean"]
            model.classifier.covariance[np.ix_(places, places)] = arrays["covariance"]
            model.ratings, model._ways = about["ratings"], arrays["ways"]
        return model

    def _predict(self, trail: Trail) -> tuple[float, float]:
        chance, deviation = self.classifier.predict(signs(trail))
        return (max(chance, BOOKED), 0.0) if is_booked(trail) else (chance, deviation)


def flat_prior() -> Classifier:
    return Classifier(np.zeros(len(NAMES)), DEVIATION**2 * np.eye(len(NAMES)))


def _informative(ways: Floats) -> tuple[float, float]:
    """p(yes) = floor + slope p(success). Raters who lie are ignored, and not read backwards."""
    floor = float(ways @ _FALSE_YES)
    slope = 1 - float(ways @ _FALSE_NO) - floor
    return floor, slope if slope > _LEAST_SLOPE else 0.0


@cache
def _shipped_mean() -> Floats:
    return RewardModel.load(SHIPPED).classifier.mean
