version: 1
description: A coaster crosses the Dover Strait and meets a fog bank. Start your own scenario from this.
start: 2024-04-09T04:00:00Z
duration: 4 h
weather:
  clear_visibility: 20 km
  wind: {speed: 8 kn, from: 225}
  current: {speed: 1 kn, toward: 45}
  fog:
    - position: {lat: 50.935, lon: 1.385}
      core_radius: 2 nmi
      influence_radius: 6 nmi
      core_visibility: 600 m
      onset: -2 h
      lifetime: 6 h
      motion: {speed: 3 kn, toward: 45}
vessels:
  - name: aurora
    type: coaster
    route:
      - {name: Dover, lat: 51.105, lon: 1.365}
      - {lat: 50.995, lon: 1.70}
      - {name: Calais, lat: 50.985, lon: 1.82}
    speed: 10 kn
    forecasters: [nwp, persistence]
    drones: {bearings: [0, 90, 180, 270], offset: 1 mi}
requirements:
  keeps-visibility: {always: visibility >= 500 m}
  keeps-off-the-coast: {always: land_distance >= 500 m}
  arrives: {eventually: arrived, within: 3 h}
