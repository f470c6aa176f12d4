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
      onset: [-1.49, -1.45, -1.4, -1.28, -1.19, -1.35]
      variation: [0.04, 0.31]
      compass: [0.26, -0.14, -0.05, -0.16]
      cloud: 0.56
      wind: 0.05
      pressure: -0.16
      rate: 1.77 mm/h
    air_temperature:
      usual: [3.61 degC, 5.87 degC, 13.25 degC, 18.89 degC, 16.82 degC, 8.84 degC]
      variation: [0.02 K, 0.04 K, 0.67 K, 1.33 K, 1.1 K]
      strength: [1.28, 1.34, 1.63, 1.34, 1.38, 1.48]
      extremes: 0.0
      winter_compass: [0.75 K, -3.15 K, 1.77 K, 2.99 K]
      summer_compass: [-4.12 K, 0.45 K, -1.32 K, -3.88 K]
      sunshine: 5.04 K
      afternoon: 0.13 K
      night_cooling: 3.96 K
      calm: 2.98 m/s
      shade: 0.58
      rain: -0.71 K
    sea_temperature:
      usual: [5.41 degC, 5.09 degC, 10.71 degC, 16.95 degC, 17.53 degC, 11.59 degC]
      variation: [0.05 K, 0.2 K, 0.7 K]
    dryness:
      usual: [1.78, 1.73, 2.11, 2.12, 2.14, 1.92]
      variation: [0.01, 0.16, 0.28, 0.24, 0.05]
      compass: [-0.15, -0.49, -0.72, -0.24]
      warmth: [-0.02, 0.52, 0.31, 0.28, 0.11, -0.52]
      sunshine: 0.74
      afternoon: 0.09
      night_cooling: 0.84
      cloud: -0.24
      rain: -0.95
      wind: 0.48
      by_day: 0.11
      least_spread: 0.21 K
    haze:
      visibility: [14.44 km, 12.69 km, 16.03 km, 18.18 km, 17.1 km, 16.15 km]
      clearest: 50.18 km
      variation: [0.02, 0.19, 0.48, 0.03, 0.18]
      when_dry: -0.09
      compass: [-0.05, 0.53, 0.06, -0.08]
      dryness: -0.77
      damp: 1.0
      wind: 0.4
      sunshine: 0.65
      cloud: -0.02
      pressure: 0.1
    showers: {visibility: 9.39 km, drizzle: -0.69, patchiness: 0.61}
    mist: {haze: 1.88, sharpness: 0.74, saturation: 1.0}
    fog:
      visibility: 573.3 m
      sharpness: 6.81
      thickening: 1.1
      patchiness: 0.44
      saturation: 1.0
      variation: [0.01, 0.03, 1.04, 0.9, 1.17]
      haze: 0.02
      rain: -3.26
    radiation_fog:
      onset: [0.93, 0.4, -0.14, -0.32, 0.27, 0.95]
      dryness: 3.04
      wind: 3.0
      cloud: 0.5
      sun: 8.66
      afternoon: 0.09
    advection_fog:
      onset: [0.89, 1.2, 0.57, 0.43, 1.97, 2.03]
      compass: [-0.12, -0.37, 0.14, 0.05]
      warm_sea: 0.46
      dryness: 2.0
      wind: 3.25
      sun: 0.31
vessels:
- name: de-kooy
  route:
  - {lat: 52.928, lon: 4.781}
  sensors: {interval: 1 h}
