"""The quantities that a requirement can speak of."""

# Name and SI unit; a flag has no unit. Kernels store signals in this order, followed by one for each zone.
SIGNALS = {
    "visibility": "m",
    "wind": "m/s",
    "wave_height": "m",
    "current": "m/s",
    "rain": "m/s",
    "speed": "m/s",
    "fuel": "kg",
    "land_distance": "m",
    "traffic_distance": "m",
    "stopping_distance": "m",
    "underway": "",
    "arrived": "",
    "waiting": "s",
}
(
    VISIBILITY,
    WIND,
    WAVE_HEIGHT,
    CURRENT,
    RAIN,
    SPEED,
    FUEL,
    LAND_DISTANCE,
    TRAFFIC_DISTANCE,
    STOPPING_DISTANCE,
    UNDERWAY,
    ARRIVED,
    WAITING,
    FIRST_ZONE,
) = range(len(SIGNALS) + 1)

# Distances are capped, so that open sea has a finite margin.
LAND_HORIZON = 100e3
TRAFFIC_HORIZON = 1000e3
