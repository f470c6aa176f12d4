"""The plug-in. Its kernel is loaded when it first acts."""

import math

import numpy as np

from ...sim.clock import INSTANT
from ...sim.earth import KNOT
from ...sim.plugins import Agent, Order, Speed, View
from ...sim.ports.view import PortView
from ...sim.vessels.tables import PROPULSIVE_EFFICIENCY

# It plans in about so many steps to the passage at full speed. At its berth it also looks a day further.
_STEPS, _FURTHER = 10, 3600.0 * np.array([1, 2, 3, 4, 6, 8, 12, 16, 24])

# It keeps this share of the time to its deadline in hand.
_IN_HAND = 0.025

# Gathering speed costs fuel, so it lets a change of less than this share of full speed go by.
_TRIFLE = 0.03


class JustInTime(Agent):
    """Holds the route, and slows down or stays at its berth to reach a port as it opens or its turn comes."""

    name = "just-in-time"
    sets_out = rests_at_anchor = True

    def __init__(self, delay_price: float = 2.0, slowest: Speed = 5 * KNOT) -> None:
        if not 0 <= delay_price <= 1000:
            raise ValueError("delay_price must be from 0 to 1000")
        if not 0.5 <= slowest <= 60:
            raise ValueError("slowest must be from 0.5 to 60 m/s")
        self.delay_price, self.slowest = delay_price, slowest

    def act(self, view: View) -> Order:
        own = view.port if view.port and view.port.role == "from" else None
        port = next((one for one in view.ports if one.distance > 0), None)
        if port is None:
            return Order()
        full = min(view.route_speed, view.brief.hull.top_speed)
        may_hold = own is not None and own.queued_at == math.inf
        share = self._pace(view, port, full, view.time + (own.pilotage if own else 0.0), may_hold)
        if share < 1 and view.speed and abs(share - view.speed / full) < _TRIFLE:
            share = view.speed / full
        if share >= 0.995 or _would_be_late(view, share * full, full):
            return Order()
        note = f"Slows for {port.name}." if share else f"Stays at its berth, for {port.name}."
        return Order(share * full, note=note)

    def _pace(self, view: View, port: PortView, full: float, now: float, may_hold: bool) -> float:
        """A share of the full speed."""
        from .pacing import best_pace

        hull, least = view.brief.hull, min(self.slowest / full, 1.0)
        set_back = (
            min(max(view.speed / view.ground_speed, 0.5), 2.0) if view.speed and view.ground_speed else 1
        )
        passage = port.distance * set_back / full
        times = _times_ahead(port, now, passage, passage / least, view.brief.step, may_hold)
        # With no forecast, it takes a closed port to be about to open.
        opened = port.clearing.chance_by(now + times) if port.clearing else np.ones(1)
        openings = now + times[: len(opened)]
        if len(port.berths) or len(port.pilots):
            later = port.arrival_rate * (now + times[-1] - view.time)
            turns = port.turns(openings, port.queue + int(later + 4 * math.sqrt(later)) + 2)[:, port.queue :]
            arrivals = port.arrival_rate * (now + times - view.time)
        else:
            turns, arrivals = openings[:, None], np.zeros(len(times))
        # A ship burns its hotel load for as long as it is delayed.
        hotel = hull.auxiliary_power * PROPULSIVE_EFFICIENCY / (hull.calm_resistance * full**3)
        return best_pace(
            times, opened, turns - now, arrivals, passage, self.delay_price + hotel, least, may_hold
        )


def _would_be_late(view: View, speed: float, full: float) -> bool:
    """Whether one more step at this speed would leave too little time for the rest of the route."""
    brief = view.brief
    to_go = view.to_go - brief.arrival_radius - speed * brief.step
    return to_go / full + brief.step > (1 - _IN_HAND) * (brief.deadline - view.time)


def _times_ahead(
    port: PortView, now: float, passage: float, longest: float, step: float, may_hold: bool
) -> np.ndarray:
    """Seconds from now, on which the port's readings fall."""
    first = spacing = max(passage / _STEPS, longest / (4 * _STEPS), step)
    if clearing := port.clearing:
        readings = spacing / clearing.interval
        spacing = clearing.interval * (
            round(readings) if readings > 1 else 1 / math.ceil(1 / readings - INSTANT)
        )
        first = (clearing.next_reading - now - INSTANT) % spacing + INSTANT
    times = first + spacing * np.arange(-1, math.ceil(longest / spacing) + 1)
    times[0] = 0
    return np.append(times, times[-1] + _FURTHER) if may_hold else times
