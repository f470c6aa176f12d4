version: 1
description: A coaster is 3 h out from a busy North Sea port that fog has closed, and paces herself on a forecast of its clearing.
start: {between: [2021-01-01, 2025-12-31]}
duration: 96 h  # enough for the longest fog, and the queue after it
weather:
  climate: north-sea
ports:
  - name: den-helder
    position: {lat: 52.96, lon: 4.78}
    closes_under: 1 km
    reopens_over: 1.2 km
    at_start: closed
    sensors: {interval: 10 min}
    berths: 12
    stay: 10 h
    stay_variation: 30 %
    pilots: 3
    pilotage: 40 min
    arrivals_every: 90 min
vessels:
  - name: aurora
    route: [{lat: 52.9, lon: 3.38719}, {lat: 52.9, lon: 4.55}]  # 42 nmi to the edge of the anchorage
    speed: 14 kn
    to: den-helder
    agent: just-in-time
    forecasters: [fog-dissipation]
requirements:
  berths: {eventually: arrived}
