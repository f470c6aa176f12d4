"""Agents: the interface, and the bundled ones."""

from ..sim.plugins import Agent, Duration, Length, Order, Speed, Unit, View
from .follow_route import FollowRoute

BUNDLED = (FollowRoute,)

__all__ = ["Agent", "Duration", "FollowRoute", "Length", "Order", "Speed", "Unit", "View"]
