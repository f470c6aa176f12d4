"""Agents: the interface, and the bundled ones."""

from ..sim.brief import Brief
from ..sim.plugins import Agent, Contact, Duration, Length, Order, Speed, Unit, View
from .follow_route import FollowRoute
from .planner import PlannedRoute, Planner, plan_route

BUNDLED = (FollowRoute, Planner)

__all__ = [
    "Agent",
    "Brief",
    "Contact",
    "Duration",
    "FollowRoute",
    "Length",
    "Order",
    "PlannedRoute",
    "Planner",
    "Speed",
    "Unit",
    "View",
    "plan_route",
]
