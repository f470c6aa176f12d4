"""Maps of where a campaign's violations and wrecks happened."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...sim.earth import to_normal
from ..base_map import BaseMap, frame
from ..logbook import evenly, route_line
from ..palette import ALARM, INK, MUTED, SERIES, ZONE
from ..projection import Points
from ..sheet import Key, Picture, dots, joined, short
from .tables import risk_names
from .words import WRECK, risks_of

if TYPE_CHECKING:
    from ...scenarios import Campaign, CompiledScenario

_MOST_MAPS, _MOST_RUNS, _MOST_COLOURS, _MOST_POINTS, _CELLS = 6, 100_000, 6, 2000, 36
_LONE_DOT, _LARGEST_DOT = 25, 110  # square points
_FAN = 0.02  # of half the map
_CHART: Key = {
    "plan": {"color": MUTED, "lw": 0.9, "dashes": (3, 2.5)},
    "zone": {"color": ZONE, "lw": 1.0},
    "start": dots("white", 5, edge=INK),
}


def violation_maps(
    campaign: Campaign, compiled: CompiledScenario, labels: Sequence[str]
) -> Iterator[Picture]:
    cases, worlds = campaign.summary["cases"], compiled.draw([campaign.summary["seed"]]).worlds
    lines = [route_line(worlds, vessel) for vessel in range(worlds.ships.shape[1])]
    broken = {name for case in cases for name, risk in risks_of(case) if risk["violations"]}
    names = [name for name in risk_names(cases) if name in broken][:_MOST_MAPS]
    if not names or all(len(line) == 1 for line in lines):
        return
    places = [_places(campaign, name) for name in names]
    view, half = frame(np.vstack([*lines, *(normals for normals, *_ in places)]), stationary=False)
    base = BaseMap(view, half, compiled.land, compiled.zones)
    marks = {
        "plan": joined(view.project(line[evenly(len(line), _MOST_POINTS)]) for line in lines),
        "zone": joined(edges for _, edges in base.zones.values() if len(edges)),
        "start": view.project(np.array([line[0] for line in lines])),
    }
    for count, (name, (normals, owners, weights)) in enumerate(zip(names, places, strict=True), start=1):
        groups = {name if name == WRECK else "violations": (np.ones(len(owners), bool), ALARM)}
        if 1 < len(cases) <= _MOST_COLOURS:
            present = map(int, np.unique(owners))
            groups = {f"{n}: {short(labels[n], 32)}": (owners == n, SERIES[n]) for n in present}
        key = {label: dots(colour, 5) for label, (_, colour) in groups.items()}
        key |= {label: style for label, style in _CHART.items() if len(marks[label])}
        sheet = base.sheet(short(name, 40) + ", in all cases" * (len(cases) > _MOST_COLOURS), key)
        base.draw(sheet)
        points = view.project(normals)
        heaps = [
            (*_heaped(points[own], weights[own], 2 * half / _CELLS), colour)
            for own, colour in groups.values()
        ]
        heaviest = max(masses.max() for _, masses, _ in heaps)
        for place, (middles, masses, colour) in enumerate(sorted(heaps, key=lambda heap: -heap[1].sum())):
            # Cases on the same track would hide each other.
            middles = middles + (len(heaps) > 1) * _FAN * half * np.exp(
                2j * np.pi * (place + 0.4) / len(heaps)
            )
            areas = np.maximum(masses / heaviest * min(_LARGEST_DOT, _LONE_DOT * heaviest / weights.min()), 3)
            sheet.axes.scatter(
                middles.real, middles.imag, areas, colour, alpha=0.85, ec="white", lw=0.3, zorder=3
            )
        for label, style in _CHART.items():
            sheet.line(marks[label], style)
        yield sheet.picture(f"map-{count}")


def _heaped(points: Points, weights: np.ndarray, cell: float) -> tuple[Points, np.ndarray]:
    """The middle and the weight of the points in each cell of a grid."""
    cells = np.unique(
        np.round(points.real / cell) * 10 * _CELLS + np.round(points.imag / cell), return_inverse=True
    )[1]
    masses, east, north = (np.bincount(cells, weights * part) for part in (1, points.real, points.imag))
    return (east + 1j * north) / masses, masses


def _places(campaign: Campaign, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their normals, with the case and the weight of each."""
    summary, where = campaign.summary, ["end_lat", "end_lon", "wrecked"]
    if name != WRECK:
        where = [f"worst_lat.{name}", f"worst_lon.{name}"]
    steered = summary["rare"] is not None
    runs: Any = campaign.read([*where, "case", *["stage", "weight"] * steered])
    runs = runs[runs["wrecked"] if name == WRECK else runs[where[0]].notna()]
    runs = runs.iloc[evenly(len(runs), _MOST_RUNS)]
    weights = np.ones(len(runs))
    if steered and (own := runs["weight"] if name == summary["rare"] else 1.0 * (runs["stage"] == 0)).any():
        runs, weights = runs[own > 0], own[own > 0].to_numpy()
    return to_normal(runs[where[0]].to_numpy(), runs[where[1]].to_numpy()), runs["case"].to_numpy(), weights
