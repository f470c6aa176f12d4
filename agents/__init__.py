"""Agents: the interface, and the bundled ones."""

from ..sim.env.policy import BatchPolicy, Policy, as_agent
from ..sim.plugins import Agent, Duration, Length, Order, Speed, Unit, View
from .follow_route import FollowRoute
from .ppo import Ppo

BUNDLED = (FollowRoute, Ppo)

__all__ = [
    "Agent",
    "BatchPolicy",
    "Duration",
    "FollowRoute",
    "Length",
    "Order",
    "Policy",
    "Ppo",
    "Speed",
    "Unit",
    "View",
    "as_agent",
]
