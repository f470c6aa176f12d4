# The SeADL paper's passage: a set track east of a stationary storm, 8 mi from its centre at 60 min.
version: 1
description: A ship bears away from a growing storm and returns to its route north.
start: 2019-04-15T13:00:00Z
duration: 2 h 15 min
weather:
  clear_visibility: 12 mi
  variability: 0
  storms:
    - position: {lat: 33.0, lon: -76.0}
      core_radius: 3 mi
      influence_radius: 12 mi
      core_visibility: 3 mi
      peak_wind: 30 kn
      lifetime: 2 h
vessels:
  - name: aurora
    route:
      - {lat: 32.835, lon: -75.950}
      - {lat: 32.935, lon: -75.862}
      - {lat: 33.065, lon: -75.862}
      - {lat: 33.165, lon: -75.950}
    speed: 11.3 kn
    forecasters: [persistence]
    sensors:
      visibility: {noise: 0.2 mi}
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi, ideal: true}
requirements:
  keeps-visibility: {always: visibility >= 5 mi}
  arrives: {eventually: arrived}
