"""The paper's network and the six that it is compared with, trained as the paper does."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...sim.data.maps import MapRecord, Maps, MapTrainingData, WindForecast
from ...sim.maps import as_components
from .components import Basis, fit_basis
from .examples import Example, Examples, window
from .lags import choose_lags
from .networks import Design, Network, Tensor, trained_network
from .past import Past, past_of
from .settings import Settings
from .stored import answered, check_shapes
from .training import Lesson, Regimen, train

_COMPONENTS, _RATE, _BATCH, _PATIENCE, _HUBER = 25, 1e-4, 200, 12, 1.0

# The paper's year of hourly maps gives an epoch about so many steps. A shorter record gets smaller batches.
_STEPS_AN_EPOCH = 44

# What the paper leaves open.
_WIDTH, _EPOCHS, _HELD_OUT, _PASSES = 16, 100, 0.2, 8

_WHOLE, _LARGEST = (1 << 20, 1 << 20), 256

# On a grid that it was not trained on, its components come from so many of the latest maps.
_MAPS_FOR_A_BASIS = 120


class Published:
    def __init__(self, settings: Settings, interval: float, leads: Sequence[float]) -> None:
        self._settings, self._leads = settings, leads
        own = _COMPONENTS if settings.config == "published" else 0
        self._components = own if settings.components is None else settings.components
        self.learned: dict[str, np.ndarray] = {}

    @property
    def steps_back(self) -> int:
        return _MAPS_FOR_A_BASIS if self._components else self._lags[-1]

    @property
    def _lags(self) -> range:
        return range(int(self.learned["lags"][0]))

    @property
    def _design(self) -> Design:
        config, width = self._settings.config, self._settings.width or _WIDTH
        return Design(config, width, 2 * len(self._lags), 2 * len(self._leads))

    def fit(self, data: MapTrainingData) -> None:
        self.learned = {"lags": np.array([self._settings.lags or choose_lags(data.records)])}
        early, late = (
            Examples(data.records, self._lags, self._leads, share)
            for share in ((0, 1 - _HELD_OUT), (1 - _HELD_OUT, 1))
        )
        winds = np.concatenate([one.past.wind[0][one.past.known] for one in early.spaced(50, (64, 64))])
        self.learned |= {
            "mean": np.array([winds.mean()], np.complex64),
            "scale": np.array([max(winds.std(), 0.1) / 2**0.5], np.float32),
        }
        for grid in {_name_of(record) for record in data.records} if self._components else ():
            maps = _filled_maps([record for record in data.records if _name_of(record) == grid])
            self.learned |= {
                f"{grid}.{part}": array for part, array in fit_basis(maps, self._components)._asdict().items()
            }

        rng = np.random.default_rng(data.seed)
        batch = self._settings.batch or min(math.ceil(len(early) / _STEPS_AN_EPOCH), _BATCH)
        epoch = math.ceil(len(early) / batch)
        steps = self._settings.steps or _EPOCHS * epoch
        regimen = Regimen(_huber, self._settings.rate or _RATE, batch, steps, epoch, _PATIENCE)

        def validation() -> Iterator[Lesson]:
            same = np.random.default_rng(0)
            return (self._lesson(one, same) for one in late.spaced(_BATCH, _WHOLE))

        lessons = (self._lesson(one, rng) for one in early.drawn(rng, _WHOLE))
        self.learned |= {
            "weights": train(Network(self._design, data.seed), lessons, validation, regimen, data)
        }

    def load(self, learned: Mapping[str, np.ndarray], folder: Path) -> None:
        self.learned, weights = dict(learned), (np.size(learned.get("weights", ())),)
        check_shapes(learned, folder, lags=(1,), mean=(1,), scale=(1,), weights=weights)

    def predict(self, maps: Maps) -> WindForecast:
        """With dropout, it is the mean and the spread of several passes."""
        past, basis = past_of(maps, self._lags), self._basis(maps)
        if self._components and not basis:
            there = np.flatnonzero(~np.isnan(maps.wind[::-1]).all(axis=(1, 2, 3)))
            basis = fit_basis(past_of(maps, there.tolist()).wind, self._components)
        network = trained_network(self._design, self.learned["weights"].tobytes())
        inputs = self._standard(basis.rebuilt(past.wind) if basis else past.wind)
        outputs = np.array(
            [network.run(inputs, seed) for seed in range(_PASSES if network.has_dropout else 1)]
        )
        passes = (outputs[:, ::2] + 1j * outputs[:, 1::2])[:, ::-1] * self.learned["scale"] + self.learned[
            "mean"
        ]
        return answered(
            past, passes.mean(axis=0), passes.var(axis=0, ddof=1) / 2 if len(passes) > 1 else None
        )

    def _basis(self, grid: Maps | Past) -> Basis | None:
        parts = [self.learned.get(f"{_name_of(grid)}.{part}") for part in Basis._fields]
        return None if parts[0] is None or parts[1] is None else Basis(parts[0], parts[1])

    def _standard(self, wind: np.ndarray) -> np.ndarray:
        """Standard scores, east and north for each map, in reverse: past maps go in oldest first."""
        scores = as_components((wind[::-1] - self.learned["mean"]) / self.learned["scale"])
        return np.moveaxis(scores, -1, 1).reshape(-1, *wind.shape[1:])

    def _lesson(self, example: Example, rng: np.random.Generator) -> Lesson:
        if basis := self._basis(example.past):
            example = example._replace(past=example.past._replace(wind=basis.rebuilt(example.past.wind)))
        rows, columns = (window(int(rng.integers(size)), _LARGEST, size) for size in example.past.known.shape)
        past, later, weights = example.part(rows, columns)
        return self._standard(past.wind), self._standard(later), weights[::-1].repeat(2, axis=0)


def _name_of(grid: MapRecord | Maps | Past) -> str:
    return f"{len(grid.lat)}x{len(grid.lon)} from {grid.lat[0]:.3f},{grid.lon[0] % 360:.3f}"


def _filled_maps(records: Sequence[MapRecord]) -> Iterator[np.ndarray]:
    for record in records:
        for step in np.flatnonzero(record.present).tolist():
            yield past_of(record.maps(step, 0), [0]).wind[0]


def _huber(outputs: Tensor, targets: Tensor) -> Tensor:
    import tensorflow as tf

    error = tf.abs(outputs - targets)
    within = tf.minimum(error, _HUBER)
    return within * (error - within / 2)
