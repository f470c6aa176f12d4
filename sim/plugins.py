"""What forecasters and agents must provide, and what they are given. Values are SI, and angles degrees."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Generic, NamedTuple, SupportsInt, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import RunError, explain
from .hashing import keys
from .saved import WEIGHTS, shared_arrays, write_arrays
from .sensors.readings import Readings

if TYPE_CHECKING:
    from .brief import Brief
    from .data.maps import Maps, MapTrainingData, WindForecast
    from .forecasts.forecast import Outlook
    from .forecasts.series import TrainingData
    from .land import Area
    from .ports.view import PortView

__all__ = [
    "Agent",
    "BatchForecaster",
    "ClearingForecaster",
    "Contact",
    "Duration",
    "Forecaster",
    "Grid",
    "Length",
    "MapForecaster",
    "Order",
    "Readings",
    "Speed",
    "Trained",
    "Unit",
    "View",
]


class Unit(NamedTuple):
    """Marks an option as a quantity: users type it with any unit, and the plug-in gets it in this one."""

    si: str


Duration = Annotated[float, Unit("s")]
Length = Annotated[float, Unit("m")]
Speed = Annotated[float, Unit("m/s")]


class Plugin:
    """Its options are the arguments of its `__init__`. Each voyage has an instance of its own."""

    name: ClassVar[str]
    history: float = 0.0  # seconds of past readings that it wants
    interval: float | None = None  # seconds between calls; None is every step

    def reset(self, rng: np.random.Generator) -> None:
        """Start a voyage. Draw any randomness from `rng`, so that the run replays from its seed."""


class Grid(NamedTuple):
    """A square map centred on the ship's last reading. Its rows run north, and its columns east."""

    size: int  # cells along each side
    spacing: float
    leads: Sequence[float]
    quantiles: Sequence[float] = ()

    @property
    def offsets(self) -> NDArray[np.complex128]:
        """East + i north of each cell's centre."""
        along = (np.arange(self.size) - (self.size - 1) / 2) * self.spacing
        return along + 1j * along[:, None]


class Trained(NamedTuple):
    """What a model was fitted to."""

    interval: float  # seconds between the readings
    variables: tuple[str, ...]  # of its `needs` and `wants`, those that the data had
    spacing: tuple[float, float] | None = None  # of maps, in degrees of latitude and longitude


class Forecaster(Plugin):
    """Forecasts what each of a vessel's sensor sites will meet."""

    needs: Sequence[str] = ("visibility",)
    gives: Sequence[str] = ("visibility",)
    leads: Sequence[float] = (900.0, 1800.0, 3600.0, 10800.0)
    quantiles: Sequence[float] = ()
    around: Grid | None = None  # it also maps the visibility
    abstains: bool = False  # it may return NaN for any site

    # For one that learns, by defining `fit`.
    wants: Sequence[str] = ()  # further inputs, which it takes if the training data has them
    adapts: bool = False  # it copes with sparser readings than it was trained on, and without what it `wants`
    neighbours: bool = False  # in a backtest it is given the nearest other stations as further sites
    appetite: int = 20_000  # the samples of a scenario that it is trained on, unless told how many runs
    adjustable: ClassVar[Sequence[str]] = ()  # the options that may differ from those it was trained with
    shipped: ClassVar[Path | None] = None  # the model that its name stands for

    # Offing sets these, and `leads`, before `fit` and before `load`.
    trained: Trained
    cap: float | None = None  # its expected visibility is to be of the visibility up to this
    learned: Mapping[str, np.ndarray]

    def fit(self, data: TrainingData) -> None:
        """Learn, and keep the result in `self.learned`."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write what was learned, as files that hold no code."""
        if not isinstance(getattr(self, "learned", None), Mapping):
            raise RunError("fit must keep a dict of arrays in self.learned, unless it defines save and load.")
        write_arrays(folder / WEIGHTS, self.learned)

    def load(self, folder: Path) -> None:
        """Read it back. Every voyage's instance does, so the arrays are shared and read-only."""
        self.learned = shared_arrays(folder / WEIGHTS)

    def state(self) -> Mapping[str, ArrayLike] | None:
        """What it has gathered since `reset`, if a backtest that was stopped is to go on from there."""
        return None

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Take up such a state, after `reset`."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> None:
            if name in ("trained", "learned"):
                raise AttributeError(
                    f"it has no model yet. Run `offing train {self.name} SOURCE`, and pass its folder."
                )
            return object.__getattribute__(self, name)

    @classmethod
    def learns(cls) -> bool:
        return cls.fit not in (Forecaster.fit, MapForecaster.fit)

    def predict(self, readings: Readings) -> Mapping[str, ArrayLike] | None:
        """For each variable of `gives`, an array of (sites, leads), or of (sites, leads, quantiles).

        `readings` holds only the sites with a latest value of everything in `needs`. None issues no forecast.
        """
        raise NotImplementedError("a forecaster must define predict(self, readings)")


def training_of(forecaster: Forecaster) -> Trained | None:
    """What its model was fitted to, if it has one."""
    trained = vars(forecaster).get("trained")
    return trained if isinstance(trained, Trained) else None


class BatchForecaster(Forecaster):
    """A forecaster without state that serves many worlds in one call.

    Its arrays have a first axis of worlds, and hold every site but only the variables that it `needs` and
    `wants`. It may return NaN for a site that lacks one that it needs.
    """


class ClearingForecaster(Forecaster):
    """Forecasts when fog will lift. Like a `BatchForecaster`, it has no state and serves many worlds."""

    gives: Sequence[str] = ()
    leads: Sequence[float] = tuple(3600.0 * hours for hours in (0.25, 0.5, 1, 2, 3, 4, 5, 6, 8, 12, 18, 24))
    abstains = True

    def predict(self, readings: Readings, over: NDArray[np.float64], lasting: float) -> ArrayLike:  # pyright: ignore[reportIncompatibleMethodOverride]
        """The chance that it has cleared by each lead, as (worlds, sites, leads), or NaN for no forecast.

        It has cleared once the visibility rises above each world's `over`, to stay there `lasting` seconds.
        """
        raise NotImplementedError("it must define predict(self, readings, over, lasting)")

    def time_to_clear(
        self, readings: Readings, over: NDArray[np.float64], lasting: float
    ) -> ArrayLike | None:
        """The seconds to expect, as (worlds, sites), for a backtest. None takes the mean of its chances."""
        return None


class MapForecaster(Forecaster):
    """Forecasts the wind field from maps of it, each time that one arrives."""

    needs = gives = ("wind_speed", "wind_from")
    leads: Sequence[float] = tuple(3600.0 * hours for hours in (1, 3, 6, 12, 18, 24, 36, 48, 72))
    context: float = 0.0  # how many metres it wants to see beyond a region that it is trained or tested on
    repeatable: bool = False  # the same maps give the same forecast, so voyages may share one
    appetite: int = 400  # the maps of a scenario that it is trained on, unless told how many runs

    def fit(self, data: MapTrainingData) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Learn, and keep the result in `self.learned`."""
        raise NotImplementedError

    def predict(self, maps: Maps) -> WindForecast | ArrayLike | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        """The wind as (leads, latitudes, longitudes, 2), alone or with its spread. None issues none."""
        raise NotImplementedError("a forecaster of maps must define predict(self, maps)")


class Order(NamedTuple):
    """It stands until the next one. With neither `course` nor `heading` the ship holds its route."""

    speed: float | None = None  # through the water; None is the route's
    course: float | None = None  # over the ground, held against the current
    heading: float | None = None  # where the bow points
    note: str | None = None  # for the log, which leaves out a repeat of the last one


class Contact(NamedTuple):
    """Another vessel, as radar shows it."""

    lat: float
    lon: float
    course: float  # this and the speed are over the ground
    speed: float
    length: float


@dataclass(frozen=True, slots=True)
class View:
    """What an agent knows."""

    time: float  # seconds from the start
    lat: float
    lon: float
    heading: float
    speed: float  # through the water
    course: float  # over the ground
    ground_speed: float
    route_speed: float  # ordered for this leg
    fuel: float  # burnt so far
    underway: bool
    waypoint: int  # the one ahead
    waypoint_bearing: float
    waypoint_distance: float
    route_lat: NDArray[np.float64]
    route_lon: NDArray[np.float64]
    readings: Readings
    forecast: Outlook
    land: Area
    zones: Mapping[str, Area]
    traffic: tuple[Contact, ...]  # nearest first
    brief: Brief
    to_go: float = math.nan  # metres to the end of the route, by way of its waypoints
    ports: tuple[PortView, ...] = ()  # those that it leaves, passes and is bound for, in that order

    @property
    def port(self) -> PortView | None:
        """The next that has yet to let it through, less any channel that it has left aside."""
        for port in self.ports:
            is_ahead = port.role != "via" or port.distance > 0 or port.queued_at < math.inf
            if is_ahead and port.admitted_at == math.inf:
                return port
        return None


class Agent(Plugin):
    """Gives a vessel its orders."""

    sets_out: bool = False  # the ship starts on the heading and speed of its first order, not the route's
    rests_at_anchor: bool = False  # it is not called once the ship waits off the port that it is bound for

    def act(self, view: View) -> Order:
        return Order()


Made = TypeVar("Made", bound=Plugin, covariant=True)


@dataclass(frozen=True)
class Choice(Generic[Made]):
    """A plug-in with its options."""

    label: str
    make: Callable[[], Made]
    example: Made  # an instance from which to read what it declares
    stream: str  # names its random numbers: the label less any paths, which change when files are copied

    @contextmanager
    def blamed(self, seed: SupportsInt, time: float, worlds: int = 1) -> Iterator[None]:
        """Turn whatever goes wrong into an error that says how to repeat it. `seed` is the first world's."""
        try:
            yield
        except (Exception, SystemExit) as error:
            role = "agent" if isinstance(self.example, Agent) else "forecaster"
            cause = str(error) if isinstance(error, RunError) else explain(error)
            failure = RunError(f"The {role} {self.label!r} failed on seed {seed} at {time:g} s: {cause}")
            failure.seed = int(seed) if worlds == 1 else None
            raise failure from error

    def start(self, seed: int, vessel: str) -> Made:
        """A new instance for one voyage."""
        with self.blamed(seed, 0):
            instance = self.make()
            instance.reset(np.random.default_rng(keys([seed], f"{self.stream} on {vessel}")))
        return instance
