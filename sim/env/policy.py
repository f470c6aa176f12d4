"""Agents that are functions from the environment's observation to its action."""

from collections.abc import Callable
from typing import Any, ClassVar

from ..plugins import Agent
from .actions import ActionForm
from .layout import Form


class Policy(Agent):
    """At each step it is shown what the environment would show, and answers as it would there."""

    observation: ClassVar[Form] = "flat"
    action: ClassVar[ActionForm] = "continuous"
    rests_at_anchor = True

    def decide(self, observation: Any) -> Any:
        raise NotImplementedError("a policy must define decide(self, observation)")


class BatchPolicy(Policy):
    """A policy without state that serves many worlds in one call. Its arrays have a first axis of worlds."""


def gives_orders(agent: Agent) -> bool:
    """A ship holds its route until it is told otherwise, so an agent that never says more is not asked."""
    return isinstance(agent, Policy) or type(agent).act is not Agent.act


def as_agent(
    function: Callable[[Any], Any],
    name: str = "policy",
    *,
    observation: Form = "flat",
    action: ActionForm = "continuous",
    batched: bool = False,
) -> type[Policy]:
    """An agent of this name that calls a function from observation to action."""
    members = {"name": name, "observation": observation, "action": action, "decide": staticmethod(function)}
    about = {"__doc__": getattr(function, "__doc__", None)}
    made: Any = type(name, (BatchPolicy if batched else Policy,), members | about)
    return made
