"""From a scenario's file, or its bundled name, to a validated `Scenario`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..sim.errors import InputError, suggest
from .schema import Scenario
from .source import Source, bundled_scenarios
from .suites import SUITES, resolve


def load_scenario(source: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Reads a YAML file, or the bundled scenario or level of a suite of that name.

    `overrides` has dotted keys, such as "weather.storms.0.core_radius". A value that is text is read as
    YAML, and None restores the default. Raises one `InputError` that lists the mistakes.
    """
    source, overrides = resolve(source, overrides or {})
    return Scenario.from_source(Source.read(_find(source), overrides))


def parse_overrides(settings: Iterable[str]) -> dict[str, str]:
    """Overrides from texts such as "vessels.0.speed=10 kn". A later one for the same key wins."""
    overrides = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(f'Cannot read {setting!r}. Expected KEY=VALUE, as in vessels.0.speed="10 kn".')
        overrides.pop(key, None)  # overrides apply in order
        overrides[key] = value
    return overrides


def json_schema() -> dict[str, Any]:
    """The JSON Schema of scenario files, for editors."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Scenario.model_json_schema()}


def _find(source: str | Path) -> Path:
    path, bundled = Path(source), bundled_scenarios()
    # Unlike Path's methods, these do not raise on a name that is too long.
    exists, is_folder = os.path.exists(path), os.path.isdir(path)  # noqa: PTH110, PTH112
    if str(source) in bundled and (is_folder or not exists):
        return bundled[str(source)]
    if exists:
        return path
    if path.name != str(source):
        raise InputError(f"{path}: No such file.")
    advice = suggest(path.stem, [*bundled, *SUITES])
    raise InputError(f"There is no file or bundled scenario {str(source)!r}. {advice}")
