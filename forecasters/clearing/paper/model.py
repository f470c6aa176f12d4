"""One of the paper's methods: a classifier for each lead, and a regression of the time to clear."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ....sim.clock import INSTANT
from ....sim.errors import InputError
from ....sim.plugins import Readings, Trained
from ...models import spoken
from ...nowcast.network import moments, part_of
from ..data import ClearingData
from ..past import Past
from ..settings import Settings, lacking_for, step_of
from ..spells import MERGED
from .features import eleven
from .methods import METHODS, Job, Predictor

# With fewer of the rarer outcome there is nothing to fit, and a model is the mean.
_FEWEST = 3
_TIME, _ROWS_AT_A_TIME = "time", 2048


def _features(trained: Trained) -> list[str]:
    return [name for name, lacking in lacking_for(trained.variables).items() if not lacking]


def _scores(table: np.ndarray, scaling: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.nan_to_num((table - scaling["centres"]) / scaling["spreads"]).astype(np.float32)


def fit(
    data: ClearingData, trained: Trained, leads: Sequence[float], settings: Settings
) -> dict[str, np.ndarray]:
    step, names = step_of(trained.interval), _features(trained)
    table = np.concatenate(
        [
            eleven(Past.of(one.readings, one.chosen, trained, settings.history), names)
            for one in data.examples(0, settings.history, step)
        ]
    )
    centres, spreads = moments(table[:, -1])
    learned = {"centres": centres, "spreads": np.where(spreads > 1e-6, spreads, np.inf)}
    inputs = _scores(table, learned)
    for number, lead in enumerate([*leads, None]):
        part = f"within {spoken(lead)}" if lead else "time to clear"
        data.progress(number / (len(leads) + 1), part)
        lasting = (lead or MERGED) if data.lasting is None else data.lasting
        waits = [one.waits for one in data.examples(lasting, every=step)]
        targets = np.concatenate([one.within(lead) if lead else one.known for one in waits])
        rows = ~np.isnan(targets)
        if not rows.any():
            raise InputError(f"Gaps hide the end of all the fog in the training data, for the {part}.")
        targets, own = targets[rows], dict[str, np.ndarray]()
        centre, spread = (0.0, 1.0) if lead else (targets.mean(), targets.std())
        if np.count_nonzero(targets != np.median(targets)) < _FEWEST or len(targets) < 10:
            centre, spread = targets.mean(), 0.0
        else:
            task = bool(lead), settings, data.seed, not data.held_out, partial(data.log_epoch, part)
            own |= METHODS[settings.method].fit(Job(inputs[rows], (targets - centre) / spread, *task))
        own["scale"] = np.array([centre, spread])
        learned |= {f"{number if lead else _TIME}.{name}": array for name, array in own.items()}
    return learned | {"over": np.array(data.over)}


class Published:
    def __init__(
        self, learned: Mapping[str, np.ndarray], trained: Trained, leads: Sequence[float], settings: Settings
    ) -> None:
        """Raises KeyError or ValueError unless the arrays are such a model."""
        self.features, self._over = _features(trained), float(learned["over"])
        self._learned, self._trained, self._leads, self._settings = learned, trained, leads, settings
        if any(learned[name].shape != (len(self.features),) for name in ("centres", "spreads")):
            raise ValueError("its features are not those of its inputs")
        self._parts = {name: self._load(name) for name in (*map(str, range(len(leads))), _TIME)}

    def chances(
        self, readings: Readings, over: np.ndarray, lasting: float, shuffled: str | None = None
    ) -> np.ndarray:
        """Each lead has its own classifier. The one that is nearest to `lasting` bounds the others."""
        chances = self._run(list(self._parts)[:-1], readings, over, shuffled).clip(0, 1)
        own = int(np.abs(np.array(self._leads) - lasting).argmin())
        chances[..., own:] = np.maximum.accumulate(chances[..., own:], axis=-1)
        chances[..., own::-1] = np.minimum.accumulate(chances[..., own::-1], axis=-1)
        return chances

    def seconds(self, readings: Readings, over: np.ndarray) -> np.ndarray:
        return self._run([_TIME], readings, over)[..., 0].clip(0)

    def check_threshold(self, over: np.ndarray) -> None:
        if (other := over[np.abs(over - self._over) > 0.5]).size:
            raise InputError(
                f"This {self._settings.method} was trained for fog of {self._over:g} m, and not of "
                f"{other[0]:g} m. Train it with that --threshold."
            )

    def _run(
        self, parts: Sequence[str], readings: Readings, over: np.ndarray, shuffled: str | None = None
    ) -> np.ndarray:
        self.check_threshold(over)
        foggy = readings.latest("visibility") <= over[:, None]
        past = Past.of(readings, foggy, self._trained, self._settings.history)
        inputs = _scores(eleven(past, self.features), self._learned)
        if shuffled:
            column = inputs[..., self.features.index(shuffled)]
            column[:] = np.random.default_rng(0).permutation(column)
        made = np.full((*foggy.shape, len(parts)), np.nan, np.float32)
        batches = np.split(inputs, range(_ROWS_AT_A_TIME, len(inputs), _ROWS_AT_A_TIME))
        for number, name in enumerate(parts if len(inputs) else ()):
            made[foggy, number] = np.concatenate(list(map(self._parts[name], batches)))
        return made

    def _load(self, name: str) -> Predictor:
        arrays, (centre, spread) = part_of(self._learned, f"{name}."), self._learned[f"{name}.scale"]
        if not spread:
            return lambda inputs: np.full(len(inputs), centre)
        steps = int(self._settings.history / step_of(self._trained.interval) + INSTANT) + 1
        predict = METHODS[self._settings.method].load(arrays, (steps, len(self.features)), name != _TIME)
        return lambda inputs: centre + spread * predict(inputs)
