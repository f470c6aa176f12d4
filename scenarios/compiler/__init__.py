"""From a scenario to the plain description of worlds that the engine runs. Nothing here loads the kernels."""

from .compiled import CompiledScenario, Draw

__all__ = ["CompiledScenario", "Draw"]
