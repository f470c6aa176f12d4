"""Resistance, the speed that the engine can hold against it, and the fuel that takes."""

import math
from typing import NamedTuple

from ..jit import Record, inline, routine
from ..lane_math import clip, hypot, running_sum
from ..lanes import WIDTH, Lanes, count, lane_numbers, maximum, minimum, shifted, single, where
from ..weather.conditions import Conditions
from .tables import PROPULSIVE_EFFICIENCY


class Seaway(NamedTuple):
    """The weather that a hull meets. The wind is over the water, and the waves' direction a unit vector."""

    wind_east: Lanes
    wind_north: Lanes
    wave_height: Lanes
    wave_east: Lanes
    wave_north: Lanes


@inline
def seaway_in(weather: Conditions) -> Seaway:
    per_size = 1.0 / maximum(hypot(weather.wave_east, weather.wave_north), 1e-9)
    wind = weather.wind_east - weather.current_east, weather.wind_north - weather.current_north
    return Seaway(*wind, weather.wave_height, weather.wave_east * per_size, weather.wave_north * per_size)


@inline
def steady_power(ship: Record, sea: Seaway, speed: Lanes, heading_east: Lanes, heading_north: Lanes) -> Lanes:
    """Engine power that holds a speed through the water."""
    apparent_east = sea.wind_east - speed * heading_east
    apparent_north = sea.wind_north - speed * heading_north
    headwind = -(apparent_east * heading_east + apparent_north * heading_north)
    # The calm-water resistance already holds the drag of still air.
    wind_drag = ship.wind_resistance * (hypot(apparent_east, apparent_north) * headwind - speed * speed)
    # STAWAVE-1 holds within 45° of the bow. From there it is tapered to nothing on the beam.
    on_the_bow = -(sea.wave_east * heading_east + sea.wave_north * heading_north)
    wave_drag = (
        clip(on_the_bow * math.sqrt(2), 0.0, 1.0) * ship.wave_resistance * sea.wave_height * sea.wave_height
    )
    resistance = ship.calm_resistance * speed * speed + wind_drag + wave_drag
    return resistance * speed * (1 / PROPULSIVE_EFFICIENCY)


@routine
def attainable_speed(ship: Record, wanted: float, heading: complex) -> float:
    """The wanted speed, or the most that the engine gives in the ship's weather.

    No weather lifts that above the calm-water top speed.
    """
    wanted = min(wanted, ship.top_speed)
    wind = ship.wind - ship.coming_current
    waves = ship.wave_direction
    sea = Seaway(wind.real, wind.imag, ship.wave_height, waves.real, waves.imag)
    if steady_power(ship, sea, wanted, heading.real, heading.imag) <= ship.engine_power * (1 + 1e-9):
        return wanted
    low, width = 0.0, wanted
    for _ in range(4):  # each round narrows the search to a sixteenth
        width *= 1 / WIDTH
        speeds = low + single(lane_numbers() + 1) * width
        low += width * count(steady_power(ship, sea, speeds, heading.real, heading.imag) <= ship.engine_power)
    return low


@inline
def fuel_burnt(ship: Record, power: Lanes, speed: Lanes, interval: float) -> Lanes:
    """Since the first of 16 samples. Gathering speed costs its kinetic energy, and slowing returns none."""
    power, energy = maximum(power, 0.0), speed * speed * (0.5 * ship.mass / PROPULSIVE_EFFICIENCY)
    # The speed is set once a tick, so at full power the demand errs both ways. A tight cap would bias it.
    power = minimum(power, 1.5 * ship.engine_power)
    work = (power + shifted(power, 1)) * (0.5 * interval)
    spare = maximum(ship.engine_power * interval - work, 0.0)
    work += clip(energy - shifted(energy, 1), 0.0, spare) + ship.auxiliary_power * interval
    return running_sum(where(lane_numbers() > 0, work * ship.fuel_consumption, 0.0))


@inline
def stopping_distance(ship: Record, speed: Lanes) -> Lanes:
    return speed * speed * (0.5 / ship.deceleration)
