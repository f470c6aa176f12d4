"""The default configuration: a U-Net on raw maps, blended with a regression where the data is scarce."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...sim.data.maps import Maps, MapTrainingData, WindForecast
from ...sim.maps import as_complex
from .examples import Example, Examples
from .features import Features
from .hemispheres import Answer, over_both
from .networks import Design, Network, Tensor, trained_network
from .past import Past, past_of
from .regression import Regression, fit_regression
from .settings import Settings
from .stored import answered, check_shapes
from .training import Lesson, Regimen, train
from .variations import disguised, with_gaps

_PIECE, _BATCH, _WIDTH, _RATE, _TUNING_RATE = (48, 64), 3, 32, 3e-3, 1.2e-3

# It trains for so many passes over the data, within these numbers of steps.
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 30, 300, 5000

_HELD_OUT, _VALIDATIONS = 0.15, 20

# The network gets this much trust unseen, and validation in so many situations counts for as much.
_PRIOR_TRUST, _CONVINCING = 0.3, 5.0

# With fewer situations to train on, they are disguised.
_SCARCE = 30

# Of the likelihood that trains the spread, beside the squared error.
_SPREAD_WEIGHT = 0.03

# The network starts from a wind that relaxes to the last days' mean over so many seconds.
_RELAXATION = 86400.0

# A wind that is held for some time errs with about so many times the variance of a forecast that long.
_HELD = 2.5


class Default:
    def __init__(self, settings: Settings, interval: float, leads: Sequence[float]) -> None:
        self._settings, self._leads, self._features = settings, leads, Features.at_interval(interval)
        self._design = Design("default", settings.width or _WIDTH, self._features.channels, 3 * len(leads))
        self._relaxed = -np.expm1(-np.array(leads, np.float32) / _RELAXATION)[:, None, None]
        self.learned: dict[str, np.ndarray] = {}
        self.steps_back = self._features.lags[-1]

    def fit(self, data: MapTrainingData, start: "Default | None" = None) -> None:
        """Its network begins as that of `start`, which has the same interval and width."""
        everything, early, late = (
            Examples(data.records, self._features.lags, self._leads, share)
            for share in ((0, 1), (0, 1 - _HELD_OUT), (1 - _HELD_OUT, 1))
        )
        speeds = [np.abs(one.past.wind[0][one.past.known]) for one in early.spaced(50, _PIECE)]
        scale = max(math.sqrt(np.square(np.concatenate([[1.0], *speeds])).mean()), 1.0)
        scale = float(start.learned["scale"][0]) if start else scale
        self.learned = {"scale": np.array([scale], np.float32), **self._regression(early)}
        self.learned |= {"unit": np.maximum(self.learned["variance"], np.float32(0.01 * scale) ** 2)}
        self.learned |= {"weights": self._train(early, late, data, start)}
        self.learned |= self._blend(late) | self._regression(everything)

    def load(self, learned: Mapping[str, np.ndarray], folder: Path) -> None:
        leads, self.learned = (len(self._leads),), dict(learned)
        by_lead = dict.fromkeys(("variance", "unit", "trust", "spread"), leads)
        weights, coefficients = (np.size(learned.get("weights", ())),), (*leads, self._features.regressors)
        check_shapes(learned, folder, scale=(1,), weights=weights, coefficients=coefficients, **by_lead)

    def predict(self, maps: Maps) -> WindForecast:
        past = past_of(maps, self._features.lags)
        wind, variance = over_both(self._blended, past, maps.wraps)
        if (stale := past.known & ~past.fresh).any():
            variance = variance + stale * self._staleness(maps)
        return answered(past, wind, variance)

    def weights_for(self, leads: Sequence[float]) -> np.ndarray:
        """With the outputs of the nearest of its own leads. The head's kernel and bias come last."""
        design = self._design
        body, head = np.split(self.learned["weights"], [-(design.width + design.inputs + 1) * design.outputs])
        nearest = np.abs(np.subtract.outer(leads, self._leads)).argmin(axis=1)
        return np.append(body, head.reshape(-1, len(self._leads))[:, nearest])

    def _staleness(self, maps: Maps) -> np.ndarray:
        """The variance that a cell has gained since it was last seen."""
        age = maps.interval * np.isnan(as_complex(maps.wind))[::-1].argmin(axis=0)
        return _HELD * np.interp(age, [0, *self._leads], [0, *self.learned["variance"]]).astype(np.float32)

    def _blended(self, past: Past) -> Answer:
        (wind, variance), linear = self._by_each(past)
        trust, spread = (self.learned[name][:, None, None] for name in ("trust", "spread"))
        return linear + trust * (wind - linear), spread * variance

    def _by_each(self, past: Past) -> tuple[Answer, np.ndarray]:
        vectors = self._features.vectors(past)
        return self._by_network(past, vectors), self._by_regression(past, vectors)

    def _by_regression(self, past: Past, vectors: np.ndarray) -> np.ndarray:
        regression = Regression(*(self.learned[name] for name in Regression._fields))
        return regression.forecast(past, self._features.for_regression(past, vectors))

    def _by_network(self, past: Past, vectors: np.ndarray) -> Answer:
        network = trained_network(self._design, self.learned["weights"].tobytes())
        inputs, start = self._inputs(past, vectors)
        east, north, log_variance = np.split(network.run(inputs), 3)
        return start + self._unit() * (east + 1j * north), self._unit() ** 2 * np.exp(
            np.clip(log_variance, -8, 8)
        )

    def _inputs(self, past: Past, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network's inputs, and the forecast to which it adds."""
        inputs = self._features.for_network(past, vectors, float(self.learned["scale"][0]))
        return inputs, vectors[0] + self._relaxed * vectors[1]

    def _unit(self) -> np.ndarray:
        """The network's outputs are in units of the regression's error, so that all leads count alike."""
        return np.sqrt(self.learned["unit"])[:, None, None]

    def _regression(self, examples: Examples) -> dict[str, np.ndarray]:
        def regressors(past: Past) -> np.ndarray:
            return self._features.for_regression(past, self._features.vectors(past))

        return fit_regression(examples.spaced(400, _PIECE), regressors)._asdict()

    def _lesson(self, example: Example) -> Lesson:
        past, later, weights = example.northern()
        inputs, start = self._inputs(past, self._features.vectors(past))
        change = (later - start) / self._unit()
        # The first leads can be forecast best, and are steered on most.
        urgency = (self._leads[0] / np.array(self._leads, np.float32))[:, None, None] ** 0.5
        return inputs, np.concatenate([np.real(change), np.imag(change)]), weights * urgency

    def _train(
        self, early: Examples, late: Examples, data: MapTrainingData, start: "Default | None"
    ) -> np.ndarray:
        batch, rng = self._settings.batch or _BATCH, np.random.default_rng(data.seed)
        piece = min(math.prod(_PIECE), early.cells / len(early))
        passes = math.ceil(_PASSES * early.cells / (batch * piece))
        steps = self._settings.steps or min(max(passes, _FEWEST_STEPS), _MOST_STEPS)
        epoch = max(steps // _VALIDATIONS, 25)
        network = Network(self._design, data.seed)
        if start:
            network.assign(start.weights_for(self._leads))
        regimen = Regimen(
            _loss,
            self._settings.rate or (_TUNING_RATE if start else _RATE),
            batch,
            steps,
            epoch,
            orthogonal=True,
        )
        examples = (with_gaps(one, rng) for one in early.drawn(rng, _PIECE))
        if early.situations() < _SCARCE:
            examples = (disguised(one, float(self.learned["scale"][0]), rng) for one in examples)
        lessons = map(self._lesson, examples)
        validation = [self._lesson(one) for one in late.spaced(64, _PIECE)]
        return train(network, lessons, lambda: validation, regimen, data)

    def _blend(self, examples: Examples) -> dict[str, np.ndarray]:
        """On data that neither has seen: how far to go from the regression to the network, and its spread."""
        sums = np.zeros((4, len(self._leads)))
        for past, later, weights in map(Example.northern, examples.spaced(200, _PIECE)):
            (wind, variance), linear = self._by_each(past)
            apart, error = wind - linear, later - linear
            terms = np.array([abs(apart) ** 2, np.real(apart * error.conj()), abs(error) ** 2, 2 * variance])
            sums += (terms * weights).sum(axis=(2, 3))
        apart, shared, error, variance = sums + 1e-9
        evidence = (examples.situations() / _CONVINCING) ** 2
        trust = (np.clip(shared / apart, 0, 1) * evidence + _PRIOR_TRUST) / (evidence + 1)
        spread = (error - 2 * trust * shared + trust**2 * apart) / variance
        return {"trust": trust.astype(np.float32), "spread": spread.astype(np.float32)}


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    import tensorflow as tf

    (east, north, log_variance), (true_east, true_north) = tf.split(outputs, 3, -1), tf.split(targets, 2, -1)
    error = (tf.square(east - true_east) + tf.square(north - true_north)) / 2
    return error + _SPREAD_WEIGHT * (log_variance + tf.stop_gradient(error) * tf.exp(-log_variance))
