# Each storm comes within 2.5 km of the station once in 200,000 draws. Try it with campaign --rare clear.
version: 1
description: A station between two storms, either of which may very rarely reach it.
start: 2021-03-20T12:00:00Z
duration: 10 min
land: none
weather:
  variability: 0
  storms:
    - position: {lat: {normal: [0.155, 0.03]}, lon: -30}
      core_radius: 2 km
      influence_radius: 20 km
      core_visibility: 500 m
    - position: {lat: {normal: [-0.155, 0.03]}, lon: -30}
      core_radius: 2 km
      influence_radius: 20 km
      core_visibility: 500 m
vessels:
  - name: station
    route: [{lat: 0, lon: -30}]
requirements:
  clear: {always: visibility >= 2 km, allowed_probability: 2e-5}
