"""What `nowcast` learns from: features, with the visibility that followed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...sim.forecasts.series import Series
from ...sim.forecasts.sites import place_cells
from ...sim.plugins import Trained
from ...sim.variables import READING_LANE
from .features import features_of, root
from .kernels.channels import AIR, CLOUD, DEW, DRYNESS, EAST, NORTH, RAIN, RAINING, SPREAD
from .kernels.features import LATEST
from .method import MAP, Method

# So that it copes with lesser readings, this share of the samples is shown again: in stretches of so many,
# each with some variables lost, and half of them with only every second or third reading.
_DEGRADED, _STRETCH, _LOST = 0.12, 250, 0.3

# Forecasting how these change, after so many samples, teaches a network what drives the visibility.
_DRIVERS, _DRIVER_LEADS = [SPREAD, DRYNESS, AIR, DEW, EAST, NORTH, RAIN, RAINING, CLOUD], (1, 3)

# Of a longer record or more runs, it takes a sample of about so many rows.
_MOST_ROWS = 500_000

# Rows within this many seconds are held out together, if that leaves enough such blocks.
_BLOCK, _FEWEST_BLOCKS = 5 * 86400.0, 64


class Examples(NamedTuple):
    features: np.ndarray
    base: np.ndarray  # the visibility at the time
    later: np.ndarray  # at each lead, or in each cell and at each lead; NaN where it is not known
    drivers: np.ndarray
    block: np.ndarray  # numbers the stretches of time that are nearly independent

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def usable(self, keep: np.ndarray | bool = True) -> "Examples":
        rows = ~np.isnan(self.base) & ~np.isnan(self.later).all(axis=1) & keep
        return Examples(*(array[rows] for array in self))


def gather(
    series: Sequence[Series],
    method: Method,
    trained: Trained,
    leads: Sequence[float],
    rng: np.random.Generator,
) -> tuple[Examples, Examples | None]:
    """For the sites, and for the map if the method has one."""
    sites, maps, first = [], [], 0
    span = sum(one.samples - one.lead_in for one in series)
    site_share = _MOST_ROWS / sum((~np.isnan(one.observed[:, one.lead_in :])).sum() for one in series)
    length = min(_BLOCK / trained.interval, span / _FEWEST_BLOCKS + 1)
    for whole in series:
        later, count = np.stack([whole.ahead(lead) for lead in leads], axis=-1), len(whole.sites)
        for shown, wanted, variables in _versions(whole, method, trained, rng):
            for samples, readings in shown.batches(wanted, (method.samples - 1) * trained.interval):
                features = features_of(readings, variables, trained.interval, method.samples)
                block = ((first + samples * (whole.samples > length)) // length).astype(int)
                drivers = _drivers(features.sites)[:, : None if method.expects else 0]
                now = shown.values[:, samples, READING_LANE["visibility"]].T.ravel()
                own = (
                    features.sites.reshape(len(now), -1),
                    now,
                    later[:, samples].swapaxes(0, 1).reshape(-1, len(leads)),
                )
                sites.append(
                    Examples(*own, drivers, block.repeat(count)).usable(rng.random(len(now)) < site_share)
                )
                if method.map and (kept := rng.random(len(samples)) < _MOST_ROWS / span).any():
                    own = (
                        features.maps[kept],
                        features.root_at_ship[kept],
                        root(_true_maps(whole, samples[kept])),
                    )
                    maps.append(Examples(*own, drivers[: kept.sum(), :0], block[kept]).usable())
        first += whole.samples - whole.lead_in
    return Examples.joined(sites), Examples.joined(maps) if maps else None


def _versions(
    series: Series, method: Method, trained: Trained, rng: np.random.Generator
) -> Iterator[tuple[Series, np.ndarray, Sequence[str]]]:
    """The series as it is, then stretches with less to go on: each with its samples and variables."""
    samples = np.arange(series.lead_in, series.samples)
    yield (
        series,
        samples,
        [name for name in trained.variables if name not in method.rare or rng.random() < 0.5],
    )
    sparser = {1: series}
    for stretch in np.split(samples, range(_STRETCH, len(samples), _STRETCH)):
        if rng.random() < _DEGRADED:
            every = int(rng.choice([1, 1, 2, 3]))
            if every not in sparser:
                kept = np.arange(series.samples)[:, None] % every == 0
                sparser[every] = replace(series, values=np.where(kept, series.values, np.float32("nan")))
            variables = [name for name in trained.variables if name == "visibility" or rng.random() > _LOST]
            yield sparser[every], stretch, variables


def _drivers(features: np.ndarray) -> np.ndarray:
    """The samples follow one another, so a later row has the later values."""
    now = features.reshape(*features.shape[:2], -1, len(READING_LANE))[:, :, LATEST, _DRIVERS]
    changes = np.full((*now.shape, len(_DRIVER_LEADS)), np.nan, np.float32)
    for number, lead in enumerate(_DRIVER_LEADS):
        changes[:-lead, ..., number] = now[lead:] - now[:-lead]
    return changes.reshape(math.prod(now.shape[:2]), -1)


def _true_maps(series: Series, samples: np.ndarray) -> np.ndarray:
    """By sample, then cell and lead. In the southern hemisphere the rows run south, as the features do."""
    assert series.truth
    centres, cells = series.normals[0, samples], np.empty((len(samples), MAP.size**2, 3))
    place_cells(np.ascontiguousarray(centres), MAP.offsets.ravel(), np.arange(len(samples)), cells)
    cells = cells.reshape(len(samples), MAP.size, MAP.size, 1, 3)
    cells = np.where(centres[:, 2].reshape(-1, 1, 1, 1, 1) < 0, cells[:, ::-1], cells)
    return series.truth(series.times[samples].reshape(-1, 1, 1, 1) + MAP.leads, cells).reshape(
        len(samples), -1
    )
