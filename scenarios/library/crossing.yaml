version: 1
description: Two ships cross on 180° in the Bering Sea, one of them with its own particulars.
start: 2024-07-01T20:00:00Z
duration: 4 h
weather:
  air_temperature: 8 degC
  wind: {speed: 22 kn, from: 270}
vessels:
  - name: westbound
    type: container
    route: [{lat: 55.0, lon: -179.3}, {lat: 55.0, lon: 179.3}]
    speed: 18 kn
  - name: northbound
    type: {like: trawler, length: 60 m, beam: 12 m, service_speed: 12 kn, service_power: 1200 kW}
    route: [{lat: 54.70, lon: 180}, {lat: 55.25, lon: 180}]
requirements:
  passes-clear: {always: traffic_distance >= 1 nmi}
  seas-are-workable: {always: wave_height <= 6 m, vessel: northbound}
