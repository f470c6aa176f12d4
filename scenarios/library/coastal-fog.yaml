version: 1
description: A coaster rounds Start Point and Prawle Point, in Devon, among drifting fog banks.
start: 2024-05-14T06:00:00Z
duration: 7 h
weather:
  wind: {speed: {uniform: [3 kn, 12 kn]}, from: {uniform: [0, 360]}}
  current: {speed: {uniform: [0 kn, 1 kn]}, toward: {choice: [80, 260]}}
  fog:
    - count: 4
      position: {lat: {uniform: [50.05, 50.25]}, lon: {uniform: [-4.0, -3.5]}}
      core_radius: {uniform: [1 nmi, 2.5 nmi]}
      influence_radius: {uniform: [4 nmi, 7 nmi]}
      core_visibility: {loguniform: [80 m, 500 m]}
      onset: {uniform: [-2 h, 1 h]}
      lifetime: {uniform: [4 h, 9 h]}
      motion: {speed: {uniform: [0 kn, 3 kn]}, toward: {uniform: [0, 360]}}
vessels:
  - name: aurora
    route:
      - {name: Plymouth, lat: 50.30, lon: -4.17}
      - {lat: 50.17, lon: -3.80}
      - {lat: 50.19, lon: -3.60}
      - {name: Tor Bay, lat: 50.39, lon: -3.43}
    speed: 12 kn
    arrival_radius: 0.5 nmi
    forecasters: [nwp]
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi}
requirements:
  keeps-visibility: {always: visibility >= 1 nmi}
  keeps-off-the-coast: {always: land_distance >= 0.5 nmi}
  arrives: {eventually: arrived}
