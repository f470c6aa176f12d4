version: 1
description: A ferry waits for harbour fog to lift, then follows a route file past a speed limit and a no-go zone.
start: {between: [2023-11-01, 2024-02-28], times: ["07:30"], zone: Europe/Amsterdam}
duration: 6 h
zones:
  - {name: roads, file: fog-departure-roads.geojson, speed_limit: 8 kn}
  - {name: shoal, file: fog-departure-shoal.geojson}
weather:
  air_temperature: 5 degC
  wind: {speed: 4 kn, from: 180}
  fog:
    - position: {lat: 52.97, lon: 4.76}
      core_radius: 4 km
      influence_radius: 15 km
      core_visibility: 150 m
      onset: -4 h
      lifetime: {uniform: [7.5 h, 9 h]}
vessels:
  - name: morning-ferry
    type: ferry
    route: fog-departure.csv  # the speeds are the file's
    depart: {when: visibility >= 2 km, wait: 3 h}
    forecasters: [persistence]
requirements:
  sails-in-sight: {always: visibility >= 1 km, when: underway}
  stops-within-half-the-visibility: {always: stopping_distance <= visibility / 2}
  arrives: {eventually: arrived}
