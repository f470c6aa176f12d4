"""The records that describe a world's weather."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS, GRAVITY, to_normal
from ..records import HORIZONTAL, VECTOR, fill, opaque, record
from .local.tables import CLIMATE

# Significant wave height per squared wind speed.
DEVELOPED_SEA = 0.21 / GRAVITY

FREEZING_SEA = 271.35

NEAR = 0.08  # radians

# The background, on which systems are laid.
SKY = record(
    start="f8",  # Unix time of the world's time zero
    key="i8",
    variability="f8",
    clear_visibility="f8",
    night_visibility="f8",  # NaN: no dip
    wind=HORIZONTAL,
    current=HORIZONTAL,
    air_temperature="f8",
    dew_point_spread="f8",
    sea_minus_air="f8",
    pressure="f8",
    cloud="f8",
    replayed="i4",  # a bit for each of QUANTITIES that comes from data
    optional="i4",  # and for each of those that a voyage can go on without
    reads_reports="?",  # sensors meet the data's latest sample, and not the truth between two
    steady_systems="i4",  # the first rows of the table of systems never end
    system_count="i4",
    finest_detail="f8",  # the least `detail` of any system
    fastest_system="f8",
    highest_life_rate="f8",
    # Where the sun stands at about this time, which settles most questions of daylight at little cost.
    sun=("f4", 3),
    sun_at="f8",
    # A forecast's background goes astray at these rates, counted from `issued`.
    is_forecast="?",
    issued="f8",
    drift=VECTOR,
    clock_error="f8",
    wind_error=HORIZONTAL,
    haze_error="f8",
    # The ocean: prevailing winds with lows born at random, or lows with tracks, or both.
    has_ocean="?",
    has_prevailing="?",
    warmth_by_latitude="?",
    prevailing="f4",
    depression_rate="f4",
    cyclone_rate="f4",
    low_strength="f4",
    first_fix="i4",  # in the table of systems, after its storms and fog banks
    fix_count="i4",
    # A forecast's lows go astray by the errors of this run and member, and a planner widens them.
    low_error="f4",
    low_margin="f4",
    member="i4",
    run="i8",
    # One region's climate, which gives the background in place of the numbers above.
    has_climate="?",
    climate=CLIMATE,
)

# A storm or a fog bank; or one fix on the track of a low, which is never alive as a storm.
SYSTEM = record(
    key="i8",
    onset="f8",
    end="f8",
    life_rate="f8",  # 1 / lifetime, or 0 if it is steady
    ends_by="f8",  # no earlier row ends later
    starts_from="f8",  # no later row starts earlier
    centre=("f4", 3),  # a normal, rounded
    centre_rest=("f4", 3),  # and what the rounding left out
    centred_at="f8",
    turn_rate="f8",  # laps of the Earth a second
    direction=("f4", 3),
    speed="f4",
    core_radius="f4",
    decay_rate="f4",
    core_visibility="f4",
    peak_wind="f4",
    peak_rain="f4",
    peak_waves="f4",
    spin="f4",  # 1 anticlockwise, −1 clockwise
    detail="f4",  # samples this many metres apart cannot miss its extremes
    is_fog="?",
    stays_near="?",  # it never gets farther than NEAR from `centre`, so a short series gives its motion
    # A fix has a key, a centre, its time and a peak wind, and these further fields of an ocean.Vortex.
    peak_radius="f4",
    strengths=("f4", 4),
    gale_radii=("f4", 4),
    pressure_fall="f4",
    frontal="f4",
    presence="f4",
    later_fixes="i4",  # of its track
)

# What can be replayed from data.
QUANTITIES = (
    "visibility",
    "wind",
    "current",
    "wave_height",
    "wave_from",
    "rain",
    "air_temperature",
    "dew_point",
    "sea_temperature",
    "pressure",
    "cloud",
)
(
    VISIBILITY,
    WIND,
    CURRENT,
    WAVE_HEIGHT,
    WAVE_DIRECTION,
    RAIN,
    AIR_TEMPERATURE,
    DEW_POINT,
    SEA_TEMPERATURE,
    PRESSURE,
    CLOUD,
) = range(len(QUANTITIES))

# Where one quantity lies in the arrays of `Replay`: its time, latitude and longitude axes, then its values.
GRID = record(
    first=("i8", 3),  # the same for quantities on the same axes
    size=("i8", 3),
    per_step=("f8", 3),  # of an evenly spaced axis, or else 0
    first_value="i8",
    components="i8",
    station_row="i8",  # 0 for a grid
)

# A station has one place, and from `values[first[1]]` a row for each span between two changes. Time is cut
# into even slots. Their first rows come first, in order, and the rest are chained to them, so that a query
# reads one part of memory. `axes[first[0]:]` has when the slots begin, their width, and the data's two ends.
# A row's head has when it begins in its slot, 1 / its length, when the slot's next row begins, and which that
# is. Then each quantity has the truth at the row's two ends, and what sensors read.
STATION_HEAD = 4


class Replay(NamedTuple):
    grids: Any
    axes: Any
    values: Any

    def samples(self, quantity: int) -> np.ndarray:
        """A view of the truth by time, latitude, longitude and component. A station's is not in order."""
        grid = self.grids[quantity]
        row = grid["station_row"] or grid["components"]
        own = self.values[grid["first_value"] :][: grid["size"].prod() * row]
        return own.reshape(*grid["size"], row)[..., : grid["components"]]


def describe_systems(
    rows: np.ndarray,
    *,
    lat: Any,
    lon: Any,
    core_radius: Any,
    influence_radius: Any,
    onset: Any,
    lifetime: Any,
    motion: Any,
    peak_wind: Any,
    **fields: Any,
) -> None:
    """Fill rows of SYSTEM. An `onset` of −inf means always there, and a `lifetime` of inf steady."""
    centre = to_normal(lat, lon)
    decay_length = np.maximum(influence_radius - core_radius, 1e-3) / math.log(20)
    squash = 1 - ECCENTRICITY_SQUARED * centre[..., 2] ** 2
    east_rate = np.real(motion) * squash**0.5 / EQUATORIAL_RADIUS
    north_rate = np.imag(motion) * squash**1.5 / (EQUATORIAL_RADIUS * (1 - ECCENTRICITY_SQUARED))
    rate = np.hypot(east_rate, north_rate)
    east = np.cross([0.0, 0.0, 1.0], centre) / np.hypot(centre[..., :1], centre[..., 1:2])
    north = np.cross(centre, east)
    velocity = east * np.expand_dims(east_rate, -1) + north * np.expand_dims(north_rate, -1)
    # A storm is too small to raise a developed sea: its waves are limited by the fetch (JONSWAP).
    fetch_limited = 0.0016 * peak_wind * np.sqrt(2 * influence_radius / GRAVITY)
    centred_at = np.where(np.isfinite(onset), onset, 0.0)
    fill(
        rows,
        onset=onset,
        end=centred_at + lifetime,
        life_rate=1 / lifetime,
        centre=centre,
        centre_rest=centre - centre.astype(np.float32),
        centred_at=centred_at,
        turn_rate=rate / math.tau,
        direction=velocity / np.expand_dims(np.maximum(rate, 1e-300), -1),
        speed=np.abs(motion),
        stays_near=rate * np.minimum(lifetime, 1e30) < NEAR,
        core_radius=core_radius,
        decay_rate=1 / decay_length,
        peak_wind=peak_wind,
        peak_waves=np.minimum(fetch_limited, DEVELOPED_SEA * peak_wind**2),
        spin=np.where(np.less(lat, 0), -1, 1),
        detail=0.25 * np.sqrt(core_radius * np.minimum(core_radius, decay_length)),
        **fields,
    )


def order_systems(skies: np.ndarray, systems: np.ndarray) -> np.ndarray:
    """Sort each world's systems by onset, steady ones first, so that a query visits only those alive."""
    steady = systems["end"] == np.inf
    order = np.argsort(np.where(steady, -np.inf, systems["onset"]), axis=1, kind="stable")
    systems = np.take_along_axis(opaque(systems), order, axis=1).view(SYSTEM)
    mortal_ends = np.where(systems["end"] == np.inf, -np.inf, systems["end"])
    fill(systems, ends_by=np.maximum.accumulate(mortal_ends, axis=1), starts_from=systems["onset"])
    present = systems["onset"] < np.inf
    fill(
        skies,
        steady_systems=steady.sum(axis=1),
        system_count=present.sum(axis=1),
        finest_detail=systems["detail"].min(axis=1, initial=np.inf, where=present),
        fastest_system=systems["speed"].max(axis=1, initial=0, where=present),
        highest_life_rate=systems["life_rate"].max(axis=1, initial=0, where=present),
    )
    return systems
