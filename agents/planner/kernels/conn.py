"""The conn: turn a route into one order, which must be safe until the next although the ship turns slowly."""

import math

import numpy as np

from ....sim.geodesy import Frame, displace, frame_at, length, offset_to, scaled, seen_from, unit
from ....sim.jit import Record, Table, inline, kernel, routine, typed_once
from ....sim.lanes import LAST, WIDTH, double, lane, lane_numbers
from ....sim.vessels.helm import _stem_current
from ....sim.vessels.power import stopping_distance
from ....sim.vessels.sail import _respond
from .chart import Points, distance_to_leg, normal_at, sound
from .leg import everywhere, keep, resume, retrace, sail
from .tables import Passage

# Shares of the way that the route makes by the next order, to aim for if the whole would cut a corner.
_SHARES = np.array([1.0, 0.85, 0.7, 0.55, 0.4, 0.3, 0.2, 0.12, 0.06])

# In a tight spot, it tries so many headings at each of these shares of its speed.
_HEADINGS, _THROTTLES = 24, np.array([1.0, 0.5, 0.25, 0.1, 0.0])

# Of the room that the route itself has, this share is enough.
_ENOUGH_ROOM = 0.6

_SECONDS_A_LOOK = 5.0


@inline
def _offset(terms: Record, frame: Frame, place: complex) -> complex:
    return offset_to(frame, *normal_at(terms, place.real, place.imag))


@routine
def _room(passage: Passage, frame: Frame, offset: complex, limit: float) -> float:
    """The distance to the nearest wall, up to a limit. Inside a no-go zone it is small, but above land's."""
    x, y, z = displace(frame, offset)
    room = limit
    for number in range(len(passage.layers)):
        if passage.layers[number].wall:
            distance = sound(passage, number, x, y, z, limit)
            room = min(room, distance if passage.layers[number].solid else max(distance, 10.0))
    return room


@routine
def _rehearse(
    passage: Passage, helm: Record, frame: Frame, heading: complex, speed: float
) -> tuple[float, complex]:
    """The least room under an order and then a stop, and where the ship is at the next order.

    If it grounds, the room is negative, and the more so the sooner.
    """
    hull, berth = passage.hull[0], passage.terms[0].berth
    here, bow, way, reached = 0j, helm.heading, helm.speed, 0j
    looks = math.ceil(helm.span / _SECONDS_A_LOOK)
    span, least, free, look = helm.span / looks, berth, 0.0, 0
    while look < looks or way > 0.0:
        bow, way, move = _respond(hull, bow, way, heading, speed if look < looks else 0.0, span)
        look, left = look + 1, length(move)
        while free < left:
            left -= free
            room = _room(passage, frame, here + scaled(move, 1.0 - left / length(move)), 4.0 * berth)
            if room <= 0.0:
                return -1.0 / look, here
            # A stop is only the last resort: the next order can also turn.
            least = min(least, room if look <= looks else 3.0 * room)
            free = max(room - least, 0.3 * room, 1.0)
        here, free = here + move, free - left
        reached = here if look <= looks else reached
        if look <= looks and length(here - helm.goal) < 0.9 * hull.arrival_radius:
            break
    return least, reached


@inline
def _place_at(route: Table, time: float) -> tuple[complex, int]:
    """Where a route is at a time, and the node ahead. It ends at the goal itself."""
    for number in range(1, len(route)):
        node = route[number]
        if node.time > time:
            share = (node.time - time) / node.took
            return node.place + scaled(route[number - 1].place - node.place, share), number
    return route[len(route) - 1].place, len(route) - 1


@routine
def _allowed_speed(passage: Passage, helm: Record, start: Record, toward: complex) -> float:
    """The most at which the rules are kept up to the next order, with room to slow after it."""
    speeds = double(lane_numbers() + 1) * (helm.ordered_speed / WIDTH)
    reach = (speeds + length(helm.drift)) * helm.span + stopping_distance(passage.hull[0], speeds)
    end = Points(start.place.real + reach * toward.real, start.place.imag + reach * toward.imag)
    line = everywhere(start.place), end
    allowed = sail(passage, resume(passage, start), *line, double(0.0), lane(reach, LAST) / 8).allowed
    best = 0.0
    for one in range(WIDTH):
        best = max(best, min(lane(speeds, one), lane(allowed, one)))
    return best


@inline
def _dawdles(node: Record) -> bool:
    """Whether the leg to a node is sailed slower than it could be."""
    return node.least >= 0.9999 * node.took > 0.0


@routine
def _escape(
    passage: Passage, helm: Record, frame: Frame, aim: complex, top: float
) -> tuple[float, complex, float]:
    """Of a fan of orders, the one that best trades room against nearness to an aim: its room, heading and speed."""
    best, chosen = -math.inf, (0.0, helm.heading, 0.0)
    for throttle in _THROTTLES:
        for turn in range(_HEADINGS):
            angle = math.tau * turn / _HEADINGS
            heading = helm.heading * complex(math.cos(angle), math.sin(angle))
            room, reached = _rehearse(passage, helm, frame, heading, throttle * top)
            merit = (
                math.log(room) - length(reached - aim) / passage.terms[0].berth
                if room > 0.0
                else room * 1e6 - 1e3
            )
            if merit > best:
                best, chosen = merit, (room, heading, throttle * top)
    return chosen


@typed_once
@kernel
def steer(passage: Passage, helms: Table, route: Table) -> tuple[float, complex, bool]:
    """The speed, the direction as east + i north, and whether that is a course or else a heading."""
    terms, hull, helm, start = passage.terms[0], passage.hull[0], helms[0], route[0]
    frame = frame_at(*normal_at(terms, start.place.real, start.place.imag))
    hull.coming_current = helm.drift
    gate = 1  # the next waypoint that must be reached, and so is not to be cut
    while route[gate].leash == math.inf:
        gate += 1
    last = gate == len(route) - 1
    helm.goal = _offset(terms, frame, route[gate].anchor) if last else complex(math.inf, 0.0)
    span = min(helm.span, max(route[gate].time - start.time, 1.0))
    target, ahead = _place_at(route, start.time + span)
    if span < helm.span:
        target, ahead = route[gate].place + scaled(route[gate].anchor - route[gate].place, 0.3), gate
    top, hurried = _allowed_speed(passage, helm, start, unit(target - start.place)), last or span == helm.span
    for number in range(1, ahead + 1):
        hurried &= not _dawdles(route[number])

    reach = (helm.speed + top + 2.0 * length(helm.drift)) * helm.span + stopping_distance(
        hull, helm.speed + top
    )
    room = _room(passage, frame, 0j, reach + terms.berth)
    best_room, order = -math.inf, (0.0, helm.heading, False)
    for share in _SHARES:
        whole, passed = share == 1.0, ahead
        place = target
        if not whole:
            place, passed = _place_at(route, start.time + share * span)
        aim = _offset(terms, frame, place)
        through_water = scaled(aim, 1.0 / (span if whole and last else helm.span)) - helm.drift
        speed = top if whole and hurried else min(length(through_water), top)
        # To stem a current, or to lie still, it is the heading that must be held.
        by_course = (whole and hurried) or (
            length(aim) > 1.0 and seen_from(unit(aim), through_water).real > 0.3 * length(through_water)
        )
        heading = unit(through_water) if speed > 0.05 else helm.heading
        if by_course:
            heading = _stem_current(unit(aim), helm.drift, speed)
        candidate = speed, unit(aim) if by_course else heading, by_course
        if room >= reach + terms.berth:
            return candidate
        found, wanted = (
            _rehearse(passage, helm, frame, heading, speed)[0],
            _room(passage, frame, aim, terms.berth),
        )
        for number in range(passed):
            wanted = min(
                wanted, _room(passage, frame, _offset(terms, frame, route[number].place), terms.berth)
            )
        if found >= _ENOUGH_ROOM * wanted:
            return candidate
        if found > best_room:
            best_room, order = found, candidate
    aim = _offset(terms, frame, _place_at(route, start.time + 0.5 * span)[0])
    found, heading, speed = _escape(passage, helm, frame, aim, top)
    return order if best_room > max(0.7 * found, 0.0) else (speed, heading, False)


@typed_once
@kernel
def take_up(passage: Passage, route: Table, helms: Table, fuel: float) -> tuple[int, float]:
    """Start a route afresh from where the ship now is. Returns the node that is now the first, and the cost."""
    terms, place = passage.terms[0], helms[0].place
    elapsed = terms.now - route[0].time
    made = sail(
        passage,
        resume(passage, route[0]),
        everywhere(route[0].place),
        everywhere(place),
        double(elapsed),
        math.inf,
    )
    # The ship is on the leg that it is nearest to, of those that it could have got to and is not to linger on.
    first, nearest = 0, math.inf
    for number in range(len(route) - 1):
        node = route[number + 1]
        distance = distance_to_leg(place, route[number].place, node.place)
        waited = _dawdles(node) and node.time <= terms.now
        if distance < nearest and not (waited and node.leash == math.inf):
            first, nearest = number, distance
        if node.leash < math.inf or (node.time > terms.now and _dawdles(node)):
            break
        if node.time > terms.now + elapsed:
            break
    start, ahead = route[first], route[first + 1]
    ahead.least = max(ahead.time - terms.now, 0.0) if _dawdles(ahead) else 0.0
    pace = ahead.pace
    keep(passage, start, start, made, 0)
    start.place, start.time, start.fuel, start.pace = place, terms.now, fuel, pace
    start.cost = start.penalty = start.least = 0.0
    start.broken, start.leash = 0, math.inf
    return first, retrace(passage, route[first:])
