"""How much a forecaster leans on each input: the rise in its Brier score when that one is shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from ...sim.forecasts.answers import thinned_for
from ...sim.plugins import ClearingForecaster, Readings, training_of
from ...sim.variables import READING_LANE, SUN
from ..scores.events import brier_score
from .asking import chance_by, chances_of
from .forecaster import FogDissipation


def joined(batches: Sequence[Readings]) -> Readings:
    """Batches with as many sites each, as one."""
    names = [one.name for one in fields(Readings) if isinstance(getattr(batches[0], one.name), np.ndarray)]
    return replace(
        batches[0], **{name: np.concatenate([getattr(one, name) for one in batches]) for name in names}
    )


def importances(
    forecaster: ClearingForecaster,
    readings: Readings,
    cleared: np.ndarray,
    over: float,
    lasting: float,
    lead: float,
) -> dict[str, float]:
    """By the permutation of Breiman (2001), largest first. `cleared` is by world and site, or NaN."""
    whole, rises = chance_by(forecaster, chances_of(forecaster, readings, over, lasting), lead), {}
    for name, chances in _without_each(forecaster, readings, over, lasting):
        without = chance_by(forecaster, chances, lead)
        if (rows := ~np.isnan(whole + without + cleared)).any():
            rises[name] = brier_score(without[rows], cleared[rows]) - brier_score(whole[rows], cleared[rows])
    return dict(sorted(rises.items(), key=lambda pair: -pair[1]))


def _without_each(
    forecaster: ClearingForecaster, readings: Readings, over: float, lasting: float
) -> Iterator[tuple[str, np.ndarray]]:
    """The paper's models are asked about their features, and others about the variables that they read."""
    if isinstance(forecaster, FogDissipation) and (model := forecaster.published):
        shown, overs = thinned_for(forecaster, readings), np.full(len(readings.time), over)
        yield from ((name, model.chances(shown, overs, lasting, name)) for name in model.features)
        return
    trained, order = training_of(forecaster), np.random.default_rng(0).permutation(len(readings.time))
    for name in trained.variables if trained else (*forecaster.needs, *forecaster.wants):
        if name == SUN or name in readings.variables:
            yield name, chances_of(forecaster, _shuffled(readings, name, order), over, lasting)


def _shuffled(readings: Readings, variable: str, order: np.ndarray) -> Readings:
    """The sun goes with the date and the time of day."""
    if variable == SUN:
        return replace(readings, start=(readings.start + readings.time)[order] - readings.time)
    lanes, latest, lane = readings.lanes.copy(), readings._latest.copy(), READING_LANE[variable]
    lanes[..., lane], latest[..., lane] = lanes[order, ..., lane], latest[order, ..., lane]
    return replace(readings, lanes=lanes, _latest=latest)
