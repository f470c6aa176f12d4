"""`ppo`: a small network trained by proximal policy optimisation. Only training loads TensorFlow."""

from .agent import Ppo
from .settings import Settings

__all__ = ["Ppo", "Settings"]
