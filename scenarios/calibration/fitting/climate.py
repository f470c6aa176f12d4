"""The whole course of a fit, and what it had to assume."""

from collections.abc import Callable
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from ....sim.weather.local.tables import MID_JANUARY, SEASONS, YEAR
from ..record import Record
from ..statistics import HOUR, mean, share_under
from .relations import Yardstick
from .sample import Sample, Simulator, cut
from .solving import Search
from .stages import STAGES
from .unknowns import Unknowns


class _Round(NamedTuple):
    surveyed: int  # how many batches of five years are simulated for the slopes
    matched: int  # and for the steps
    emphasis: float
    damping: float


_EASY = (_Round(2, 2, 0, 3), _Round(2, 2, 0, 1), _Round(2, 16, 1, 1))
_HARD = (
    _Round(2, 2, 0, 4),
    _Round(2, 2, 0, 3),
    _Round(2, 8, 0.3, 3),
    _Round(2, 8, 0.6, 4),
    _Round(4, 16, 1, 5),
    _Round(4, 32, 1, 8),
)

_FARTHEST, _REPEATS = 4.0, 3  # how far the onsets may be moved at the end, and on how many simulations
_SEA_LAG = 21 / 61  # three weeks, as a share of the time from one season to the next

_ASSUMED = {
    "wind_speed": "wind",
    "wind_from": "direction of the wind",
    "pressure": "pressure",
    "cloud": "cloud",
    "rain": "rain",
    "air_temperature": "temperature",
    "dew_point": "humidity",
    "visibility": "visibility",
}


class FittedClimate(NamedTuple):
    section: dict[str, Any]  # for `weather.climate`
    notes: list[str]  # on what the record could not tell


def fit_climate(
    record: Record, progress: Callable[[float, str], None] = lambda share, news: None
) -> FittedClimate:
    """The same record always gives the same climate."""
    real, unknowns = cut(record), Unknowns(record.lat, record.lon)
    batches = [Simulator(real, record.ceiling, number) for number in range(_HARD[-1].matched)]
    work = [
        (stage, unknowns.of(stage.groups_for(record.table)), _HARD if stage.is_hard else _EASY)
        for stage in STAGES
    ]
    total = sum(len(free) * one.surveyed for _, free, rounds in work for one in rounds)
    vector, done = unknowns.usual.copy(), 0
    for stage, free, rounds in work:
        if len(free):
            search = Search(unknowns, vector, free, [Yardstick(one, real) for one in stage.relations])
            for one in rounds:
                progress(done / total, stage.name)
                search.survey(batches[: one.surveyed])
                search.descend(batches[: one.matched], one.emphasis, one.damping)
                done += len(free) * one.surveyed
            vector = search.vector
        if "sea_temperature" in stage.needs and "sea_temperature" not in record.table:
            _let_sea_follow_air(unknowns, vector, real)
    if share_under(real.visibility) > 0:
        _match_share_of_fog(unknowns, vector, real, batches)
    return FittedClimate(unknowns.section(vector), _notes(record))


def _match_share_of_fog(
    unknowns: Unknowns, vector: np.ndarray, real: Sample, batches: list[Simulator]
) -> None:
    """Move both onsets alike. Where fog is rare, the other statistics would outweigh how much there is."""
    onsets = unknowns.of(["radiation_fog", "advection_fog"], "onset")
    fitted, wanted = vector[onsets], share_under(real.visibility)

    def move(shift: float) -> None:
        vector[onsets] = (fitted + shift).clip(unknowns.low[onsets], unknowns.high[onsets])

    @cache  # the search asks again at both ends
    def excess(shift: float) -> float:
        move(shift)
        climate = unknowns.climate(vector)
        samples = (simulate(climate, luck) for simulate in batches for luck in range(_REPEATS))
        return fmean(share_under(sample.visibility) for sample in samples) - wanted

    within_reach = excess(-_FARTHEST) < 0 < excess(_FARTHEST)
    shift: Any = brentq(excess, -_FARTHEST, _FARTHEST, xtol=0.01) if within_reach else 0
    move(shift)


def _let_sea_follow_air(unknowns: Unknowns, vector: np.ndarray, real: Sample) -> None:
    """The air's seasons, three weeks later. Its `usual` is before sun and wind act, and the sea's not."""
    air, sea = unknowns.of(["air_temperature"], "usual"), unknowns.of(["sea_temperature"], "usual")
    usual, recorded = vector[air], real.values["air_temperature"]
    phase = (real.calendar.seconds - MID_JANUARY) / YEAR * SEASONS
    warmer = mean(recorded - np.interp(phase, np.arange(SEASONS), usual, period=SEASONS))
    usual += 0 if np.isnan(warmer) else warmer
    later = usual * (1 - _SEA_LAG) + np.roll(usual, 1) * _SEA_LAG
    vector[sea] = later.clip(unknowns.low[sea], unknowns.high[sea])


def _notes(record: Record) -> list[str]:
    notes = []
    if lacking := [words for variable, words in _ASSUMED.items() if variable not in record.table]:
        notes.append(f"The record has no {', '.join(lacking)}. That of a temperate coast is assumed.")
    if "sea_temperature" not in record.table:
        notes.append(
            "The record has no sea temperature. The sea is taken to follow the air's seasons three weeks "
            "later, so advection fog comes with air that is moist and mild for the time of year."
        )
    if record.interval > HOUR:
        notes.append(f"Reports {record.interval / HOUR:g} h apart say little of changes within an hour.")
    return notes
