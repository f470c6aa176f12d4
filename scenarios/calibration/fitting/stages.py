"""What is matched, for which groups of the climate, in the order in which they act on one another."""

import math
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import numpy as np

from ..statistics import GALE
from .relations import Arrays, Relation
from .sample import Sample, step

Quantity = Callable[[Sample], np.ndarray]

_LAGS = (1, 2, 3, 6, 12, 24, 48, 120, 240)  # hours
_SPELLS = (2, 3, 5, 8, 12, 18)  # reports
_VISIBILITIES = (100, 200, 500, 2000, 3500, 6000, 9000, 14_000, 20_000, 30_000, 45_000)
_SPREADS = (0.3, 0.5, 1, 2, 4, 8)
_SPEEDS = (1.5, 3, 5, 8, 11, 14)

# What users ask of a calibration first counts for more.
_HEADLINE = 6.0


class Stage(NamedTuple):
    name: str
    needs: dict[str, str]  # the variable that each group is fitted to
    relations: Sequence[Relation]
    is_hard: bool = False  # it rests on rare events, so it takes more rounds and longer simulations

    def groups_for(self, variables: Container[str]) -> list[str]:
        return [group for group, variable in self.needs.items() if variable in variables]


def _changes(quantity: Quantity, lags: Sequence[float] = _LAGS) -> Arrays:
    """Their means give its autocorrelation."""
    return lambda s: [np.square(s.later(quantity(s), hours) - quantity(s)) for hours in lags]


def _seasons(s: Sample) -> list[np.ndarray]:
    return s.calendar.seasons


def _calendar(s: Sample) -> list[np.ndarray]:
    date = s.calendar
    return [*date.seasons, *date.hours[:2], date.sun, date.sun_before]


def _flow(s: Sample) -> list[np.ndarray]:
    return [*_calendar(s), *s.compass, s.speed, s.calm]


def _sky(s: Sample) -> list[np.ndarray]:
    clear, date = 1 - s.cloud, s.calendar
    sunny = [clear * date.sun_before, clear * date.hours[1], clear * s.calm, s.calm * date.sun_before]
    return [*_flow(s), s.cloud, s.raining, s.pressure, *sunny]


def _air(s: Sample) -> list[np.ndarray]:
    return [*_sky(s), s.temperature, s.temperature * s.calendar.seasons[0], s.temperature - s.sea]


def _outlook(s: Sample) -> list[np.ndarray]:
    """What a forecaster of visibility goes by."""
    date, lack, poor = s.calendar, 1 - s.sight, step(s.clarity, math.log(0.25), 0.4)
    before, morning = s.later(s.sight, -1), date.sun_to_come - date.sun_before
    drivers = [s.dryness, s.dryness - s.later(s.dryness, -1), s.speed * 0.1, s.calm, s.raining, s.cloud]
    drivers += [
        date.sun_to_come,
        morning,
        s.east * 0.1,
        s.north * 0.1,
        s.falling,
        s.downpour,
        s.later(s.raining, -1),
        s.later(s.sight, -3),
        before,
    ]
    levels = [s.sight, s.clarity, poor, s.fog, step(s.clarity, math.log(1.5), 0.3), s.later(s.clarity, -1)]
    in_fog = [s.fog * driver for driver in (s.speed * 0.1, date.sun_to_come, s.later(s.fog, -1))]
    return [*levels, *drivers, *(lack * driver for driver in drivers), *in_fog, date.seasons[0]]


def _onsets(s: Sample) -> np.ndarray:
    return s.fog * (1 - s.later(s.fog, -1))


def _omens(s: Sample) -> list[np.ndarray]:
    damp = step(s.dryness, 0.3, 0.2) * (1 - s.fog)
    return [damp * omen for omen in (1, s.cloud, s.cloud * s.cloud, s.calm, s.calendar.sun_to_come, s.sight)]


def _spells(s: Sample) -> list[np.ndarray]:
    """The starts of fog that lasts at least so long."""
    lasting, starts = _onsets(s), []
    for length in range(1, _SPELLS[-1] + 1):
        starts += [lasting] * (length in _SPELLS)
        lasting = lasting * s.later(s.fog, length * s.calendar.interval / 3600)
    return starts


def _ending(s: Sample) -> list[np.ndarray]:
    return [s.fog * (1 - s.later(s.fog, 1)), s.fog * (1 - s.later(s.fog, 3))]


WIND = Stage(
    "wind and pressure",
    {"wind": "wind_speed", "pressure": "pressure"},
    (
        Relation(lambda s: [s.east, s.north, *s.compass], _seasons),
        Relation(lambda s: [s.speed, s.speed**2], lambda s: [*_calendar(s), *s.compass]),
        Relation(lambda s: [s.speed, 1 - step(s.speed, GALE, 0.5)], _seasons, 2.0),
        Relation(lambda s: [1 - step(s.speed, GALE, 0.5)], weight=_HEADLINE),
        Relation(lambda s: [s.east * s.north, s.east**2, s.north**2]),
        Relation(lambda s: [step(s.speed, edge, 0.4) for edge in _SPEEDS], lambda s: [s.calendar.sun]),
        Relation(_changes(lambda s: s.speed)),
        Relation(_changes(lambda s: s.east, _LAGS[::2])),
        Relation(_changes(lambda s: s.north, _LAGS[::2])),
        Relation(lambda s: [s.pressure], lambda s: [*_seasons(s), s.east, s.north, s.speed]),
        Relation(lambda s: [s.falling], lambda s: [s.east, s.north]),
        Relation(lambda s: [s.pressure**2], _seasons),
        Relation(_changes(lambda s: s.pressure, _LAGS[2:])),
    ),
)
CLOUD = Stage(
    "cloud and rain",
    {"cloud": "cloud", "rain": "rain"},
    (
        Relation(lambda s: [s.cloud, s.raining], lambda s: [*_flow(s), s.pressure, s.falling]),
        Relation(lambda s: [s.cloud**2, s.raining**2, s.downpour, s.cloud * s.raining]),
        Relation(lambda s: [s.downpour**2], _seasons, 2.0),
        Relation(_changes(lambda s: s.cloud)),
        Relation(_changes(lambda s: s.raining, _LAGS[:6])),
    ),
)
TEMPERATURE = Stage(
    "temperature",
    {"air_temperature": "air_temperature", "sea_temperature": "sea_temperature"},
    (
        Relation(lambda s: [s.temperature], lambda s: [*_sky(s), *(w * _seasons(s)[0] for w in s.compass)]),
        Relation(lambda s: [s.temperature, s.sea], _seasons, 2.0),
        Relation(
            lambda s: [(s.later(s.temperature, hours) - s.temperature) ** 2 for hours in (24, 120)], _seasons
        ),
        Relation(lambda s: [s.temperature**2, s.temperature**3 * 0.1, s.sea**2], _seasons),
        Relation(_changes(lambda s: s.temperature)),
        Relation(_changes(lambda s: s.sea, _LAGS[5:])),
    ),
)
FOG = Stage(
    "humidity, haze and fog",
    {"dryness": "dew_point"}
    | dict.fromkeys(("haze", "showers", "mist", "fog", "radiation_fog", "advection_fog"), "visibility"),
    (
        Relation(lambda s: [s.dryness, s.spread], _air),
        Relation(
            lambda s: [step(s.dryness, math.log(edge + 0.5), 0.1) for edge in _SPREADS],
            lambda s: [s.calendar.sun],
        ),
        Relation(_changes(lambda s: s.dryness)),
        Relation(lambda s: [s.clarity, s.sight], lambda s: [*_air(s), s.dryness, s.dryness**2, s.downpour]),
        Relation(
            lambda s: [step(s.clarity, math.log(edge * 1e-4), 0.15) for edge in _VISIBILITIES], weight=2.0
        ),
        Relation(_changes(lambda s: s.clarity)),
        Relation(_changes(lambda s: s.sight, _LAGS[:6])),
        Relation(lambda s: [s.later(s.sight, 1), s.later(s.sight, 3)], _outlook, 1.5),
        Relation(
            lambda s: [s.fog], lambda s: [*_flow(s), s.later(s.cloud, -3), s.temperature, s.raining], 2.0
        ),
        Relation(
            _ending, lambda s: [s.fog, s.fog * s.calendar.sun_to_come, s.fog * s.calm, s.fog * s.clarity]
        ),
        Relation(lambda s: [s.fog], lambda s: [*_seasons(s), *s.calendar.hours], _HEADLINE),
        Relation(
            lambda s: [s.fog * step(s.speed, edge, 0.3) for edge in (1.5, 3.5, 5.5)], lambda s: [s.fog], 2.0
        ),
        Relation(lambda s: [s.later(_onsets(s), 1)], _omens, 2.0),
        Relation(lambda s: [s.fog, s.clarity, s.clarity**2], weight=2 * _HEADLINE),
        Relation(_spells, lambda s: [_onsets(s)], 2 * _HEADLINE),
        Relation(lambda s: [_onsets(s)], weight=_HEADLINE),
        Relation(
            lambda s: [s.later(s.clarity, hours) for hours in (1, 3, 12)],
            lambda s: [s.clarity],
            3 * _HEADLINE,
        ),
    ),
    is_hard=True,
)
STAGES = (WIND, CLOUD, TEMPERATURE, FOG)
