"""offing run fog-port --plugin examples/my_port_agent.py --agent even-odds"""

import numpy as np

from offing.agents import Agent, Order


class EvenOdds(Agent):
    """Aims to reach a closed port when it is as likely as not to have opened."""

    name = "even-odds"
    rests_at_anchor = True

    def act(self, view):
        port = view.port
        if port is None or port.clearing is None:
            return Order()
        speed = port.distance / (port.clearing.time_at(0.5) - view.time)
        return Order(speed=np.clip(speed, 3, view.route_speed))
