# The storm of the SeADL paper. At 60 min the station, 8 statute miles east of its centre,
# sees 12 - 9 exp(-5 / 3.0043) = 10.296 mi = 16,570 m.
version: 1
description: A station beside one storm, whose visibility has a closed form.
start: 2019-04-15T13:00:00Z
duration: 2 h
weather:
  clear_visibility: 12 mi
  variability: 0
  storms:
    - position: {lat: 33.0, lon: -76.0}
      core_radius: 3 mi
      influence_radius: 12 mi
      core_visibility: 3 mi
      peak_wind: 30 kn
      lifetime: 2 h
vessels:
  - name: station
    route: [{lat: 32.999924, lon: -75.862233}]
    forecasters: [persistence]
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi}
requirements:
  keeps-visibility: {always: visibility >= 5 mi}
