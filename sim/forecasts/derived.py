"""The two forecasters that the simulator derives from the truth. These classes hold only their options."""

from dataclasses import dataclass
from typing import ClassVar

from ..plugins import Duration, Forecaster
from ..variables import VARIABLES


class DerivedForecaster(Forecaster):
    needs = ()
    gives = tuple(VARIABLES)[:-1]


class Oracle(DerivedForecaster):
    """The true weather at every place and lead: the ceiling for any forecaster."""

    name: ClassVar[str] = "oracle"


@dataclass
class Nwp(DerivedForecaster):
    """A stand-in for an operational forecast: the truth with errors that grow with lead."""

    name: ClassVar[str] = "nwp"

    error: float = 1.0  # scales every error; 0 is perfect
    cycle: Duration = 3600.0  # runs start at multiples of this in UTC
    latency: Duration = 3600.0
    horizon: Duration = 120 * 3600.0
    members: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.error <= 10:
            raise ValueError("error must be from 0 to 10")
        if self.cycle < 60 or self.latency < 0 or self.horizon <= 0:
            raise ValueError("cycle must be at least 1 min, latency at least 0 and horizon above 0")
        if not 1 <= self.members <= 100:
            raise ValueError("members must be from 1 to 100")
