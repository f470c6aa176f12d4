"""Resistance, the speed that the engine can hold against it, and the fuel that takes."""

import math

from ..jit import Record, inline, routine
from ..lane_math import clip, hypot, running_sum
from ..lanes import WIDTH, Lanes, count, lane_numbers, load, maximum, shifted, single, store, where
from .tables import PROPULSIVE_EFFICIENCY


@inline
def steady_power(ship: Record, speed: Lanes, heading_east: Lanes, heading_north: Lanes) -> Lanes:
    """Engine power that holds a speed through the water in the ship's weather."""
    wind = ship.wind - ship.current
    apparent_east, apparent_north = wind.real - speed * heading_east, wind.imag - speed * heading_north
    headwind = -(apparent_east * heading_east + apparent_north * heading_north)
    # The calm-water resistance already holds the drag of still air.
    wind_drag = ship.wind_resistance * (hypot(apparent_east, apparent_north) * headwind - speed * speed)
    # STAWAVE-1 holds within 45° of the bow. From there it is tapered to nothing on the beam.
    on_the_bow = -(ship.wave_direction.real * heading_east + ship.wave_direction.imag * heading_north)
    wave_drag = clip(on_the_bow * math.sqrt(2), 0.0, 1.0) * (ship.wave_resistance * ship.wave_height**2)
    return (
        (ship.calm_resistance * speed * speed + wind_drag + wave_drag) * speed * (1 / PROPULSIVE_EFFICIENCY)
    )


@routine
def attainable_speed(ship: Record, wanted: float, heading: complex) -> float:
    """The wanted speed, or the most that the engine gives. No weather lifts that above the calm-water top speed."""
    wanted = min(wanted, ship.top_speed)
    east, north = single(heading.real), single(heading.imag)
    low, width = 0.0, wanted
    for _ in range(5):  # each round narrows the search to a sixteenth
        width *= 1 / WIDTH
        affordable = count(
            steady_power(ship, low + single(lane_numbers() + 1) * width, east, north) <= ship.engine_power
        )
        if affordable == WIDTH and low == 0.0:
            return wanted
        low += width * affordable
    return low


@inline
def burn_fuel(ship: Record, track: Record, interval: float) -> None:
    """Fill in the track's fuel. Gathering speed costs its kinetic energy, and slowing returns none."""
    speed = load(track.speed)
    before = shifted(speed, 1)
    power = steady_power(ship, 0.5 * (before + speed), load(track.heading_east), load(track.heading_north))
    gained = maximum(speed * speed - before * before, 0.0) * (0.5 * ship.mass / PROPULSIVE_EFFICIENCY)
    work = clip(maximum(power, 0.0) * interval + gained, 0.0, ship.engine_power * interval)
    burnt = (work + ship.auxiliary_power * interval) * ship.fuel_consumption
    store(track.fuel, running_sum(where(lane_numbers() > 0, burnt, 0.0)))


@inline
def stopping_distance(ship: Record, speed: Lanes) -> Lanes:
    return speed * speed * (0.5 / ship.deceleration)
