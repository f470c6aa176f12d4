"""The records that describe ships, their routes and their tracks."""

from typing import Any

import numpy as np

from ..earth import GRAVITY, MEAN_RADIUS, isometric_latitude, to_normal
from ..records import FRAME, HORIZONTAL, SINGLES, VECTOR, fill, record

AIR_DENSITY, WATER_DENSITY = 1.225, 1025.0
WIND_DRAG_COEFFICIENT = 0.8
PROPULSIVE_EFFICIENCY = 0.65
BOW_SHARE = 0.22  # of the length, up to where the waterline reaches 95% of the beam

# `left_data` is the outcome of a ship that sails off the replayed weather.
OUTCOMES = ("", "arrived", "grounded", "collided", "timeout", "cancelled", "on_station", "left_data")
PENDING, ARRIVED, GROUNDED, COLLIDED, TIMEOUT, CANCELLED, ON_STATION, LEFT_DATA = range(len(OUTCOMES))

# A ship is `WAITING` for its own rule of departure, and `HELD` by a port.
UNDERWAY, WAITING, FIXED, HELD = range(4)
HOLD_ROUTE, HOLD_COURSE, HOLD_HEADING = range(3)

SHIP = record(
    # State.
    position=VECTOR,
    frame=FRAME,  # at the position, once the world has started
    heading=HORIZONTAL,
    speed="f8",  # through the water
    fuel="f8",
    distance="f8",  # over the ground
    status="i4",
    outcome="i4",
    leg="i4",  # the waypoint ahead
    departed_at="f8",
    ended_at="f8",
    land_clearance="f8",  # it can sail at least this far without meeting land
    zone_clearance="f8",  # or a speed limit
    # Its latest hold by a port, which takes in its wait in the queue and any pilotage that it does not sail.
    call="i4",  # −1 before the first
    held_from="f8",
    held_until="f8",
    queued_at="f8",
    admitted_at="f8",
    held_for="f8",  # in earlier holds
    waited="f8",
    # The true weather at the ship.
    wind=HORIZONTAL,
    current=HORIZONTAL,
    wave_direction=HORIZONTAL,
    wave_height="f8",
    rain="f8",
    visibility="f8",
    clarity="f8",
    coming_current=HORIZONTAL,  # extrapolated to the middle of the next tick
    # The order in force.
    steering="i4",
    ordered_direction=HORIZONTAL,
    ordered_speed="f8",  # NaN: the route's
    # Extremes so far.
    violated_for="f8",  # seconds in which it broke at least one requirement
    min_visibility="f8",
    max_wind="f8",
    closest_approach="f8",
    closest_at="f8",
    closest_to="i4",
    struck="i4",  # the ship that it collided with
    # The voyage.
    first_waypoint="i4",
    last_waypoint="i4",
    arrival_radius="f8",
    passage_time="f8",  # of the whole route at its ordered speeds; for a station, the duration
    due_at="f8",  # when it would arrive at its ordered speeds in a calm, if no port kept it waiting
    calls=("i4", 2),  # the range of its calls at ports
    strict="?",
    longest_wait="f8",
    departure=("i4", 2),  # the range of comparisons that says when to go
    checks=("i4", 2),  # the range of its requirements
    sites=("i4", 2),  # the range of its sensor sites
    watches_land="?",
    watches_traffic="?",
    # The hull and engine.
    length="f8",
    beam="f8",
    mass="f8",
    top_speed="f8",
    calm_resistance="f8",  # per squared speed
    wind_resistance="f8",  # per squared apparent wind
    wave_resistance="f8",  # per squared wave height
    engine_power="f8",
    auxiliary_power="f8",
    fuel_consumption="f8",
    co2_per_fuel="f8",
    turning_radius="f8",
    acceleration="f8",
    deceleration="f8",
)

# A waypoint, with the leg that ends at it.
WAYPOINT = record(
    position=VECTOR,
    pole=VECTOR,  # of the leg's great circle, to port
    rhumb=HORIZONTAL,  # the leg's constant course, or 0 on a great circle
    isometric_latitude="f8",
    speed="f8",
    wheel_over="f8",  # the turn onto the next leg starts this many turning radii before
    remaining="f8",  # about this many metres to the goal
)

# A ship's motion during one tick, at 16 evenly spaced times, in metres from where the tick began.
TRACK = record(
    east=SINGLES,
    north=SINGLES,
    heading_east=SINGLES,
    heading_north=SINGLES,
    speed=SINGLES,
    distance=SINGLES,
    frame=FRAME,
    start="f8",
    end="f8",
    fuel_at_start="f8",
    knot_rate="f8",  # knots a second
    until="f8",  # the voyage ends here, if that is before `end`
    outcome="i4",
    first_leg="i4",
)

ZONE = record(speed_limit="f8")  # NaN: no-go


def describe_hull(
    ships: np.ndarray,
    *,
    length: Any,
    beam: Any,
    displacement: Any,
    service_speed: Any,
    service_power: Any,
    engine_power: Any,
    frontal_area: Any,
    stopping_distance: Any,
    **fields: Any,
) -> None:
    """Fill the hull and engine fields of SHIP rows from a ship's particulars."""
    calm_resistance = PROPULSIVE_EFFICIENCY * service_power / service_speed**3
    top_speed = service_speed * np.cbrt(engine_power / service_power)
    fill(
        ships,
        length=length,
        beam=beam,
        mass=displacement,
        top_speed=top_speed,
        calm_resistance=calm_resistance,
        wind_resistance=0.5 * AIR_DENSITY * WIND_DRAG_COEFFICIENT * frontal_area,
        wave_resistance=WATER_DENSITY
        * GRAVITY
        / 16
        * beam
        * np.sqrt(beam / (BOW_SHARE * length)),  # STAWAVE-1
        engine_power=engine_power,
        acceleration=0.5 * calm_resistance * top_speed**2 / displacement,
        deceleration=service_speed**2 / (2 * stopping_distance),
        **fields,
    )


def describe_route(waypoints: np.ndarray, lat: np.ndarray, lon: np.ndarray, rhumb: Any) -> np.ndarray:
    """Fill WAYPOINT rows, a route for each world. Returns the angle that each leg subtends."""
    position = to_normal(lat, lon)
    start, end = position[:, :-1], position[:, 1:]
    pole = np.cross(start, end)
    sine = np.linalg.norm(pole, axis=-1)
    angle = np.arctan2(sine, np.sum(start * end, axis=-1))
    pole /= np.maximum(sine, 1e-300)[..., None]
    isometric = isometric_latitude(lat)
    course = np.radians((np.diff(lon) + 180) % 360 - 180) + 1j * np.diff(isometric)
    course = np.where(np.broadcast_to(rhumb, lat.shape)[:, 1:], course / np.maximum(abs(course), 1e-300), 0)
    cos_turn = np.clip(np.sum(pole[:, :-1] * pole[:, 1:], axis=-1), -0.6, 1)
    fill(waypoints, position=position, isometric_latitude=isometric)
    fill(waypoints[:, 1:], pole=pole, rhumb=course)
    fill(waypoints[:, 1:-1], wheel_over=np.sqrt((1 - cos_turn) / (1 + cos_turn)))
    fill(waypoints[:, :-1], remaining=MEAN_RADIUS * np.cumsum(angle[:, ::-1], axis=1)[:, ::-1])
    return angle
