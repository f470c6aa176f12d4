"""Charts of a run's ports: who waited when, their readings and queues, and forecasts of their opening."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..sim.ports.tables import PASSES
from .palette import ALARM, FORECASTERS, INK, MUTED, READINGS, REMOTE_READINGS
from .plot import Axis, plot
from .series import time_marks
from .sheet import Key, Picture, dots, joined, short
from .units import duration, length, number

if TYPE_CHECKING:
    from ..scenarios import RunResult

_MOST_PORTS, _MOST_VESSELS, _MOST_POINTS, _ROW = 3, 12, 600, 16
_VISIBILITY_MARKS = (10, 50, 200, 1000, 5000, 20_000, 100_000)
_LEAD = 3 * 3600.0

_SHADE = dots(f"{ALARM}30", 8, "s")
_BARS: Key = {
    label: {"color": colour, "lw": 7, "solid_capstyle": "butt"}
    for label, colour in {
        "open": "#b7dfc9",
        "closed": ALARM,
        "at its berth": "#b9c1ca",
        "sailing": READINGS,
        "waiting": FORECASTERS[0],
        "pilotage": REMOTE_READINGS,
    }.items()
}

Spans = list[tuple[float, float]]


def draw_ports(result: RunResult) -> Iterator[Picture]:
    """The first vessel's ports come first."""
    if result.ports.empty or not (
        end := float(min(result.worlds.ships["ended_at"].max(), result.ports["elapsed_s"].max()))
    ):
        return
    numbers = list(dict.fromkeys([*result.worlds.calls["port"][0].tolist(), *range(len(result.setup.ports))]))
    charts = [_PortCharts(result, number, end) for number in numbers]
    yield _timeline(result, charts, end)
    for port in charts[:_MOST_PORTS]:
        yield from (port.visibility(), port.queue(), *port.forecasts())


def _time_axis(end: float) -> Axis:
    return Axis(0, end, list(time_marks(end).items()))


def _timeline(result: RunResult, ports: Sequence[_PortCharts], end: float) -> Picture:
    callers = list(dict.fromkeys(result.worlds.calls["vessel"][0].tolist()))[:_MOST_VESSELS]
    rows = [(port.name, {"open": [(0.0, end)], "closed": port.closures}) for port in ports]
    rows += [(result.setup.vessels[vessel].name, _stages(result, vessel, end)) for vessel in callers]
    key = {label: style for label, style in _BARS.items() if any(own.get(label) for _, own in rows)}
    names = Axis.of([short(name, 16) for name, _ in reversed(rows)])
    sheet = plot("Closures and waits", _time_axis(end), names, key, _ROW * max(len(rows), 3))
    for height, (_, own) in enumerate(reversed(rows)):
        for label, spans in own.items():
            sheet.line(joined(np.add(span, 1j * height) for span in spans), _BARS[label])
    return sheet.picture("ports-timeline")


def _stages(result: RunResult, vessel: int, end: float) -> dict[str, Spans]:
    """Later ones are drawn over earlier ones."""
    ship, ports = result.worlds.ships[0, vessel], result.worlds.ports[0]
    stages: dict[str, Spans] = {
        "at its berth": [(0, ship["departed_at"])],
        "sailing": [(ship["departed_at"], end)],
    }
    stages |= {"waiting": [], "pilotage": []}
    for call in result.worlds.calls[0, slice(*ship["calls"])]:
        admitted, pilotage = call["admitted_at"], ports["pilotage"][call["port"]] * (call["role"] != PASSES)
        stages["waiting"].append((call["asked_at"], admitted))
        stages["pilotage"].append((admitted, admitted + pilotage))
    until = min(ship["ended_at"], end)
    return {
        label: [(a, min(b, until)) for a, b in spans if a < min(b, until)] for label, spans in stages.items()
    }


class _PortCharts:
    def __init__(self, result: RunResult, number: int, end: float) -> None:
        self._result, self._number, self._end = result, number, end
        self.name, self._port = result.setup.ports[number], result.worlds.ports[0, number]
        self._states = states = result.ports.loc[result.ports["port"] == self.name]
        events = result.events.loc[result.events["subject"] == self.name]
        changes = events.loc[events["event"].isin(["port_closed", "port_opened"]), "elapsed_s"].clip(
            upper=end
        )
        edges = [*[0.0] * (not states["open"].iloc[0]), *changes, end]
        self.closures: Spans = list(zip(edges[::2], edges[1::2], strict=False))

    def visibility(self) -> Picture:
        times, readings = np.linspace(0, self._end, _MOST_POINTS), self._result.readings
        truth = self._result.weather.at_normals(times, self._port["position"], ["visibility"])[0][
            "visibility"
        ]
        own = readings[(readings["vessel"] == "") & (readings["site"] == self.name)]
        own = own.iloc[:: len(own) // _MOST_POINTS + 1]
        lines = {
            "truth": (times, truth, {"color": INK, "lw": 1.2}),
            "read there": (own["elapsed_s"], own["visibility_m"], dots(READINGS, 2.4)),
        }
        for label, field, colour in (("closes", "closes_under", ALARM), ("reopens", "reopens_over", MUTED)):
            if label == "closes" or self._port[field] != self._port["closes_under"]:
                style = {"color": colour, "lw": 0.9, "dashes": (4, 2.5)}
                lines[f"{label} at {length(self._port[field])}"] = (
                    [0, self._end],
                    [self._port[field]] * 2,
                    style,
                )
        lines = {label: (x, np.log10(np.maximum(y, 1)), style) for label, (x, y, style) in lines.items()}
        heights = np.concatenate([y for _, y, _ in lines.values()])
        low, high = np.nanmin(heights) - 0.2, np.nanmax(heights) + 0.2
        marks = [
            (np.log10(metres), f"{metres} m" if metres < 1000 else f"{metres // 1000} km")
            for metres in _VISIBILITY_MARKS
        ]
        axis = Axis(low, high, marks).cut_to(low, high)
        return self._chart("Visibility at", "visibility", axis, lines)

    def queue(self) -> Picture:
        states = self._states.iloc[:: len(self._states) // _MOST_POINTS + 1]
        columns = {"queue": ("waiting", INK), "free_berths": ("free berths", FORECASTERS[1])}
        columns["free_pilots"] = "free pilots", FORECASTERS[2]
        lines = {
            label: (
                states["elapsed_s"],
                states[column],
                {"color": colour, "lw": 1.1, "drawstyle": "steps-post"},
            )
            for column, (label, colour) in columns.items()
            if states[column].notna().any()
        }
        axis = Axis.over([0, 4, *(y.max() for _, y, _ in lines.values())], number, most=4)
        return self._chart("Queue at", "queue", axis, lines)

    def forecasts(self) -> Iterator[Picture]:
        """Those of the first vessel that had any."""
        table = self._result.clearing.query(f"lead_s == {_LEAD}")
        table = table.loc[table["port"] == self.name]
        if table.empty:
            return
        table, lines = table.loc[table["vessel"] == table["vessel"].iloc[0]], {}
        for (label, own), colour in zip(table.groupby("forecaster", sort=False), FORECASTERS, strict=False):
            issued = (own["issued"] - self._result.start).dt.total_seconds()
            lines.setdefault("what happened", (issued, own["opened"], dots(INK, 5, "_", INK)))
            lines[short(str(label))] = issued, own["chance"], dots(colour, 2.8)
        axis = Axis.over([0, 1], "{:.0%}".format, most=2)
        yield self._chart(f"Chance of opening within {duration(_LEAD)}, at", "clearing", axis, lines)

    def _chart(self, title: str, name: str, axis: Axis, lines: dict[str, tuple[Any, Any, Any]]) -> Picture:
        key = {label: style for label, (_, _, style) in lines.items()} | {"closed": _SHADE}
        sheet = plot(f"{title} {short(self.name)}", _time_axis(self._end), axis, key, 110)
        for first, last in self.closures:
            sheet.axes.axvspan(first, last, color=ALARM, lw=0, alpha=0.12)
        for x, y, style in lines.values():
            sheet.line(np.asarray(x, float) + 1j * np.asarray(y, float), style)
        return sheet.picture(f"port-{self._number + 1}-{name}")
