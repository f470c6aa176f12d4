# What the shipped nowcast learned from besides mixed-weather: fog that is wide and lasts for hours.
version: 1
description: A wandering passage in foggy variants of the North Sea's climate, for training forecasters.
start: {between: [2015-01-01, 2018-12-31]}
duration: {choice: [3 h, 9 h]}
land: none
weather:
  climate:
    like: north-sea
    patches: {size: {loguniform: [8 km, 50 km]}, toward: {uniform: [0, 360]}}
    haze:
      variation: [{loguniform: [0.01, 0.15]}, {loguniform: [0.02, 0.2]}, 0.32, 0.33, 0.02]
    mist: {haze: {uniform: [1.3, 2.2]}, sharpness: {uniform: [0.6, 1.1]}, saturation: {choice: [0.6, 0.8, 1, 1]}}
    fog:
      visibility: {loguniform: [150 m, 450 m]}
      sharpness: {loguniform: [3.5, 8]}
      thickening: {loguniform: [0.2, 0.8]}
      patchiness: {loguniform: [0.05, 0.35]}
      saturation: {uniform: [0.85, 1]}
      variation: [{loguniform: [0.005, 0.15]}, {loguniform: [0.06, 0.35]}, {uniform: [0.6, 1.1]}, 1.22, 0.94]
    radiation_fog: {onset: {uniform: [0.5, 3.5]}}   # so that there is enough fog to learn from
    advection_fog: {onset: {uniform: [-0.5, 3]}}
  storms:
    - count: {poisson: 0.3}
      position: &anywhere {lat: {uniform: [52.5, 53.4]}, lon: {uniform: [3.2, 4.7]}}
      core_radius: {uniform: [2 km, 10 km]}
      influence_radius: {uniform: [13 km, 30 km]}
      core_visibility: {loguniform: [300 m, 5 km]}
      peak_wind: {uniform: [20 kn, 50 kn]}
      onset: {uniform: [-4 h, 6 h]}
      lifetime: {uniform: [2 h, 14 h]}
      motion: {speed: {uniform: [0 kn, 10 kn]}, toward: {uniform: [0, 360]}}
  fog:
    - count: {poisson: 0.3}
      position: *anywhere
      core_radius: {uniform: [1 km, 9 km]}
      influence_radius: {uniform: [9.5 km, 18 km]}
      core_visibility: {loguniform: [50 m, 1 km]}
      onset: {uniform: [-6 h, 5 h]}
      lifetime: {uniform: [3 h, 18 h]}
      motion: {speed: {uniform: [0 kn, 5 kn]}, toward: {uniform: [0, 360]}}
vessels:
  - name: wanderer
    type: ferry
    route: [*anywhere, *anywhere, *anywhere, *anywhere, *anywhere]
    speed: {choice: [0.1 kn, 0.1 kn, 0.1 kn, 4 kn, 8 kn, 10 kn, 12 kn, 12 kn, 14 kn, 18 kn]}
    forecasters: [nowcast]
    sensors:
      dropout: {choice: [0, 0, 0, 0.1]}
    drones:
      bearings: [{normal: [0, 20]}, {normal: [90, 20]}, {normal: [180, 20]}, {normal: [270, 20]}]
      offset: {loguniform: [0.8 km, 4 km]}
      endurance: {choice: [40 min, 40 min, 24 h]}
      max_wind: {choice: [0.1 m/s, 0.1 m/s, 10 m/s, 10 m/s, 60 m/s]}   # at 0.1 m/s they stay aboard
      max_rain: {choice: [0.5 mm/h, 0.5 mm/h, 100 mm/h]}
