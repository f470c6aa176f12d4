# The SeADL paper's diurnal case. For its whole February to May, add --set duration="120 d".
version: 1
description: A week of the day-night cycle at a station off South Carolina.
start: 2019-02-01T00:00:00Z
duration: 7 d
weather:
  clear_visibility: 12 mi
  night_visibility: 2.8 mi
  wind: {speed: 10 kn, from: 250}
vessels:
  - name: station
    route: [{lat: 33.0, lon: -76.0}]
    forecasters: [persistence]
    sensors:
      visibility: {noise: 0.2 mi}
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi, ideal: true}
