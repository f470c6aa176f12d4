"""The record of a climate. Its fields are the keys of a scenario's `weather.climate`, in SI."""

from ...records import record

# How long one swing of the random variation lasts, in seconds. The first two have patches, and the rest
# pass as broad fronts.
SWINGS = tuple(3600.0 * hours for hours in (1, 4, 15, 60, 360))
PATCHY = 2

YEAR, MID_JANUARY = 365.2422 * 86400, 15 * 86400.0
SEASONS = 6  # the middle of January, and of every second month after it

# The effects of wind, pressure and warmth are given for so many m/s, pascals and kelvins.
FRESH_BREEZE, DEEP_LOW, WARM_SPELL = 10.0, 1000.0, 5.0

# Patches drift this share of their size in one swing.
DRIFT = 0.7

_SEASONS = ("f4", SEASONS)
_COMPASS = ("f4", 4)  # in a wind from the north, east, south and west
_SWINGS = ("f4", len(SWINGS))


def _fields(*numbers: str, **lists: tuple[str, int]) -> object:
    return record(**lists, **dict.fromkeys(numbers, "f4"))


CLIMATE = record(
    axes=("f8", (3, 3)),  # Earth-centred: along the drift, across it, and up
    patch_size="f8",
    wind=_fields(
        *("lull", "gales", "lows", "sun"),
        east=_SEASONS,
        north=_SEASONS,
        variation=_SWINGS,
        strength=_SEASONS,
        stretch=("f4", 2),
        falling=("f4", 2),
        compass=_COMPASS,
    ),
    pressure=_fields(
        "wind", usual=_SEASONS, variation=("f4", len(SWINGS) - PATCHY), strength=_SEASONS, toward=("f4", 2)
    ),
    cloud=_fields("pressure", "falling", "wind", "sun", usual=_SEASONS, variation=_SWINGS, compass=_COMPASS),
    rain=_fields(
        *("cloud", "wind", "pressure", "falling"),
        rate=_SEASONS,
        onset=_SEASONS,
        variation=("f4", PATCHY),
        compass=_COMPASS,
    ),
    air_temperature=_fields(
        *("sunshine", "afternoon", "night_cooling", "calm", "shade", "rain", "extremes"),
        usual=_SEASONS,
        variation=_SWINGS,
        strength=_SEASONS,
        winter_compass=_COMPASS,
        summer_compass=_COMPASS,
    ),
    sea_temperature=_fields(usual=_SEASONS, variation=("f4", len(SWINGS) - PATCHY)),
    dryness=_fields(
        *(
            "sunshine",
            "afternoon",
            "night_cooling",
            "cloud",
            "rain",
            "wind",
            "showers",
            "by_day",
            "least_spread",
        ),
        usual=_SEASONS,
        variation=_SWINGS,
        compass=_COMPASS,
        warmth=_SEASONS,
    ),
    haze=_fields(
        *("clearest", "dryness", "damp", "wind", "sunshine", "cloud", "pressure", "when_dry"),
        turning=("f4", 2),
        visibility=_SEASONS,
        variation=_SWINGS,
        compass=_COMPASS,
    ),
    showers=_fields("visibility", "drizzle", "patchiness", "lead"),
    mist=_fields("haze", "sharpness", "saturation"),
    fog=_fields(
        "visibility",
        "sharpness",
        "thickening",
        "patchiness",
        "saturation",
        "delay",
        "haze",
        "rain",
        variation=_SWINGS,
    ),
    radiation_fog=_fields("dryness", "wind", "cloud", "sun", onset=_SEASONS),
    advection_fog=_fields("dryness", "wind", "sun", "warm_sea", onset=_SEASONS, compass=_COMPASS),
)
