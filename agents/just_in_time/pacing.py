"""The best speed toward a port that may be closed, by dynamic programming over time and distance.

Distance is the time that it takes at full speed, and fuel the time for which it would last at full speed.
The rate of burning goes with the cube of the speed. At each later step the ship will know whether the port
has opened, so the value of a place allows for changing speed then.
"""

import math

import numpy as np

from ...sim.jit import Table, inline, kernel, typed_once
from ...sim.lane_math import mix

# Places along the way, and the speeds that are tried: for the order, and for later steps.
_PLACES, _FINE, _COARSE = 33, 64, 8


def best_pace(
    times: np.ndarray,
    opened: np.ndarray,
    turns: np.ndarray,
    arrivals: np.ndarray,
    distance: float,
    price: float,
    least: float,
    may_hold: bool,
) -> float:
    """The share of full speed to make now: from `least` to 1, or 0 to stay.

    `opened` is the chance that the port has opened by each of `times`, or a single 1 if it is open. `turns`
    says when the ship is let in, by that time of opening and by how many of the `arrivals` that are expected
    up to each time come before it. `price` is the fuel that a unit of delay is worth.
    """
    waits, weights = np.empty((len(opened), len(times))), np.empty(turns.shape[1])
    _expect_waits(times, np.ascontiguousarray(turns), arrivals, weights, waits)
    values = np.empty((2, _PLACES))
    return _solve(times, opened, waits, float(distance), float(price), float(least), may_hold, values)


@typed_once
@kernel
def _expect_waits(times: Table, turns: Table, arrivals: Table, weights: Table, waits: Table) -> None:
    """The wait at anchor by time of opening and of arrival. The ships that get ahead are Poisson."""
    for arrival, time in enumerate(times):
        mean, total = max(arrivals[arrival], 1e-300), 0.0
        logarithm = -mean
        for ahead in range(len(weights)):
            weights[ahead] = math.exp(logarithm)
            total += weights[ahead]
            logarithm += math.log(mean / (ahead + 1))
        for opening in range(len(turns)):
            wait = 0.0
            for ahead in range(len(weights)):
                wait += weights[ahead] * max(turns[opening, ahead] - time, 0.0)
            waits[opening, arrival] = wait / total


@inline
def _when_open(
    times: Table, waits: Table, step: int, distance: float, price: float, least: float, speeds: int
) -> tuple[float, float]:
    """The cost of the rest of the way at the best steady speed, and that speed."""
    best, best_speed, later = math.inf, 1.0, min(step + 1, len(times) - 1)
    for number in range(speeds):
        speed = mix(1.0, least, number / (speeds - 1))
        arrival = times[step] + distance / speed
        while later < len(times) - 1 and times[later] < arrival:
            later += 1
        share = (arrival - times[later - 1]) / (times[later] - times[later - 1])
        wait = max(mix(waits[later - 1], waits[later], share), 0.0)
        cost = distance * speed * speed + price * (arrival + wait)
        if cost < best:
            best, best_speed = cost, speed
    return best, best_speed


@inline
def _when_closed(
    following: Table, place: int, spacing: float, span: float, least: float, may_hold: bool, speeds: int
) -> tuple[float, float]:
    """The same for one step, given the cost that is expected from each place after it."""
    most = min(place * spacing / span, 1.0)
    best, best_speed = following[place] if may_hold and place == _PLACES - 1 else math.inf, 0.0
    for number in range(speeds):
        speed = mix(most, min(least, most), number / (speeds - 1))
        reached = max(place - speed * span / spacing, 0.0)
        below = min(int(reached), _PLACES - 2)
        cost = speed**3 * span + mix(following[below], following[below + 1], reached - below)
        if cost < best:
            best, best_speed = cost, max(speed, least)
    return best, best_speed


@inline
def _expected_turn(times: Table, opened: Table, waits: Table, step: int) -> float:
    """For a ship that anchors at a step at which the port is still closed. The last step takes the tail."""
    wait, last = 0.0, len(times) - 1
    for opening in range(step + 1, last + 1):
        wait += ((opened[opening] if opening < last else 1.0) - opened[opening - 1]) * waits[opening, step]
    return times[step] + wait / max(1.0 - opened[step], 1e-9)


@typed_once
@kernel
def _solve(
    times: Table,
    opened: Table,
    waits: Table,
    distance: float,
    price: float,
    least: float,
    may_hold: bool,
    values: Table,
) -> float:
    if len(opened) == 1:
        return _when_open(times, waits[0], 0, distance, price, least, _FINE)[1]
    closed, following, last, spacing = values[0], values[1], len(times) - 1, distance / (_PLACES - 1)
    for place in range(_PLACES):
        closed[place] = 0.0
    for step in range(last, 0, -1):
        before = opened[step - 1] if step > 1 else 0.0
        hazard = (opened[step] - before) / (1.0 - before) if step < last and before < 1.0 - 1e-9 else 1.0
        for place in range(_PLACES):
            following[place] = (1.0 - hazard) * closed[place]
            if hazard > 0.0:
                following[place] += (
                    hazard * _when_open(times, waits[step], step, place * spacing, price, least, _COARSE)[0]
                )
        span = times[step] - times[step - 1]
        if step == 1:
            return _when_closed(following, _PLACES - 1, spacing, span, least, may_hold, _FINE)[1]
        closed[0] = price * _expected_turn(times, opened, waits, step - 1)
        for place in range(1, _PLACES):
            closed[place] = _when_closed(following, place, spacing, span, least, may_hold, _COARSE)[0]
    return 1.0
