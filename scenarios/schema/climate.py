"""The `weather.climate` of a scenario: the numbers of the equations in sim/weather/local/field.py."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationInfo

from ...sim.errors import InputError
from ...sim.weather.local.tables import SEASONS
from ..distributions import Number
from .base import JsonSchema, Kind, Listed, Model, Problems, setting
from .quantities import Bearing, Quantity
from .values import Position, Switched


@dataclass(frozen=True)
class Several(Kind):
    """So many numbers of one kind, or one that stands for them all."""

    each: Quantity
    count: int

    def read(self, value: Any, info: ValidationInfo) -> tuple[Number, ...]:
        if not isinstance(value, list):
            return (self.each.read(value, info),) * self.count
        numbers = []
        for index, item in enumerate(Listed(self.count, self.count).reshape(value)):
            try:
                numbers.append(self.each.read(item, info))
            except InputError as error:
                raise Problems([((index,), str(error))]) from None
        return tuple(numbers)

    def json_schema(self) -> JsonSchema:
        one = self.each.json_schema()
        return {
            "anyOf": [one, {"type": "array", "items": one, "minItems": self.count, "maxItems": self.count}]
        }


@dataclass(frozen=True)
class Seasons(Several):
    """In mid-January, March, May, July, September and November."""

    count: int = SEASONS


@dataclass(frozen=True)
class Compass(Several):
    """In a wind from the north, east, south and west."""

    count: int = 4


def _number(low: float, high: float) -> Quantity:
    return Quantity("1", f"{low:g}", f"{high:g}")


def _kelvins(low: float, high: float) -> Quantity:
    return Quantity("K", f"{low:g} K", f"{high:g} K", difference=True)


def _speed(low: float, high: float) -> Quantity:
    return Quantity("m/s", f"{low:g} m/s", f"{high:g} m/s")


def _pressure(low: float, high: float) -> Quantity:
    return Quantity("Pa", f"{low:g} hPa", f"{high:g} hPa")


Numbers = tuple[Number, ...]
Effect = Annotated[Number, _number(-5, 5)]
Hindrance = Annotated[Number, _number(0, 20)]
Effects = Annotated[Numbers, Compass(_number(-5, 5))]
Variation = Annotated[Numbers, Several(_number(0, 5), 5)]
Strength = Annotated[Numbers, Seasons(_number(0.1, 4))]
Onset = Annotated[Numbers, Seasons(_number(-20, 20))]
Warmings = Annotated[Numbers, Compass(_kelvins(-20, 20))]
Range = Quantity("m", "0.5 km", "1000 km")

_SWINGS = "Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d."
_SLOW_SWINGS = "Its sd in swings of 15 h, 2.5 d and 15 d."
_STRENGTH = "Scales the variation, by season."
_COMPASS = "Added in a wind from N, E, S and W."
_WIND, _PRESSURE = "Added by 10 m/s of wind.", "Added by 10 hPa above the usual."
_SUN, _SUNSHINE = "Added by a sun overhead.", "Added by a sun overhead in a clear sky."
_AFTERNOON = "Added late on a clear afternoon, and taken before dawn."
_FALLING = "Added as the pressure falls 1 hPa an hour."
_STIRRED = "Taken by 10 m/s of wind, and a quarter of it by 5 m/s."
_NIGHT = "Taken on a calm, clear night."


class ClimateWind(Model):
    """The wind: a mean, with random swings in both components."""

    east: Annotated[Numbers, Seasons(_speed(-25, 25))] = setting("Its mean toward east, by season.", "0 m/s")
    north: Annotated[Numbers, Seasons(_speed(-25, 25))] = setting("The same toward north.", "0 m/s")
    variation: Annotated[Numbers, Several(_speed(0, 15), 5)] = setting(
        _SWINGS, ["0.6 m/s", "1 m/s", "2 m/s", "2.5 m/s", "2 m/s"]
    )
    strength: Strength = setting(_STRENGTH, 1)
    stretch: Annotated[Numbers, Several(_number(-0.9, 0.9), 2)] = setting(
        "How much wider the swings are along W-E, and along SW-NE.", 0
    )
    compass: Annotated[Numbers, Compass(_number(-0.9, 2))] = setting(
        "The share that it is faster from N, E, S and W.", 0
    )
    falling: Annotated[Numbers, Several(_speed(-20, 20), 2)] = setting(
        "Added toward east and toward north as the pressure falls 1 hPa an hour.", "0 m/s"
    )
    gales: Annotated[Number, _number(-0.05, 1)] = setting(
        "The share that it is faster at 10 m/s, and four times that at 20 m/s.", 0
    )
    lows: Annotated[Number, _number(-1, 2)] = setting("The share that 10 hPa less widens the swings.", 0)
    lull: Annotated[Number, _number(-3, 3)] = setting("The share that light air slackens at night.", 0)
    sun: Annotated[Number, _speed(-10, 10)] = setting(_SUN, "0 m/s")


class ClimatePressure(Model):
    """The pressure at sea level."""

    usual: Annotated[Numbers, Seasons(_pressure(900, 1100))] = setting("By season.", "1013.25 hPa")
    variation: Annotated[Numbers, Several(_pressure(0, 30), 3)] = setting(
        _SLOW_SWINGS, ["2 hPa", "6 hPa", "5 hPa"]
    )
    strength: Strength = setting(_STRENGTH, 1)
    toward: Annotated[Numbers, Several(_pressure(-40, 40), 2)] = setting(
        "Added by a swing of the wind of 10 m/s toward east, and toward north.", "0 hPa"
    )
    wind: Annotated[Number, _pressure(-40, 40)] = setting("Added by such a swing any way.", "-4 hPa")


class ClimateCloud(Model):
    """Cloud cover. The sky is clear from 0 down, and overcast from 1 up."""

    usual: Annotated[Numbers, Seasons(_number(-8, 8))] = setting("By season.", 0.6)
    variation: Variation = setting(_SWINGS, [0.4, 0.5, 0.5, 0.4, 0.2])
    compass: Effects = setting(_COMPASS, 0)
    pressure: Effect = setting(_PRESSURE, -0.2)
    falling: Effect = setting(_FALLING, 0.3)
    wind: Effect = setting(_WIND, 0)
    sun: Effect = setting(_SUN, 0)


class ClimateRain(Model):
    """Rain falls from cloud where this tendency is above 0."""

    onset: Annotated[Numbers, Seasons(_number(-10, 10))] = setting("The tendency, by season.", -1.3)
    variation: Annotated[Numbers, Several(_number(0, 5), 2)] = setting(
        "Its sd in swings of 1 h and 4 h.", 0.4
    )
    compass: Effects = setting(_COMPASS, 0)
    cloud: Effect = setting("Added by each unit of cloud.", 0.5)
    wind: Effect = setting(_WIND, 0.3)
    pressure: Effect = setting(_PRESSURE, -0.2)
    falling: Effect = setting(_FALLING, 0.2)
    rate: Annotated[Numbers, Seasons(Quantity("m/s", "0.05 mm/h", "100 mm/h"))] = setting(
        "The rain at a tendency of 1, by season. It goes with the square.", "2 mm/h"
    )


class ClimateAir(Model):
    """The air's temperature."""

    usual: Annotated[Numbers, Seasons(Quantity("K", "-90 degC", "60 degC"))] = setting(
        "By season, before sun and wind act.", "15 degC"
    )
    variation: Annotated[Numbers, Several(_kelvins(0, 10), 5)] = setting(
        _SWINGS, ["0.2 K", "0.4 K", "0.8 K", "1.2 K", "1.5 K"]
    )
    strength: Strength = setting(_STRENGTH, 1)
    extremes: Annotated[Number, _number(-0.9, 0.9)] = setting(
        "The share that warm spells gain in July, and lose in January.", 0
    )
    winter_compass: Warmings = setting("Added in January in a wind from N, E, S and W.", "0 K")
    summer_compass: Warmings = setting("The same in July.", "0 K")
    sunshine: Annotated[Number, _kelvins(0, 30)] = setting(_SUNSHINE, "3 K")
    afternoon: Annotated[Number, _kelvins(-15, 15)] = setting(_AFTERNOON, "1 K")
    night_cooling: Annotated[Number, _kelvins(0, 20)] = setting(_NIGHT, "2 K")
    calm: Annotated[Number, _speed(0.5, 20)] = setting("The wind that halves the night's cooling.", "3 m/s")
    shade: Annotated[Number, _number(0, 1)] = setting("The share of those three that overcast takes.", 0.5)
    rain: Annotated[Number, _kelvins(-10, 10)] = setting("Added by rain.", "0 K")


class ClimateSea(Model):
    """The sea's temperature."""

    usual: Annotated[Numbers, Seasons(Quantity("K", "-3 degC", "40 degC"))] = setting("By season.", "15 degC")
    variation: Annotated[Numbers, Several(_kelvins(0, 5), 3)] = setting(
        _SLOW_SWINGS, ["0.05 K", "0.2 K", "0.7 K"]
    )


class Dryness(Model):
    """How dry the air is: the square root of the dew-point spread in kelvins, but for mist and fog."""

    usual: Annotated[Numbers, Seasons(_number(-8, 8))] = setting("By season.", 1.8)
    variation: Variation = setting(_SWINGS, [0.12, 0.2, 0.3, 0.25, 0.15])
    compass: Effects = setting(_COMPASS, 0)
    warmth: Annotated[Numbers, Seasons(_number(-5, 5))] = setting(
        "Added by air 5 K warmer than usual, by season.", 0
    )
    sunshine: Effect = setting(_SUNSHINE, 1)
    afternoon: Effect = setting(_AFTERNOON, 0.2)
    night_cooling: Annotated[Number, _number(0, 5)] = setting(_NIGHT, 0.7)
    cloud: Effect = setting("Added by overcast.", -0.2)
    rain: Effect = setting("Added by rain.", -0.7)
    wind: Effect = setting(_WIND, 0)
    showers: Effect = setting("Added by each unit of the drops that shorten the view.", 0)
    by_day: Annotated[Number, _number(-1, 5)] = setting("The share that a sun overhead widens the swings.", 0)
    least_spread: Annotated[Number, _kelvins(0, 4)] = setting("The spread without mist or fog.", "0.3 K")


class Haze(Model):
    """Haze. Its terms add to the logarithm of its thickness."""

    visibility: Annotated[Numbers, Seasons(Range)] = setting(
        "What it leaves when they sum to 0, by season.", "20 km"
    )
    clearest: Annotated[Number, Quantity("m", "5 km", "1000 km")] = setting("With no haze at all.", "100 km")
    variation: Variation = setting(_SWINGS, [0.2, 0.2, 0.3, 0.3, 0.2])
    when_dry: Annotated[Number, _number(-1, 3)] = setting("The share that dry air widens the swings.", 0)
    compass: Effects = setting(_COMPASS, 0)
    turning: Annotated[Numbers, Several(_number(-10, 10), 2)] = setting(
        "Added by a wind that has gained 10 m/s toward east, and toward north, in 4 h.", 0
    )
    dryness: Effect = setting("Added by each unit of dryness.", -0.4)
    damp: Annotated[Number, _number(0, 8)] = setting(
        "Added by saturated air, and half at 1 K of spread.", 1.5
    )
    wind: Effect = setting(_WIND, 0)
    sunshine: Effect = setting(_SUNSHINE, 0)
    cloud: Effect = setting("Added by overcast.", 0)
    pressure: Effect = setting(_PRESSURE, 0)


class Showers(Model):
    """What rain and drizzle do to visibility."""

    visibility: Annotated[Number, Range] = setting("What they alone leave at a tendency of 1.", "10 km")
    drizzle: Annotated[Number, _number(-2, 4)] = setting("Added to the tendency to rain, for this.", 0)
    patchiness: Annotated[Number, _number(0, 3)] = setting("The sd of what patches add to it.", 0.4)
    lead: Annotated[Number, _number(-1, 3)] = setting("The hours by which it runs ahead of the rain.", 0.5)


class Mist(Model):
    """It gathers as the tendency to fog nears 0."""

    haze: Annotated[Number, _number(0, 8)] = setting("Added to the logarithm of the haze's thickness.", 1.5)
    sharpness: Annotated[Number, _number(0.2, 5)] = setting("How suddenly it comes and goes.", 1)
    saturation: Annotated[Number, _number(0, 1)] = setting(
        "The share of the dew-point spread it closes.", 0.6
    )


class ClimateFog(Model):
    """Fog lies where the tendency to either kind is above 0."""

    visibility: Annotated[Number, Quantity("m", "20 m", "5000 m")] = setting("In fog just formed.", "400 m")
    sharpness: Annotated[Number, _number(1, 20)] = setting("How suddenly it forms and lifts.", 7)
    thickening: Annotated[Number, _number(0, 2)] = setting(
        "Added to the logarithm of its thickness by each unit of tendency.", 0.8
    )
    patchiness: Annotated[Number, _number(0, 2)] = setting("The sd of that logarithm, in patches.", 0.3)
    saturation: Annotated[Number, _number(0.5, 1)] = setting("The share of the spread that it closes.", 0.8)
    delay: Annotated[Number, Quantity("s", "0 h", "4 h")] = setting("How late fog feels the sun.", "1 h")
    variation: Variation = setting("The tendency's sd in swings of 1 h to 15 d.", [0.15, 0.3, 0.6, 0.6, 0.5])
    haze: Effect = setting("Added to the tendency by each unit of the haze's swings.", 0.5)
    rain: Annotated[Number, _number(-15, 5)] = setting("Added to the tendency by rain.", -2)


class RadiationFog(Model):
    """Fog of calm, clear, moist nights, which the sun burns off."""

    onset: Onset = setting("The tendency with nothing against it, by season.", 1)
    dryness: Hindrance = setting("Taken by each unit of dryness.", 2.5)
    wind: Annotated[Number, _number(8, 60)] = setting(_STIRRED, 12)
    cloud: Annotated[Number, _number(0.5, 10)] = setting("Taken by overcast.", 1.5)
    sun: Annotated[Number, _number(15, 100)] = setting(
        "Taken by a sun overhead, and a quarter of it by one at 30°.", 30
    )


class AdvectionFog(Model):
    """Fog of moist air over a sea that is colder than its dew point."""

    onset: Onset = setting("The tendency with nothing against it, by season.", 1)
    compass: Effects = setting(_COMPASS, 0)
    warm_sea: Annotated[Number, _number(0.3, 10)] = setting(
        "Taken by each kelvin that the sea is above the dew point.", 0.6
    )
    dryness: Hindrance = setting("Taken by each unit of dryness.", 1.5)
    wind: Hindrance = setting(_STIRRED, 2)
    sun: Hindrance = setting("Taken by a sun overhead.", 1)


class Patches(Model):
    """The extent of fog banks, showers and other changes within hours, which one station cannot tell."""

    size: Annotated[Number, Quantity("m", "1 km", "200 km")] = setting(
        "How far apart two places have different weather. Patches drift 0.7 of it in an hour.", "20 km"
    )
    toward: Bearing = setting("Where they drift, and fronts travel.", 70)


class Climate(Model):
    """The weather of one region through its seasons, with radiation and advection fog."""

    like: Path | None = setting("A scenario, bundled or a file, whose climate gives what is omitted.", None)
    position: Position = setting("The middle of the region.")
    patches: Patches = setting("Their size and drift.", {})
    wind: ClimateWind = setting("The wind.", {})
    pressure: ClimatePressure = setting("The pressure.", {})
    cloud: ClimateCloud = setting("The cloud.", {})
    rain: ClimateRain = setting("The rain.", {})
    air_temperature: ClimateAir = setting("The air's temperature.", {})
    sea_temperature: ClimateSea = setting("The sea's temperature.", {})
    dryness: Dryness = setting("The humidity.", {})
    haze: Haze = setting("Haze.", {})
    showers: Showers = setting("Rain and drizzle, as they shorten the view.", {})
    mist: Mist = setting("Mist, before and after fog.", {})
    fog: ClimateFog = setting("What both kinds of fog share.", {})
    radiation_fog: Annotated[RadiationFog | None, Switched()] = setting("Its causes, or false for none.", {})
    advection_fog: Annotated[AdvectionFog | None, Switched()] = setting("Its causes, or false for none.", {})
