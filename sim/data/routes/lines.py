"""Lines in several parts, as map formats store those that cross 180°."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..tables.positions import wrap_longitude

Line = NDArray[np.float64]  # rows of longitude and latitude

_SAME_PLACE = 2e-6  # degrees; a little over the rounding of six decimals


def cut_at_antimeridian(line: Line) -> list[list[list[float]]]:
    """The parts of a line, none of which crosses 180°. Each step goes the short way round."""
    parts = [[line[0].tolist()]]
    for lon, lat in line[1:].tolist():
        last_lon, last_lat = parts[-1][-1]
        if abs(lon - last_lon) > 180:
            edge = 180.0 if last_lon > 0 else -180.0
            if lon == -edge:
                lon = edge
            else:
                crossing = _crossing(last_lon, last_lat, lon, lat)
                if last_lon != edge:
                    parts[-1].append([edge, crossing])
                parts.append([[-edge, crossing]])
        parts[-1].append([lon, lat])
    return [part for part in parts if len(part) > 1]


def join_parts(parts: Iterable[Line]) -> list[Line]:
    """Whole lines from parts, each joined to the one before if it starts where that ends."""
    lines: list[list[list[float]]] = []
    for part in (part.tolist() for part in parts if len(part)):
        if lines and np.abs(wrap_longitude(np.subtract(lines[-1][-1], part[0]))).max() <= _SAME_PLACE:
            if _is_only_a_cut(lines[-1][-2:], part[:2]):
                lines[-1].pop()
            lines[-1] += part[1:]
        else:
            lines.append(part)
    return [np.array(line) for line in lines]


def _is_only_a_cut(end: list[list[float]], start: list[list[float]]) -> bool:
    """Whether the point that two parts share lies at 180° on a straight step, and so is not a waypoint."""
    match end, start:
        case [before, [west_or_east, lat]], [[other_side, _], after] if abs(west_or_east - other_side) > 180:
            crosses = max(abs(before[0]), abs(after[0])) < 180 < abs(after[0] - before[0])
            return crosses and abs(_crossing(*before, *after) - lat) <= _SAME_PLACE
    return False


def _crossing(lon: float, lat: float, next_lon: float, next_lat: float) -> float:
    """The latitude at which a step that is straight on the map meets 180°."""
    return lat + (next_lat - lat) * (180 - abs(lon)) / (360 - abs(lon) - abs(next_lon))
