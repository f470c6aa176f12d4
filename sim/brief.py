"""What a master knows before sailing: the ship, the route and the rules. None of it is true weather."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .earth import to_lat_lon
from .ports.tables import ENTERS
from .signals import SIGNALS

if TYPE_CHECKING:
    from .land import Area
    from .world import Setup, Worlds


class Hull(NamedTuple):
    """The fields of the same names in the engine's own record of a ship."""

    length: float
    beam: float
    mass: float
    top_speed: float
    turning_radius: float
    acceleration: float
    deceleration: float
    calm_resistance: float
    wind_resistance: float
    wave_resistance: float
    engine_power: float
    auxiliary_power: float
    fuel_consumption: float


class Limit(NamedTuple):
    """`signal` is above, or below, `threshold + factor × other`. A flag is 0 or 1, against 0.5."""

    signal: str  # or `zone:NAME`, the distance to a zone, which is negative inside
    above: bool
    threshold: float
    other: str | None = None
    factor: float = 0.0


# It holds when all the limits of any one group do.
Condition = tuple[tuple[Limit, ...], ...]


class Requirement(NamedTuple):
    name: str
    condition: Condition
    when: Condition = ()  # empty: at all times
    grace: float = 0.0
    within: float | None = None  # the deadline of `eventually`; None for `always`

    @property
    def signals(self) -> set[str]:
        """Those that it reads."""
        limits = (limit for group in (*self.condition, *self.when) for limit in group)
        return {name for limit in limits for name in (limit.signal, limit.other) if name}


@dataclass(frozen=True, slots=True)
class Brief:
    """It does not change during a voyage."""

    hull: Hull
    route_lat: NDArray[np.float64]
    route_lon: NDArray[np.float64]
    route_speeds: NDArray[np.float64]  # ordered for the leg that ends at each waypoint
    strict: bool  # every waypoint must be reached, in order
    arrival_radius: float
    step: float
    tick: float  # the least time between two orders
    duration: float
    deadline: float  # for the route's end: the duration or a requirement's, less the pilotage into a port
    requirements: tuple[Requirement, ...]  # the vessel's, with one for each zone
    speed_limits: Mapping[str, float]  # by zone; the other zones are no-go
    uncharted: Area  # the rim of replayed data and its holes, where a voyage cannot go on


def brief_of(setup: Setup, worlds: Worlds, world: int, vessel: int, uncharted: Area) -> Brief:
    ship, duration = worlds.ships[world, vessel], float(worlds.clocks["duration"][world])
    route = worlds.waypoints[world, ship["first_waypoint"] : ship["last_waypoint"] + 1]
    own, names = slice(*ship["checks"]), [*SIGNALS, *(f"zone:{name}" for name in setup.zones)]
    checks, comparisons = worlds.checks[world, own], worlds.comparisons[world]
    requirements = tuple(
        Requirement(
            about.name,
            tuple(_groups(comparisons[slice(*check["condition"])], names)),
            tuple(_groups(comparisons[slice(*check["when"])], names)),
            float(check["grace"]),
            None if check["always"] else float(check["within"]),
        )
        for about, check in zip(setup.requirements[own], checks, strict=True)
    )
    limits = zip(setup.zones, worlds.limits["speed_limit"][world].tolist(), strict=True)
    calls = worlds.calls[world, slice(*ship["calls"])]
    pilotage = worlds.ports["pilotage"][world, calls["port"][calls["role"] == ENTERS]].sum()
    return Brief(
        Hull(*(float(ship[name]) for name in Hull._fields)),
        *to_lat_lon(route["position"]),
        route_speeds=route["speed"].copy(),
        strict=bool(ship["strict"]),
        arrival_radius=float(ship["arrival_radius"]),
        step=setup.step,
        tick=setup.tick,
        duration=duration,
        deadline=float(checks["within"][checks["awaits_arrival"]].min(initial=duration) - pilotage),
        requirements=requirements,
        speed_limits={name: limit for name, limit in limits if not math.isnan(limit)},
        uncharted=uncharted,
    )


def _groups(comparisons: np.ndarray, names: Sequence[str]) -> Iterator[tuple[Limit, ...]]:
    group: list[Limit] = []
    for row in comparisons:
        other = names[int(row["other"])] if row["factor"] else None
        above, threshold = bool(row["sign"] > 0), float(row["threshold"])
        group.append(Limit(names[int(row["signal"])], above, threshold, other, float(row["factor"])))
        if row["ends_alternative"]:
            yield tuple(group)
            group = []
