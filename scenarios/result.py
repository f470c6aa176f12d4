"""The outcome of one simulation, and writing it to a folder."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..sim.data.routes import rtz_text, tracks_geojson
from ..sim.data.routes.route import MAX_WAYPOINTS, make_route
from ..sim.data.tables import write_csv
from ..sim.earth import to_lat_lon
from ..sim.engine import Engine
from ..sim.recording.recorder import Recorder
from ..sim.recording.tables import Recording
from ..sim.requirements.verdicts import final_margins
from ..sim.vessels.voyages import voyage_figures
from .compiler import CompiledScenario, Draw
from .folders import SUMMARY, TableFormat, json_ready, new_results, write_json
from .provenance import Provenance

FORMAT_VERSION = 1
TABLES = ("track", "readings", "forecasts", "events")
PORT_TABLES = ("ports", "clearing")


class RunResult(Recording):
    """`summary` is what summary.json holds, and the tables are pandas frames."""

    def __init__(
        self, compiled: CompiledScenario, drawn: Draw, engine: Engine, recorder: Recorder, failure: str | None
    ) -> None:
        super().__init__(engine, recorder)
        self.scenario, self.provenance = compiled.scenario, Provenance(compiled)
        self.failure = failure  # why it stopped early
        self.track_names = compiled.ocean.track_names  # of the scripted and recorded lows
        self._drawn, self._sources = drawn, compiled.sources()

    @property
    def passed(self) -> bool:
        """Whether it ran to its end with every requirement met, and no grounding or collision."""
        return not self.failures

    @cached_property
    def failures(self) -> list[str]:
        """A line for each reason that it did not pass."""
        wrecks = [
            f"{name} {v['outcome']}"
            for name, v in self.vessels.items()
            if v["outcome"] in ("grounded", "collided")
        ]
        broken = [
            f"{name} failed" for name, verdict in self.requirements.items() if verdict["passed"] is False
        ]
        unfinished = [] if self.worlds.clocks["over"][0] and not self.failure else ["the run did not finish"]
        return [*unfinished, *wrecks, *broken]

    @cached_property
    def vessels(self) -> dict[str, dict[str, Any]]:
        figures = voyage_figures(self.worlds.ships[0])
        return {
            vessel.name: {
                **{key: json_ready(values[index]) for key, values in figures.items()},
                "agent": vessel.agent.label,
                "forecasters": list(dict.fromkeys(choice.label for choice in vessel.forecasters)),
                "notes": [{"elapsed_s": time, "text": text} for time, text in self._notes[index]],
            }
            for index, vessel in enumerate(self.setup.vessels)
        }

    @cached_property
    def requirements(self) -> dict[str, dict[str, Any]]:
        """`passed` is None for one that an unfinished run left open."""
        verdicts = {}
        for about, check, margin in zip(
            self.setup.requirements, self.worlds.checks[0], final_margins(self.worlds)[0], strict=True
        ):
            passed, exercised = not margin < 0, not math.isnan(margin)
            settled = self.vessels[about.vessel]["outcome"] is not None or (
                exercised and passed != check["always"]
            )
            at = check["met_at"] if check["on_flags"] and not check["always"] else check["margin_at"]
            verdicts[about.name] = {
                "passed": passed if settled else None,
                "margin": json_ready(margin) if settled else None,
                "unit": about.unit,
                "exercised": exercised,
                "vessel": about.vessel,
                "text": about.text,
                "margin_at_s": json_ready(at) if exercised and settled else None,
                "violated_for_s": float(check["violated_for"]) if check["always"] else None,
                "grace_s": float(check["grace"]) if check["always"] else None,
                "within_s": None if check["always"] else float(check["within"]),
            }
        return verdicts

    @cached_property
    def summary(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "scenario": self.scenario.name,
            "seed": self.scenario.seed,
            "start": self.start.isoformat().replace("+00:00", "Z"),
            "passed": self.passed,
            "failures": self.failures,
            "error": self.failure,
            "vessels": self.vessels,
            "requirements": self.requirements,
            "scores": json_ready(self.scores.to_dict("records")),
            "parameters": dict(self._parameters()),
            "redraws": int(self._drawn.redraws[0]),
            "sources": self._sources,
            "provenance": self.provenance.describe(),
        }

    def route(self, vessel: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes and longitudes of a vessel's planned waypoints."""
        ship = self.worlds.ships[0, vessel]
        return to_lat_lon(
            self.worlds.waypoints["position"][0, ship["first_waypoint"] : ship["last_waypoint"] + 1]
        )

    def save(self, folder: str | Path | None = None, format: TableFormat = "parquet") -> Path:
        """Write the tables, the summary and what repeats the run, to a folder with no earlier results."""
        with new_results(folder, self.scenario.name) as results:
            self.write(results.draft, format)
        return results.path

    def write(self, folder: Path, format: TableFormat = "parquet") -> None:
        """The files of `save`, into a folder that is being prepared."""
        for name in TABLES + PORT_TABLES * bool(self.setup.ports):
            write_table(getattr(self, name), folder / name, format)
        paths = dict(iter(self.path.groupby("vessel", sort=False)))
        if paths:
            lines = [
                ({"name": n, **self.vessels[str(n)]}, p["lat"].to_numpy(), p["lon"].to_numpy())
                for n, p in paths.items()
            ]
            (folder / "track.geojson").write_text(tracks_geojson(lines), encoding="utf-8")
            (folder / "route.rtz").write_text(_sailed_route(*next(iter(paths.items()))), encoding="utf-8")
        self.provenance.write_inputs(folder)
        write_json(folder / SUMMARY, self.summary)

    def _parameters(self) -> Iterator[tuple[str, Any]]:
        for name, values in self._drawn.parameters.items():
            if values.ndim == 1:
                yield name, float(values[0])
            else:  # one for each copy of a storm or a fog bank
                yield name, values[0, self._drawn.present(name, values.shape[1])[0]].tolist()


def write_table(table: Any, stem: Path, format: TableFormat) -> None:
    if format == "csv":
        write_csv(table, stem.with_suffix(".csv"))
    else:
        table.to_parquet(stem.with_suffix(".parquet"), index=False)


def _sailed_route(name: Any, path: Any) -> str:
    """RTZ of a vessel's path, less the points at which it neither turned nor changed speed."""
    turned = np.abs((np.diff(path["heading_deg"]) + 180) % 360 - 180) / 0.5
    changes = np.floor(np.cumsum(np.append(0, turned + np.abs(np.diff(path["speed_ms"])) / 0.1)))
    changed = np.diff(changes) > 0
    kept = np.append(True, changed) | np.append(changed, True)
    path = path[kept].drop_duplicates("distance_m")
    path = path.iloc[
        np.unique(np.linspace(0, len(path) - 1, min(len(path), MAX_WAYPOINTS)).round().astype(int))
    ]
    speed = np.append(np.nan, np.diff(path["distance_m"]) / np.diff(path["elapsed_s"]))
    return rtz_text(make_route("The track", "RTZ", str(name), path[["lon", "lat"]].to_numpy(), speed=speed))
