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
      east: [2.04 m/s, 0.25 m/s, 0.63 m/s, 1.82 m/s, 1.27 m/s, 1.69 m/s]
      north: [2.48 m/s, 0.48 m/s, -0.57 m/s, 0.38 m/s, 0.86 m/s, 1.85 m/s]
      variation: [0.53 m/s, 0.63 m/s, 1.79 m/s, 1.86 m/s, 1.39 m/s]
      strength: [1.49, 1.27, 1.16, 0.97, 1.08, 1.37]
      stretch: [0.05, 0.19]
      compass: [-0.21, -0.12, 0.02, 0.12]
      falling: [-2.06 m/s, 2.89 m/s]
      gales: -0.04
      lows: 0.12
      lull: 0.18
      sun: 2.2 m/s
    pressure:
      usual: [1014.4 hPa, 1017 hPa, 1015.5 hPa, 1014.6 hPa, 1015.1 hPa, 1014 hPa]
      variation: [3.27 hPa, 10.43 hPa, 7.06 hPa]
      strength: [1.03, 0.86, 0.57, 0.47, 0.56, 0.81]
      toward: [-4.94 hPa, -6.12 hPa]
      wind: -0.34 hPa
    cloud:
      usual: [0.84, 0.48, 0.43, 0.5, 0.52, 0.84]
      variation: [0.33, 0.47, 0.68, 0.4, 0.02]
      compass: [0.82, -0.21, 0.35, 0.74]
      pressure: -0.24
      falling: 0.54
      wind: 0.14
      sun: -0.13
    rain:
      onset: [-1.23, -1.35, -1.32, -1.26, -1.11, -1.2]
      variation: [0.04, 0.34]
      compass: [0.36, -0.1, -0.06, 0.01]
      cloud: 0.53
      wind: -0.03
      pressure: -0.16
      falling: 0.2
      rate: [1.05 mm/h, 1.42 mm/h, 2.47 mm/h, 3.75 mm/h, 2.74 mm/h, 1.28 mm/h]
    air_temperature:
      usual: [3.67 degC, 5.65 degC, 13.02 degC, 19.12 degC, 16.89 degC, 8.52 degC]
      variation: [0.02 K, 0.04 K, 0.88 K, 1.58 K, 1.67 K]
      strength: [1.07, 1.09, 1.3, 1.06, 1.12, 1.23]
      extremes: 0.01
      winter_compass: [0.8 K, -2.81 K, 1.85 K, 3.31 K]
      summer_compass: [-4.05 K, 0.5 K, -1.24 K, -3.76 K]
      sunshine: 4.91 K
      afternoon: 0.12 K
      night_cooling: 3.76 K
      calm: 3.23 m/s
      shade: 0.59
      rain: -0.76 K
    sea_temperature:
      usual: [5.34 degC, 4.97 degC, 10.48 degC, 17.02 degC, 17.66 degC, 11.4 degC]
      variation: [0.05 K, 0.2 K, 0.7 K]
    dryness:
      usual: [1.85, 1.93, 2.15, 2.17, 2.21, 1.95]
      variation: [0.01, 0.16, 0.29, 0.22, 0.01]
      compass: [-0.09, -0.5, -0.69, -0.21]
      warmth: [0.16, 0.06, 0.01, 0.4, 0.12, -0.18]
      sunshine: 0.71
      afternoon: 0.06
      night_cooling: 0.63
      cloud: -0.22
      rain: -0.64
      wind: 0.41
      showers: -0.52
      by_day: 0.17
      least_spread: 0.11 K
    haze:
      visibility: [18.25 km, 16.64 km, 21.04 km, 21 km, 19.69 km, 18.8 km]
      clearest: 53.42 km
      variation: [0.02, 0.07, 0.34, 0.25, 0.04]
      when_dry: 0.03
      compass: [-0.1, 0.59, 0.16, -0.14]
      turning: [2.2, 0.59]
      dryness: -0.7
      damp: 0.77
      wind: 0.39
      sunshine: 0.67
      cloud: 0.09
      pressure: 0.08
    showers: {visibility: 9.59 km, drizzle: -0.56, patchiness: 0.31, lead: 0.61}
    mist: {haze: 2.08, sharpness: 0.44, saturation: 1.0}
    fog:
      visibility: 392.4 m
      sharpness: 4.73
      thickening: 0.76
      patchiness: 0.38
      saturation: 1.0
      variation: [0.07, 0.13, 1.44, 1.19, 0.67]
      haze: 0.01
      rain: -3.69
    radiation_fog:
      onset: [0.34, 0.96, -0.23, -1.49, 0.87, 2.0]
      dryness: 2.43
      wind: 8.06
      cloud: 0.93
      sun: 27.03
      delay: 1.98 h
    advection_fog:
      onset: [1.09, 1.32, 0.63, -0.24, -0.49, -0.31]
      compass: [0.0, 0.28, -0.18, -0.31]
      warm_sea: 0.3
      dryness: 2.89
      wind: 2.04
      sun: 0.35
vessels:
- name: de-kooy
  route:
  - {lat: 52.928, lon: 4.781}
  sensors: {interval: 1 h}
