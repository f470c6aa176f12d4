"""What `nowcast` is trained to do: its networks' inputs, targets and losses."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...sim.forecasts.series import Series, TrainingData
from ...sim.plugins import Trained
from ..baselines import LEVELS
from .examples import Examples, gather
from .features import Columns, root
from .method import (
    FOR_CLIMATES,
    FOR_RECORDS,
    FOR_SIMULATION,
    LOGIT_GAIN,
    MAP,
    MAP_SHAPE,
    Method,
    Recipe,
    logit_of_share,
)
from .network import Scaling, moments
from .training import GAIN, Goal, Loss, Table, ops, train
from .trees import boost

Arrays = dict[str, np.ndarray]

# The weights of the losses: on quantiles, on the expected visibility, on its drivers, and on the map.
_QUANTILES, _EXPECTED, _DRIVERS, _MAP = 4.0, 1.7, 0.5, 8.0

_MOST_CLASSES, _YEAR = 256, 360 * 86400


def fit(
    data: TrainingData,
    trained: Trained,
    leads: Sequence[float],
    cap: float | None,
    changes: Mapping[str, int],
) -> Arrays:
    simulated = all(one.truth for one in data.series)
    seasonal = all(one.seasonal for one in data.series)
    on_station = seasonal and all(map(_stays_put, data.series))
    method = FOR_RECORDS if not simulated else FOR_CLIMATES if on_station else FOR_SIMULATION
    data.progress(0.0, "gathering examples")
    sites, maps = gather(data.series, method, trained, leads, np.random.default_rng(data.seed))
    span = max(one.times[-1] for one in data.series) - min(one.start for one in data.series)
    reported = np.unique(sites.later[~np.isnan(sites.later)])
    scale = cap or 1.1 * float(reported[-1]) + 1
    learned = {
        "samples": np.array(method.samples),
        "scale": np.array(scale),
        "classes": reported[: 0 if simulated or len(reported) > _MOST_CLASSES else None],
    }

    def learn(part: str, examples: Examples, targets: np.ndarray, goal: Goal, recipe: Recipe) -> np.ndarray:
        scaling = _scaling(examples.features, method, seasonal or not simulated, span)
        rows = np.arange(len(targets))
        inputs = scaling.padded().apply(examples.features, rows * examples.features.shape[1])
        inputs = inputs[: len(rows), : len(scaling.columns)]
        table = Table(inputs, targets, examples.block)
        layers = train(part, table, goal, recipe._replace(**changes), data, first=part == "sites")
        learned.update({f"{part}.{name}": array for name, array in (scaling._asdict() | layers).items()})
        return inputs

    expected = len(leads) * method.expects
    goal = Goal(_site_loss(expected, len(leads)), len(leads) * len(LEVELS) + expected, sites.drivers.shape[1])
    inputs = learn("sites", sites, _site_targets(sites, scale, expected), goal, method.sites)
    if method.expects:
        kept = slice(None, None, max(int(len(inputs) / method.tree_rows), 1))
        now, later = (np.minimum(seen[kept] / scale, 1) for seen in (sites.base, sites.later))
        learned |= boost(inputs[kept], now, later, data)
    if maps and method.map:
        goal = Goal(_map_loss, math.prod(MAP_SHAPE), 0)
        learn("map", maps, maps.later - maps.base[:, None], goal, method.map)
    return learned


def _stays_put(series: Series) -> bool:
    """Whether it is of one fixed site."""
    places = series.normals[~np.isnan(series.normals[..., 0])]
    return len(series.sites) == 1 and bool((abs(places - places[:1]) < 1e-5).all())


def _scaling(features: np.ndarray, method: Method, seasonal: bool, span: float) -> Scaling:
    """Of the features that vary and can tell something."""
    kinds, (centres, spreads) = Columns.of(features.shape[1]), moments(features)
    if not seasonal:  # these would only let it tell one run from another
        spreads[kinds.time_of_day] = spreads[kinds.state_of_air] = 0
    if not method.map:  # at one site these say little that is new, and a record is easily learned by heart
        spreads[kinds.trends] = 0
    if not seasonal or span < _YEAR:
        spreads[kinds.time_of_year] = 0
    columns = np.flatnonzero(spreads > 1e-4)
    centres[kinds.unscaled], spreads[kinds.unscaled] = 0, 1
    return Scaling(columns, centres[columns].astype(np.float32), (1 / spreads[columns]).astype(np.float32))


def _site_targets(sites: Examples, scale: float, expected: int) -> np.ndarray:
    """The root and logit to start from, so many shares of the scale, the changes of root, and the drivers."""
    centres, spreads = moments(sites.drivers)
    drivers = np.clip((sites.drivers - centres) / np.maximum(spreads, 1e-4), -5, 5)
    shares, changes = np.minimum(sites.later / scale, 1), root(sites.later) - root(sites.base)[:, None]
    starts = root(sites.base)[:, None], logit_of_share(sites.base, scale)[:, None]
    return np.hstack([*starts, shares[:, :expected], changes, drivers], dtype=np.float32)


def _known_mean(loss: Callable[[Any], Any], targets: Any) -> Any:
    """A missing target counts for nothing."""
    if not targets.shape[-1]:
        return 0.0
    known = ops.logical_not(ops.isnan(targets))
    return ops.mean(ops.where(known, loss(ops.where(known, targets, 0.0)), 0.0), axis=-1)


def _pinball(changes: Any, outputs: Any, levels: Sequence[float], scale: Callable[[Any], Any]) -> Any:
    """On any rising `scale` the best quantiles are the same, but it decides which errors matter most."""
    repeated, each = ops.repeat(changes, len(levels), axis=1), np.tile(levels, changes.shape[1]).astype("f4")

    def loss(true: Any) -> Any:
        error = scale(true) - scale(outputs)
        return ops.maximum(each * error, (each - 1) * error)

    return _known_mean(loss, repeated)


def _site_loss(expected: int, leads: int) -> Loss:
    def loss(targets: Any, outputs: Any) -> Any:
        now, start, shares, changes, drivers = ops.split(
            targets, [1, 2, 2 + expected, 2 + expected + leads], axis=1
        )
        quantiles, logits, driven = ops.split(
            outputs, [leads * len(LEVELS), leads * len(LEVELS) + expected], axis=1
        )
        logits = start + LOGIT_GAIN * logits
        return (
            _QUANTILES * _pinball(changes, quantiles, LEVELS, lambda change: _stretched(now + change))
            + _EXPECTED * _known_mean(lambda share: ops.softplus(logits) - share * logits, shares)
            + _DRIVERS * _known_mean(lambda true: ops.square(true - driven / GAIN), drivers)
        )

    return loss


def _stretched(roots: Any) -> Any:
    """The logarithm keeps fog sharp, and the square, which is in metres, does so for clear air."""
    return roots + ops.log(ops.maximum(roots, 0.0) + 0.1) + 1.5 * roots * ops.abs(roots)


def _map_loss(changes: Any, outputs: Any) -> Any:
    return _MAP * _pinball(changes, outputs, MAP.quantiles, lambda change: change)
