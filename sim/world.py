"""The plain description of what the engine runs: what all worlds share, and each world's own arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .clock import ticks_per_step
from .land import Area
from .plugins import Agent, Choice, Forecaster
from .records import opaque, rows_of
from .sensors.tables import MapStream
from .traffic.tables import Traffic
from .weather.tables import Replay


class Worlds(NamedTuple):
    """Record arrays with a row for each world. They hold its parameters and, as it runs, its state."""

    clocks: np.ndarray
    skies: np.ndarray
    systems: np.ndarray
    ships: np.ndarray
    waypoints: np.ndarray
    limits: np.ndarray
    sites: np.ndarray
    instruments: np.ndarray
    faults: np.ndarray
    checks: np.ndarray
    comparisons: np.ndarray
    map_sensors: np.ndarray
    ports: np.ndarray
    servers: np.ndarray
    calls: np.ndarray

    @property
    def size(self) -> int:
        return len(self.clocks)

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in self)

    def take(self, rows: np.ndarray) -> "Worlds":
        """Copies of some of the worlds."""
        return Worlds(*(rows_of(table, rows) for table in self))

    def put(self, rows: np.ndarray, others: "Worlds") -> None:
        for table, other in zip(self, others, strict=True):
            opaque(table)[rows] = opaque(other)


@dataclass(frozen=True)
class VesselSetup:
    name: str
    site_names: tuple[str, ...]
    waypoint_names: tuple[str, ...]
    agent: Choice[Agent]
    forecasters: tuple[Choice[Forecaster], ...]
    maps: MapStream | None = None


@dataclass(frozen=True)
class RequirementSetup:
    name: str
    vessel: str
    text: str
    unit: str  # of its margin


class RewardWeights(NamedTuple):
    """As the scenario's `reward` describes them."""

    progress: float
    time: float
    fuel: float
    violation: float
    breach: float
    arrival: float
    wreck: float


@dataclass(frozen=True)
class Setup:
    step: float
    spin_up_ticks: int
    readings_kept: int  # by each site, for latency and history; a power of two
    land: Area
    zones: Mapping[str, Area]
    replay: Replay
    vessels: tuple[VesselSetup, ...]
    requirements: tuple[RequirementSetup, ...]  # one for each check
    reward: RewardWeights
    traffic: Traffic | None = None
    traffic_names: tuple[str, ...] = ()  # of the recorded ships
    has_ocean: bool = False  # its worlds have an ocean's climate, or lows with tracks
    has_climate: bool = False  # they have that of one region
    ports: tuple[str, ...] = ()  # their names

    @property
    def tick(self) -> float:
        return self.step / ticks_per_step(self.step)

    def link_weather(self) -> None:
        """Compile the parts of the weather that kernels call through a pointer, if these worlds have them."""
        from .weather.local.field import link_local
        from .weather.ocean.field import link_ocean

        if self.has_ocean:
            link_ocean()
        if self.has_climate:
            link_local()

    def __deepcopy__(self, memo: object) -> "Setup":
        return self  # nothing changes it, and its data can be large
