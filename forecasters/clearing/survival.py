"""The default: the chance of clearing in each step ahead, given that it has not yet, for any visibility."""

from collections.abc import Mapping, Sequence

import lightgbm
import numpy as np

from ...sim.plugins import Readings, Trained
from . import features
from .features import HISTORY, Past
from .spells import HOUR, ClearingData, unsettled, waits

_STEPS = np.array([0, 1 / 6, 1 / 3, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 24]) * HOUR
_OVERS = (200.0, 350.0, 500.0, 750.0, 1100.0, 1500.0, 2000.0, 3000.0, 4500.0)
_LASTINGS = (0.0, 2 * HOUR, 3 * HOUR)


def _steps(interval: float) -> np.ndarray:
    return np.unique(np.round(_STEPS / interval)) * interval


def _table(past: Past, over: np.ndarray, lasting: float, interval: float) -> np.ndarray:
    fog = features.fog(past.read("visibility"), over, np.full(len(over), lasting), interval)
    now = np.stack([*features.weather(past, interval).values(), *fog.values()], axis=-1)
    later = np.stack(list(features.coming(past, _steps(interval)).values()), axis=-1)
    return np.concatenate([np.repeat(now[:, None], later.shape[1], 1), later], -1, dtype=np.float32)


def fit(data: ClearingData, trained: Trained) -> dict[str, np.ndarray]:
    rng, steps, tables, labels = np.random.default_rng(data.seed), _steps(trained.interval), [], []
    for number, series in enumerate(data.series):
        for over in _OVERS:
            for lasting in _LASTINGS:
                chosen = np.flatnonzero((unsettled(series, over, lasting) & data.allowed(number))[0])
                chosen = np.sort(rng.permutation(chosen)[: 1500 // len(data.series) + 1])
                followed = waits(series, over, lasting)
                for samples, readings in series.batches(chosen, HISTORY):
                    past = Past.of(readings, trained).take(np.arange(len(samples)) * len(series.sites))
                    seconds, censored = (array[:, None] for array in followed.at((0, samples)))
                    at_risk = np.where(censored, steps <= seconds, np.r_[-1, steps[:-1]] < seconds)
                    at_risk[:, 0] &= past.read("visibility")[:, -1] > over
                    table = _table(past, np.full(len(samples), over), lasting, trained.interval)
                    tables.append(table[at_risk])
                    labels.append((~censored & (seconds <= steps))[at_risk])
    settings = {"objective": "binary", "learning_rate": 0.1, "num_leaves": 24, "min_data_in_leaf": 100}
    settings |= {"feature_fraction": 0.3, "max_bin": 31, "extra_trees": True, "verbose": -1}
    trees = lightgbm.train(settings, lightgbm.Dataset(np.vstack(tables), np.concatenate(labels)), 120)
    return {"trees": np.frombuffer(trees.model_to_string().encode(), np.uint8)}


class Survival:
    def __init__(self, learned: Mapping[str, np.ndarray], trained: Trained, leads: Sequence[float]) -> None:
        self._trees = lightgbm.Booster(model_str=learned["trees"].tobytes().decode())
        self._trained, self._leads = trained, leads

    def chances(self, readings: Readings, over: np.ndarray, lasting: float) -> np.ndarray:
        past, interval = Past.of(readings, self._trained), self._trained.interval
        over, steps = np.repeat(over, len(readings.sites)), _steps(interval)
        visibility = past.read("visibility")
        recent = visibility[:, -max(int(np.ceil(lasting / interval)), 1) :]
        known = ~np.isnan(visibility[:, -1])
        rows = np.flatnonzero(known & (recent <= over[:, None]).any(axis=1))
        made = np.full((len(over), len(self._leads)), np.nan)
        if len(rows):
            table = _table(past.take(rows), over[rows], lasting, interval)
            hazards = np.reshape(self._trees.predict(table.reshape(-1, table.shape[-1])), table.shape[:2])
            hazards[:, 0] *= visibility[rows, -1] > over[rows]
            made[rows] = [np.interp(self._leads, steps, row) for row in 1 - np.cumprod(1 - hazards, axis=1)]
        return made.reshape(-1, len(readings.sites), len(self._leads))
