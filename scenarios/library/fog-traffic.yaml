version: 1
description: A coaster crosses a ferry lane in drawn fog. The AIS record is synthetic, and no real ship is in it.
start: 2024-06-03T09:00:00Z
duration: 3 h
step: 1 min
land: none
weather:
  wind: {speed: {uniform: [2 kn, 10 kn]}, from: {uniform: [160, 250]}}
  fog:
    - count: 2
      position: {lat: {uniform: [42.92, 43.08]}, lon: {uniform: [-68.15, -67.85]}}
      core_radius: {uniform: [1 nmi, 3 nmi]}
      influence_radius: {uniform: [4 nmi, 7 nmi]}
      core_visibility: {loguniform: [80 m, 600 m]}
      motion: {speed: {uniform: [0 kn, 3 kn]}, toward: {uniform: [0, 90]}}
traffic:
  files: fog-traffic-synthetic-ais.csv
  start: any                    # each seed meets another part of the record's 12 hours
vessels:
  - name: aurora
    route: [{lat: 42.88, lon: -68.01}, {lat: 43.12, lon: -67.99}]
    speed: 12 kn
    forecasters: [persistence]
requirements:
  passes-clear: {always: traffic_distance >= 0.25 nmi}
  can-stop-in-fog: {always: stopping_distance <= traffic_distance, when: visibility < 1 km}
  arrives: {eventually: arrived}
