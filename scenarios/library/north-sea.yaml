# The climate of De Kooy, fitted by `offing calibrate` to its reports from 2011-01-01 to 2021-01-01.
# Data: KNMI, the Royal Netherlands Meteorological Institute, hourly observations of station 235.
# It needs no data file, and each seed gives new weather. To sail in it, change the vessel below, or give another
# scenario `weather: {climate: north-sea}`.
# Lists by season: In mid-January, March, May, July, September and November.
# The record has no sea temperature. The sea is taken to follow the air's seasons three weeks later, so
# advection fog comes with air that is moist and mild for the time of year.
version: 1
description: A fortnight on the North Sea coast, in weather calibrated on KNMI's record at De Kooy.
start: {between: [2011-01-01, 2021-01-01], times: ["00:00"]}
duration: 14 d
step: 1 h
land: none  # the station may stand ashore
weather:
  climate:
    position: {lat: 52.928, lon: 4.781}           # The middle of the region.

    # The extent of fog banks, showers and other changes within hours, which one station cannot tell.
    patches:
      size: 20 km                                 # How far apart two places have different weather. Patches drift 0.7 of it in an hour.
      toward: 70                                  # Where they drift, and fronts travel.

    # The wind: a mean, with random swings in both components.
    wind:
      east: [2.23 m/s, 0.28 m/s, 0.15 m/s, 1.59 m/s, 1.22 m/s, 1.54 m/s]  # Its mean toward east, by season.
      north: [2.58 m/s, 0.58 m/s, -0.86 m/s, 0.22 m/s, 1.13 m/s, 2.18 m/s]  # The same toward north.
      variation: [0.45 m/s, 0.54 m/s, 1.49 m/s, 1.63 m/s, 1.12 m/s]  # Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d.
      strength: [1.7, 1.57, 1.32, 1.14, 1.24, 1.5]  # Scales the variation, by season.
      stretch: [0.04, 0.19]                       # How much wider the swings are along W-E, and along SW-NE.
      compass: [-0.22, -0.1, 0.02, 0.15]          # The share that it is faster from N, E, S and W.
      falling: [-1.9 m/s, 2.57 m/s]               # Added toward east and toward north as the pressure falls 1 hPa an hour.
      gales: -0.03                                # The share that it is faster at 10 m/s, and four times that at 20 m/s.
      lows: 0.1                                   # The share that 10 hPa less widens the swings.
      lull: 0.12                                  # The share that light air slackens at night.
      sun: 2.2 m/s                                # Added by a sun overhead.

    # The pressure at sea level.
    pressure:
      usual: [1014 hPa, 1015.9 hPa, 1016 hPa, 1015 hPa, 1015.2 hPa, 1014.4 hPa]  # By season.
      variation: [3.2 hPa, 10.34 hPa, 6.9 hPa]    # Its sd in swings of 15 h, 2.5 d and 15 d.
      strength: [1.09, 0.92, 0.61, 0.49, 0.6, 0.87]  # Scales the variation, by season.
      toward: [-5.75 hPa, -7.32 hPa]              # Added by a swing of the wind of 10 m/s toward east, and toward north.
      wind: -1.22 hPa                             # Added by such a swing any way.

    # Cloud cover. The sky is clear from 0 down, and overcast from 1 up.
    cloud:
      usual: [0.95, 0.62, 0.49, 0.56, 0.68, 0.94]  # By season.
      variation: [0.34, 0.48, 0.68, 0.43, 0.02]   # Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d.
      compass: [0.81, -0.29, 0.36, 0.81]          # Added in a wind from N, E, S and W.
      pressure: -0.24                             # Added by 10 hPa above the usual.
      falling: 0.59                               # Added as the pressure falls 1 hPa an hour.
      wind: 0.11                                  # Added by 10 m/s of wind.
      sun: -0.13                                  # Added by a sun overhead.

    # Rain falls from cloud where this tendency is above 0.
    rain:
      onset: [-1.4, -1.49, -1.49, -1.44, -1.29, -1.37]  # The tendency, by season.
      variation: [0.04, 0.33]                     # Its sd in swings of 1 h and 4 h.
      compass: [0.41, -0.04, -0.04, 0.04]         # Added in a wind from N, E, S and W.
      cloud: 0.57                                 # Added by each unit of cloud.
      wind: -0.01                                 # Added by 10 m/s of wind.
      pressure: -0.15                             # Added by 10 hPa above the usual.
      falling: 0.18                               # Added as the pressure falls 1 hPa an hour.
      rate: [0.94 mm/h, 1.28 mm/h, 2.39 mm/h, 3.61 mm/h, 2.53 mm/h, 1.2 mm/h]  # The rain at a tendency of 1, by season. It goes with the square.

    # The air's temperature.
    air_temperature:
      usual: [4.14 degC, 5.73 degC, 12.9 degC, 19.07 degC, 16.78 degC, 8.74 degC]  # By season, before sun and wind act.
      variation: [0.02 K, 0.04 K, 0.87 K, 1.4 K, 1.96 K]  # Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d.
      strength: [1.13, 1.2, 1.39, 1.11, 1.19, 1.38]  # Scales the variation, by season.
      extremes: 0.02                              # The share that warm spells gain in July, and lose in January.
      winter_compass: [0.7 K, -2.95 K, 1.46 K, 3.18 K]  # Added in January in a wind from N, E, S and W.
      summer_compass: [-4.14 K, 1.27 K, -0.87 K, -3.87 K]  # The same in July.
      sunshine: 5.12 K                            # Added by a sun overhead in a clear sky.
      afternoon: 0.3 K                            # Added late on a clear afternoon, and taken before dawn.
      night_cooling: 4.16 K                       # Taken on a calm, clear night.
      calm: 2.68 m/s                              # The wind that halves the night's cooling.
      shade: 0.56                                 # The share of those three that overcast takes.
      rain: -0.79 K                               # Added by rain.

    # The sea's temperature.
    sea_temperature:
      usual: [5.73 degC, 5.19 degC, 10.44 degC, 16.95 degC, 17.57 degC, 11.51 degC]  # By season.
      variation: [0.05 K, 0.2 K, 0.7 K]           # Its sd in swings of 15 h, 2.5 d and 15 d.

    # How dry the air is: the square root of the dew-point spread in kelvins, but for mist and fog.
    dryness:
      usual: [1.7, 1.76, 2.13, 2.04, 1.92, 1.82]  # By season.
      variation: [0.01, 0.18, 0.35, 0.13, 0.01]   # Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d.
      compass: [-0.18, -0.58, -0.85, -0.36]       # Added in a wind from N, E, S and W.
      warmth: [0.0, 0.52, 0.61, 0.19, -0.35, -0.36]  # Added by air 5 K warmer than usual, by season.
      sunshine: 0.8                               # Added by a sun overhead in a clear sky.
      afternoon: 0.05                             # Added late on a clear afternoon, and taken before dawn.
      night_cooling: 0.9                          # Taken on a calm, clear night.
      cloud: -0.22                                # Added by overcast.
      rain: -0.55                                 # Added by rain.
      wind: 0.59                                  # Added by 10 m/s of wind.
      showers: -0.55                              # Added by each unit of the drops that shorten the view.
      by_day: 0.28                                # The share that a sun overhead widens the swings.
      least_spread: 0.21 K                        # The spread without mist or fog.

    # Haze. Its terms add to the logarithm of its thickness.
    haze:
      visibility: [16.31 km, 13.37 km, 16.27 km, 18.09 km, 16.85 km, 17.67 km]  # What it leaves when they sum to 0, by season.
      clearest: 53.42 km                          # With no haze at all.
      variation: [0.02, 0.05, 0.32, 0.33, 0.02]   # Its sd in swings of 1 h, 4 h, 15 h, 2.5 d and 15 d.
      when_dry: 0.04                              # The share that dry air widens the swings.
      compass: [-0.01, 0.65, 0.23, -0.12]         # Added in a wind from N, E, S and W.
      turning: [2.47, 1.25]                       # Added by a wind that has gained 10 m/s toward east, and toward north, in 4 h.
      dryness: -0.75                              # Added by each unit of dryness.
      damp: 1.0                                   # Added by saturated air, and half at 1 K of spread.
      wind: 0.25                                  # Added by 10 m/s of wind.
      sunshine: 0.57                              # Added by a sun overhead in a clear sky.
      cloud: 0.06                                 # Added by overcast.
      pressure: 0.09                              # Added by 10 hPa above the usual.

    # What rain and drizzle do to visibility.
    showers:
      visibility: 11.04 km                        # What they alone leave at a tendency of 1.
      drizzle: -0.52                              # Added to the tendency to rain, for this.
      patchiness: 0.31                            # The sd of what patches add to it.
      lead: 0.64                                  # The hours by which it runs ahead of the rain.

    # It gathers as the tendency to fog nears 0.
    mist:
      haze: 1.8                                   # Added to the logarithm of the haze's thickness.
      sharpness: 0.77                             # How suddenly it comes and goes.
      saturation: 1.0                             # The share of the dew-point spread it closes.

    # Fog lies where the tendency to either kind is above 0.
    fog:
      visibility: 243.5 m                         # In fog just formed.
      sharpness: 4.75                             # How suddenly it forms and lifts.
      thickening: 0.33                            # Added to the logarithm of its thickness by each unit of tendency.
      patchiness: 0.1                             # The sd of that logarithm, in patches.
      saturation: 0.96                            # The share of the spread that it closes.
      delay: 1.89 h                               # How late fog feels the sun.
      variation: [0.01, 0.12, 0.91, 1.22, 0.94]   # The tendency's sd in swings of 1 h to 15 d.
      haze: 0.77                                  # Added to the tendency by each unit of the haze's swings.
      rain: -6.08                                 # Added to the tendency by rain.

    # Fog of calm, clear, moist nights, which the sun burns off.
    radiation_fog:
      onset: [1.31, 1.19, 0.64, -0.6, 0.29, 1.71]  # The tendency with nothing against it, by season.
      dryness: 4.5                                # Taken by each unit of dryness.
      wind: 8.39                                  # Taken by 10 m/s of wind, and a quarter of it by 5 m/s.
      cloud: 1.26                                 # Taken by overcast.
      sun: 32.01                                  # Taken by a sun overhead, and a quarter of it by one at 30°.

    # Fog of moist air over a sea that is colder than its dew point.
    advection_fog:
      onset: [0.9, -0.14, -0.1, -0.28, -0.44, 0.73]  # The tendency with nothing against it, by season.
      compass: [0.37, 0.17, -0.78, -0.22]         # Added in a wind from N, E, S and W.
      warm_sea: 0.3                               # Taken by each kelvin that the sea is above the dew point.
      dryness: 2.68                               # Taken by each unit of dryness.
      wind: 3.0                                   # Taken by 10 m/s of wind, and a quarter of it by 5 m/s.
      sun: 0.44                                   # Taken by a sun overhead.
vessels:
  - name: de-kooy
    route: [{lat: 52.928, lon: 4.781}]
    sensors:
      interval: 1 h
      ideal: true  # the station's own errors are in the statistics already
