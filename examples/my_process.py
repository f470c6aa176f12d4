"""python examples/my_process.py"""

from offing.scenarios import Simulation

simulation = Simulation("first-voyage")
ship = simulation.vessel()


def master(env):
    yield simulation.until(lambda: ship.truth("visibility") < 1000)
    ship.fail("drone-1", "lost")
    yield env.timeout(90)
    ship.order(speed=3)
    yield simulation.until(lambda: ship.truth("visibility") > 2000)
    ship.release()


simulation.env.process(master(simulation.env))
result = simulation.run()
print(result.events.query("event == 'drone_lost'"))
print(result.vessels["aurora"])
