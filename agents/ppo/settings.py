"""What can be set about a training run."""

from dataclasses import dataclass

_RANGES = {
    "steps": (1, 10**12),
    "worlds": (1, 65_536),
    "horizon": (1, 4096),
    "epochs": (1, 100),
    "minibatch": (2, 1 << 20),
    "width": (1, 4096),
    "learning_rate": (1e-9, 1),
    "discount": (0, 1),
    "gae_lambda": (0, 1),
    "clip": (1e-3, 10),
    "entropy": (0, 1),
}
MAX_ROLLOUT = 1 << 21


@dataclass(frozen=True)
class Settings:
    steps: float = 20e6  # of the environment, in all
    worlds: int = 1024
    horizon: int = 32  # steps of every world between updates
    epochs: int = 2
    minibatch: int = 2048
    width: int = 128  # of each of the two hidden layers
    learning_rate: float = 1e-3  # at the start; it falls to nothing
    discount: float = 0.99
    gae_lambda: float = 0.9
    clip: float = 0.2
    entropy: float = 0.003

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} must be from {low:,} to {high:,}")
        if not 2 <= self.worlds * self.horizon <= MAX_ROLLOUT:
            raise ValueError(f"worlds × horizon must be from 2 to {MAX_ROLLOUT:,}")
