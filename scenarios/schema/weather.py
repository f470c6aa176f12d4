"""The `weather` of a scenario."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from ...sim.data.cyclones.columns import AGENCIES
from ...sim.weather.ocean.shapes import GALE
from ...sim.weather.tables import QUANTITIES
from ..distributions import Number, bounds
from .base import Listed, Model, Problem, Shorthand, setting
from .climate import Climate
from .likeness import with_likeness
from .quantities import RAIN_RATE, SHARE, TEMPERATURE, VISIBILITY, WIND_SPEED, Bearing, Count, Quantity, Whole
from .values import File, Files, Name, OneOf, Position, Switched, Text

MAX_SYSTEMS, MAX_LOWS = 10_000, 100

Radius = Annotated[Number, Quantity("m", "1 m", "5000 km")]
LowRadius = Annotated[Number | None, Quantity("m", "5 km", "2000 km")]
OFFSET = Quantity("s", "-100 years", "100 years")
PRESSURE = Quantity("Pa", "800 hPa", "1100 hPa")


class _Velocity(Model):
    speed: Number

    def _problems(self) -> Iterator[Problem]:
        if bounds(self.speed)[1] > 0 and self.model_fields_set == {"speed"}:
            yield (self._keys()[1],), "A speed needs its direction, in degrees clockwise from north."


class Wind(_Velocity):
    """The background wind, 10 m above the sea."""

    speed: Annotated[Number, WIND_SPEED] = setting("The mean speed.", "0 kn")
    from_: Bearing = setting("Where it blows from, in degrees true.", 0, key="from")


class Current(_Velocity):
    """The background surface current."""

    speed: Annotated[Number, Quantity("m/s", "0 m/s", "15 m/s")] = setting("The mean speed.", "0 kn")
    toward: Bearing = setting("Where it flows to, in degrees true.", 0)


class Motion(_Velocity):
    """How a system's centre moves."""

    speed: Annotated[Number, Quantity("m/s", "0 m/s", "60 m/s")] = setting("The centre's speed.", "0 kn")
    toward: Bearing = setting("Where it heads, in degrees true.", 0)


class _System(Model):
    position: Position = setting("The centre at onset.")
    core_radius: Radius = setting("The radius of full effect.")
    influence_radius: Radius = setting("Where 5% of the effect is left.")
    core_visibility: Annotated[Number, VISIBILITY] = setting("The visibility in the core at full strength.")
    onset: Annotated[Number | None, OFFSET] = setting("When it appears, from the start.", None)
    lifetime: Annotated[Number | None, Quantity("s", "1 min", "100 years")] = setting(
        "How long it takes to grow and decay. Omitted: steady at full strength.", None
    )
    motion: Motion = setting("Omitted: it stays where it is.", {})
    count: Annotated[Number, Count("1", "0", "1000")] = setting("Independent draws of this entry.", 1)
    seed: Annotated[int | None, Whole(0, 2**64 - 1)] = setting(
        "Decides how nwp gets it wrong. Omitted: from the scenario's seed and the entry's place.", None
    )

    def _problems(self) -> Iterator[Problem]:
        influence, core = bounds(self.influence_radius)[1], bounds(self.core_radius)[0]
        if influence <= core:
            yield ("influence_radius",), f"{influence:,.0f} m must be more than core_radius, {core:,.0f} m."


class Fog(_System):
    """A fog bank."""


class Storm(_System):
    """A storm."""

    peak_wind: Annotated[Number, WIND_SPEED] = setting("Its strongest wind.", "0 kn")
    peak_rain: Annotated[Number, RAIN_RATE] = setting("Its heaviest rain.", "10 mm/h")


class Low(Model):
    """A tropical cyclone or a depression."""

    position: Position = setting("The centre at onset.")
    peak_wind: Annotated[Number, Quantity("m/s", "1 m/s", "120 m/s")] = setting(
        "Its strongest wind, at mid-life."
    )
    lifetime: Annotated[Number, Quantity("s", "1 h", "60 d")] = setting(
        "How long it takes to grow and decay."
    )
    onset: Annotated[Number, OFFSET] = setting("When it appears, from the start.", "0 h")
    motion: Motion = setting("At onset. Omitted: it stays where it is.", {})
    final_motion: Motion | None = setting("At its end, after turning evenly the shorter way.", None)
    peak_radius: LowRadius = setting("Where the wind is strongest. Omitted: the usual.", None)
    gale_radius: LowRadius = setting("How far 34 kn reaches at mid-life. Omitted: the usual.", None)
    central_pressure: Annotated[Number | None, PRESSURE] = setting("At mid-life. Omitted: the usual.", None)

    def _problems(self) -> Iterator[Problem]:
        if self.gale_radius is None:
            return
        if bounds(self.peak_wind)[1] < GALE:
            yield ("gale_radius",), "There are no gales, since peak_wind is under 34 kn."
        elif self.peak_radius is not None and bounds(self.gale_radius)[1] <= bounds(self.peak_radius)[0]:
            yield ("gale_radius",), "This must be more than peak_radius."


class Shift(Model):
    """How a recorded track is moved."""

    time: Annotated[Number, OFFSET] = setting("How much later it comes.", "0 h")
    lat: Annotated[Number, Quantity("degree", "-180", "180")] = setting("Degrees to the north.", 0)
    lon: Annotated[Number, Quantity("degree", "-360", "360")] = setting("Degrees to the east.", 0)


class Track(Model):
    """Real tropical cyclones, replayed from their record."""

    file: Annotated[Path, File()] = setting("A HURDAT2 or an IBTrACS CSV file.")
    storm: Annotated[list[Annotated[str, Name()]] | None, Listed(MAX_LOWS, 1, alone=True)] = setting(
        "An id, a name, or a name and a year; or a list. Omitted: those of the scenario's time.", None
    )
    agency: Annotated[str | None, OneOf("agency", AGENCIES)] = setting(
        "Whose winds to take from IBTrACS. Omitted: usa, or else the fullest.", None
    )
    onset: Annotated[Number | None, OFFSET] = setting(
        "When the first fix comes, from the start. Omitted: at its own date.", None
    )
    shift: Shift = setting("Omitted: as recorded.", {})
    strength: Annotated[Number, Quantity("1", "0.2", "2")] = setting("Scales its peak wind.", 1)

    def _problems(self) -> Iterator[Problem]:
        if self.onset is not None and self.storm is None:
            yield ("onset",), "Say which storm comes then."
        if self.onset is not None and "time" in self.shift.model_fields_set:
            yield ("onset",), "Give either onset or shift.time."


class Ocean(Model):
    """Prevailing winds, with depressions and tropical cyclones born at random by region and season."""

    depressions: Annotated[Number, Quantity("1", "0", "3")] = setting("Scales how many are born.", 1)
    cyclones: Annotated[Number, Quantity("1", "0", "20")] = setting("Scales how many are born.", 1)
    strength: Annotated[Number, Quantity("1", "0.5", "2")] = setting("Scales the peak winds of both.", 1)
    prevailing: Annotated[Number, Quantity("1", "0", "3")] = setting("Scales the trades and westerlies.", 1)


class StationFiles(Model):
    """A weather station's record, which holds over the whole area."""

    files: Annotated[list[Path], Files()] = setting("Station files: a path, a pattern, or a list of them.")
    name: Annotated[str | None, Name()] = setting("Which station, where the files have several.", None)
    variables: Annotated[
        list[Annotated[str, OneOf("variable", QUANTITIES)]] | None, Listed(len(QUANTITIES), 1, alone=True)
    ] = setting("The only ones to take. Omitted: those that it has.", None)
    columns: dict[Annotated[str, Name()], Annotated[str, Text()]] = setting(
        "The headings in a table, as in {time: Date, visibility: Sight}.", {}
    )
    timezone: Annotated[str | None, Name()] = setting("The zone of times that have none.", None)

    def _problems(self) -> Iterator[Problem]:
        if not self.files:
            yield ("files",), "Give at least one file."


class Weather(Model):
    """The background weather, and the systems that move through it."""

    clear_visibility: Annotated[Number, VISIBILITY] = setting("By day, away from any system.", "20 km")
    night_visibility: Annotated[Number | None, VISIBILITY] = setting("Omitted: no dip at night.", None)
    wind: Wind = setting("Omitted: calm.", {})
    current: Current = setting("Omitted: still water.", {})
    air_temperature: Annotated[Number, TEMPERATURE] = setting("The mean air temperature.", "15 degC")
    dew_point: Annotated[Number | None, TEMPERATURE] = setting("Omitted: 4 K under the air.", None)
    sea_temperature: Annotated[Number | None, TEMPERATURE] = setting("Omitted: as the air.", None)
    pressure: Annotated[Number, PRESSURE] = setting("The mean pressure at sea level.", "1013.25 hPa")
    cloud: Annotated[Number, SHARE] = setting("The share of the sky that is covered.", 0.3)
    variability: Annotated[Number, Quantity("1", "0", "10")] = setting(
        "Scales all random variation of the fields; 0 is none.", 1
    )
    climate: Annotated[Climate, Shorthand("like"), BeforeValidator(with_likeness)] | None = setting(
        "A region's seasons and fog: its numbers, or a scenario that has them.", None
    )
    storms: Annotated[list[Storm], Listed(MAX_SYSTEMS)] = setting("Storms.", [])
    fog: Annotated[list[Fog], Listed(MAX_SYSTEMS)] = setting("Fog banks.", [])
    ocean: Annotated[Ocean | None, Switched()] = setting("true, or scales for an ocean's weather.", None)
    cyclones: Annotated[list[Low], Listed(MAX_LOWS)] = setting("Tropical cyclones of your own.", [])
    depressions: Annotated[list[Low], Listed(MAX_LOWS)] = setting("Depressions of your own.", [])
    tracks: Annotated[list[Annotated[Track, Shorthand("file")]], Listed(MAX_LOWS, alone=True)] = setting(
        "Real tropical cyclones.", []
    )
    replay: Annotated[list[Path], Files()] = setting(
        "NetCDF or GRIB files, which replace the generated background of the variables that they hold.", []
    )
    station: Annotated[StationFiles, Shorthand("files", "files")] | None = setting(
        "The same from a station's record, uniform over the area. It overrules replay.", None
    )
    readings: Annotated[str, OneOf("kind of readings", ("reported", "interpolated"))] = setting(
        "What sensors read of replay and station: the latest sample, or the truth between two.", "reported"
    )

    def _problems(self) -> Iterator[Problem]:
        for key, why in (("night_visibility", "follows the sun itself"), ("ocean", "has its own wind")):
            if self.climate and getattr(self, key):
                yield (key,), f"This cannot go with a climate, which {why}. Remove one of them."
        if self.climate and self.dew_point is not None and "air_temperature" not in self.model_fields_set:
            yield ("dew_point",), "With a climate, this needs air_temperature beside it."
        for key, limit in (("night_visibility", "clear_visibility"), ("dew_point", "air_temperature")):
            value = getattr(self, key)
            if value is not None and bounds(value)[0] > bounds(getattr(self, limit))[1]:
                yield (key,), f"This cannot be above {limit}."
        most = sum(bounds(system.count)[1] for system in (*self.storms, *self.fog))
        if most > MAX_SYSTEMS:
            yield (), f"There could be {most:,.0f} storms and fog banks. The limit is {MAX_SYSTEMS:,}."
