"""The quantities that Offing replays, and the names and codes under which providers store them."""

from typing import Literal, NamedTuple

Role = Literal["value", "east", "north", "speed", "from", "toward"]


class Quantity(NamedTuple):
    name: str
    words: str
    kind: str  # of unit
    unit: str
    heights: tuple[float, float] | None = None  # metres above the surface that count, where that matters
    at_sea: bool = False
    is_vector: bool = False

    def is_at(self, height: float) -> bool:
        low, high = self.heights or (0, 10)
        return low <= height <= high


QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity("wind", "10 m wind", "speed", "m/s", heights=(9.5, 10.5), is_vector=True),
        Quantity("current", "current", "speed", "m/s", at_sea=True, is_vector=True),
        Quantity("visibility", "visibility", "length", "m"),
        Quantity("wave_height", "significant wave height", "length", "m", at_sea=True),
        Quantity("wave_from", "wave direction", "bearing", "degree", at_sea=True, is_vector=True),
        Quantity("air_temperature", "2 m temperature", "temperature", "K", heights=(1, 3)),
        Quantity("dew_point", "2 m dew point", "temperature", "K", heights=(1, 3)),
        Quantity("sea_temperature", "sea temperature", "temperature", "K", at_sea=True),
        Quantity("pressure", "mean-sea-level pressure", "pressure", "Pa"),
        Quantity("rain", "rain rate", "rain rate", "m/s"),
        Quantity("cloud", "total cloud cover", "fraction", "1"),
    )
}


class Part(NamedTuple):
    """What one variable holds: a scalar quantity, or one of the numbers that make a vector."""

    quantity: Quantity
    role: Role

    @property
    def kind(self) -> str:
        return "bearing" if self.role in ("from", "toward") else self.quantity.kind


class Match(NamedTuple):
    part: Part
    rank: int  # among a file's variables for the same part, the lowest is used
    unit: str | None  # fixed by the provider's convention


BY_STANDARD_NAME: dict[str, Match] = {}
BY_NAME: dict[str, Match] = {}  # lower case
BY_GRIB_CODE: dict[str, Match] = {}


def _known(
    quantity: str, role: Role, standard: str, names: dict[str | None, str], grib: dict[str, str]
) -> None:
    """Names and codes are grouped by the unit that they imply, and listed best first.

    A GRIB2 code is discipline.category.number and a GRIB1 code is table.number, with WMO's table as 3.
    A code that is local to one centre ends in @centre.
    """
    part = Part(QUANTITIES[quantity], role)
    for index, groups in ((BY_NAME, names), (BY_STANDARD_NAME, {None: standard}), (BY_GRIB_CODE, grib)):
        for unit, keys in groups.items():
            for key in keys.split():
                # Standard names rank last: several variables of a file may share one.
                index[key] = Match(part, len(index) + 1000 * (index is BY_STANDARD_NAME), unit)


def _known_components(role: Role, letter: str, axis: str, wind_codes: str, current_codes: str) -> None:
    _known(
        "wind",
        role,
        f"{role}ward_wind {axis}_wind",
        {
            "m/s": f"{letter}10 10{letter} {letter}10m {letter}_10m var_10{letter} {letter}as "
            f"{letter}grd10m {letter}grd_10maboveground {letter}-component_of_wind_height_above_ground",
            None: f"{letter}wnd {letter}wind {letter}_wind wind_{letter} wnd_{letter}10m "
            f"10m_{letter}_component_of_wind",
        },
        {"m/s": wind_codes},
    )
    _known(
        "current",
        role,
        f"{role}ward_sea_water_velocity surface_{role}ward_sea_water_velocity sea_water_{axis}_velocity "
        f"surface_sea_water_{axis}_velocity {axis}_sea_water_velocity",
        {
            "m/s": f"{letter}total {letter}o water_{letter} ss{letter} "
            f"{letter}-component_of_current_surface {letter}-component_of_current_depth_below_sea",
            None: f"{letter}cur {letter}curr {letter}_current current_{letter}",
        },
        {"m/s": current_codes},
    )


_known_components("east", "u", "x", "0.2.2 3.33 128.165@98", "10.1.2 3.49")
_known_components("north", "v", "y", "0.2.3 3.34 128.166@98", "10.1.3 3.50")
_known(
    "wind",
    "speed",
    "wind_speed",
    {"m/s": "si10 10si sfcwind wind_speed_height_above_ground", None: "ws10 wind_speed_10m wspd windspeed"},
    {"m/s": "0.2.1 3.32 128.207@98"},
)
_known(
    "wind",
    "from",
    "wind_from_direction",
    {
        "degree": "wdir10 10wdir wind_direction_from_which_blowing_height_above_ground",
        None: "wd10 wind_direction_10m wind_from wind_direction wind_dir winddir wdir",
    },
    {"degree": "0.2.0 3.31"},
)
_known("wind", "toward", "wind_to_direction", {}, {})
_known("current", "speed", "sea_water_speed", {None: "current_speed"}, {"m/s": "10.1.1 3.48"})
_known(
    "current",
    "toward",
    "sea_water_velocity_to_direction direction_of_sea_water_velocity sea_water_to_direction",
    {None: "current_toward current_direction current_dir"},
    {"degree": "10.1.0 3.47"},
)
_known("current", "from", "sea_water_velocity_from_direction sea_water_from_direction", {}, {})
_known(
    "visibility",
    "value",
    "visibility_in_air",
    {"m": "visibility_surface vis_surface vissfc p3020", None: "vis visibility"},
    {"m": "0.19.0 3.20"},
)
_known(
    "wave_height",
    "value",
    "sea_surface_wave_significant_height",
    {
        "m": "swh vhm0 htsgw htsgwsfc htsgw_surface thgt "
        "significant_height_of_combined_wind_waves_and_swell_surface",
        None: "hs hm0 wave_height significant_wave_height",
    },
    {"m": "10.0.3 3.100 140.229@98"},
)
_known(
    "wave_from",
    "from",
    "sea_surface_wave_from_direction sea_surface_wave_mean_from_direction "
    "sea_surface_wave_from_direction_at_variance_spectral_density_maximum",
    {
        "degree": "mwd vmdr dirpw dirpwsfc dirpw_surface tdir primary_wave_direction_surface",
        None: "wave_from wave_direction mean_wave_direction",
    },
    {"degree": "10.0.14 140.230@98 10.0.10 3.107"},
)
_known("wave_from", "toward", "sea_surface_wave_to_direction", {}, {})
_known(
    "air_temperature",
    "value",
    "air_temperature",
    {
        "K": "t2m 2t t_2m var_2t tas tmp2m tmp_2maboveground temperature_height_above_ground",
        None: "t2 temperature_2m 2m_temperature",
    },
    {"K": "0.0.0 3.11 128.167@98"},
)
_known(
    "dew_point",
    "value",
    "dew_point_temperature",
    {
        "K": "d2m 2d td_2m var_2d dpt2m dpt_2maboveground dewpoint_temperature_height_above_ground",
        None: "dew_point dewpoint dew_point_2m 2m_dewpoint_temperature",
    },
    {"K": "0.0.6 3.17 128.168@98"},
)
_known(
    "sea_temperature",
    "value",
    "sea_surface_temperature sea_surface_foundation_temperature sea_water_temperature "
    "sea_water_potential_temperature",
    {None: "sst analysed_sst tos sea_temperature water_temperature_surface", "degC": "thetao water_temp"},
    {"K": "10.3.0 3.80 128.34@98"},
)
_known(
    "pressure",
    "value",
    "air_pressure_at_mean_sea_level air_pressure_at_sea_level",
    {
        "Pa": "msl prmsl psl pmsl prmslmsl prmsl_meansealevel pressure_reduced_to_msl_msl mslet",
        None: "mslp slp mean_sea_level_pressure",
    },
    {"Pa": "0.3.1 3.2 128.151@98 0.3.0 3.1 0.3.192@7"},
)
_known(
    "rain",
    "value",
    "rainfall_rate lwe_precipitation_rate precipitation_flux rainfall_flux",
    {
        "kg m-2 s-1": "prate tprate pratesfc prate_surface precipitation_rate_surface avg_tprate mtpr",
        None: "rain rain_rate precipitation_rate",
    },
    {"kg m-2 s-1": "0.1.7 0.1.52 0.1.65 3.59 235.55@98"},
)
_known(
    "cloud",
    "value",
    "cloud_area_fraction",
    {
        "%": "clct tcdcclm tcdc_entireatmosphere total_cloud_cover_entire_atmosphere",
        None: "tcc clt cloud cloud_cover total_cloud_cover",
    },
    {"%": "0.6.1 3.71", "1": "0.6.192@98 128.164@98"},
)

LOOKED_FOR = (
    "10 m wind (u10 and v10), currents (uo and vo), visibility (vis), wave height (swh) and direction (mwd), "
    "2 m temperature (t2m) and dew point (d2m), sea temperature (sst), mean-sea-level pressure (msl), "
    "rain rate (prate) and total cloud cover (tcc), by such names, CF standard names or GRIB codes"
)


def is_at_grib_level(quantity: Quantity, level_type: str, level: float | None) -> bool:
    """Whether an ecCodes `typeOfLevel` is the quantity's own. `level` is None where it is not known."""
    if quantity.name == "pressure":  # at any other level the same code is station pressure
        return level_type == "meanSea" or (level_type == "heightAboveSea" and not level)
    if level_type in ("heightAboveGround", "heightAboveSea"):
        return level is None or quantity.is_at(level)
    if quantity.at_sea:
        return level_type in ("surface", "meanSea", "depthBelowSea", "oceanSurface")
    if quantity.name == "cloud":
        return level_type in ("surface", "atmosphere", "entireAtmosphere", "atmosphereSingleLayer")
    # Wave models file their 10 m wind under "surface", but a temperature there is that of the ground.
    return level_type == "surface" and quantity.kind != "temperature"
