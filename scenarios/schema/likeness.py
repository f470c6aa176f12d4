"""A climate that is `like` that of another scenario."""

from pathlib import Path
from typing import Any

from pydantic import ValidationInfo

from ...sim.errors import InputError, suggest
from ..source import Source, bundled_scenarios
from .base import Problems
from .values import File

_SWITCHED = ("radiation_fog", "advection_fog")


def with_likeness(value: Any, info: ValidationInfo) -> Any:
    """A climate as typed, completed from the scenario that it is `like`. Bare text is such a scenario."""
    if str(value).lower() in ("true", "false"):
        raise InputError(
            "Name a scenario that has one, such as north-sea, or give its position and other keys."
        )
    typed = {"like": value} if isinstance(value, str) else value
    if not isinstance(typed, dict) or (name := typed.get("like")) is None:
        return typed
    try:
        path = _find(name, info)
        merged = dict(_climate_in(path))
    except InputError as error:
        raise Problems([(("like",), str(error))]) from None
    for key, own in typed.items():
        if isinstance(merged.get(key), dict) and str(own).lower() == "true" and key in _SWITCHED:
            continue  # it is on already, and must keep its numbers
        if isinstance(own, dict) and isinstance(merged.get(key), dict):
            merged[key] = merged[key] | {part: item for part, item in own.items() if item is not None}
        elif own is not None:
            merged[key] = own
    return merged | {"like": path}


def _find(name: Any, info: ValidationInfo) -> Path:
    bundled = bundled_scenarios()
    if isinstance(name, str) and name in bundled:
        return bundled[name]
    try:
        return File().read(name, info)
    except InputError as error:
        advice = suggest(str(name), bundled)
        raise InputError(f"{error} {advice}" if advice.endswith("?") else str(error)) from None


def _climate_in(path: Path) -> dict[str, Any]:
    weather = Source.read(path, {}).data.get("weather")
    climate = weather.get("climate") if isinstance(weather, dict) else None
    if not isinstance(climate, dict) or climate.get("like") is not None:
        raise InputError(f"{path.name} does not spell out a weather.climate. `offing calibrate` writes one.")
    return climate
