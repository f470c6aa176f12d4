"""Calling a forecaster and checking what it returns, in a simulation and in a backtest alike."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from ..clock import INSTANT
from ..errors import RunError
from ..jit import Table, kernel
from ..lanes import unsigned
from ..plugins import BatchForecaster, ClearingForecaster, Forecaster, Readings, training_of
from ..variables import VARIABLES

EXPECTED, AROUND = "expected_visibility", "visibility_around"

_NOT_FINITE = "it returned NaN or infinity. To issue no forecast, return None."

# Says in an error which world it came from: the first of so many.
Blame = Callable[[int, int], AbstractContextManager[None]]


class Answers(NamedTuple):
    """By world, and NaN where there is no forecast."""

    values: np.ndarray  # then by variable, site, lead and quantile
    expected: np.ndarray  # by site and lead; with no leads unless it is scored
    around: np.ndarray  # by row, column, lead and quantile

    @classmethod
    def blank(cls, forecaster: Forecaster, worlds: int, sites: int, scored: bool) -> "Answers":
        leads, grid = len(forecaster.leads), forecaster.around
        shapes = (
            (len(forecaster.gives), sites, leads, len(forecaster.quantiles) or 1),
            (sites, leads * scored),
            (grid.size, grid.size, len(grid.leads), len(grid.quantiles) or 1) if grid else (0, 0, 0, 1),
        )
        return cls(*(np.full((worlds, *shape), np.nan, np.float32) for shape in shapes))


@kernel
def _tidy(rows: Table) -> None:
    """An extrapolation easily overshoots: nothing can be negative, and quantiles cannot cross."""
    for row in rows:
        in_order = not row[0] < 0.0
        for place in range(1, len(row)):
            in_order &= not row[unsigned(place)] < row[unsigned(place - 1)]
        for place in range(0 if in_order else len(row)):
            value = 0.0 if row[place] < 0.0 else row[place]
            while place and row[place - 1] > value:
                row[place] = row[place - 1]
                place -= 1
            row[place] = value


def thinned_for(forecaster: Forecaster, readings: Readings) -> Readings:
    """At the interval that it was trained on."""
    if forecaster.history and (trained := training_of(forecaster)):
        return readings.every(trained.interval, int(forecaster.history / trained.interval + INSTANT) + 1)
    return readings


def ask_clearing(
    forecaster: ClearingForecaster, readings: Readings, over: np.ndarray, lasting: float
) -> np.ndarray:
    """Its chances for a batch of readings, by world, site and lead."""
    chances = np.asarray(forecaster.predict(thinned_for(forecaster, readings), over, lasting), float)
    if chances.shape != (shape := (*readings.intervals.shape, len(forecaster.leads))):
        raise RunError(f"its chances have the shape {chances.shape}, not {shape} (worlds, sites, leads).")
    if (np.abs(chances - 0.5) > 0.5 + 1e-6).any():
        raise RunError("a chance must be from 0 to 1, or NaN for no forecast.")
    return np.maximum.accumulate(chances.clip(0, 1), axis=-1)


def ask(
    example: Forecaster,
    instance: Callable[[int], Forecaster],
    readings: Readings,
    blame: Blame,
    *,
    scored: bool = False,
) -> Answers:
    """The forecasts for a batch of readings. A forecaster with state has an `instance` for each world."""
    readings = thinned_for(example, readings)
    usable = readings.has(example.needs)
    answers = Answers.blank(example, len(usable), len(readings.sites), scored)
    if isinstance(example, BatchForecaster):
        with blame(0, len(usable)):
            answer = example.predict(readings)
            _copy(example, answer, answers.values.swapaxes(0, 1), answers.expected, answers.around)
        if answer is not None and (wrong := _is_wrong(example, answers, usable)).any():
            with blame(int(wrong.argmax()), 1):
                raise RunError(_NOT_FINITE)
    else:
        for world in np.flatnonzero(usable.any(axis=1)).tolist():
            sites = usable[world]
            own = answers.values[world][:, sites], answers.expected[world, sites], answers.around[world]
            with blame(world, 1):
                answer = instance(world).predict(readings.of_world(world, sites))
                _copy(example, answer, *own)
                if answer is not None and _is_wrong(example, Answers(*(a[None] for a in own)), np.True_)[0]:
                    raise RunError(_NOT_FINITE)
            answers.values[world][:, sites], answers.expected[world, sites] = own[:2]
    for number, name in enumerate(example.gives):
        if VARIABLES[name].is_bearing:
            answers.values[:, number] %= 360
    for array in (answers.values, answers.around):
        _tidy(array.reshape(-1, array.shape[-1]))
    return answers


def _is_wrong(forecaster: Forecaster, answers: Answers, usable: Any) -> np.ndarray:
    """By world: whether it holds infinity, or NaN for a site that it had to serve."""
    worlds = len(answers.values)
    infinite = np.any([np.isinf(array).reshape(worlds, -1).any(axis=1) for array in answers], axis=0)
    if forecaster.abstains or not (missing := np.isnan(answers.values)).any():
        return infinite
    return infinite | (missing.any(axis=(1, 3, 4)) & usable).any(axis=1)


def _copy(
    forecaster: Forecaster, answer: Any, values: np.ndarray, expected: np.ndarray, around: np.ndarray
) -> None:
    """Copy what `predict` returned, if anything. The first axis of `values` is the variables."""
    if answer is None:
        return
    keys = [*forecaster.gives, *[AROUND] * bool(forecaster.around)]
    if not isinstance(answer, Mapping) or not answer.keys() >= set(keys):
        raise RunError(f"predict must return a dict with the keys {', '.join(keys)}.")
    for variable, target in zip(forecaster.gives, values, strict=True):
        _fill(target, variable, answer, ("sites", "leads"), bool(len(forecaster.quantiles)))
    if EXPECTED in answer and expected.size:
        answer = {**answer, EXPECTED: answer[EXPECTED]()} if callable(answer[EXPECTED]) else answer
        _fill(expected[..., None], EXPECTED, answer, ("sites", "leads"), False)
    if forecaster.around:
        _fill(around, AROUND, answer, ("rows", "columns", "leads"), bool(len(forecaster.around.quantiles)))


def _fill(
    target: np.ndarray, key: str, answer: Mapping[str, Any], axes: tuple[str, ...], spread: bool
) -> None:
    given, shape = np.asarray(answer[key]), target.shape if spread else target.shape[:-1]
    if given.shape != shape:
        names = ("worlds", *axes, "quantiles")[-target.ndim :][: len(shape)]
        raise RunError(f"its {key} has the shape {given.shape}, not {shape} ({', '.join(names)}).")
    target[...] = given.reshape(target.shape)
