"""A forecast as data that can be sampled at any place and time.

One rule extends a forecast beyond where it is valid: take its nearest place and lead, and flag the sample.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..earth import MEAN_RADIUS, to_normal
from ..errors import InputError, suggest
from ..jit import Table, inline, kernel
from ..records import bearing_of, toward
from ..variables import VARIABLES
from ..weather.model import Weather

# A forecast for a site is valid within this many metres of it.
SITE_REACH = 2000.0


class Sample(NamedTuple):
    value: NDArray[np.float32]  # the median; NaN if there is no forecast
    members: NDArray[np.float32]  # with a last axis of members or quantiles
    extended: NDArray[np.bool_]  # beyond the forecast's places or leads


def median(variable: str, members: NDArray[np.float32], quantiles: Sequence[float]) -> NDArray[np.float32]:
    """Over the last axis; for a bearing, the mean direction."""
    if members.shape[-1] == 1:
        return members[..., 0]
    if VARIABLES[variable].is_bearing:
        return bearing_of(toward(members).mean(axis=-1))
    if not len(quantiles):
        return np.median(members, axis=-1)
    weights = [np.interp(0.5, quantiles, one) for one in np.eye(len(quantiles))]
    return members @ np.array(weights, np.float32)


@dataclass(frozen=True)
class Forecast:
    issued: float  # seconds from the start
    gives: Sequence[str]
    quantiles: Sequence[float]  # of the members; empty if they are an ensemble

    def sample(self, variable: str, time: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Sample:
        """At seconds from the start and positions in degrees, which broadcast together."""
        members, extended = self._members(variable, np.asarray(time, float), to_normal(lat, lon))
        return Sample(median(variable, members, self.quantiles), members, extended)

    def _members(self, variable: str, time: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


@dataclass(frozen=True)
class FieldForecast(Forecast):
    """Whole skies with their systems, one for each member."""

    members: Sequence[Weather]
    horizon: float

    def at_normals(
        self, time: np.ndarray, normal: np.ndarray, variables: Sequence[str]
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        valid = np.clip(time, self.issued, self.issued + self.horizon)
        values, missing = zip(
            *(member.at_normals(valid, normal, variables) for member in self.members), strict=True
        )
        stacked = {name: np.stack([member[name] for member in values], axis=-1) for name in variables}
        return stacked, np.any(missing, axis=0) | (valid != time)

    def _members(self, variable: str, time: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, extended = self.at_normals(time, normal, [variable])
        return values[variable], extended


@dataclass(frozen=True)
class SiteForecast(Forecast):
    positions: np.ndarray  # of the sites, when it was issued
    leads: np.ndarray
    values: np.ndarray  # by variable, site, lead and member; NaN for a site without a forecast

    def _members(self, variable: str, time: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = self.values[list(self.gives).index(variable)]
        points = np.stack(np.broadcast_arrays(time - self.issued, *np.moveaxis(normal, -1, 0)), axis=-1)
        members = np.empty((*points.shape[:-1], values.shape[-1]), np.float32)
        extended = np.empty(points.shape[:-1], bool)
        flat = points.reshape(-1, 4), members.reshape(-1, values.shape[-1]), extended.reshape(-1)
        _sample_sites(self.positions, self.leads, values, VARIABLES[variable].is_bearing, *flat)
        return members, extended


@inline
def nearest_site(positions: Table, values: Table, x: float, y: float, z: float) -> tuple[int, float]:
    """The nearest site that has a forecast (or else site 0), and its distance."""
    nearest, least = 0, math.inf
    for site in range(len(positions)):
        chord2 = (positions[site, 0] - x) ** 2 + (positions[site, 1] - y) ** 2 + (positions[site, 2] - z) ** 2
        if chord2 < least and not math.isnan(values[site, 0, 0]):
            nearest, least = site, chord2
    return nearest, MEAN_RADIUS * math.sqrt(least)


@kernel
def _sample_sites(
    positions: Table,
    leads: Table,
    values: Table,
    is_bearing: bool,
    points: Table,
    members: Table,
    extended: Table,
) -> None:
    for point in range(len(points)):
        lead = points[point, 0]
        site, distance = nearest_site(positions, values, points[point, 1], points[point, 2], points[point, 3])
        extended[point] = distance > SITE_REACH or not 0.0 <= lead <= leads[len(leads) - 1]
        later = 0
        while later < len(leads) - 1 and leads[later] < lead:
            later += 1
        earlier = max(later - 1, 0)
        share = min((lead - leads[earlier]) / (leads[later] - leads[earlier]), 1.0) if later else 0.0
        for member in range(values.shape[2]):
            value = values[site, earlier, member]
            change = values[site, later, member] - value
            if is_bearing:
                members[point, member] = (value + share * ((change + 180.0) % 360.0 - 180.0)) % 360.0
            else:
                members[point, member] = value + share * change


@dataclass(frozen=True)
class Outlook:
    """A vessel's forecasts. Each variable comes from the first that has it."""

    forecasts: Sequence[Forecast]

    def sample(self, variable: str, time: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Sample:
        """At seconds from the start and positions in degrees, which broadcast together."""
        if variable not in VARIABLES:
            raise InputError(f"Unknown variable {variable!r}. {suggest(variable, VARIABLES)}")
        for forecast in self.forecasts:
            if variable in forecast.gives:
                sample = forecast.sample(variable, time, lat, lon)
                if not np.isnan(sample.value).all():
                    return sample
        unknown = np.full(np.broadcast(time, lat, lon).shape, np.nan, np.float32)
        return Sample(unknown, unknown[..., None], np.isnan(unknown))
