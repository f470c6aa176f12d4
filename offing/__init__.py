"""Offing: a simulator and scenario-testing environment for ships in fog and storms."""

__version__ = "0.1.0"
