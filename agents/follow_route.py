"""The baseline agent. Holding a route is the helm's own job, so it has no orders to give."""

from ..sim.plugins import Agent


class FollowRoute(Agent):
    """Holds each leg of the route at the ordered speed, whatever the weather."""

    name = "follow-route"
