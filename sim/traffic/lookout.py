"""The other ships, simulated and recorded alike, as a vessel's radar shows them to agents and policies."""

from ..geodesy import Frame, kept_frame, length, offset_to
from ..jit import Record, Table, inline, kernel, routine
from ..vessels.encounters import is_traffic
from ..vessels.tables import PENDING, UNDERWAY
from .nearby import Patch, first_near, leg_at, next_near, normal_on_leg, share_of_leg, slots_between
from .tables import Traffic

Normal = tuple[float, float, float]


@inline
def _reach_left(echoes: Table, shown: int, reach: float) -> float:
    return echoes[shown - 1].distance if shown == len(echoes) else reach


@routine
def _show(
    echoes: Table, shown: int, frame: Frame, reach: float, position: Normal, velocity: complex, size: float
) -> int:
    """Put a ship among the echoes, nearest first. Returns how many there now are."""
    offset = offset_to(frame, *position)
    if length(offset) >= _reach_left(echoes, shown, reach):
        return shown
    row = min(shown, len(echoes) - 1)
    while row > 0 and echoes[row - 1].distance > length(offset):
        echoes[row] = echoes[row - 1]
        row -= 1
    echo = echoes[row]
    echo.position[0], echo.position[1], echo.position[2] = position
    echo.offset, echo.distance, echo.velocity, echo.length = offset, length(offset), velocity, size
    return min(shown + 1, len(echoes))


@inline
def _show_vessel(echoes: Table, shown: int, frame: Frame, reach: float, ship: Record) -> int:
    moving = ship.status == UNDERWAY and ship.outcome == PENDING
    velocity = ship.heading * ship.speed + ship.current if moving else 0j
    position = ship.position[0], ship.position[1], ship.position[2]
    return _show(echoes, shown, frame, reach, position, velocity, ship.length)


@routine
def _show_recorded(
    echoes: Table, shown: int, frame: Frame, reach: float, traffic: Traffic, time: float
) -> int:
    patch = Patch(frame.x, frame.y, frame.z, 1.0)
    for slot in slots_between(traffic, time, time):
        sweep = first_near(traffic, slot, patch, _reach_left(echoes, shown, reach))
        while sweep.found >= 0:
            piece = traffic.pieces[sweep.found]
            if piece.start <= time <= piece.end:
                leg = leg_at(traffic, piece, time)
                position = normal_on_leg(traffic, leg, share_of_leg(traffic, leg, time))
                velocity = complex(traffic.legs[leg].velocity)
                shown = _show(echoes, shown, frame, reach, position, velocity, piece.length)
            sweep = next_near(traffic, sweep, patch, _reach_left(echoes, shown, reach))
    return shown


@routine
def look_out(
    vessel: int, clock: Record, ships: Table, traffic: Traffic | None, reach: float, echoes: Table
) -> int:
    """Fill ECHO rows with the nearest ships within reach, and return how many."""
    frame, shown = kept_frame(ships[vessel].frame), 0
    for other in range(len(ships)):
        if other != vessel and is_traffic(ships[other]):
            shown = _show_vessel(echoes, shown, frame, reach, ships[other])
    if traffic is not None:
        shown = _show_recorded(echoes, shown, frame, reach, traffic, clock.traffic_start + clock.now)
    return shown


@kernel
def scan_radar(
    vessel: int, clocks: Table, ships: Table, traffic: Traffic | None, reach: float, echoes: Table, world: int
) -> int:
    """The same in one world, after a first row for the vessel itself."""
    own = ships[world, vessel]
    _show_vessel(echoes[:1], 0, kept_frame(own.frame), reach, own)
    return 1 + look_out(vessel, clocks[world], ships[world], traffic, reach, echoes[1:])
