"""Calibrating: from a station's files to a folder with the scenario, and how well its weather matches."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...sim.errors import InputError
from ..backtesting.fitting import command_line
from ..backtesting.sources import Time, iso, unix_time
from ..folders import SUMMARY, TableFormat, check_free, json_ready, new_results, write_json
from ..opening import one_or_more, open_scenario
from ..provenance import hashes_of, package_versions
from ..registry import Registry
from ..result import write_table
from .comparison import FIRST_SEED, RUNS, Comparison, compare_with, yearly_fog_spread
from .course import zone_of
from .fitting import fit_climate
from .record import FEWEST_REPORTS, Record, read_record, shortcomings
from .scenario_text import scenario_text

VERSION, SCENARIO, MAX_RUNS = 1, "scenario.yaml", 1000
_FITTING = 0.8  # of the time


@dataclass(frozen=True)
class Calibration:
    folder: Path
    summary: dict[str, Any]
    curves: pd.DataFrame
    samples: dict[str, pd.DataFrame]  # a fortnight of the record and of the simulation, by time and variable

    @property
    def scenario(self) -> Path:
        return self.folder / SCENARIO

    @property
    def figures(self) -> pd.DataFrame:
        """A row for each period and figure."""
        periods = self.summary["periods"]
        return pd.DataFrame([{"period": name, **row} for name in periods for row in periods[name]["figures"]])


def calibrate(
    files: Sequence[str | Path] | str | Path,
    *,
    test_from: Time | None = None,
    station: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    position: tuple[float, float] | None = None,
    runs: int = RUNS,
    out: str | Path | None = None,
    format: TableFormat = "parquet",
    progress: Callable[[float, str], None] | None = None,
) -> Calibration:
    """Fit a climate to one station's record, write it as a scenario, and compare its weather with the record.

    With `test_from`, the reports from then on are left out of the fit and compared separately. `station`
    chooses among several in the files. `runs` is the number of simulated records to compare with.
    """
    began, report = time.monotonic(), progress or (lambda *_: None)
    check_free(out)
    if None in (listed := one_or_more(files)):
        raise InputError("Give at least one file of a station's record.")
    if not 2 <= runs <= MAX_RUNS:
        raise InputError(f"--runs must be from 2 to {MAX_RUNS:,}, not {runs:,}.")
    reading: dict[str, Any] = {
        "station": station,
        "columns": columns,
        "timezone": timezone,
        "position": position,
    }
    whole = read_record(listed, **reading)
    records = _periods(whole, test_from)
    fitted = fit_climate(records["fitted"], lambda share, news="": report(_FITTING * share, news))
    notes = [*shortcomings(records["fitted"]), *fitted.notes]
    text = scenario_text(records["fitted"], fitted.section, notes)

    with new_results(out, f"calibrate {whole.name}") as results:
        (results.draft / SCENARIO).write_text(text, "utf-8")
        scenario = open_scenario(results.draft / SCENARIO)
        spread, compared = yearly_fog_spread(whole), dict[str, Comparison]()

        def comparing(share: float) -> None:
            report(_FITTING + (1 - _FITTING) * (len(compared) + share) / len(records), "comparing")

        for name, record in records.items():
            compared[name] = compare_with(
                record, scenario, runs, spread if name == "later" else None, comparing
            )
        curves = pd.concat({name: one.curves for name, one in compared.items()}, names=["period", None])
        curves = curves.reset_index("period").reset_index(drop=True)
        write_table(curves, results.draft / "curves", format)
        options = {"test_from": test_from, **reading, "runs": None if runs == RUNS else runs}
        summary = json_ready(
            {
                "version": VERSION,
                "station": _about(whole) | {"yearly_fog_share_sd": spread},
                "notes": [*whole.notes, *notes],
                "runs": runs,
                "first_seed": FIRST_SEED,
                "periods": {name: _period(records[name], compared[name]) for name in records},
                "elapsed_s": time.monotonic() - began,
                "command": command_line(["calibrate", *listed], options, Registry(())),
                "versions": package_versions(),
                "sha256": hashes_of(whole.files),
            }
        )
        write_json(results.draft / SUMMARY, summary)
    return Calibration(results.path, summary, curves, compared["fitted"].samples)


def _periods(record: Record, test_from: Time | None) -> dict[str, Record]:
    if test_from is None:
        return {"fitted": record}
    split = unix_time(test_from, "--test-from", 0)
    fitted, later = record.between(end=split), record.between(split)
    for part, side in ((fitted, "before"), (later, "from")):
        if part.table.empty:
            raise InputError(
                f"--test-from: {record.name} has under {FEWEST_REPORTS} reports {side} {iso(split)}. Its "
                f"record runs from {iso(record.seconds[0])} to {iso(record.seconds[-1])}."
            )
    return {"fitted": fitted, "later": later}


def _about(record: Record) -> dict[str, Any]:
    return {
        "name": record.name,
        "credit": record.credit,
        "lat": record.lat,
        "lon": record.lon,
        "zone_h": zone_of(record.lon),
        "interval_s": record.interval,
        "visibility_cap_m": record.ceiling,
    }


def _period(record: Record, compared: Comparison) -> dict[str, Any]:
    return {
        "from": iso(record.seconds[0]),
        "until": iso(record.seconds[-1]),
        "reports": {name: int(count) for name, count in record.table.count().items()},
        "figures": compared.figures,
    }
