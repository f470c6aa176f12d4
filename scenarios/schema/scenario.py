"""The top level of a scenario, with its zones and requirements."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import PrivateAttr, ValidationError

from ...sim.clock import LONGEST_TICK
from ...sim.errors import suggest
from ..conditions import Condition
from ..distributions import Number, bounds
from ..source import Key, Source
from .base import Listed, Model, Problem, Problems, Shorthand, problems_in, repeats, setting
from .ports import MAX_PORTS, Port
from .quantities import PROBABILITY, TIME_SPAN, Quantity, Whole
from .start import Start
from .traffic import Traffic
from .values import MAX_NAME_LENGTH, File, Logic, Name, Text
from .vessels import Vessel
from .weather import Weather

VERSION = 1
MAX_VESSELS = 200
MAX_ZONES = 100
MAX_REQUIREMENTS = 100
MAX_STEPS = 20_000_000


class Zone(Model):
    """An area that ships keep out of, or cross slowly."""

    file: Annotated[Path, File()] = setting("A GeoJSON file of polygons.")
    name: Annotated[str, Name()] = setting("Omitted: the name of the file, less its ending.", "zone")
    speed_limit: Annotated[Number | None, Quantity("m/s", "0 m/s", "60 m/s", above=True)] = setting(
        "Omitted: ships must keep out.", None
    )

    @classmethod
    def _complete(cls, typed: dict[str, Any]) -> dict[str, Any]:
        return {"name": _stem(typed.get("file"), "zone"), **typed}


class Requirement(Model):
    """Something that must hold, judged on the truth: give either `always` or `eventually`."""

    always: Annotated[Condition | None, Logic()] = setting("Must hold at every moment.", None)
    when: Annotated[Condition | None, Logic()] = setting("Limits `always` to while this holds.", None)
    grace: Annotated[Number, TIME_SPAN] = setting("`always` applies once `when` has held this long.", "0 s")
    eventually: Annotated[Condition | None, Logic()] = setting("Must hold at some moment.", None)
    within: Annotated[Number | None, TIME_SPAN] = setting("The deadline of `eventually`.", None)
    vessel: Annotated[str | None, Name()] = setting("Whom it applies to. Omitted: the first vessel.", None)
    allowed_probability: Annotated[float, PROBABILITY] = setting(
        "A campaign must show that violation is no likelier than this. 0: no run may violate it.", 0
    )

    def _problems(self) -> Iterator[Problem]:
        if (self.always is None) == (self.eventually is None):
            yield (), "Give either always or eventually."
            return
        other, its_keys = ("eventually", {"within"}) if self.always else ("always", {"when", "grace"})
        for key in sorted(its_keys & self.model_fields_set):
            yield (key,), f"This goes only with {other}."


Weight = Annotated[float, Quantity("1", "0", "1e6", fixed=True)]


class Reward(Model):
    """The weights of the environment's reward. A passage is the route at its ordered speed, in a calm."""

    progress: Weight = setting("Earned over the length of the route.", 10)
    time: Weight = setting("Charged over the time of a passage.", 10)
    fuel: Weight = setting("Charged over the fuel of a passage.", 1)
    violation: Weight = setting("Charged over the time of a passage spent breaking a requirement.", 20)
    breach: Weight = setting("Charged when a requirement begins to be broken, or its deadline is missed.", 3)
    arrival: Weight = setting("Earned on arrival.", 5)
    wreck: Weight = setting("Charged for grounding, collision or leaving the replayed data.", 20)


class Scenario(Model):
    """An Offing scenario: the weather, the vessels in it, and what is required of them."""

    version: Annotated[int, Whole(1, VERSION)] = setting("The version of this format.", VERSION)
    name: Annotated[str, Name()] = setting("Omitted: the name of the file, less its ending.", "scenario")
    description: Annotated[str, Text()] = setting("What it shows.", "")
    start: Annotated[Number, Start()] = setting("When it begins. No zone means UTC.")
    duration: Annotated[Number, Quantity("s", "0 s", "100 years", above=True)] = setting(
        "The longest that it runs."
    )
    step: Annotated[float, Quantity("s", "1 s", "24 h", fixed=True)] = setting(
        "The time between decisions.", "5 min"
    )
    spin_up: Annotated[float | None, Quantity("s", "0 s", "1 year", fixed=True)] = setting(
        "How long sensors and forecasters run before the start. Omitted: what the forecasters need.", None
    )
    seed: Annotated[int, Whole(0, 2**63 - 1)] = setting("Decides every random draw.", 0)
    land: Annotated[Literal["world", "none"] | Path, File(("world", "none"))] = setting(
        "world, none, or a GeoJSON file of polygons.", "world"
    )
    zones: Annotated[list[Annotated[Zone, Shorthand("file")]], Listed(MAX_ZONES)] = setting(
        "No-go and speed-limit areas.", []
    )
    weather: Weather = setting("Omitted: clear and calm.", {})
    ports: Annotated[list[Port], Listed(MAX_PORTS)] = setting("Ports and channels that close in fog.", [])
    vessels: Annotated[list[Vessel], Listed(MAX_VESSELS, 1)] = setting("The ships.")
    traffic: Annotated[Traffic, Shorthand("files", "files")] | None = setting(
        "Other ships, from AIS files. Omitted: none.", None
    )
    requirements: dict[Annotated[str, Name()], Requirement] = setting("What must hold, by name.", {})
    allowed_wreck_probability: Annotated[float, PROBABILITY] = setting(
        "As a requirement's allowed_probability, for any vessel's grounding or collision.", 0
    )
    uniforms: Annotated[Path | None, File()] = setting(
        "The uniforms.parquet of a search, whose seeds then draw the worlds that it sailed.", None
    )
    reward: Reward = setting("The weights of the environment's reward.", {})

    _source: Source = PrivateAttr()

    @classmethod
    def from_source(cls, source: Source) -> "Scenario":
        typed = {**source.data, "name": source.data.get("name") or _stem(source.path.name, "scenario")}
        try:
            scenario = cls.model_validate(typed, context={"folder": source.path.absolute().parent})
        except ValidationError as error:
            raise source.errors(problems_in(error)) from None
        implied: dict[Key, str] = {("zones", i, "name"): zone.name for i, zone in enumerate(scenario.zones)}
        if not source.data.get("name"):
            implied["name",] = scenario.name
        scenario._source = dataclasses.replace(source, references=scenario._references(), implied=implied)
        return scenario

    @property
    def source(self) -> Source:
        """The file and overrides that it was read from."""
        return self._source

    def files(self) -> list[Path]:
        """Every file that it refers to."""
        groups = (files if isinstance(files, list) else [files] for files in self._references().values())
        return list(dict.fromkeys(file for group in groups for file in group))

    def ports_of(self, vessel: int) -> list[Port]:
        """Those that a vessel calls at."""
        names = [name for _, name in self.vessels[vessel].calls]
        return [port for port in self.ports if port.name in names]

    def conditions(self) -> Iterator[tuple[Key, int, Condition]]:
        """Those of the departures and the requirements, each with its key and the index of its vessel."""
        for index, vessel in enumerate(self.vessels):
            if vessel.depart:
                yield ("vessels", index, "depart", "when"), index, vessel.depart.when
        names = [vessel.name for vessel in self.vessels]
        for name, requirement in self.requirements.items():
            index = names.index(requirement.vessel or names[0])
            for part in ("always", "when", "eventually"):
                if condition := getattr(requirement, part):
                    yield ("requirements", name, part), index, condition

    def _references(self) -> dict[Key, Path | list[Path]]:
        found: dict[Key, Any] = {("land",): self.land, ("weather", "replay"): self.weather.replay}
        found["weather", "station", "files"] = self.weather.station and self.weather.station.files
        found |= {("weather", "tracks", i, "file"): track.file for i, track in enumerate(self.weather.tracks)}
        found["weather", "climate", "like"] = self.weather.climate and self.weather.climate.like
        found["uniforms",] = self.uniforms
        found |= {("zones", i, "file"): zone.file for i, zone in enumerate(self.zones)}
        found |= {("vessels", i, "route", "file"): vessel.route.file for i, vessel in enumerate(self.vessels)}
        found["traffic", "files"] = self.traffic and self.traffic.files
        return {key: files for key, files in found.items() if isinstance(files, Path | list)}

    @classmethod
    def _complete(cls, typed: dict[str, Any]) -> dict[str, Any]:
        # The keys of a later format would only add misleading errors.
        version = str(typed.get("version"))
        if version.isdecimal() and float(version) > VERSION:
            message = f"Version {version} needs a newer Offing. This one reads version {VERSION}."
            raise Problems([(("version",), message)])
        if isinstance(vessels := typed.get("vessels"), list):
            typed["vessels"] = [_named(vessel, index) for index, vessel in enumerate(vessels)]
        return typed

    def _problems(self) -> Iterator[Problem]:
        steps = bounds(self.duration)[1] / min(self.step, LONGEST_TICK)
        if steps > MAX_STEPS:
            yield ("duration",), f"This takes {steps:,.0f} steps, and the limit is {MAX_STEPS:,}. Raise step."
        for key, entries in (("vessels", self.vessels), ("zones", self.zones), ("ports", self.ports)):
            for index, name in repeats(entry.name for entry in entries):
                yield (key, index, "name"), f"Two {key} are named {name!r}. Give each its own name."
        if len(self.requirements) > MAX_REQUIREMENTS:
            yield ("requirements",), f"Expected at most {MAX_REQUIREMENTS}, not {len(self.requirements):,}."
        ports = [port.name for port in self.ports]
        for index, vessel in enumerate(self.vessels):
            for role, name in vessel.calls:
                if name not in ports:
                    advice = suggest(name, ports) if ports else "List it under ports."
                    yield ("vessels", index, role), f"Unknown port {name!r}. {advice}"
        vessels = [vessel.name for vessel in self.vessels]
        for name, requirement in self.requirements.items():
            if name.startswith("zone:"):
                yield ("requirements", name), "This name is kept for a requirement that Offing adds."
            if (vessel := requirement.vessel) is not None and vessel not in vessels:
                yield (
                    ("requirements", name, "vessel"),
                    f"Unknown vessel {vessel!r}. {suggest(vessel, vessels)}",
                )


def _stem(path: Any, otherwise: str) -> str:
    return (Path(path).stem.strip()[:MAX_NAME_LENGTH] if isinstance(path, str) else "") or otherwise


def _named(vessel: Any, index: int) -> Any:
    unnamed = isinstance(vessel, dict) and vessel.get("name") is None
    return {**vessel, "name": f"ship-{index + 1}"} if unnamed and index else vessel
