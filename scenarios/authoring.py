"""Helping to write a scenario: start from a bundled one, check it, and see what it can name."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from ..sim.earth import KNOT
from ..sim.errors import InputError, suggest
from ..sim.ship_types import SHIP_TYPES
from .compiler import CompiledScenario
from .loader import load_scenario
from .opening import Choices, open_scenario
from .registry import PluginSource, Registry
from .source import bundled_scenarios
from .suites import SUITES


def check(source: str | Path, **choices: Unpack[Choices]) -> CompiledScenario:
    """Raise InputError for whatever would stop a run from starting. The arguments are `open_scenario`'s."""
    compiled = open_scenario(source, **choices)
    compiled.draw([compiled.scenario.seed])
    return compiled


def new(bundled: str, path: str | Path) -> Path:
    """Copy a bundled scenario, with the files that it names, to a new file."""
    library, path = bundled_scenarios(), Path(path).expanduser()
    if bundled not in library:
        raise InputError(f"There is no bundled scenario {bundled!r}. {suggest(bundled, library)}")
    scenario = load_scenario(library[bundled])
    # A bundled climate is found by its name, so a copy of it would go unread.
    companions = {
        file: path.with_name(file.name) for file in scenario.files() if file not in library.values()
    }
    for target in (
        path,
        *(t for f, t in companions.items() if t.exists() and t.read_bytes() != f.read_bytes()),
    ):
        if target.exists():
            raise InputError(f"{target} already exists. Choose another name or folder.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, target in companions.items():
            shutil.copyfile(file, target)
        path.write_text(scenario.source.original, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def available(plugins: Iterable[PluginSource] = ()) -> dict[str, dict[str, str]]:
    """The bundled scenarios and suites, the agents, the forecasters and the ship types, with a line each."""
    registry = Registry(plugins)
    return {
        "scenarios": {name: load_scenario(path).description for name, path in bundled_scenarios().items()},
        "suites": {
            name: f"{suite.about} Levels: {', '.join(suite.levels)}." for name, suite in SUITES.items()
        },
        "agents": registry.agents.descriptions(),
        "forecasters": registry.forecasters.descriptions(),
        "ship types": {
            name: f"{ship.length:g} m, {ship.service_speed / KNOT:g} kn, "
            f"{ship.engine_power / 1e3:,g} kW, {ship.fuel}"
            for name, ship in SHIP_TYPES.items()
        },
    }
