"""The default model: the chance of clearing in each step ahead if it has not yet, for any visibility."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from ...sim.plugins import Readings, Trained
from ..nowcast.network import Ensemble
from . import features
from .forest import Forest
from .past import Past
from .settings import HISTORY, READ, step_of
from .spells import readings_in

_ROWS_AT_A_TIME = 512


class Survival:
    def __init__(self, learned: Mapping[str, np.ndarray], trained: Trained, leads: Sequence[float]) -> None:
        """Raises KeyError or ValueError unless the arrays are such a model."""
        self._trained, self._step = trained, step_of(trained.interval)
        self._steps = steps = features.steps_ahead(self._step)
        blank = np.ones((len(READ), 1, round(HISTORY / self._step) + 1), np.float32)
        width = self._table(Past(blank, np.zeros(1), np.ones((1, 3))), np.ones(1), 0).shape[-1]
        self._networks = Ensemble(learned, width, 1)
        self._trees = Forest(learned, self._networks.inputs)
        # The hazard is even within a step, and that of the last goes on.
        self._late = np.clip(steps.searchsorted(leads), 1, len(steps) - 1)
        self._shares = (np.array(leads) - steps[self._late - 1]) / np.diff(steps)[self._late - 1]

    def chances(self, readings: Readings, over: np.ndarray, lasting: float) -> np.ndarray:
        known = readings.has(["visibility"])
        past, over = Past.of(readings, known, self._trained, HISTORY), over[np.nonzero(known)[0]]
        stayed = features.clear_readings(past.read("visibility"), over)
        needed = min(readings_in(lasting, self._step), past.values.shape[-1])
        waiting, own = np.flatnonzero(stayed < needed), np.ones((len(over), len(self._late)))
        for first in range(0, len(waiting), _ROWS_AT_A_TIME):
            rows = waiting[first : first + _ROWS_AT_A_TIME]
            hazards = self._hazards(self._table(past.take(rows), over[rows], lasting))
            hazards[stayed[rows] == 0, 0] = 0
            lasts = np.cumprod(1 - hazards, axis=1)[:, self._late - 1]
            own[rows] = 1 - lasts * (1 - hazards[:, self._late]) ** self._shares
        chances = np.full((*known.shape, len(self._late)), np.nan)
        chances[known] = np.maximum.accumulate(own, axis=1)
        return chances

    def _table(self, past: Past, over: np.ndarray, lasting: float) -> np.ndarray:
        """By row, step ahead and feature."""
        fog = features.fog(past.read("visibility"), over, lasting, self._step)
        now = np.hstack([features.weather(past, self._step), fog])[:, None].repeat(len(self._steps), axis=1)
        return np.concatenate([now, features.coming(past, self._steps)], axis=-1)

    def _hazards(self, table: np.ndarray) -> np.ndarray:
        starts = np.arange(0, table.size, table.shape[-1])
        logits = self._trees.total(self._networks.scaling.apply(table, starts))[: len(starts)]
        for part, outputs in self._networks.outputs(table, starts):
            logits[part] += outputs[: len(logits[part]), 0]
        return expit(logits).reshape(table.shape[:2])
