"""Training a forecaster, into a folder that then stands for it."""

import math
import os
import shlex
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Unpack

import numpy as np

from ...forecasters.hindcast import blamed
from ...forecasters.models import fit_and_save, is_multiple, prepare, spoken
from ...sim.data.maps import MapTrainingData
from ...sim.env.common import checked_seed
from ...sim.env.seeds import FIRST_TRAINING_SEED
from ...sim.errors import InputError
from ...sim.forecasts.series import Series, TrainingData
from ...sim.plugins import Choice, Forecaster
from ...sim.saved import MANIFEST, WEIGHTS, read_manifest
from ..folders import SUMMARY, TableFormat, check_free, folder_to_fill, json_ready, write_json
from ..opening import one_or_more
from ..provenance import package_versions
from ..registry import Registry
from ..result import FORMAT_VERSION, write_table
from ..schema import Use
from ..training_record import Training, as_typed
from .kinds import is_of_clearing, is_of_maps
from .maps.regions import Regions, read_regions
from .sources import (
    MAX_RUNS,
    Opened,
    Quantity,
    Reading,
    Sources,
    Time,
    before,
    listed_as,
    listed_sources,
    period,
    positive,
    unix_time,
)

Progress = Callable[[float, str], None]

_MOST_LEADS, _LONGEST_LEAD = 64, 366 * 86400
ALSO_WRITTEN = ("report.html", "figures", "scenario.yaml", "scenarios", "inputs")
_WRITTEN = (MANIFEST, WEIGHTS, "learning.parquet", "learning.csv", *ALSO_WRITTEN)


class Lesson(Protocol):
    """A task of any kind: from readings of visibility, or from maps of wind."""

    @property
    def sources(self) -> Opened: ...
    @property
    def leads(self) -> tuple[float, ...]: ...
    @property
    def seed(self) -> int: ...
    def describe(self) -> dict[str, Any]: ...
    def set_for(self, forecaster: Forecaster, progress: Progress) -> TrainingData | MapTrainingData:
        """Tell an untrained forecaster its task, or refuse it. Returns what it is to learn from."""
        ...


class Task(NamedTuple):
    """What a forecaster is fitted for, and on what."""

    sources: Sources
    series: Sequence[Series]
    leads: tuple[float, ...]  # none: its own
    cap: float | None
    seed: int
    command: str

    def describe(self) -> dict[str, Any]:
        first, last = period(self.series)
        return {
            "command": self.command,
            "sources": self.sources.describe(),
            "real": self.sources.real,
            "train_from": first,
            "train_until": last,
            "runs": sum(one.truth is not None for one in self.series),
            "samples": sum(
                int((~np.isnan(one.observed[: one.own, one.lead_in :])).sum()) for one in self.series
            ),
            "seed": self.seed,
        }

    def set_for(self, forecaster: Forecaster, progress: Progress) -> TrainingData:
        prepare(forecaster, self.series, self.leads, self.cap)
        series = [one if forecaster.neighbours else one.alone() for one in self.series]
        return TrainingData(series, self.seed, progress)


def read_leads(given: Sequence[Quantity] | Quantity | None, interval: float) -> tuple[float, ...]:
    leads = tuple(sorted({positive(lead, "--lead", "s") for lead in listed_as(given)}))
    if len(leads) > _MOST_LEADS or max(leads, default=0) > _LONGEST_LEAD:
        raise InputError(f"--lead: There can be {_MOST_LEADS} leads, of up to a year.")
    for lead in leads:
        if not is_multiple(lead, interval):
            raise InputError(
                f"--lead: The readings come every {spoken(interval)}, so a lead must be a multiple of that, "
                f"such as {spoken(interval * math.ceil(lead / interval))}, and not {spoken(lead)}."
            )
    return leads


def training_seed(seed: int) -> int:
    """The first of the runs to learn from, which no run, campaign or suite meets unless it is asked to."""
    return FIRST_TRAINING_SEED + seed % (1 << 32) * MAX_RUNS


def fit_into(
    folder: Path, choice: Choice[Forecaster], options: Mapping[str, Any], task: Lesson, progress: Progress
) -> TrainingData | MapTrainingData:
    """The model's files appear in the folder once they are whole, and its manifest last."""
    about = task.describe()
    forecaster = choice.make()
    data = task.set_for(forecaster, progress)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as draft:
        with blamed(choice.label, "in training"):
            forecaster.reset(np.random.default_rng(task.seed))
            fit_and_save(forecaster, data, Path(draft), options, json_ready(about))
        files = sorted(Path(draft).iterdir(), key=lambda file: file.name == MANIFEST)
        for file in files:
            if (folder / file.name).exists():
                raise InputError(f"{folder} already holds {file.name}. Choose another folder.")
        for file in files:
            file.rename(folder / file.name)
    return data


def command_line(
    words: Sequence[Any], options: Mapping[str, Any], registry: Registry, threshold_unit: str = "m"
) -> str:
    """`options` are by the names of the Python functions."""
    flags = {
        "overrides": "set",
        "plugins": "plugin",
        "leads": "lead",
        "thresholds": "threshold",
        "forecasters": "forecaster",
        "neighbours": "neighbour",
        "regions": "region",
        "train_regions": "train-region",
    }
    units = {
        "leads": " s",
        "interval": " s",
        "lasting": " s",
        "cap": " m",
        "thresholds": f" {threshold_unit}",
    }
    typed = ["offing", *map(str, words)]
    for name, value in (dict(options) | {"plugins": list(map(os.path.relpath, registry.files))}).items():
        flag = f"--{flags.get(name, name).replace('_', '-')}"
        if isinstance(value, Mapping):
            value = [f"{key}={as_typed(item)}" for key, item in value.items()]
        values = (
            []
            if value is None or value is False
            else list(value)
            if isinstance(value, list | tuple)
            else [value]
        )
        if values and name in ("columns", "position"):
            values = [",".join(map(str, values))]
        for item in values:
            typed += (
                [flag]
                if item is True
                else [flag, str(item) + units.get(name, "") * (not isinstance(item, str))]
            )
    return shlex.join(typed)


def train_forecaster(
    use: Use,
    sources: Any,
    registry: Registry,
    *,
    leads: Sequence[Quantity] | None = None,
    cap: Quantity | None = None,
    thresholds: Sequence[Quantity] | Quantity | None = None,
    lasting: Quantity | None = None,
    until: Time | None = None,
    runs: int | None = None,
    regions: Regions | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    format: TableFormat = "parquet",
    progress: Progress,
    **reading: Unpack[Reading],
) -> Training:
    check_free(out)
    if "model" in use.options:
        raise InputError(f"{use.name} is trained from the beginning, so it takes no model.")
    choice = registry.forecasters.choose(use, Path.cwd(), untrained=True)
    end, limit = unix_time(until, "--until", math.inf), None if cap is None else positive(cap, "--cap", "m")
    boxes = read_regions(regions, "--region")
    options = {"leads": leads, "cap": cap, "until": until, "runs": runs, "regions": list(map(str, boxes))}
    options |= {"thresholds": thresholds, "lasting": lasting}
    command = command_line(
        ["train", use.label, *one_or_more(sources)], options | reading | {"seed": seed}, registry
    )
    seed, example, began = checked_seed(seed or 0), choice.example, time.monotonic()
    listed, nothing = (
        listed_sources(sources, reading),
        InputError(f"--until: There is no data before {until}."),
    )

    of_clearing = is_of_clearing({use.label: example}, options, trains=True)
    if is_of_maps(listed, {use.label: example}, options | reading):
        from .maps.sources import Runs, open_maps
        from .maps.task import MapTask

        with open_maps(listed, registry, end, reading, out, progress) as maps:
            asked = read_leads(leads, maps.interval)
            cases = maps.cases(boxes, [example], end, Runs(training_seed(seed), runs, example.appetite))
            if not cases:
                raise nothing
            return _train(
                use, choice, MapTask(maps, cases, asked, seed, command), out, format, progress, began
            )
    opened = Sources.open(listed, registry, end, reading, at_port=of_clearing)
    asked = read_leads(leads, opened.interval)
    voyages = opened.voyages(training_seed(seed), runs, example.appetite, example.history)
    if not (series := before([*opened.records(), *(voyage.series for voyage in voyages)], end)):
        raise nothing
    task = Task(opened, series, asked, limit, seed, command)
    if of_clearing:
        from .clearing.task import ClearingTask, Question

        task = ClearingTask(task, Question.read(thresholds, lasting))
    return _train(use, choice, task, out, format, progress, began)


def _train(
    use: Use,
    choice: Choice[Forecaster],
    task: Lesson,
    out: str | Path | None,
    format: TableFormat,
    progress: Progress,
    began: float,
) -> Training:
    import pandas as pd

    opened = task.sources
    task.set_for(choice.make(), progress)  # so that a refusal leaves no folder behind
    folder = folder_to_fill(out, f"{use.name}-{opened.names[0]}", _WRITTEN, "Choose another folder.")
    data = fit_into(folder, choice, use.options, task, progress)

    curve = pd.DataFrame(data.curve, columns=["part", "epoch", "loss", "validation_loss"])
    write_table(curve, folder / "learning", format)
    opened.write_scenarios(folder)
    manifest = read_manifest(folder)
    summary = {
        "version": FORMAT_VERSION,
        "trained": use.name,
        "kind": "forecaster",
        **manifest["training"],
        **{
            key: manifest[key]
            for key in ("options", "inputs", "interval_s", "spacing_deg", "leads_s", "cap_m")
        },
        "elapsed_s": time.monotonic() - began,
        "versions": package_versions(learning=True),
        "sha256": opened.sha256(),
    }
    write_json(folder / SUMMARY, summary)
    return Training(folder, curve, summary)
