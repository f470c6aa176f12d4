"""Sailing a scenario for its first vessel's readings, and for the truth where they were taken."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...forecasters.hindcast import Hindcast
from ...sim.clock import INSTANT
from ...sim.engine import Engine
from ...sim.errors import InputError
from ...sim.forecasts.feeds import feed_for
from ...sim.forecasts.forecast import FieldForecast
from ...sim.forecasts.series import Series
from ...sim.plugins import Choice, Forecaster
from ...sim.sensors.tables import DRONE, READING
from ...sim.variables import SENSED
from ...sim.weather.model import Weather
from ...sim.world import Setup, Worlds
from ..compiler import CompiledScenario
from .stations import MAX_SAMPLES

_BATCH_BYTES = 100_000_000


class Voyage(NamedTuple):
    series: Series
    setup: Setup
    world: Worlds
    places: np.ndarray  # where each site is at each sample; its latest reading may have been taken earlier


def sail(compiled: CompiledScenario, seeds: np.ndarray, interval: float, prefix: str) -> Iterator[Voyage]:
    """Each is named by the prefix and its seed."""
    worlds = compiled.draw(seeds).worlds
    span = worlds.clocks["duration"].max() - worlds.clocks["now"].min()
    readings = math.ceil(span / worlds.sites["interval"].min()) + 2
    if (total := readings * len(seeds)) > MAX_SAMPLES:
        raise InputError(
            f"{len(seeds):,} runs make {total:,} readings a site, and the limit is {MAX_SAMPLES:,}."
        )
    # The engine's ring of recent readings is made long enough to hold them all.
    setup = replace(
        compiled.setup, readings_kept=max(1 << readings.bit_length(), compiled.setup.readings_kept)
    )
    size = max(_BATCH_BYTES // (worlds.sites.shape[1] * setup.readings_kept * READING.itemsize), 1)
    for first in range(0, len(seeds), size):
        engine = Engine(setup, worlds.take(np.arange(len(seeds))[first : first + size]), all_read=True)
        engine.run()
        for row, ring in enumerate(engine.readings):
            world = engine.worlds.take(np.array([row]))
            name = f"{prefix}seed {world.clocks['seed'][0]}"
            yield _voyage(name, setup, world, ring, interval)


def _voyage(name: str, setup: Setup, world: Worlds, ring: np.ndarray, interval: float) -> Voyage:
    names, weather = setup.vessels[0].site_names, Weather(world.skies, world.systems[0], setup.replay)
    lead_in = int(setup.spin_up_ticks * setup.tick / interval + INSTANT)
    end = min(world.ships["ended_at"][0, 0], world.clocks["duration"][0])
    times = np.arange(-lead_in, int(end / interval + INSTANT) + 1) * interval
    values = np.full((len(names), len(times), *READING["values"].shape), np.nan, np.float32)
    taken_at, present_at = np.full((2, len(names), len(times), 3), np.nan)
    for index, site in enumerate(world.sites[0, : len(names)]):
        numbers = np.arange(site["first"], site["measured"])
        if not len(numbers):
            continue
        readings, taken = ring[index, numbers % ring.shape[1]], numbers * site["interval"]
        latest = (taken + site["latency"]).searchsorted(times + INSTANT) - 1
        fresh = (latest >= 0) & (taken[latest] + site["latency"] > times - interval + INSTANT)
        values[index, fresh, : len(SENSED)] = readings["values"][latest[fresh], : len(SENSED)]
        taken_at[index, latest >= 0] = readings["position"][latest[latest >= 0]]
        aloft = ~np.isnan(readings["values"][:, : len(SENSED)]).all(axis=1) | (site["kind"] != DRONE)
        track = np.where(aloft[:, None], readings["position"], np.nan)
        places = np.stack([np.interp(times, taken, axis, right=np.nan) for axis in track.T], axis=-1)
        present_at[index] = places / np.linalg.norm(places, axis=-1, keepdims=True)
    truth = partial(_visibility, weather)
    observed = truth(weather.start + times, present_at)
    drones = tuple(np.flatnonzero(world.sites["kind"][0, : len(names)] == DRONE).tolist())
    arrays = values, taken_at, observed, np.zeros(observed.shape, bool)
    more = drones, lead_in, truth, weather.has_climate
    series = Series(name, names, SENSED, weather.start + times[0], interval, *arrays, 0, *more)
    return Voyage(series, setup, world, present_at)


def _visibility(weather: Weather, unix_time: np.ndarray, normals: np.ndarray) -> np.ndarray:
    known = ~np.isnan(normals[..., 0])
    values = weather.at_normals(
        unix_time - weather.start, np.where(known[..., None], normals, 3**-0.5), ["visibility"]
    )
    return np.where(known, values[0]["visibility"], np.float32("nan"))


def derived_runs(
    choice: Choice[Forecaster], setup: Setup, world: Worlds, times: np.ndarray
) -> Iterator[FieldForecast | None]:
    """The current forecast of `oracle` or `nwp` at each of some seconds from the start, in order."""
    world = world.take(np.array([0]))
    world.clocks["ticking"], world.clocks["now"] = True, times[0] if len(times) else 0.0
    feed = feed_for(choice, setup, world, 0)
    issue, latest = feed.phase(np.empty(0)), None
    feed.reset(np.array([0]))
    for world.clocks["now"] in times:
        issue()
        is_new = not latest or latest.issued != feed.issued[0]
        if is_new and isinstance(run := feed.forecast(0), FieldForecast):
            latest = run
        yield latest


def derived_hindcast(choice: Choice[Forecaster], voyage: Voyage, leads: tuple[float, ...]) -> Hindcast:
    """What `oracle` or `nwp` says of the places that the sites come to. An ensemble gives its mean."""
    series, world = voyage.series, voyage.world
    times = series.times[series.lead_in :] - world.skies["start"][0]
    later = [series.ahead(lead, voyage.places[:, : series.samples])[:, series.lead_in :] for lead in leads]
    places = np.stack(later, axis=2).swapaxes(0, 1)
    runs, latest = dict[int, FieldForecast](), None
    for sample, run in enumerate(derived_runs(choice, voyage.setup, world, times)):
        if run and run is not latest:
            runs[sample] = latest = run
    means = np.full(places.shape[:-1], np.nan, np.float32)
    valid = np.broadcast_to(times[:, None, None] + leads, means.shape)
    for (first, run), end in zip(runs.items(), [*runs, len(times)][1:], strict=True):
        known = ~np.isnan(places[first:end, ..., 0])
        members = run.at_normals(valid[first:end][known], places[first:end][known], ["visibility"])[0]
        means[first:end][known] = members["visibility"].mean(axis=-1)
    return Hindcast(means[..., None], means)
