"""What an agent is told of a port. Times are seconds from the start."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..sensors.readings import Readings
from .clearing import Clearing
from .tables import CALL, PORT, SERVER, VACANT


@dataclass(frozen=True, slots=True)
class PortView:
    name: str
    role: str  # from, via or to
    distance: float  # along the route to where the vessel would wait
    queued_at: float  # when it joined the queue, and when it was let through; inf until then
    admitted_at: float
    open: bool
    since: float  # when it last opened or closed, or else when its warm-up began
    closes_under: float
    reopens_over: float
    readings: Readings  # its own, as one site
    clearing: Clearing | None  # while it is closed, from the first forecaster that has one
    queue: int  # the ships that wait, with this one if it does
    berths: NDArray[np.float64]  # when the ship at each is due to leave; inf if it is vacant. Empty: no limit
    pilots: NDArray[np.float64]  # until when each is busy. Empty: no limit
    pilotage: float
    stay: float  # the mean
    arrival_rate: float  # other ships a second

    @property
    def free_berths(self) -> float:
        return float(np.sum(self.berths == VACANT)) if len(self.berths) else math.inf

    @property
    def free_pilots(self) -> float:
        return float(np.sum(self.pilots <= self.readings.time)) if len(self.pilots) else math.inf

    def turns(self, openings: ArrayLike, places: int) -> NDArray[np.float64]:
        """When each of so many ships in line would be let in (columns), for each time of opening (rows).

        It follows the port's own rules, with the mean stay for each ship and no further closure.
        """
        from .queue import rehearse_turns

        berths, servers = len(self.berths), np.zeros((2, len(self.berths) + len(self.pilots)), SERVER)
        servers["until"][0] = np.concatenate([self.berths, self.pilots])
        ports = np.zeros(2, PORT)
        port = ports[0]
        port["served_to"] = port["first_in_line"] = self.readings.time
        port["pilotage"], port["stay"] = self.pilotage, self.stay
        port["berths"], port["pilots"] = (0, berths), (berths, servers.shape[1])
        openings = np.array(openings, float).ravel()
        turns = np.empty((len(openings), places))
        rehearse_turns(ports, servers, np.zeros(0, CALL), openings, turns)
        return turns
