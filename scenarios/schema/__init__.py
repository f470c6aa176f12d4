"""The model of a scenario: frozen, in SI, with one form for each shorthand."""

from .climate import Climate
from .plugins import Use
from .ports import Port
from .scenario import Requirement, Reward, Scenario, Zone
from .sensors import Drones, Fault, Instrument, MapSensor, Sensors, Spread, Station, Sticking
from .traffic import Traffic
from .values import Position, Waypoint
from .vessels import Departure, Route, ShipType, Vessel
from .weather import Current, Fog, Low, Motion, Ocean, Storm, Track, Weather, Wind

__all__ = [
    "Climate",
    "Current",
    "Departure",
    "Drones",
    "Fault",
    "Fog",
    "Instrument",
    "Low",
    "MapSensor",
    "Motion",
    "Ocean",
    "Port",
    "Position",
    "Requirement",
    "Reward",
    "Route",
    "Scenario",
    "Sensors",
    "ShipType",
    "Spread",
    "Station",
    "Sticking",
    "Storm",
    "Track",
    "Traffic",
    "Use",
    "Vessel",
    "Waypoint",
    "Weather",
    "Wind",
    "Zone",
]
