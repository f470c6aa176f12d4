"""The `vessels` of a scenario."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from ...sim.errors import suggest
from ...sim.ship_types import SHIP_TYPES
from ..conditions import Condition
from ..distributions import Number, bounds
from .base import Listed, Model, Problem, Shorthand, repeats, setting
from .plugins import PlugIn, Use
from .ports import MAX_PORTS
from .quantities import TIME_SPAN, Quantity
from .sensors import Drones, Fault, ShipSensors, Station
from .values import MAX_WAYPOINTS, File, Logic, Name, OneOf, Switch, Waypoint

MAX_FORECASTERS = 32
MAX_STATIONS = 64
MAX_FAULTS = 1000
DEPARTURE_SIGNALS = ("visibility", "wind", "wave_height", "rain")

_Speed = Annotated[Number | None, Quantity("m/s", "0 m/s", "60 m/s", above=True)]
_Power = Annotated[Number | None, Quantity("W", "0 kW", "500 MW", above=True)]
_Manoeuvre = Annotated[Number | None, Quantity("m", "1 m", "50 km")]


class ShipType(Model):
    """A ship's particulars. Those that are omitted are the bundled ship's."""

    like: Annotated[str, OneOf("ship type", tuple(SHIP_TYPES))] = setting("A bundled ship.", "coaster")
    length: Annotated[Number | None, Quantity("m", "1 m", "1000 m")] = setting("Length overall.", None)
    beam: Annotated[Number | None, Quantity("m", "0.1 m", "200 m")] = setting("Greatest width.", None)
    displacement: Annotated[Number | None, Quantity("kg", "1 kg", "1000000 t")] = setting("Its mass.", None)
    service_speed: _Speed = setting("Its usual speed.", None)
    service_power: _Power = setting("Engine power at service speed in calm water.", None)
    engine_power: _Power = setting("The most that the engine gives.", None)
    auxiliary_power: Annotated[Number | None, Quantity("W", "0 kW", "500 MW")] = setting(
        "Power for everything but propulsion.", None
    )
    frontal_area: Annotated[Number | None, Quantity("m^2", "0 m^2", "20000 m^2")] = setting(
        "The area that a head wind meets.", None
    )
    turning_radius: _Manoeuvre = setting("The radius of its tightest turn.", None)
    stopping_distance: _Manoeuvre = setting("The distance to stop from service speed.", None)
    fuel_consumption: Annotated[Number | None, Quantity("kg/J", "0 g/kWh", "2000 g/kWh")] = setting(
        "Fuel for each unit of work, as in 190 g/kWh.", None
    )
    fuel: Annotated[Literal["HFO", "MGO", "LNG"] | None, OneOf("fuel", ("HFO", "MGO", "LNG"))] = setting(
        "What it burns.", None
    )

    def _problems(self) -> Iterator[Problem]:
        most, usual = self.engine_power, self.service_power
        if most is not None and usual is not None and bounds(most)[1] < bounds(usual)[0]:
            yield ("engine_power",), "This cannot be less than service_power."


class Route(Model):
    """Where a vessel goes: give either `waypoints` or `file`."""

    waypoints: Annotated[list[Waypoint] | None, Listed(MAX_WAYPOINTS, 1)] = setting(
        "The points in order. One alone is a fixed station.", None
    )
    file: Annotated[Path | None, File()] = setting("An RTZ, GPX, KML, GeoJSON or CSV file.", None)
    name: Annotated[str | None, Name()] = setting("Which route, in a file of several.", None)
    strict: Annotated[bool, Switch()] = setting("Every agent must pass the inner waypoints.", False)
    columns: dict[Annotated[str, Name()], Annotated[str, Name()]] = setting(
        "The headings in a CSV file, as in {lat: Breite, lon: Länge}.", {}
    )

    def _problems(self) -> Iterator[Problem]:
        if (self.waypoints is None) == (self.file is None):
            yield (), "Give either waypoints or file."
        elif self.file is None and self.columns:
            yield ("columns",), "This goes with a file, not with waypoints."


class Departure(Model):
    """A go/no-go decision, made on the ship's readings."""

    when: Annotated[Condition, Logic()] = setting("The vessel leaves once this holds.")
    wait: Annotated[Number, TIME_SPAN] = setting("The voyage is cancelled after this long.")

    def _problems(self) -> Iterator[Problem]:
        for signal in sorted(self.when.signals.difference(DEPARTURE_SIGNALS)):
            yield ("when",), f"Departure is decided on {', '.join(DEPARTURE_SIGNALS)}; not on {signal}."


class Vessel(Model):
    """A ship, with its route, its agent and what it knows of the weather."""

    name: Annotated[str, Name()] = setting("Omitted: ship, ship-2 and so on.", "ship")
    type: Annotated[ShipType, Shorthand("like")] = setting("A bundled ship, or particulars.", "coaster")
    route: Annotated[Route, Shorthand("file", "waypoints")] = setting("Waypoints, or a route file.")
    speed: _Speed = setting("The ordered speed through the water.", None)
    arrival_radius: Annotated[Number, Quantity("m", "1 m", "1000 km")] = setting(
        "It has arrived when this close to the last waypoint.", "0.25 nmi"
    )
    depart: Departure | None = setting("Omitted: it leaves at the start.", None)
    from_: Annotated[str | None, Name()] = setting("The port that it leaves.", None, key="from")
    via: Annotated[list[Annotated[str, Name()]], Listed(MAX_PORTS, alone=True)] = setting(
        "The channels that it passes, in order.", []
    )
    to: Annotated[str | None, Name()] = setting("The port that it waits for at the end of its route.", None)
    agent: Annotated[Use, PlugIn()] = setting("What steers it.", "follow-route")
    forecasters: Annotated[list[Annotated[Use, PlugIn()]], Listed(MAX_FORECASTERS, alone=True)] = setting(
        "All are run and scored. The agent gets each variable from the first that has it.", []
    )
    sensors: ShipSensors = setting("The instruments on board.", {})
    drones: Drones | None = setting("Omitted: none.", None)
    stations: Annotated[list[Station], Listed(MAX_STATIONS)] = setting("Fixed sites that report to it.", [])
    faults: Annotated[list[Fault], Listed(MAX_FAULTS)] = setting("Scripted failures.", [])

    @property
    def site_names(self) -> tuple[str, ...]:
        """Where readings come from: the ship, its drones, then its stations."""
        return ("ship", *self._drone_names, *(station.name for station in self.stations))

    @property
    def calls(self) -> list[tuple[str, str]]:
        """Each port's key and name, in the order of the voyage."""
        named = [("from", self.from_), *(("via", name) for name in self.via), ("to", self.to)]
        return [(role, name) for role, name in named if name is not None]

    @property
    def _drone_names(self) -> tuple[str, ...]:
        return self.drones.names if self.drones else ()

    def _problems(self) -> Iterator[Problem]:
        if self.depart and len(self.route.waypoints or ()) == 1:
            yield ("depart",), "A route of one point is a fixed station, which never departs."
        for index, name in repeats(self.via):
            yield ("via", index), f"{name!r} is listed twice."
        for index, label in repeats(use.label for use in self.forecasters):
            yield ("forecasters", index), f"{label!r} is listed twice."
        sites = self.site_names
        for index, name in repeats(sites):
            yield ("stations", index - 1 - len(self._drone_names), "name"), f"Another site is named {name!r}."
        for index, fault in enumerate(self.faults):
            if fault.site not in sites:
                yield ("faults", index, "site"), f"Unknown site {fault.site!r}. {suggest(fault.site, sites)}"
            elif fault.fault == "lost" and fault.site not in self._drone_names:
                yield ("faults", index, "site"), f"Only a drone can be lost, and {fault.site!r} is not one."
