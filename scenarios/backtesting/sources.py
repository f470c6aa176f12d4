"""The sources that `train` and `backtest` take: files of station records, or scenarios."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from ...forecasters.models import measured
from ...sim.data.stations import Cadence, Station, read_stations
from ...sim.env.policy import gives_orders
from ...sim.errors import InputError, suggest
from ...sim.forecasts.series import Series
from ..compiler import CompiledScenario
from ..distributions import bounds
from ..opening import one_or_more, open_scenario
from ..provenance import Provenance, hashes_of
from ..registry import Registry
from ..schema import Scenario
from ..schema.start import Start
from ..suites import SUITES, with_levels
from ..units import parse_quantity
from .clearing.ports import at_first_port
from .stations import cadence_of, station_series, with_visibility

if TYPE_CHECKING:
    from .voyages import Voyage

Time = str | date | datetime
Quantity = str | float

MAX_RUNS = 100_000

_QUANTITIES = re.compile(r"([\d.]+ ?[A-Za-z]+, ?)+[\d.]+ ?[A-Za-z]+")


class Reading(TypedDict, total=False):
    """How to read the sources."""

    columns: Mapping[str, str] | None
    timezone: str | None
    position: tuple[float, float] | None
    neighbours: Sequence[str | Path] | None
    interval: Quantity | None
    overrides: Mapping[str, Any] | None


def unix_time(given: Time | None, option: str, default: float) -> float:
    """A time with no zone is in UTC."""
    try:
        return default if given is None else float(Start().read(str(given), None))  # pyright: ignore[reportArgumentType]
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def iso(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def positive(given: Quantity, option: str, si_unit: str) -> float:
    """Text with its unit, or from Python a number in SI."""
    try:
        value = parse_quantity(given, si_unit) if isinstance(given, str) else float(given)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if not 0 < value < math.inf:
        raise InputError(f"{option} must be above 0, not {given}.")
    return value


def listed_as(given: Any) -> list[Any]:
    """None, one value or several. In text, a comma after a unit divides two quantities."""
    values = [] if given is None else [given] if isinstance(given, str | Path | int | float) else given
    return [
        part
        for one in values
        for part in (one.split(",") if isinstance(one, str) and _QUANTITIES.fullmatch(one) else [one])
    ]


def is_scenario(source: str | Path) -> bool:
    path = Path(source)
    is_named = not os.path.isfile(path) and (not path.suffix or str(source).partition("/")[0] in SUITES)  # noqa: PTH113
    return is_named or path.suffix.lower() in (".yaml", ".yml")


def listed_sources(sources: Any, options: Reading) -> list[str | Path]:
    """With each level of a suite."""
    for key in options.keys() - Reading.__annotations__:
        raise InputError(
            f"There is no option {key!r}. {suggest(key, [*Reading.__annotations__, 'leads', 'regions'])}"
        )
    listed = [] if sources is None else with_levels(one_or_more(sources))
    if not listed or not all(isinstance(one, str | Path) for one in listed):
        raise InputError(
            "Give at least one source: a file of a station's record or of wind maps, or a scenario."
        )
    if options.get("overrides") and not any(map(is_scenario, listed)):
        raise InputError("--set changes a scenario, and there is none among the sources.")
    return listed


@dataclass
class Opened:
    """Data files and scenarios, at one interval: the longest of their own, unless another is asked for."""

    scenarios: list[CompiledScenario]
    interval: float
    registry: Registry

    def records_of_weather(self) -> dict[str, Sequence[Path]]:
        """The data files, by the name of the record that they hold."""
        raise NotImplementedError

    def describe(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def data_files(self) -> list[Path]:
        return [file for files in self.records_of_weather().values() for file in files]

    @property
    def names(self) -> list[str]:
        return [*self.records_of_weather(), *(one.scenario.name for one in self.scenarios)]

    @cached_property
    def real(self) -> dict[str, list[str]]:
        """The records of real weather, which is the same for every seed, with the hashes of their files."""
        replayed, files = [one.replayed for one in self.scenarios], self.records_of_weather()
        files |= {one.station.name: one.station.files for one in replayed if one.station}
        files |= {grid.files[0].name: grid.files for one in replayed for grid in one.grids.values()}
        return {name: list(hashes_of(own).values()) for name, own in files.items()}

    def sha256(self, more: Iterable[Path] = ()) -> dict[str, str]:
        own = [file for one in self.scenarios for file in (one.scenario.source.path, *one.scenario.files())]
        return hashes_of([*self.data_files(), *own, *self.registry.files, *more])

    def write_scenarios(self, folder: Path) -> None:
        for number, compiled in enumerate(self.scenarios, start=1):
            own = folder / f"scenarios/{number}" if len(self.scenarios) > 1 else folder
            own.mkdir(parents=True, exist_ok=True)
            Provenance(compiled).write_inputs(own)

    def seeds(self, scenario: Scenario, first: int | None, runs: int | None, samples: int) -> np.ndarray:
        """So many runs, or else enough for its share of so many samples. `first` is by default its own."""
        count = runs or math.ceil(
            samples / len(self.scenarios) * self.interval / bounds(scenario.duration)[1]
        )
        return (scenario.seed if first is None else first) + np.arange(min(count, MAX_RUNS))

    def check_runs(self, runs: int | None) -> None:
        if runs is not None and not (self.scenarios and 0 < runs <= MAX_RUNS):
            raise InputError(f"Runs are of scenarios, and number from 1 to {MAX_RUNS:,}.")


@dataclass
class Sources(Opened):
    """Of readings of visibility."""

    stations: list[Station]
    neighbours: list[Station]
    offsets: list[float]  # of each station's routine reports
    inputs: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the variables found in each

    @classmethod
    def open(
        cls,
        listed: Sequence[str | Path],
        registry: Registry,
        until: float,
        options: Reading,
        *,
        at_port: bool = False,
    ) -> "Sources":
        """A station's cadence is judged on its reports before `until`. Scenarios may be read `at_port`."""
        hints: Any = {key: options.get(key) for key in ("columns", "timezone", "position")}
        files, named = (
            [Path(one) for one in listed if not is_scenario(one)],
            list(filter(is_scenario, listed)),
        )
        if not files and (any(hints.values()) or options.get("neighbours")):
            raise InputError(
                "--columns, --timezone, --position and --neighbour are for data files, not scenarios."
            )
        stations = with_visibility(read_stations(files, **hints)) if files else []
        beside = [Path(file) for file in listed_as(options.get("neighbours"))]
        neighbours = read_stations(beside, **hints) if beside else []
        scenarios = [_open(one, registry, options.get("overrides"), at_port) for one in named]
        cadences = [cadence_of(station, until) for station in stations]
        own = [c.interval for c in cadences] + [
            bounds(one.scenario.vessels[0].sensors.interval)[1] for one in scenarios
        ]
        asked = options.get("interval")
        interval = max(own) if asked is None else positive(asked, "--interval", "s")
        if interval < min(own):
            raise InputError(f"--interval must be at least that of the readings, {min(own):g} s.")
        return cls(scenarios, interval, registry, stations, neighbours, [c.offset for c in cadences])

    def records_of_weather(self) -> dict[str, Sequence[Path]]:
        return {station.name: station.files for station in self.stations}

    def data_files(self) -> list[Path]:
        return [file for station in (*self.stations, *self.neighbours) for file in station.files]

    def records(self) -> list[Series]:
        """A series for each station."""
        made = []
        for station, offset in zip(self.stations, self.offsets, strict=True):
            others = [other for other in (*self.stations, *self.neighbours) if other.name != station.name]
            made.append(station_series(station, Cadence(self.interval, offset), others))
            self.inputs[station.name] = measured(made[-1:])
        return made

    def voyages(
        self, first_seed: int | None, runs: int | None, samples: int, history: float
    ) -> "list[Voyage]":
        """So many runs of each scenario, or else enough for so many samples. The default seed is its own."""
        from .voyages import sail

        self.check_runs(runs)
        made = []
        for compiled in self.scenarios:
            scenario = compiled.scenario
            if scenario.spin_up is None and history > compiled.spin_up:
                compiled = CompiledScenario(
                    scenario.model_copy(update={"spin_up": history}), compiled.registry
                )
            seeds = self.seeds(scenario, first_seed, runs, samples)
            own = list(sail(compiled, seeds, self.interval, f"{scenario.name}, " * (len(self.scenarios) > 1)))
            self.inputs[scenario.name] = measured([voyage.series for voyage in own])
            made += own
        return made

    def describe(self) -> list[dict[str, Any]]:
        about = [("station", one.place, one.credit, one.visibility_cap) for one in self.stations]
        about += [("scenario", "", "", None)] * len(self.scenarios)
        return [
            {
                "name": name,
                "kind": kind,
                "place": place,
                "credit": credit,
                "interval_s": self.interval,
                "variables": list(self.inputs.get(name, ())),
                "visibility_cap_m": cap,
            }
            for name, (kind, place, credit, cap) in zip(self.names, about, strict=True)
        ]


def _open(
    source: str | Path, registry: Registry, overrides: Mapping[str, Any] | None, at_port: bool
) -> CompiledScenario:
    """Its own forecasters are run only if its agent might steer on them."""
    bare = open_scenario(source, forecasters=["none"], overrides=overrides, plugins=registry.sources)
    if at_port and bare.scenario.ports:
        return CompiledScenario(at_first_port(bare.scenario), bare.registry)
    if gives_orders(bare.uses["vessels", 0, "agent"][1].example):
        return open_scenario(source, overrides=overrides, plugins=registry.sources)
    return bare


def before(series: Iterable[Series], unix_time: float) -> list[Series]:
    """What there is of each before a time."""
    ends = [(one, one.samples_before(unix_time)) for one in series]
    return [one if unix_time == math.inf else one.part(0, end) for one, end in ends if end > one.lead_in]


def starting_at(series: Series, unix_time: float) -> Series:
    """With all that is earlier as its lead-in."""
    return replace(series, lead_in=max(series.lead_in, series.samples_before(unix_time)))


def period(series: Sequence[Series]) -> tuple[str, str]:
    """The first and last times, without lead-ins."""
    return iso(min(one.times[one.lead_in] for one in series)), iso(max(one.times[-1] for one in series))
