version: 1
description: Poor instruments, a buoy, a patrolling drone and scripted faults, as a fog bank drifts in.
start: 2024-06-10T06:00:00Z
duration: 6 h
weather:
  wind: {speed: 8 kn, from: 270}
  fog:
    - position: {lat: 43.0, lon: -50.45}
      core_radius: 4 nmi
      influence_radius: 12 nmi
      core_visibility: 200 m
      motion: {speed: 6 kn, toward: 90}
vessels:
  - name: platform
    route: [{lat: 43.0, lon: -50.0}]
    forecasters: [persistence, "nwp:members=8"]
    sensors:
      interval: 2 min
      dropout: 0.05
      visibility: {noise: 10 %, drift: 5 %, cap: 16 km, rounding: 10 m, stuck: {every: 12 h, for: 20 min}}
    stations:
      - {name: buoy, position: {lat: 43.0, lon: -50.15}, sensors: {interval: 10 min, latency: 15 min}}
    drones:
      bearings: [270]
      offset: 2 nmi
      patrols: [[{lat: 43.03, lon: -50.05}, {lat: 42.97, lon: -50.05}]]
    faults:
      - {at: 2 h, sensor: visibility, fault: stuck, for: 1 h}
      - {at: 3 h, site: drone-2, fault: lost}
