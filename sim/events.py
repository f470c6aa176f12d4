"""What kernels can write to the event log."""

from typing import TYPE_CHECKING, NamedTuple

from .records import record

if TYPE_CHECKING:
    from .world import Setup

# The subject of an event is the number of a waypoint, of a requirement, of a drone's site, or of a port.
HAPPENINGS = (
    "departed",
    "waypoint_passed",
    "violation_began",
    "violation_ended",
    "drone_launched",
    "drone_on_station",
    "drone_low_on_battery",
    "drone_recalled",
    "drone_landed",
    "drone_lost",
    "queued",
    "admitted",
    "port_closed",
    "port_opened",
)
(
    DEPARTED,
    WAYPOINT_PASSED,
    VIOLATION_BEGAN,
    VIOLATION_ENDED,
    DRONE_LAUNCHED,
    DRONE_ON_STATION,
    DRONE_LOW_ON_BATTERY,
    DRONE_RECALLED,
    DRONE_LANDED,
    DRONE_LOST,
    QUEUED,
    ADMITTED,
    PORT_CLOSED,
    PORT_OPENED,
) = range(len(HAPPENINGS))

NO_VESSEL = -1

EVENT = record(time="f8", vessel="i4", happening="i4", subject="i4")


class Event(NamedTuple):
    time: float  # seconds from the start
    vessel: str
    kind: str
    subject: str


def describe_event(setup: "Setup", row: tuple[float, int, int, int]) -> Event:
    """An EVENT row, with names for its numbers."""
    time, vessel, happening, number = row
    if happening == WAYPOINT_PASSED:
        subject = setup.vessels[vessel].waypoint_names[number]
    elif happening in (VIOLATION_BEGAN, VIOLATION_ENDED):
        subject = setup.requirements[number].name
    elif happening == DEPARTED:
        subject = ""
    elif happening >= QUEUED:
        subject = setup.ports[number]
    else:
        subject = setup.vessels[vessel].site_names[
            number - sum(len(v.site_names) for v in setup.vessels[:vessel])
        ]
    return Event(
        time, "" if vessel == NO_VESSEL else setup.vessels[vessel].name, HAPPENINGS[happening], subject
    )
