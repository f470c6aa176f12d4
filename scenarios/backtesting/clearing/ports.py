"""Fog is forecast where a scenario's port stands, and not on the ship that comes to it."""

from ...schema import Route, Scenario, Vessel, Waypoint
from ...schema.sensors import ShipSensors


def at_first_port(scenario: Scenario) -> Scenario:
    """With a fixed station that has the port's instruments in the place of its vessels."""
    port = scenario.ports[0]
    place = Waypoint.model_validate({"lat": 0, "lon": 0}).model_copy(update=dict(port.position))
    sensors = ShipSensors.model_validate({}).model_copy(update=dict(port.sensors))
    station = Vessel.model_validate(
        {"name": port.name, "route": Route(waypoints=[place]), "sensors": sensors}
    )
    alone = {"land": "none", "zones": [], "traffic": None, "requirements": {}}
    return scenario.model_copy(
        update=alone | {"vessels": [station.model_copy(update={"faults": port.faults})]}
    )
