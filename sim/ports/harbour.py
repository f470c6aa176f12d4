"""Binding the ports' kernels to a batch of worlds, and copying a port's state out of one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..events import EVENT
from ..jit import bind, typed_once
from ..land import stack_outlines
from ..lanes import WIDTH
from ..logs import Log, new_log
from ..records import fill
from ..sensors.readings import Readings
from ..sensors.tables import READING
from ..weather.sampling import new_block
from ..world import Setup, Worlds
from .feeds import ClearingFeed
from .phase import hold_ships, join_queues, run_ports
from .queue import queue_length
from .tables import ROLES
from .view import PortView


def _port_arguments(setup: Setup, w: Worlds, ring: np.ndarray, extras: int, events: Log) -> tuple[Any, ...]:
    weather, sensing = (w.clocks, w.skies, w.systems, setup.replay), (w.sites, w.instruments, w.faults, ring)
    return *weather, w.ports, w.servers, w.calls, *sensing, extras, new_block(), events


def port_phase(
    setup: Setup, w: Worlds, tracks: np.ndarray, ring: np.ndarray, extras: int, events: Log
) -> list[Callable[[], Any]]:
    sailing, calling = (w.clocks, w.ships, tracks), (w.ports, w.calls, events)
    chart = w.waypoints, w.limits, stack_outlines(setup.zones.values()), setup.land.outline
    return [
        bind(join_queues, *sailing, *calling),
        bind(run_ports, *_port_arguments(setup, w, ring, extras, events)),
        bind(hold_ships, *sailing, *chart, *calling),
    ]


class WarmUp:
    """Tells whether ports are closed at the start, with no engine."""

    def __init__(self, setup: Setup) -> None:
        setup.link_weather()
        self._setup, self._run = setup, typed_once(run_ports)

    def closed(self, worlds: Worlds, *, at_a_glance: bool = False) -> np.ndarray:
        """By world and port, for fresh worlds, which this uses up.

        `at_a_glance` takes each to be closed a few readings ago, so one that is then open surely is.
        """
        ports, sites = worlds.ports, worlds.sites[:, -len(self._setup.ports) :]
        fill(worlds.clocks, now=0.0, ticking=True)
        fill(ports, next_arrival=np.inf, first_in_line=np.inf)
        if at_a_glance:
            recent = np.floor(-(sites["latency"] + ports["reopens_after"]) / sites["interval"]) - 1
            ports["closed"], first = True, np.maximum(sites["first"], recent)
            fill(sites, measured=first, delivered=first)
        if worlds.size:
            ring = np.empty((*worlds.sites.shape, WIDTH), READING)
            self._run(*_port_arguments(self._setup, worlds, ring, 0, new_log(EVENT, 0)))
        return ports["closed"]


def port_view(
    setup: Setup,
    worlds: Worlds,
    world: int,
    call: int,
    to_go: float,
    readings: Readings,
    feeds: Sequence[ClearingFeed],
) -> PortView:
    """For a vessel with so many metres of its route to go."""
    asked_at, admitted_at, _, number, role, remaining = worlds.calls[world, call].item()
    port, servers = worlds.ports[world, number], worlds.servers["until"][world]
    forecasts = (feed.forecast(world) for feed in feeds if feed.call == call)
    return PortView(
        name=setup.ports[number],
        role=ROLES[role],
        distance=max(to_go - remaining, 0.0) if asked_at == np.inf else 0.0,
        queued_at=asked_at,
        admitted_at=admitted_at,
        open=not port["closed"],
        since=float(port["since"]),
        closes_under=float(port["closes_under"]),
        reopens_over=float(port["reopens_over"]),
        readings=readings,
        clearing=next(filter(None, forecasts), None),
        queue=queue_length(worlds.ports, worlds.calls, world, number),
        berths=servers[slice(*port["berths"].tolist())].copy(),
        pilots=servers[slice(*port["pilots"].tolist())].copy(),
        pilotage=float(port["pilotage"]),
        stay=float(port["stay"]),
        arrival_rate=1 / float(port["arrival_gap"]),
    )
