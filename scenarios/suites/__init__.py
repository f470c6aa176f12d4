"""Named suites. Each has three levels, which change a bundled scenario and are named `suite/level`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...sim.errors import InputError, suggest


class Level(NamedTuple):
    overrides: dict[str, Any]
    tide_knots: float = 0


class Suite(NamedTuple):
    about: str
    scenario: str
    levels: dict[str, Level]
    replays: bool = False


def _systems(fog: int, storms: int | None = None, tide_knots: float = 0) -> Level:
    counts = {"weather.fog.0.count": fog} | ({} if storms is None else {"weather.storms.0.count": storms})
    return Level(counts, tide_knots)


def _limits(visibility: str, wind: str) -> Level:
    conditions = {"keeps-visibility": f"visibility >= {visibility}", "avoids-gale": f"wind < {wind}"}
    return Level({f"requirements.{name}.always": text for name, text in conditions.items()})


def _levels(*levels: Level) -> dict[str, Level]:
    return dict(zip(("easy", "medium", "hard"), levels, strict=True))


# Published scores rest on these, so a level never changes: add another instead.
SUITES = {
    "open-sea": Suite(
        "Storms and fog banks on a 100 nmi passage.",
        "storm-field",
        _levels(_systems(1, storms=2), _systems(3, storms=4), _systems(6, storms=8)),
    ),
    "coast": Suite(
        "Fog banks off a headland, with land on one side.",
        "coastal-fog",
        _levels(_systems(2), _systems(4), _systems(9)),
    ),
    "strait": Suite(
        "A strait 3 km wide, with a tidal stream and fog.",
        "messina",
        _levels(_systems(0, tide_knots=2), _systems(2, tide_knots=3.5), _systems(5, tide_knots=5)),
    ),
    "replay": Suite(
        "A passage through a generated grid, or through the files in weather.replay.",
        "storm-field",
        _levels(_limits("1 nmi", "40 kn"), _limits("2 nmi", "34 kn"), _limits("3 nmi", "28 kn")),
        replays=True,
    ),
}


def with_levels(sources: Iterable[str | Path]) -> list[str | Path]:
    """The same scenarios, with the name of each suite replaced by those of its levels."""
    return [
        level
        for source in sources
        for level in (
            [f"{source}/{name}" for name in SUITES[str(source)].levels] if _is_suite(source) else [source]
        )
    ]


def resolve(source: str | Path, overrides: Mapping[str, Any]) -> tuple[str | Path, dict[str, Any]]:
    """The scenario and the overrides that a source stands for. Only a level's differ from those given."""
    name, _, level = str(source).partition("/")
    if name not in SUITES or Path(source).is_file() or (Path(name).is_dir() and "." in level):
        return source, dict(overrides)
    suite = SUITES[name]
    if level not in suite.levels:
        levels = [f"{name}/{level}" for level in suite.levels]
        raise InputError(f"Name one level of the suite {name}. {suggest(level and str(source), levels)}")
    preset = {"name": str(source), "description": suite.about, **suite.levels[level].overrides}
    if peak := suite.levels[level].tide_knots:
        from .tide import tide_of

        preset |= tide_of(peak)
    if suite.replays:
        from .replay import passage_through

        preset |= passage_through(overrides.get("weather.replay"))
    return suite.scenario, {key: value for key, value in preset.items() if key not in overrides} | dict(
        overrides
    )


def _is_suite(source: str | Path) -> bool:
    return source in SUITES and not Path(source).is_file()
