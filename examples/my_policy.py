"""offing run storm-field --plugin examples/my_policy.py --agent clearest"""

import numpy as np

from offing.agents import OBSERVATION_NAMES, PROBES, as_agent

FAN = [number for number, (runs, _) in enumerate(PROBES) if runs == 5]
HAZE = [OBSERVATION_NAMES.index(f"forecast_haze.{number}") for number in FAN]
COURSES = np.array([PROBES[number][1] for number in FAN]) / 180


def steer(observation):
    """Heads for the clearest of the points five steps ahead, but prefers those toward the goal."""
    return COURSES[np.argmin(observation[HAZE] + np.abs(COURSES))], 1


clearest = as_agent(steer, "clearest")
