"""Parallels and meridians across a square view, and where to label them."""

from typing import NamedTuple

import numpy as np

from ..sim.earth import to_lat_lon, to_normal
from .projection import Points, View

_STEPS_IN_MINUTES = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 2700)
_MOST_LINES = 5


class GridLine(NamedTuple):
    points: np.ndarray
    label: str
    edge: str  # left or bottom if the label goes outside that edge, or inside; empty for no label
    at: complex


def angle_text(degrees: float, sides: str) -> str:
    """As in 32°30′N. `sides` is NS or EW."""
    degrees = (degrees + 180) % 360 - 180
    whole, minutes = divmod(round(abs(degrees) * 60, 1), 60)
    side = "" if whole % 180 == minutes == 0 else sides[int(degrees < 0)]
    return f"{whole:g}°{f'{minutes:04.1f}′'.replace('.0', '') if minutes else ''}{side}"


def graticule(view: View, half: float) -> list[GridLine]:
    """For a view that reaches `half` metres from its centre to each edge."""
    south, north, west, east = view.box(1.5 * half)
    across = np.linspace(-half, half, 15)
    lat, lon = to_lat_lon(view.normals(across + 1j * across[:, None]))
    lines: list[GridLine] = []
    for value in _round_values(south, north, np.ptp(lat)):
        if abs(value) < 90:
            points = view.project(to_normal(value, np.linspace(west, east, 181)))
            edge, at = "left", _crossing(points, half)
            if at is None:  # it circles a pole, or leaves by other edges
                edge = "inside" if abs(points[90].imag) < 0.9 * half and east - west > 90 else ""
                at = points[90]
            lines.append(GridLine(points, angle_text(value, "NS"), edge, at))
    labelled: list[complex] = []
    for value in _round_values(west, east, np.ptp((lon - view.lon + 180) % 360)):
        points = view.project(to_normal(np.linspace(south, north, 91), value))
        at = _crossing(points * -1j, half)  # turned, so that the bottom edge is on the left
        if at is None or any(abs(at - other) < 0.3 * half for other in labelled):
            lines.append(GridLine(points, "", "", 0))
        else:
            lines.append(GridLine(points, angle_text(value, "EW"), "bottom", at * 1j))
            labelled.append(at)
    return lines


def _round_values(low: float, high: float, visible: float) -> np.ndarray:
    fitting = (step for step in _STEPS_IN_MINUTES if step * _MOST_LINES >= visible * 60)
    step = next(fitting, _STEPS_IN_MINUTES[-1]) / 60
    return np.arange(np.ceil(low / step), high / step) * step


def _crossing(points: Points, half: float) -> complex | None:
    """Where a line first crosses the left edge, away from the corners."""
    gap = points.real + half
    rows = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    at = points[rows] + (points[rows + 1] - points[rows]) * gap[rows] / (gap[rows] - gap[rows + 1])
    return next(iter(at[abs(at.imag) < 0.88 * half]), None)
