version: 1
description: A coaster passes south through the Strait of Messina, with or against a strong current.
start: 2024-05-14T06:00:00Z
duration: 5 h
step: 2 min
weather:
  wind: {speed: {uniform: [5 kn, 20 kn]}, from: {uniform: [0, 360]}}
  current: {speed: {uniform: [1 kn, 3.5 kn]}, toward: {choice: [10, 30, 60, 190, 210, 240]}}
  variability: 2
  fog:
    - count: 2
      position: {lat: {uniform: [38.05, 38.33]}, lon: {uniform: [15.55, 15.72]}}
      core_radius: {uniform: [0.5 nmi, 1.5 nmi]}
      influence_radius: {uniform: [2 nmi, 4 nmi]}
      core_visibility: {loguniform: [80 m, 500 m]}
      onset: {uniform: [-2 h, 1 h]}
      lifetime: {uniform: [2 h, 5 h]}
      motion: {speed: {uniform: [0 kn, 3 kn]}, toward: {uniform: [0, 360]}}
vessels:
  - name: aurora
    route:
      - {name: Tyrrhenian Sea, lat: 38.36, lon: 15.68}
      - {lat: 38.265, lon: 15.685}
      - {lat: 38.235, lon: 15.612}
      - {lat: 38.17, lon: 15.602}
      - {name: Ionian Sea, lat: 38.02, lon: 15.55}
    speed: 11 kn
    forecasters: [nwp]
    drones: {bearings: [0, 90, 180, 270], offset: 0.5 mi}
requirements:
  keeps-visibility: {always: visibility >= 1 km}
  keeps-off-the-coast: {always: land_distance >= 400 m}
  arrives: {eventually: arrived}
