"""The `ports` of a scenario."""

from collections.abc import Iterator
from typing import Annotated, Literal

from ..distributions import Number, bounds
from .base import Listed, Model, Problem, setting
from .quantities import VISIBILITY, Count, Quantity
from .sensors import Fault, Sensors
from .values import Name, OneOf, Position

MAX_PORTS, MAX_SERVERS, MAX_FAULTS = 16, 200, 100

_Servers = Annotated[Number | None, Count("1", "1", str(MAX_SERVERS))]


class Port(Model):
    """A port or a channel. It closes in fog on its own readings, and ships then wait their turn."""

    name: Annotated[str, Name()] = setting("What vessels call it in from, via and to.", "port")
    position: Position = setting("Where its sensors stand.")
    closes_under: Annotated[Number, VISIBILITY] = setting("It closes on a reading under this.", "1 km")
    reopens_over: Annotated[Number | None, VISIBILITY] = setting(
        "It reopens on a reading of at least this. Omitted: closes_under.", None
    )
    reopens_after: Annotated[float, Quantity("s", "0 s", "24 h", fixed=True)] = setting(
        "Its readings must stay that good for this long first.", "0 s"
    )
    radius: Annotated[Number, Quantity("m", "10 m", "200 km")] = setting(
        "A vessel that goes via it waits on coming this near to its position.", "2 nmi"
    )
    berths: _Servers = setting("Omitted: no limit.", None)
    stay: Annotated[Number | None, Quantity("s", "1 s", "100 days")] = setting(
        "The mean time that a ship lies at its berth.", None
    )
    stay_variation: Annotated[Number, Quantity("1", "0", "2")] = setting(
        "The sd of other ships' stays, as a share of the mean.", 0
    )
    pilots: _Servers = setting("Omitted: no limit.", None)
    pilotage: Annotated[Number, Quantity("s", "0 s", "48 h")] = setting(
        "How long it takes to bring a ship in, out or through.", "0 s"
    )
    arrivals_every: Annotated[Number | None, Quantity("s", "1 min", "1 year")] = setting(
        "The mean time between other ships, which come at random. Omitted: there are none.", None
    )
    warm_up: Annotated[float, Quantity("s", "0 s", "30 days", fixed=True)] = setting(
        "How long before the start it begins to heed the weather.", "24 h"
    )
    at_start: Annotated[Literal["any", "open", "closed"], OneOf("state", ("any", "open", "closed"))] = (
        setting("Draw only worlds in which it is so at the start.", "any")
    )
    sensors: Sensors = setting("Its instruments.", {})
    faults: Annotated[list[Fault], Listed(MAX_FAULTS)] = setting("Scripted failures of those.", [])

    @property
    def reopening(self) -> Number:
        return self.closes_under if self.reopens_over is None else self.reopens_over

    def _problems(self) -> Iterator[Problem]:
        if bounds(self.reopening)[1] < bounds(self.closes_under)[0]:
            yield ("reopens_over",), "This cannot be less than closes_under."
        cap = self.sensors.instrument("visibility").cap
        if cap is not None and bounds(cap)[0] < bounds(self.reopening)[1]:
            yield ("sensors", "visibility", "cap"), "The port could never read enough visibility to reopen."
        if self.berths is not None and self.stay is None:
            yield ("berths",), "Give the stay too: how long a ship keeps its berth."
        for key in sorted({"stay", "stay_variation"} & self.model_fields_set) if self.berths is None else ():
            yield (key,), "This goes with berths. Without a limit on those, no stay keeps a ship waiting."
        if self.pilots is not None and not bounds(self.pilotage)[1]:
            yield ("pilots",), "Give the pilotage too: how long a ship keeps its pilot."
        for index, fault in enumerate(self.faults):
            if "site" in fault.model_fields_set:
                yield ("faults", index, "site"), "A port has only its own sensors. Remove this key."
            elif fault.fault == "lost":
                yield ("faults", index, "fault"), "Only a drone can be lost. A port's sensors can be dead."
