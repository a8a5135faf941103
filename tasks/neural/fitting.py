"""Gradient descent, and the returns that reinforcement learning fits."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import torch
from torch import Tensor, nn

from gpdial.support.workers import Advance, ignore_progress

# Large networks run here. Small ones would gain nothing from a GPU, and stay on the CPU.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

# Given a label and a number of steps, gives a function to call after each step.
Progress = Callable[[str, int], AbstractContextManager[Advance]]


def no_progress(label: str, total: int) -> AbstractContextManager[Advance]:
    return nullcontext(ignore_progress)


class Descent:
    """Adam with clipped gradients, at a rate that warms up and then falls to nothing."""

    def __init__(self, network: nn.Module, steps: int, rate: float, decay: float = 0.0) -> None:
        self._weights = list(network.parameters())
        self._adam = torch.optim.AdamW(self._weights, rate, weight_decay=decay, fused=True)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._adam, lambda step: min(1, 20 * (step + 1) / steps, 2 * (1 - step / steps))
        )

    def step(self, loss: Tensor) -> None:
        self._adam.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._weights, 5.0, foreach=True)
        self._adam.step()
        self._schedule.step()


def fit(
    network: nn.Module,
    loss: Callable[[float], Tensor],
    steps: int,
    rate: float,
    advance: Advance,
    decay: float = 0.0,
) -> None:
    """`loss` draws a batch. It is told what share of the training is done, for curricula."""
    descent = Descent(network, steps, rate, decay)
    network.train()
    for step in range(steps):
        descent.step(loss(step / steps))
        advance()
    network.eval()


def trainer(
    loss: Callable[..., Tensor], rate: float, decay: float = 0.0
) -> Callable[[nn.Module, int, Advance], None]:
    """`fit`, as `RunFolder.stage` calls it. `loss` is given the network first."""
    return lambda net, steps, advance: fit(net, partial(loss, net), steps, rate, advance, decay)


def discounted(rewards: Tensor, discount: Tensor | float) -> Tensor:
    """y_t = r_t + discount_t+1 y_t+1. Time is the first axis, and one number holds at all times."""
    returns, discounts = rewards.clone(), torch.as_tensor(discount).expand_as(rewards)
    for step in reversed(range(1, len(rewards))):
        returns[step - 1] += discounts[step] * returns[step]
    return returns


def advantages(returns: Tensor, alive: Tensor) -> Tensor:
    """REINFORCE's weights (time, batch): each step's mean is its baseline, and the scale is one."""
    baseline = (returns * alive).sum(1, keepdim=True) / alive.sum(1, keepdim=True).clamp(min=1)
    centred = (returns - baseline) * alive
    return centred / ((centred.square().sum() / alive.sum().clamp(min=1)).sqrt() + 1e-6)
