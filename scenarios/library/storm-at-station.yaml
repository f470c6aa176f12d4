# The SeADL paper's storm case: the centre is 5 mi north of the ship at its height, and 4 mi from drone-1.
version: 1
description: A storm grows and decays as it passes north of a station.
start: 2019-04-15T13:00:00Z
duration: 2 h
weather:
  clear_visibility: 12 mi
  variability: 0
  storms:
    - position: {lat: 33.0726, lon: -76.0397}
      core_radius: 3 mi
      influence_radius: 12 mi
      core_visibility: 3 mi
      peak_wind: 30 kn
      lifetime: 2 h
      motion: {speed: 2 kn, toward: 90}
vessels:
  - name: station
    route: [{lat: 33.0, lon: -76.0}]
    forecasters: [persistence]
    sensors:
      visibility: {noise: 0.2 mi}
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi, ideal: true}
requirements:
  keeps-visibility: {always: visibility >= 5 mi}
