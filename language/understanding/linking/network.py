"""A small network over named binary features, and how it is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gpdial.support.archive import Arrays

Floats = NDArray[np.float32]
Features = Sequence[str]
BIAS = "bias"  # the first name, which every example has


@dataclass(eq=False)
class Network:
    """p = sigmoid(z[0] + relu(z[1:]) . output), where z is the sum of the features' rows."""

    names: list[str]
    rows: Floats  # (names, 1 + hidden units)
    output: Floats  # (hidden units,)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    def probabilities(self, examples: Sequence[Features]) -> list[float]:
        if not examples:
            return []
        places, starts = self._indexed(examples)
        sums = np.add.reduceat(self.rows.take(places, 0), starts[:-1])
        return list(_sigmoid(self._logits(sums)).tolist())

    def _logits(self, sums: Floats) -> Floats:
        return np.asarray(sums[:, 0] + np.maximum(sums[:, 1:], 0) @ self.output)

    def _indexed(self, examples: Sequence[Features]) -> tuple[list[int], list[int]]:
        """The known features of all, and where those of each start."""
        place = self._places.get
        known = [[0, *filter(None, map(place, features))] for features in examples]
        return [at for own in known for at in own], [0, *accumulate(map(len, known))]

    @classmethod
    def fitted(
        cls,
        names: Sequence[str],
        examples: Sequence[Features],
        labels: Sequence[bool],
        hidden: int,
        dropout: float,
        steps: int,
        penalty: float,
        seed: int = 0,
    ) -> Self:
        """By the log loss and an L2 penalty, with Adam (Kingma and Ba 2015) at a falling rate."""
        from scipy.sparse import csr_array

        rng = np.random.default_rng(seed)
        rows, output = rng.normal(0, 0.05, (1 + len(names), 1 + hidden)), rng.normal(0, 0.3, hidden)
        made = cls([BIAS, *names], rows.astype(np.float32), output.astype(np.float32))
        made.rows[:, 0] = 0
        places, starts = made._indexed(examples)
        ones, wanted = np.ones(len(places), np.float32), np.array(labels, np.float32)
        inputs = csr_array((ones, places, starts), (len(examples), len(made.names)))
        moments = [(x, np.zeros_like(x), np.zeros_like(x)) for x in (made.rows, made.output)]
        for step in range(1, steps + 1):
            batch = inputs[chosen := rng.integers(len(examples), size=512)]
            # An unseen table lacks many features, so no single one may be relied on.
            batch.data *= (rng.random(batch.nnz) >= dropout * (step < 0.9 * steps)) | (
                batch.indices == 0
            )
            rate = 0.01 * (1 - step / steps)
            for (weights, mean, square), slope in zip(moments, made.slopes(batch, wanted[chosen])):
                slope += penalty * weights
                mean += 0.1 * (slope - mean)
                square += 0.005 * (slope**2 - square)
                scale = np.sqrt(square / (1 - 0.995**step)) + 1e-5
                weights -= rate * mean / scale
        return made

    def slopes(self, inputs: Floats, labels: Floats) -> tuple[Floats, Floats]:
        """Of the mean log loss, by `rows` and by `output`. `inputs` is (examples, names)."""
        sums = inputs @ self.rows
        errors = (_sigmoid(self._logits(sums)) - labels) / len(labels)
        by_sum = np.column_stack([np.ones_like(errors), (sums[:, 1:] > 0) * self.output])
        return inputs.T @ (errors[:, None] * by_sum), errors @ np.maximum(sums[:, 1:], 0)

    @classmethod
    def mean_of(cls, networks: Sequence[Self]) -> Self:
        """One whose logit is the mean of theirs, with all their hidden units side by side."""
        names = list(dict.fromkeys(name for network in networks for name in network.names))
        places, spread = {name: at for at, name in enumerate(names)}, []
        for network in networks:
            spread.append(np.zeros((len(names), network.rows.shape[1]), np.float32))
            spread[-1][[places[name] for name in network.names]] = network.rows
        linear = np.mean([rows[:, 0] for rows in spread], 0)
        rows = np.column_stack([linear, *(rows[:, 1:] for rows in spread)])
        return cls(names, rows, np.concatenate([x.output for x in networks]) / len(networks))

    def arrays(self) -> Arrays:
        names = np.array("\n".join(self.names).encode())
        return {"names": names, "rows": self.rows.astype(np.float16), "output": self.output}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        names = arrays["names"].item().decode().split("\n")
        return cls(names, arrays["rows"].astype(np.float32), arrays["output"])


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
