"""Offing: a simulator and scenario-testing environment for ships in fog and storms."""

import gymnasium

__version__ = "0.6.0"

gymnasium.register(
    "offing/Route-v0",
    entry_point="offing.scenarios.environment:make_env",
    vector_entry_point="offing.scenarios.environment:make_vector_env",
)
