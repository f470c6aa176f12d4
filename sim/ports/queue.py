"""Who moves next. A movement needs an open port and a pilot, and one inward needs a berth too.

Of the ships that could move, the one that asked first does.
"""

import math

from ..jit import Record, Table, inline, kernel, routine, typed_once
from ..lane_math import gaussian, random_bits, uniform
from ..lanes import lane, lane_numbers
from .tables import ENTERS, VACANT

# Whose turn it is, if not that of a call by its number.
_OTHER_SHIP, _SHIP_AT_BERTH = -1, -2


@inline
def _gap_before(port: Record, number: int) -> float:
    """Other ships arrive as a Poisson process."""
    return -port.arrival_gap * math.log(lane(uniform(random_bits(port.key, number, lane_numbers())), 0))


@inline
def _stay_of(port: Record, number: int) -> float:
    score = lane(gaussian(random_bits(port.key, number, lane_numbers())), 1)
    return port.stay * math.exp(port.stay_log_sd * (score - 0.5 * port.stay_log_sd))


@inline
def _soonest(servers: Table, span: Table) -> int:
    soonest = span[0]
    for server in range(span[0] + 1, span[1]):
        soonest = server if servers[server].until < servers[soonest].until else soonest
    return soonest


@inline
def _vacant_berth(port: Record, servers: Table) -> int:
    for berth in range(port.berths[0], port.berths[1]):
        if servers[berth].until == VACANT:
            return berth
    return -1


@routine
def _move_next(port: Record, number: int, servers: Table, calls: Table, until: float) -> bool:
    """Make the next movement of an open port, unless that would be after a time."""
    has_berths, berth = port.berths[1] > port.berths[0], _vacant_berth(port, servers)
    has_room = berth >= 0 or not has_berths
    time, turn = port.first_in_line if has_room else math.inf, _OTHER_SHIP
    for index in range(len(calls)):
        call = calls[index]
        waits = call.port == number and call.admitted_at == math.inf
        if waits and call.asked_at < time and (has_room or call.role != ENTERS):
            time, turn = call.asked_at, index
    leaver, pilot = _soonest(servers, port.berths), _soonest(servers, port.pilots)
    if has_berths and servers[leaver].until < time:
        time, turn = servers[leaver].until, _SHIP_AT_BERTH
    has_pilots = port.pilots[1] > port.pilots[0]
    time = max(time, port.served_to, servers[pilot].until if has_pilots else -math.inf)
    if time > until:
        return False

    port.served_to = time
    if has_pilots:
        servers[pilot].until = time + port.pilotage
    if turn == _SHIP_AT_BERTH:
        servers[leaver].until = VACANT
    elif turn == _OTHER_SHIP:
        if has_berths:
            servers[berth].until = time + port.pilotage + _stay_of(port, port.admitted)
        port.admitted += 1
        port.first_in_line += _gap_before(port, port.admitted)
    else:
        calls[turn].admitted_at = time
        if has_berths and calls[turn].role == ENTERS:
            servers[berth].until = time + port.pilotage + port.stay
    return True


@inline
def serve(port: Record, number: int, servers: Table, calls: Table, until: float) -> None:
    """Run a port's queue up to a time, during which it neither closes nor opens."""
    while not port.closed and _move_next(port, number, servers, calls, until):
        pass


@inline
def count_arrivals(port: Record, until: float) -> None:
    while port.next_arrival <= until:
        port.arrived += 1
        port.next_arrival += _gap_before(port, port.arrived)


@inline
def ships_waiting(port: Record, number: int, calls: Table) -> int:
    """The ships at anchor, and the scenario's vessels that wait to leave."""
    waiting = port.arrived - port.admitted
    for call in calls:
        waiting += call.port == number and call.asked_at < math.inf and call.admitted_at == math.inf
    return waiting


@typed_once
@kernel
def queue_length(ports: Table, calls: Table, world: int, number: int) -> int:
    return ships_waiting(ports[world, number], number, calls[world])


@typed_once
@kernel
def rehearse_turns(ports: Table, servers: Table, no_calls: Table, openings: Table, turns: Table) -> None:
    """For each time of opening, when each ship of an endless queue would be let in.

    The first row of `ports` and of `servers` is the port as it is, and the second is scratch.
    """
    for row, opening in enumerate(openings):
        ports[1] = ports[0]
        for server in range(servers.shape[1]):
            servers[1, server].until = servers[0, server].until
        port = ports[1]
        port.served_to = max(port.served_to, opening)
        while port.admitted < turns.shape[1]:
            place = port.admitted
            _move_next(port, 0, servers[1], no_calls, math.inf)
            turns[row, place] = port.served_to
