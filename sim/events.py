"""What kernels can write to the event log."""

from typing import TYPE_CHECKING, NamedTuple

from .records import record

if TYPE_CHECKING:
    from .world import Setup

# The subject of an event is the number of a waypoint, of a requirement, or of a drone's site.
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
) = range(len(HAPPENINGS))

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
    else:
        subject = setup.vessels[vessel].site_names[
            number - sum(len(v.site_names) for v in setup.vessels[:vessel])
        ]
    return Event(time, setup.vessels[vessel].name, HAPPENINGS[happening], subject)
