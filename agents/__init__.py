"""Agents: the interface, and the bundled ones."""

from ..sim.brief import Brief
from ..sim.env.layout import NAMES as OBSERVATION_NAMES
from ..sim.env.layout import PORT_NAMES as PORT_OBSERVATION_NAMES
from ..sim.env.layout import PROBES
from ..sim.env.policy import BatchPolicy, Policy, as_agent
from ..sim.plugins import Agent, Contact, Duration, Length, Order, Speed, Unit, View
from ..sim.ports.clearing import Clearing
from ..sim.ports.view import PortView
from .follow_route import FollowRoute
from .just_in_time import JustInTime
from .planner import PlannedRoute, Planner, SeaRoute, plan_route, sea_route
from .ppo import Ppo
from .reactive import Reactive

BUNDLED = (FollowRoute, Reactive, Planner, Ppo, JustInTime)

__all__ = [
    "OBSERVATION_NAMES",
    "PORT_OBSERVATION_NAMES",
    "PROBES",
    "Agent",
    "BatchPolicy",
    "Brief",
    "Clearing",
    "Contact",
    "Duration",
    "FollowRoute",
    "JustInTime",
    "Length",
    "Order",
    "PlannedRoute",
    "Planner",
    "Policy",
    "PortView",
    "Ppo",
    "Reactive",
    "SeaRoute",
    "Speed",
    "Unit",
    "View",
    "as_agent",
    "plan_route",
    "sea_route",
]
