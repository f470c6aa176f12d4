"""A climate's numbers as a vector to solve for. The schema gives their limits and their usual values."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import circulant

from ....sim.weather.local.tables import SEASONS
from ...compiler.climate import ClimatePlan, axes_at, numbers_of, put
from ...schema import Climate, Weather
from ...schema.climate import Seasons, Several
from ...schema.quantities import Quantity
from ...units import typed_like

# Before the record is seen, a number is expected within these shares of its default, or of its range.
_OF_DEFAULT, _OF_RANGE = 0.6, 1 / 30
_OF_SEASONS = 1 / 25

# What is expected of the year's mean and of its cycles of 12, 6 and 4 months, in those last shares.
_HARMONICS = (8.0, 1.0, 0.25, 0.06)


class Unknown(NamedTuple):
    group: str
    name: str
    place: int | None
    quantity: Quantity
    is_seasonal: bool

    @property
    def in_logarithms(self) -> bool:
        low, high = self.quantity.limits
        return 0 < 30 * low < high


class Unknowns:
    def __init__(self, lat: float, lon: float) -> None:
        self._position = {"lat": round(lat, 4), "lon": round(lon, 4)}
        weather = Weather.model_validate({"climate": {"position": self._position}})
        assert weather.climate
        self._defaults, self.all, values = weather.climate, list[Unknown](), []
        for group, name, place, value in numbers_of(weather.climate):
            kind = type(getattr(weather.climate, group)).model_fields[name].metadata[0]
            quantity = kind.each if isinstance(kind, Several) else kind
            self.all.append(Unknown(group, name, place, quantity, isinstance(kind, Seasons)))
            values.append((value, *quantity.limits))
        self._logarithmic = np.array([one.in_logarithms for one in self.all])
        table = np.array(values, float)
        table[self._logarithmic] = np.log(table[self._logarithmic])
        self.usual, self.low, self.high = table.T
        span = self.high - self.low
        # At zero these would have no slope to climb back by.
        squared = [one.name in ("variation", "patchiness") for one in self.all]
        self.low = np.where(squared, 0.1 * self.usual, self.low)
        around = np.where(self._logarithmic, 0, _OF_DEFAULT * np.abs(self.usual))
        seasonal = [one.is_seasonal for one in self.all]
        self.scales = np.where(seasonal, _OF_SEASONS * span, np.maximum(around, _OF_RANGE * span))
        self.scales[self._logarithmic] = np.maximum(self.scales[self._logarithmic], _OF_DEFAULT)
        self._climate = ClimatePlan(weather, weather.climate).fixed
        self._climate["axes"] = axes_at(lat, lon, weather.climate.patches.toward)
        self._climate["patch_size"] = weather.climate.patches.size

    def of(self, groups: Collection[str], name: str | None = None) -> np.ndarray:
        """The places of some groups' numbers in the vector, or of one key's."""
        return np.flatnonzero([one.group in groups and name in (None, one.name) for one in self.all])

    def surprise(self) -> np.ndarray:
        """The matrix that turns departures from the usual, in `scales`, into standard deviations.

        The year's mean may be far from the default, and its seasons are expected to run smoothly.
        """
        matrix, seasons = np.eye(len(self.all)), circulant(np.fft.irfft(1 / np.array(_HARMONICS), SEASONS))
        for first, one in enumerate(self.all):
            if one.is_seasonal and one.place == 0:
                own = slice(first, first + SEASONS)
                matrix[own, own] = seasons
        return matrix

    def _in_si(self, vector: np.ndarray) -> np.ndarray:
        return np.exp(vector, where=self._logarithmic, out=vector.copy())

    def climate(self, vector: np.ndarray) -> np.ndarray:
        """As a CLIMATE record."""
        climate = self._climate.copy()
        for one, value in zip(self.all, self._in_si(vector), strict=True):
            put(climate, one.group, one.name, one.place, value)
        return climate

    def section(self, vector: np.ndarray) -> dict[str, Any]:
        """As it is typed under `weather.climate`. Every key is stated, so no later default changes it."""
        patches = type(self._defaults.patches).model_fields
        section: dict[str, Any] = {"position": self._position}
        section["patches"] = {name: field.default for name, field in patches.items()}
        section |= {group: {} for group in Climate.model_fields if len(self.of([group]))}
        for one, value in zip(self.all, self._in_si(vector), strict=True):
            typed = typed_like(one.quantity.high, value, difference=one.quantity.difference)
            if one.place is None:
                section[one.group][one.name] = typed
            else:
                section[one.group].setdefault(one.name, []).append(typed)
        return section
