"""The forecasters of a backtest: fitted now or before, checked against the data, and what they forecast."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...forecasters.baselines import Climatology, LatestReading, MeanSoFar, PersistenceWithErrors
from ...forecasters.hindcast import Hindcast
from ...forecasters.models import check_diet, read_model, spoken
from ...sim.errors import InputError
from ...sim.forecasts.derived import DerivedForecaster
from ...sim.forecasts.quantiles import capped_mean
from ...sim.plugins import Choice, Forecaster, training_of
from ...sim.saved import MANIFEST
from ..folders import slug
from ..phrases import counted
from ..plugin_files import path_options
from ..registry import Catalogue
from ..schema import Use
from .fitting import Lesson, Progress, Task, fit_into
from .periods import Periods
from .sources import period

BASELINES = (PersistenceWithErrors.name, Climatology.name)

log = logging.getLogger("offing")


@dataclass
class Entrant:
    use: Use
    catalogue: Catalogue
    choice: Choice[Forecaster]
    to_fit: bool
    folder: Path  # where its paths start
    notes: list[str] = field(default_factory=list)
    training: str = "It does not learn."
    elapsed: float = 0.0

    @classmethod
    def named(cls, use: Use, catalogue: Catalogue, fit: bool, folder: Path | None = None) -> "Entrant":
        folder = folder or Path.cwd()
        use = catalogue.resolve(use, folder)
        choice = catalogue.choose(use, folder, untrained=fit)
        return cls(
            use, catalogue, choice, fit and choice.example.learns() and "model" not in use.options, folder
        )

    @classmethod
    def baseline(cls, kind: type[Forecaster]) -> "Entrant":
        nowhere = Path(__file__).parent  # so that no folder of a user's can stand for it
        return cls.named(Use.parse(kind.name), Catalogue(Forecaster, [kind]), True, nowhere)

    @classmethod
    def baselines(cls, has_training_data: bool) -> "list[Entrant]":
        """With nothing to learn from, they are the nearest that need nothing."""
        kinds = (PersistenceWithErrors, Climatology) if has_training_data else (LatestReading, MeanSoFar)
        entrants = [cls.baseline(kind) for kind in kinds]
        for entrant in () if has_training_data else entrants:
            entrant.training = (
                f"There is no data before the test period. {type(entrant.choice.example).__doc__}"
            )
        return entrants

    @property
    def label(self) -> str:
        return self.use.label

    @property
    def from_truth(self) -> bool:
        return isinstance(self.choice.example, DerivedForecaster)

    @property
    def model_name(self) -> str:
        """Entrants that differ only in options that may change after training share a model."""
        return Use.of(self.use.name, self._fixed_options).label

    @property
    def _fixed_options(self) -> dict[str, Any]:
        return {
            key: text for key, text in self.use.options.items() if key not in self.choice.example.adjustable
        }

    def fit(self, folder: Path, task: Lesson, progress: Progress) -> None:
        """Unless the folder has the model already."""
        if not (folder / MANIFEST).exists():
            folder.mkdir(parents=True, exist_ok=True)
            fixed = Use(self.use.name, self._fixed_options, self.label)
            fit_into(
                folder,
                self.catalogue.choose(fixed, self.folder, untrained=True),
                fixed.options,
                task,
                progress,
            )
        trained = replace(self.use, options=self.use.options | {"model": str(folder.absolute())})
        self.choice = self.catalogue.choose(trained, self.folder)

    def check(self, task: Task, periods: Periods) -> None:
        """Refuse what it cannot forecast or has already seen, and note how it adapts."""
        example = self.choice.example
        if not self.from_truth:
            self.notes = check_diet(example, self.label, task.sources.interval, periods.variables)
        self.check_task(task, period(periods.test))
        if not training_of(example):
            if not self.from_truth and "cap" not in vars(example):  # else it is an option of its own
                self.choice = with_attributes(self.choice, cap=task.cap)
        elif example.cap != task.cap and example.cap is not None and not len(example.quantiles):
            raise InputError(
                f"{self.label} was trained with a cap of {example.cap:g} m. Give the same --cap."
            )

    def check_task(self, task: Lesson, tested: tuple[str, str]) -> None:
        """The part that is the same for every kind of backtest: the leads, and the period."""
        example, leads = self.choice.example, task.leads
        if self.from_truth:
            if task.sources.data_files():
                raise InputError(
                    f"{self.label} is derived from a scenario's truth, and cannot forecast a data file."
                )
        elif training_of(example):
            self._check_model(task, *tested)
        elif self.label in BASELINES or self.use.name == BASELINES[0]:
            self.choice = with_attributes(self.choice, leads=leads)
        elif leads[-1] > example.leads[-1]:
            raise InputError(
                f"{self.label} forecasts up to {spoken(example.leads[-1])}, not {spoken(leads[-1])}. "
                "Add that to its `leads`."
            )
        for note in self.notes:
            log.info(note)

    def _check_model(self, task: Lesson, test_from: str, test_until: str) -> None:
        example = self.choice.example
        about = read_model(
            path_options(self.choice).get("model") or example.shipped or Path(), self.use.name
        )["training"]
        if unknown := [lead for lead in task.leads if lead not in example.leads]:
            raise InputError(
                f"{self.label} was trained for a lead of {', '.join(map(spoken, example.leads))}, and not of "
                f"{spoken(unknown[0])}. Train it with --lead, or ask for one of those."
            )
        names = ", ".join(source["name"] for source in about.get("sources", ())) or "unstated data"
        first, last = about.get("train_from", ""), about.get("train_until", "")
        runs = f"{counted(about['runs'], 'run')} of " if about.get("runs") else ""
        regions = f" ({'; '.join(about['regions'])})" if about.get("regions") else ""
        self.training = f"Trained on {runs}{names}{regions}" + (
            f", from {first[:10]} to {last[:10]}." if last else "."
        )
        learned, tested = dict(about.get("real") or {}), task.sources.real
        if learned and tested and first <= test_until and last >= test_from:
            seen = f"{self.label} was trained on {', '.join(learned)} up to {last}, within the test period"
            if {*learned, *chain(*learned.values())} & {*tested, *chain(*tested.values())}:
                raise InputError(f"{seen}. Move --test-from past that, or train it with --until.")
            self.notes.append(f"{seen}. If that is nearby, it has seen the same weather.")

    def at_leads(self, made: Hindcast, task: Task) -> Hindcast:
        """Linear between its own leads, as in a simulation, and with the expected capped visibility."""
        example = self.choice.example
        if not self.from_truth and tuple(example.leads) != task.leads:
            both = np.concatenate([made.values, made.expected[..., None]], axis=-1)
            both = between_leads(both, example.leads, task.leads, axis=2)
            made = Hindcast(both[..., :-1], both[..., -1])
        cap = task.cap or np.inf
        expected = (
            made.expected.clip(0, cap)
            if self.from_truth or example.cap == task.cap
            else np.full_like(made.expected, np.nan)
        )
        unstated = np.isnan(expected) & ~np.isnan(made.values[..., 0])
        expected[unstated] = capped_mean(made.values[unstated], example.quantiles, cap)
        return Hindcast(made.values, expected)

    def describe(self) -> dict[str, Any]:
        example = self.choice.example
        return {
            "label": self.label,
            "from_truth": self.from_truth,
            "fitted": self.to_fit,
            "training": self.training,
            "inputs": list(example.trained.variables if training_of(example) else example.needs),
            "notes": self.notes,
            "elapsed_s": self.elapsed,
        }


def between_leads(values: np.ndarray, own: Sequence[float], asked: Sequence[float], axis: int) -> np.ndarray:
    """Linear between a forecaster's own leads, which run along an axis."""
    place = np.interp(asked, own, np.arange(len(own)))
    early, late = np.floor(place).astype(int), np.ceil(place).astype(int)
    share = (place - early).astype(np.float32).reshape(-1, *[1] * (values.ndim - axis - 1))
    return values.take(early, axis) * (1 - share) + values.take(late, axis) * share


def file_names(labels: Iterable[str]) -> dict[str, str]:
    """A different one for each, of letters, digits and hyphens."""
    names: dict[str, str] = {}
    for number, label in enumerate(dict.fromkeys(labels), start=1):
        name = slug(label).lower() or "model"
        while name in names.values():
            name = f"{name}-{number}"
        names[label] = name
    return names


def with_attributes(choice: Choice[Forecaster], **attributes: Any) -> Choice[Forecaster]:
    make = partial(_made_with, choice.make, attributes)
    return replace(choice, make=make, example=make())


def _made_with(make: Any, attributes: dict[str, Any]) -> Forecaster:
    forecaster = make()
    vars(forecaster).update(attributes)
    return forecaster
