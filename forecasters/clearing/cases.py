"""The survival model's examples: a row for each step that a spell of low visibility was seen to reach.

That is the likelihood of a survival model in discrete time. A censored spell gives the steps that it is known
to have outlasted, and no others.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ...sim.plugins import Trained
from . import features
from .data import ClearingData
from .past import Past
from .settings import HISTORY, READ, step_of
from .spells import HOUR, MERGED, Spells, end_to_end, readings_in

# Fog is rare, but mist lifts for the same reasons, so it learns from spells under each of these.
_OVERS = (200.0, 350.0, 500.0, 750.0, 1100.0, 1500.0, 2000.0, 3000.0, 4500.0, 6000.0)
_LASTINGS = (0.0, HOUR / 2, HOUR, 2 * HOUR, 3 * HOUR)

# Readings for each of those visibilities: as many as there are hours of fog, within these bounds.
_FEWEST, _MOST = 7_000, 24_000

# Later steps repeat much of the earlier ones. Keeping fewer of them by lot changes no hazard.
_FADING, _LEAST_KEPT = 1.3, 0.05

# A simulation measures all that a real station may lack, so each is hidden in this share of its rows.
_HIDDEN = {"sea_temperature": 0.5, "cloud": 0.25, "rain": 0.15, "pressure": 0.1, "dew_point": 0.1}

_BLOCK, _ROWS_AT_A_TIME = 7 * 24 * HOUR, 4000


class Cases(NamedTuple):
    inputs: np.ndarray
    cleared: np.ndarray
    blocks: np.ndarray  # rows of one week, or of one run, share a number


class _Drawn(NamedTuple):
    """Of each row."""

    place: np.ndarray  # in all the sites' samples, laid end to end
    over: np.ndarray
    lasting: np.ndarray
    step: np.ndarray
    cleared: np.ndarray


def cases_of(data: ClearingData, trained: Trained, rng: np.random.Generator) -> Cases:
    step, own = step_of(trained.interval), [Spells.of(series) for series in data.series]
    gap = int(readings_in(max(MERGED, data.lasting or 0), trained.interval)) + 1
    read, observed, capped, _ = zip(*own, strict=True)
    read, observed = (end_to_end(parts, gap, np.nan) for parts in (read, observed))
    spells = Spells(read, observed, end_to_end(capped, gap, False), trained.interval)
    allowed = end_to_end([data.allowed(number) for number in range(len(own))], gap, False)[0]
    allowed &= ~np.isnan(spells.read[0])
    drawn = _Drawn(*map(np.concatenate, zip(*_draw(spells, allowed, data, step, rng), strict=True)))
    drawn = _Drawn(*(array[np.argsort(drawn.place, kind="stable")] for array in drawn))

    places, row_of = np.unique(drawn.place, return_inverse=True)
    starts = np.cumsum([0, *(one.own * (one.samples + gap) for one in data.series)])
    numbers = starts.searchsorted(places, "right") - 1
    inputs, times, done = [], [], 0
    for past in _pasts(data, trained, places - starts[numbers], numbers, gap, rng):
        rows = slice(*row_of.searchsorted([done, done + len(past.time)]))
        at, ahead = row_of[rows] - done, features.coming(past, features.steps_ahead(step))
        fog = features.fog(past.read("visibility")[at], drawn.over[rows], drawn.lasting[rows], step)
        inputs.append(np.hstack([features.weather(past, step)[at], fog, ahead[at, drawn.step[rows]]]))
        times.append(past.time)
        done += len(past.time)
    # Stations share their weather, and so do runs that replay it: a week is one block wherever it is.
    span = sum(one.samples - one.lead_in for one in data.series) * trained.interval
    weeks = np.concatenate(times) // min(_BLOCK, span / 16)
    blocks = np.unique(weeks, return_inverse=True)[1]
    if len(data.series) > blocks.max() + 1:
        blocks = np.unique(numbers, return_inverse=True)[1]
    return Cases(np.concatenate(inputs), drawn.cleared, blocks[row_of])


def _draw(
    spells: Spells, allowed: np.ndarray, data: ClearingData, step: float, rng: np.random.Generator
) -> Iterator[_Drawn]:
    steps = features.steps_ahead(step)
    kept = np.maximum(np.maximum(np.arange(len(steps)), 1.0) ** -_FADING, _LEAST_KEPT)
    # Nothing is seen to rise above an instrument's ceiling.
    ceiling = min(spells.observed[spells.capped].min(initial=np.inf), np.nanmax(spells.observed))
    overs = sorted({data.over, *(over for over in _OVERS if over < ceiling)})
    lastings = np.unique(readings_in(np.array([*_LASTINGS, data.lasting or 0]), step)) * step
    lastings[0] = 0
    hours = np.count_nonzero(spells.foggy(data.over) & allowed) * spells.interval / HOUR
    most = int(np.clip(3 * hours, _FEWEST, _MOST)) // len(lastings)
    for over, lasting in product(overs, lastings):
        places = rng.permutation(np.flatnonzero(spells.lately_foggy(over, lasting)[0] & allowed))[:most]
        seconds, censored = (array[:, None] for array in spells.waits(over, lasting).at((0, places)))
        reached = np.where(censored, steps <= seconds, np.append(-1, steps[:-1]) < seconds)
        reached[:, 0] &= spells.read[0, places] > over
        row, ahead = np.nonzero(reached & (rng.random(reached.shape) < kept))
        cleared = (~censored & (seconds <= steps))[row, ahead]
        yield _Drawn(places[row], np.full(len(row), over), np.full(len(row), lasting), ahead, cleared)


def _pasts(
    data: ClearingData,
    trained: Trained,
    places: np.ndarray,
    numbers: np.ndarray,
    gap: int,
    rng: np.random.Generator,
) -> Iterator[Past]:
    """In order, some thousands at a time. Each place is within the series of its number."""
    waiting: list[Past] = []
    for number, first, count in zip(*np.unique(numbers, return_index=True, return_counts=True), strict=True):
        series, done = data.series[number], 0
        sites, samples = np.divmod(places[first : first + count], series.samples + gap)
        for batch, readings in series.batches(samples, HISTORY):
            chosen = sites[done : (done := done + len(batch)), None] == np.arange(len(series.sites))
            waiting.append(past := Past.of(readings, chosen, trained, HISTORY))
            for name, share in _HIDDEN.items() if series.truth else ():
                past.values[READ.index(name), rng.random(len(batch)) < share] = np.nan
            if sum(len(one.time) for one in waiting) > _ROWS_AT_A_TIME:
                yield Past.joined(waiting)
                waiting = []
    if waiting:
        yield Past.joined(waiting)
