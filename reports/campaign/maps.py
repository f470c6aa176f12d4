"""Maps of where a campaign's violations and wrecks happened."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...sim.earth import to_normal
from ..base_map import BaseMap, frame
from ..logbook import evenly, route_line
from ..palette import ALARM, INK, MUTED, SERIES, ZONE
from ..sheet import Key, Picture, dots, joined, short
from .tables import risk_names
from .words import WRECK, risks_of

if TYPE_CHECKING:
    from ...scenarios import Campaign, CompiledScenario

_MOST_MAPS, _MOST_DOTS, _MOST_COLOURS, _MOST_POINTS = 6, 1500, 6, 2000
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
    view, half = frame(np.vstack([*lines, *(normals for normals, _ in places)]), stationary=False)
    base = BaseMap(view, half, compiled.land, compiled.zones)
    marks = {
        "plan": joined(view.project(line[evenly(len(line), _MOST_POINTS)]) for line in lines),
        "zone": joined(edges for _, edges in base.zones.values() if len(edges)),
        "start": view.project(np.array([line[0] for line in lines])),
    }
    for count, (name, (normals, owners)) in enumerate(zip(names, places, strict=True), start=1):
        size, points = float(np.clip(30 / np.sqrt(len(owners) + 1), 2.6, 6)), view.project(normals)
        groups = {WRECK if name == WRECK else "violation": (points, ALARM)}
        if 1 < len(cases) <= _MOST_COLOURS:
            groups = {
                f"{n}: {short(labels[n], 32)}": (points[owners == n], SERIES[n]) for n in np.unique(owners)
            }
        key = {label: dots(colour, 4) for label, (_, colour) in groups.items()}
        key |= {label: style for label, style in _CHART.items() if len(marks[label])}
        sheet = base.sheet(short(name, 40) + ", in all cases" * (len(cases) > _MOST_COLOURS), key)
        base.draw(sheet)
        for own, colour in sorted(groups.values(), key=lambda group: -len(group[0])):
            sheet.line(own, dots(colour, size), alpha=0.45 if len(points) > 100 else 0.9, zorder=3)
        for label, style in _CHART.items():
            sheet.line(marks[label], style, zorder=4 if label == "start" else 2)
        yield sheet.picture(f"map-{count}")


def _places(campaign: Campaign, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The normals of a sample of them, and the case of each."""
    summary, where = campaign.summary, ["end_lat", "end_lon", "wrecked"]
    if name != WRECK:
        where = [f"worst_lat.{name}", f"worst_lon.{name}"]
    steered = summary["rare"] is not None
    runs: Any = campaign.read([*where, "case", *["stage", "weight"] * steered])
    runs = runs[runs["wrecked"] if name == WRECK else runs[where[0]].notna()]
    if steered:
        weights = runs["weight"] if name == summary["rare"] else 1.0 * (runs["stage"] == 0)
        if weights.any():  # each is kept with a chance that undoes the steering
            runs = runs[np.diff(np.floor(np.cumsum(weights) / weights.sum() * _MOST_DOTS), prepend=0) > 0]
    runs = runs.iloc[evenly(len(runs), _MOST_DOTS)]
    return to_normal(runs[where[0]].to_numpy(), runs[where[1]].to_numpy()), runs["case"].to_numpy()
