"""From what is known of a low along its track, to the fixes that the kernels read."""

from typing import Any

import numpy as np

from ...earth import MEAN_RADIUS, to_normal
from ...records import fill
from ..tables import SYSTEM
from .shapes import (
    FRONTAL_SPREAD,
    GALE,
    TROPICAL_SPREAD,
    log_peak_radius,
    quadrant_strengths,
    usual_pressure_fall,
)

_FADING = 6 * 3600.0  # a low fades in before its first fix, and out after its last
_FRONTAL_RADIUS = 300e3  # of a depression's peak wind
_FINEST_DETAIL = 15e3

# The peak lies no farther out than this share of any gale radius.
_PEAK_WITHIN_GALES = 0.85

# A quadrant with gales has at least this wind, if the peak has; and one without has at most that.
_WITH_GALES, _WITHOUT_GALES = 1.1 * GALE, 0.93 * GALE


def fixes_of(
    key: Any,
    time: np.ndarray,
    lat: Any,
    lon: Any,
    *,
    peak_wind: Any,
    frontal: Any,
    peak_radius: Any = np.nan,
    gale_radii: Any = np.nan,
    pressure_fall: Any = np.nan,
    presence: Any = 1.0,
) -> np.ndarray:
    """Rows of SYSTEM by world and fix, from values that broadcast to `time`. NaN takes the usual value.

    `gale_radii` has a further axis of quadrants, clockwise from the north-east, with 0 for no gales.
    """
    lat, lon, wind, frontal = (np.broadcast_to(value, time.shape) for value in (lat, lon, peak_wind, frontal))
    wind = np.maximum(wind, 0.1)
    spin = np.where(lat < 0, -1.0, 1.0)
    strengths = np.stack(quadrant_strengths(wind, *_motion(time, lat, lon), spin), axis=-1)
    usual_radius = (1 - frontal) * np.exp(log_peak_radius(wind, lat)) + frontal * _FRONTAL_RADIUS
    radius = np.where(np.greater(peak_radius, 0), peak_radius, usual_radius)
    strengths, radius, gale_radii = _fit_gales(wind, strengths, radius, gale_radii, frontal)
    fixes = np.zeros(time.shape, SYSTEM)
    fill(
        fixes,
        key=key,
        onset=np.inf,
        end=-np.inf,
        centred_at=time,
        centre=to_normal(lat, lon),
        peak_wind=wind,
        peak_radius=radius,
        strengths=strengths,
        gale_radii=gale_radii,
        pressure_fall=np.where(np.isnan(pressure_fall), usual_pressure_fall(wind, frontal), pressure_fall),
        frontal=frontal,
        presence=presence,
    )
    fixes = fixes[:, np.r_[0, : time.shape[1], -1]]
    fixes["centred_at"][:, [0, -1]] += [-_FADING, _FADING]
    fixes["presence"][:, [0, -1]] = 0
    fixes["later_fixes"] = np.arange(fixes.shape[1])[::-1]
    return fixes


def with_fixes(skies: np.ndarray, systems: np.ndarray, tracks: list[np.ndarray]) -> np.ndarray:
    """Put tracks after the storms and fog banks, and tell the skies where they are."""
    fill(skies, first_fix=systems.shape[1], fix_count=sum(track.shape[1] for track in tracks))
    skies["has_ocean"] = skies["has_prevailing"] | bool(tracks)
    skies["finest_detail"][skies["has_ocean"] & (skies["finest_detail"] > _FINEST_DETAIL)] = _FINEST_DETAIL
    return np.concatenate([systems, *tracks], axis=1, dtype=SYSTEM) if tracks else systems


def _motion(time: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """East and north, between the fixes on either side."""
    if time.shape[1] < 2:
        return np.zeros(time.shape), np.zeros(time.shape)
    north, east = np.radians(lat), np.unwrap(np.radians(lon), axis=1)
    per_angle = MEAN_RADIUS / np.gradient(time, axis=1)
    return np.gradient(east, axis=1) * np.cos(north) * per_angle, np.gradient(north, axis=1) * per_angle


def _fit_gales(
    wind: np.ndarray, strengths: np.ndarray, radius: np.ndarray, given: Any, frontal: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each quadrant's strongest wind, the radius of the peak, and the gale radii, so that they agree."""
    peak, given = wind[..., None], np.broadcast_to(given, strengths.shape)
    has_gales = (given > 0) & (peak >= GALE)
    lacks_gales = (given == 0) & has_gales.any(axis=-1, keepdims=True)
    winds = peak * strengths / np.where(lacks_gales, 0, strengths).max(axis=-1, keepdims=True)
    winds = np.where(has_gales, np.clip(winds, _WITH_GALES, peak), winds)
    winds = np.where(lacks_gales, np.minimum(winds, _WITHOUT_GALES), winds)
    radius = np.minimum(radius, _PEAK_WITHIN_GALES * np.where(has_gales, given, np.inf).min(axis=-1))
    spread = (1 - frontal) * TROPICAL_SPREAD + frontal * FRONTAL_SPREAD
    usual = radius[..., None] + spread[..., None] * np.sqrt(np.maximum(winds - GALE, 0))
    return winds / peak, radius, np.where(has_gales, given, usual)
