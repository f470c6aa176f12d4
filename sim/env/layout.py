"""The named layout of the observation. A trained policy depends on all of it, so a change needs a new id.

Directions are *ahead*, toward the next waypoint, and to *starboard* of that. Distances are in *runs*: what
the ship sails in a step at its ordered speed, or in 5 min if the step is shorter.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np
from gymnasium import spaces

from ..errors import InputError, suggest
from ..records import record

LAYOUT_ID = "offing/Route-v0"

Form = Literal["flat", "dict", "raster", "port"]
FORMS: tuple[Form, ...] = get_args(Form)

SECTORS, TRAFFIC_SLOTS, DRONE_SLOTS = 16, 2, 4

SHORTEST_RUN_TIME, LONGEST_RUN = 300.0, 50e3
LAND_RUNS, TRAFFIC_RUNS, DRONE_RUNS, WAYPOINT_RUNS = 4.0, 6.0, 2.0, 10.0

# Visibility V is shown as haze, this / (V + this), so that no reading looks like no fog.
HALF_HAZE, FULL_WIND, FULL_WAVES = 3704.0, 30.0, 10.0

# Runs from the ship, and bearings in degrees to starboard.
_ARCS = {
    2: (-135, -90, -45, 0, 45, 90, 135, 180),
    5: (-75, -50, -30, -15, 0, 15, 30, 50, 75),
    10: (-45, -32, -20, -10, 0, 10, 20, 32, 45),
    18: (-22, -12, -4, 4, 12, 22),
}
PROBES = [(runs, bearing) for runs, bearings in _ARCS.items() for bearing in bearings]

# The raster has cells of half a run, with ahead up and the ship a quarter of the way from the bottom.
RASTER_SIZE, RASTER_CELL = 48, 0.5

FORECAST_VARIABLES = ("haze", "wind", "waves", "current")
FORECAST_CHANNELS = (
    "valid",
    "haze",
    "wind_ahead",
    "wind_starboard",
    "waves",
    "current_ahead",
    "current_starboard",
)
RASTER_CHANNELS = (*FORECAST_CHANNELS, "land")


def _numbers(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "f4")


_TARGET = record(**_numbers("valid", "ahead", "starboard", "velocity_ahead", "velocity_starboard"))
_READING = record(
    **_numbers("haze_valid", "haze", "wind_valid", "wind_ahead", "wind_starboard"),
    **_numbers("ahead", "starboard"),
)
_GROUPS = {
    "own": _numbers("speed", "heading_ahead", "heading_starboard", "set_ahead", "set_starboard")
    | _numbers("underway", "time_left"),
    "goal": _numbers("waypoint_distance", "route_left", "urgency", "next_leg_ahead", "next_leg_starboard"),
    "chart": {"clearance": ("f4", SECTORS), **_numbers("in_no_go", "limit_distance", "limit_speed")},
    "traffic": {"traffic": (_TARGET, TRAFFIC_SLOTS)},
    "readings": {"readings": (_READING, 1 + DRONE_SLOTS)},
    "forecast": _numbers(*(f"forecast_has_{variable}" for variable in FORECAST_VARIABLES))
    | {f"forecast_{channel}": ("f4", len(PROBES)) for channel in FORECAST_CHANNELS},
}
# The flat form as a record, for kernels.
OBSERVATION = record(**{name: kind for fields in _GROUPS.values() for name, kind in fields.items()})

# What the `port` form adds. Times and the queue are shown as x / (x + these).
HALF_WAIT, HALF_QUEUE = 3 * 3600.0, 5.0
CLEARING_LEADS = tuple(3600.0 * hours for hours in (0.5, 1, 2, 3, 4, 6, 12, 24))
_PORT_FIELDS = (
    _numbers(
        "port_valid", "port_away", "port_queued", "port_open", "port_since", "port_haze_valid", "port_haze"
    )
    | _numbers("port_queue", "port_free_berths", "port_free_pilots", "clearing_valid", "clearing_on_arrival")
    | {"clearing": ("f4", len(CLEARING_LEADS))}
)
PORT_CALL = record(**_PORT_FIELDS)


class Layout(NamedTuple):
    names: tuple[str, ...]  # of each number of the flat form
    groups: dict[str, slice]  # the keys of the Dict form


def _names_in(name: str, kind: np.dtype) -> list[str]:
    if kind.shape:
        return [part for n in range(kind.shape[0]) for part in _names_in(f"{name}.{n}", kind.base)]
    return [f"{name}.{part}" for part in kind.names] if kind.names else [name]


def _lay_out() -> Layout:
    grouped = {
        group: [part for name in fields for part in _names_in(name, OBSERVATION[name])]
        for group, fields in _GROUPS.items()
    }
    edges = np.cumsum([0, *map(len, grouped.values())]).tolist()
    groups = {group: slice(*edges[n : n + 2]) for n, group in enumerate(grouped)}
    return Layout(tuple(name for names in grouped.values() for name in names), groups)


NAMES, GROUPS = _lay_out()
PORT_NAMES = tuple(part for name in _PORT_FIELDS for part in _names_in(name, PORT_CALL[name]))


def is_signed(name: str) -> bool:
    return "ahead" in name or "starboard" in name


def probe_offsets() -> np.ndarray:
    """Runs ahead, to starboard and in all (rows) of each probe."""
    runs, bearing = np.transpose(PROBES)
    return np.array([runs * np.cos(np.radians(bearing)), runs * np.sin(np.radians(bearing)), runs])


def raster_offsets() -> np.ndarray:
    """The same for the middle of each cell of the raster, row by row."""
    row, column = np.divmod(np.arange(RASTER_SIZE**2), RASTER_SIZE)
    ahead, starboard = 0.75 * RASTER_SIZE - 0.5 - row, column + 0.5 - 0.5 * RASTER_SIZE
    return RASTER_CELL * np.array([ahead, starboard, np.hypot(ahead, starboard)])


def observation_space(form: Form) -> spaces.Space:
    if form not in FORMS:
        raise InputError(f"Unknown observation {form!r}. {suggest(str(form), FORMS)}")
    low = np.array([-1 if is_signed(name) else 0 for name in NAMES], np.float32)
    if form == "dict":
        return spaces.Dict([(group, spaces.Box(low[part], 1.0)) for group, part in GROUPS.items()])
    if form == "raster":
        raster = spaces.Box(0, 255, (len(RASTER_CHANNELS), RASTER_SIZE, RASTER_SIZE), np.uint8)
        return spaces.Dict(raster=raster, vector=spaces.Box(low, 1.0))
    return spaces.Box(np.pad(low, (0, len(PORT_NAMES) * (form == "port"))), 1.0)
