version: 1
description: A month at De Kooy, on the North Sea coast, in weather calibrated on the record of KNMI.
start:
  between: ['2011-01-01', '2020-12-31']
duration: 30 d
step: 1 h
land: none
weather:
  climate:
    position: {lat: 52.928, lon: 4.781}
    patches: {size: 20 km, toward: 70}
    wind:
      east: [2.15 m/s, 0.15 m/s, 0.8 m/s, 1.72 m/s, 1.07 m/s, 2.16 m/s]
      north: [2.02 m/s, 0.47 m/s, -0.29 m/s, 0.36 m/s, 0.92 m/s, 1.94 m/s]
      variation: [0.57 m/s, 0.77 m/s, 2.24 m/s, 1.98 m/s, 1.49 m/s]
      strength: [1.38, 1.23, 1.09, 0.91, 1.0, 1.26]
      stretch: [0.03, 0.12]
      compass: [-0.18, -0.06, 0.09, 0.11]
      gales: -0.06
      lull: 0.24
      sun: 2.16 m/s
    pressure:
      usual: [1020.3 hPa, 1019.6 hPa, 1017.7 hPa, 1017.6 hPa, 1018 hPa, 1018.8 hPa]
      variation: [1.3 hPa, 8.7 hPa, 5.33 hPa]
      strength: [1.24, 1.13, 0.79, 0.63, 0.73, 1.01]
      compass: [3.15 hPa, 0.74 hPa, -3.33 hPa, 0.66 hPa]
      wind: -6.84 hPa
    cloud:
      usual: [0.79, 0.49, 0.43, 0.55, 0.55, 0.81]
      variation: [0.34, 0.5, 0.75, 0.44, 0.16]
      compass: [0.48, -0.19, 0.43, 0.49]
      pressure: -0.28
      wind: 0.2
      sun: -0.17
    rain:
      onset: [-1.49, -1.45, -1.4, -1.27, -1.19, -1.35]
      variation: [0.04, 0.31]
      compass: [0.26, -0.14, -0.05, -0.16]
      cloud: 0.56
      wind: 0.05
      pressure: -0.16
      rate: 1.77 mm/h
      visibility: 53.14 km
    air_temperature:
      usual: [3.63 degC, 5.88 degC, 13.26 degC, 18.89 degC, 16.82 degC, 8.85 degC]
      variation: [0.02 K, 0.04 K, 0.66 K, 1.31 K, 1.08 K]
      strength: [1.3, 1.36, 1.66, 1.37, 1.41, 1.51]
      extremes: 0.0
      winter_compass: [0.73 K, -3.17 K, 1.75 K, 2.97 K]
      summer_compass: [-4.13 K, 0.45 K, -1.32 K, -3.88 K]
      sunshine: 5.04 K
      afternoon: 0.13 K
      night_cooling: 3.97 K
      calm: 2.97 m/s
      shade: 0.58
      rain: -0.7 K
    sea_temperature:
      usual: [5.43 degC, 5.1 degC, 10.72 degC, 16.95 degC, 17.54 degC, 11.6 degC]
      variation: [0.05 K, 0.2 K, 0.7 K]
    dryness:
      usual: [1.8, 1.87, 2.24, 2.13, 2.02, 2.02]
      variation: [0.01, 0.19, 0.36, 0.15, 0.13]
      compass: [-0.3, -0.58, -0.72, -0.35]
      warmth: [-0.05, 0.82, 0.6, 0.12, -0.31, -0.64]
      sunshine: 0.71
      afternoon: 0.0
      night_cooling: 1.1
      cloud: -0.25
      rain: -0.72
      wind: 0.5
      by_day: -0.06
      least_spread: 0.14 K
    haze:
      visibility: [14.39 km, 12.76 km, 16.5 km, 18.62 km, 16.58 km, 16.61 km]
      clearest: 50.42 km
      variation: [0.09, 0.19, 0.52, 0.03, 0.08]
      when_dry: -0.12
      compass: [-0.07, 0.43, -0.05, -0.15]
      dryness: -0.77
      damp: 1.64
      mist: 0.61
      wind: 0.45
      sunshine: 0.61
      cloud: -0.05
      pressure: 0.09
    fog:
      visibility: 362.3 m
      sharpness: 8.36
      thickening: 0.78
      patchiness: 0.32
      variation: [0.01, 0.05, 0.59, 0.96, 0.93]
      haze: -0.2
      rain: -1.15
    radiation_fog:
      onset: [0.03, -0.39, -1.28, -1.07, -0.09, 0.15]
      dryness: 3.09
      wind: 3.08
      cloud: 1.45
      sun: 7.44
      afternoon: 0.0
    advection_fog:
      onset: [1.31, 2.1, 1.2, 0.04, 1.18, 2.18]
      compass: [-0.06, -0.15, 0.06, 0.06]
      warm_sea: 0.8
      dryness: 2.09
      wind: 2.89
      sun: 0.0
vessels:
- name: de-kooy
  route:
  - {lat: 52.928, lon: 4.781}
  sensors: {interval: 1 h}
