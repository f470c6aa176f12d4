"""A trained forecaster's folder: fitting and saving it, restoring it, and what it may then be fed."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..sim.clock import INSTANT
from ..sim.data.maps.regridding import is_alike
from ..sim.errors import InputError, RunError
from ..sim.forecasts.series import Series
from ..sim.plugins import ClearingForecaster, Forecaster, MapForecaster, Trained, training_of
from ..sim.saved import MANIFEST, read_manifest, write_manifest
from ..sim.variables import READING_LANE, SUN

# A variable is learned from if it accompanies at least this share of the readings of visibility.
_LEAST_COVERAGE = 0.25

# One that `adapts` takes readings up to this many times as far apart as those it was trained on.
_SPARSEST = 3

FEWEST_PAIRS = 20

_PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


def spoken(seconds: float) -> str:
    """A lead or an interval, as users would type it."""
    unit, size = next((pair for pair in (("h", 3600), ("min", 60)) if seconds % pair[1] == 0), ("s", 1))
    return f"{seconds / size:g} {unit}"


def measured(series: Sequence[Series]) -> tuple[str, ...]:
    """The variables that there is enough of to learn from."""
    counts = dict.fromkeys((*READING_LANE, SUN), 0)
    for one in series:
        seen = ~np.isnan(one.values[: one.own, :, READING_LANE["visibility"]])
        for name, count in zip(
            READING_LANE, (~np.isnan(one.values[: one.own][seen])).sum(axis=0), strict=True
        ):
            counts[name] += count
        counts[SUN] += (~np.isnan(one.normals[: one.own, :, 0][seen])).sum()
    return tuple(name for name, count in counts.items() if count > _LEAST_COVERAGE * counts["visibility"])


def prepare(
    forecaster: Forecaster, series: Sequence[Series], leads: Sequence[float], cap: float | None
) -> None:
    """Tell an untrained forecaster its task. With no `leads` it keeps those of its own that the data has."""
    interval, available = series[0].interval, measured(series)
    if lacking := [name for name in forecaster.needs if name not in available]:
        raise InputError(f"{forecaster.name} needs {', '.join(lacking)}, which the training data lacks.")
    if "visibility" not in forecaster.gives and not isinstance(forecaster, ClearingForecaster):
        raise InputError(
            f"{forecaster.name} gives no visibility, which is what Offing trains a forecaster for."
        )
    own = [lead for lead in forecaster.leads if is_multiple(lead, interval) and spans(series, lead)]
    forecaster.leads, forecaster.cap = tuple(leads or own or [interval]), cap
    for lead in forecaster.leads:
        if not spans(series, lead):
            raise InputError(
                f"The training data has under {FEWEST_PAIRS} readings of visibility with another "
                f"{spoken(lead)} later. Give more data, or a shorter --lead."
            )
    inputs = dict.fromkeys(name for name in (*forecaster.needs, *forecaster.wants) if name in available)
    forecaster.trained = Trained(interval, tuple(inputs))


def spans(series: Sequence[Series], lead: float, fewest: int = FEWEST_PAIRS) -> bool:
    """Whether so many readings have a visibility to forecast at a lead."""
    lane = READING_LANE["visibility"]
    pairs = (
        np.isfinite(one.ahead(lead) + one.values[..., lane])[: one.own, one.lead_in :].sum() for one in series
    )
    return any(total >= fewest for total in accumulate(pairs))


def is_multiple(lead: float, interval: float) -> bool:
    return lead > interval / 2 and abs(lead - interval * round(lead / interval)) < INSTANT


def fit_and_save(
    forecaster: Forecaster,
    data: Any,
    folder: Path,
    options: Mapping[str, Any],
    about: Mapping[str, Any],
) -> None:
    """Into an empty folder. `options` are as typed, and `about` says what the data was."""
    forecaster.fit(data)
    forecaster.save(folder)
    files = sorted(folder.iterdir())
    for file in files:
        if file.suffix in _PICKLES or not file.is_file():
            raise RunError(f"it saved {file.name}, but a model is plain files that hold no pickle.")
    write_manifest(
        folder,
        forecaster.name,
        [file.name for file in files],
        options=dict(options),
        inputs=forecaster.trained.variables,
        interval_s=forecaster.trained.interval,
        spacing_deg=forecaster.trained.spacing,
        leads_s=list(map(float, forecaster.leads)),
        cap_m=forecaster.cap,
        training=dict(about),
    )


def read_model(folder: Path, name: str) -> dict[str, Any]:
    """The manifest of a model of this forecaster."""
    manifest = read_manifest(folder)
    if manifest["plugin"] != name:
        raise InputError(f"{folder} holds a model of {manifest['plugin']!r}, not of {name}.")
    kinds = {"options": dict, "inputs": list, "interval_s": int | float, "leads_s": list, "training": dict}
    for key, kind in (kinds | {"cap_m": int | float | None}).items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(f"{folder / MANIFEST} is damaged: it needs {key}.")
    if not (
        0 < manifest["interval_s"] < math.inf and all(n in (*READING_LANE, SUN) for n in manifest["inputs"])
    ):
        raise InputError(f"{folder / MANIFEST} is damaged: its inputs or their interval are not possible.")
    return manifest


def restored(
    plugin: type[Forecaster], manifest: Mapping[str, Any], /, model: Path | None = None, **options: Any
) -> Forecaster:
    """A new instance with a trained model, by default the shipped one."""
    forecaster = plugin(**options)
    spacing = manifest.get("spacing_deg")
    forecaster.trained = Trained(
        float(manifest["interval_s"]), tuple(manifest["inputs"]), tuple(spacing) if spacing else None
    )
    forecaster.leads, forecaster.cap = tuple(manifest["leads_s"]), manifest["cap_m"]
    forecaster.load(model or plugin.shipped or Path())
    return forecaster


def check_diet(forecaster: Forecaster, label: str, interval: float, variables: Sequence[str]) -> list[str]:
    """Refuse readings that a forecaster cannot use. Returns a sentence on each way that it adapts to them."""
    if lacking := [name for name in forecaster.needs if name not in variables]:
        raise InputError(f"{label} needs {', '.join(lacking)}, which is not measured here.")
    if not (own := training_of(forecaster)):
        return _untrained(forecaster, label)
    advice, cadences, notes = _advice(forecaster), _cadences(label, "readings", own.interval, interval), []
    if interval > own.interval * (_SPARSEST if forecaster.adapts else 1) + INSTANT:
        raise InputError(f"{cadences}. {advice}")
    if interval > own.interval + INSTANT:
        notes.append(f"{cadences}: it takes the others to be missing.")
    elif interval < own.interval - INSTANT:
        notes.append(f"{cadences}: it takes the latest of each {spoken(own.interval)}.")
    if lacking := ", ".join(name for name in own.variables if name not in variables):
        unmeasured = f"{label} was trained with {lacking}, which is not measured here"
        if not forecaster.adapts:
            raise InputError(f"{unmeasured}. {advice}")
        notes.append(f"{unmeasured}: it does without, and less well.")
    return notes


def check_maps(
    forecaster: MapForecaster, label: str, interval: float, spacing: tuple[float, float]
) -> list[str]:
    """The same for maps."""
    if not (own := training_of(forecaster)):
        return _untrained(forecaster, label)
    cadences, notes = _cadences(label, "maps", own.interval, interval), []
    if not is_multiple(own.interval, interval):
        raise InputError(f"{cadences}. {_advice(forecaster)}")
    if interval < own.interval - INSTANT:
        notes.append(f"{cadences}: it takes the latest, and one of each {spoken(own.interval)} before.")
    if own.spacing and not is_alike(own.spacing, spacing):
        known, given = ("{:.3g}° × {:.3g}°".format(*cell) for cell in (own.spacing, spacing))
        notes.append(f"{label} was trained on cells of {known}, and these are {given}: it regrids them.")
    return notes


def _untrained(forecaster: Forecaster | MapForecaster, label: str) -> list[str]:
    return [f"{label} defines `fit`, but has not been trained."] * forecaster.learns()


def _cadences(label: str, kind: str, own: float, given: float) -> str:
    return f"{label} was trained on {kind} every {spoken(own)}, and these come every {spoken(given)}"


def _advice(forecaster: Forecaster | MapForecaster) -> str:
    return f"Train it on such data with `offing train {forecaster.name}`."
