"""The settings of a GP policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

KERNELS = ("polysort", "gausssort", "structured")
ACTION_KERNELS = ("delta", "hdc", "distributed")


@dataclass(frozen=True)
class GPSettings:
    kernel: str = "polysort"
    gamma: float = 1.0
    sigma: float = 5.0

    # polysort and gausssort
    scale: float = -1.0  # deviations of exploration in training; 0 or less is greedy
    test_scale: float = 1.0  # PyDial's tests are not greedy (quirk Q10)
    theta: tuple[float, ...] = (1.0, 1.0)
    action_kernel: str = "delta"
    word_length_scale: float = 20.0
    word_vectors: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    nu: float = 0.001
    max_dictionary: int = 300
    aliases: Mapping[str, str] = field(default_factory=dict)  # each slot's abstract name

    # structured
    trace_decay: float = 0.6
    exploration: float = 0.7
    prior_mean: float = 10.0
    shared_deviation: float = 0.9
    own_deviation: float = 0.55
    memory: int = 5000

    def spread(self, explore: bool) -> float:
        """How many posterior deviations the draws that choose an action have."""
        if self.kernel == "structured":
            return self.exploration if explore else 0.0
        return self.scale if explore else self.test_scale
