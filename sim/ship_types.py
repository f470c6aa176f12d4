"""The bundled ships. Each is typical of its class, and none is a particular vessel."""

from typing import NamedTuple

from .earth import KNOT

GRAM_PER_KWH = 1e-3 / 3.6e6

CO2_PER_FUEL = {"HFO": 3.114, "MGO": 3.206, "LNG": 2.750}


class Particulars(NamedTuple):
    length: float
    beam: float
    displacement: float
    service_speed: float
    service_power: float  # at the service speed in calm water
    engine_power: float
    auxiliary_power: float
    frontal_area: float
    turning_radius: float
    stopping_distance: float  # from the service speed
    fuel: str
    fuel_consumption: float = 170 * GRAM_PER_KWH


SHIP_TYPES = {
    "coaster": Particulars(90, 14, 5.5e6, 12 * KNOT, 1.3e6, 2.2e6, 50e3, 250, 180, 650, "MGO"),
    "ferry": Particulars(130, 22, 7e6, 18 * KNOT, 6e6, 10e6, 500e3, 520, 220, 600, "MGO"),
    "container": Particulars(290, 40, 9e7, 20 * KNOT, 28e6, 45e6, 1.8e6, 1500, 550, 3200, "HFO"),
    "tanker": Particulars(245, 42, 1.25e8, 14 * KNOT, 9.5e6, 13.5e6, 700e3, 850, 450, 3000, "HFO"),
    "lng-carrier": Particulars(290, 46, 1.15e8, 19 * KNOT, 21e6, 29e6, 2e6, 1600, 520, 3300, "LNG"),
    "trawler": Particulars(35, 9, 5e5, 10 * KNOT, 400e3, 750e3, 30e3, 70, 60, 130, "MGO"),
    "pilot-boat": Particulars(17, 5, 2.5e4, 22 * KNOT, 550e3, 900e3, 5e3, 18, 50, 70, "MGO"),
}
