"""The agent that paces a ship to a port's opening."""

from .agent import JustInTime

__all__ = ["JustInTime"]
