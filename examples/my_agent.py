"""offing run first-voyage --plugin examples/my_agent.py --agent cautious:slow=5kn"""

from offing.agents import Agent, Length, Order, Speed


class Cautious(Agent):
    """Holds the route, and slows while fog is measured or forecast at the ship."""

    name = "cautious"

    def __init__(self, limit: Length = 2000, slow: Speed = 3):
        self.limit, self.slow = limit, slow

    def act(self, view):
        measured = view.readings.latest("visibility")[0]  # the ship is site 0
        soon = view.forecast.sample("visibility", view.time + 600, view.lat, view.lon).value
        if measured < self.limit or soon < self.limit:  # NaN, for none, compares as false
            return Order(speed=self.slow)
        return Order()
