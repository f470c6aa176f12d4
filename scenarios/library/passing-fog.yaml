# The shipped fog-dissipation learned from this beside north-sea, so that it knows scripted fog too.
version: 1
description: Fog banks of many sizes form, drift and thin round a fixed station, for training forecasters.
start: {between: [2015-01-01, 2018-12-31]}
duration: 36 h
step: 1 h
land: none
weather:
  clear_visibility: {loguniform: [8 km, 40 km]}
  wind: {speed: {uniform: [0 kn, 16 kn]}, from: {uniform: [0, 360]}}
  air_temperature: {uniform: [13 degC, 17 degC]}
  dew_point: {uniform: [8 degC, 12.5 degC]}
  sea_temperature: {uniform: [12 degC, 17 degC]}
  variability: {choice: [0, 0.5, 1, 1]}
  fog:
    - count: {choice: [0, 0, 1, 2]}
      position: {lat: {uniform: [44.93, 45.07]}, lon: {uniform: [-30.1, -29.9]}}
      core_radius: {uniform: [2 km, 15 km]}
      influence_radius: {uniform: [16 km, 30 km]}
      core_visibility: {loguniform: [50 m, 900 m]}
      onset: {uniform: [-12 h, 20 h]}
      lifetime: {loguniform: [3 h, 30 h]}
      motion: {speed: {choice: [0 kn, 0 kn, 1 kn, 2 kn, 4 kn]}, toward: {uniform: [0, 360]}}
vessels:
  - name: station
    route: [{lat: 45, lon: -30}]
    sensors: {interval: 10 min}
