"""The navigators. Each gives the log-chance of every act, from a view and its own memory."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .answerers import QUESTION, Glance, QuestionEncoder
from .grid import ACTS, STOP
from .vision import MAP

HIDDEN = 128
LONGEST_RUN = 5
Memory = tuple[Tensor, ...]


class Navigator(nn.Module, ABC):
    """A decision is an act or, past the acts, another way of arriving at one."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.question, self.glance = QuestionEncoder(words), Glance(24)
        self.narrow = nn.Linear(24, 6)
        self.view = nn.Sequential(nn.Linear(6 * MAP**2, HIDDEN), nn.LayerNorm(HIDDEN), nn.ReLU())
        self.act = nn.Linear(HIDDEN, len(ACTS))

    def look(self, features: Tensor, question: Tensor) -> Tensor:
        view: Tensor = self.view(self.narrow(self.glance(features, question)).flatten(1))
        return view

    @abstractmethod
    def begin(self, count: int) -> Memory: ...

    @abstractmethod
    def weigh(self, view: Tensor, question: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """The log-chance of each decision, and what `settle` needs."""

    def acts(self, memory: Memory) -> Tensor:
        """(n, decisions): the act that each decision comes to."""
        return torch.arange(len(ACTS)).expand(len(memory[0]), -1)

    def taught(self, best: Tensor, memory: Memory) -> Tensor:
        """Which decisions are right, given which acts are."""
        return best

    def settle(self, decisions: Tensor, memory: Memory) -> Memory:
        return memory


class Reactive(Navigator):
    """It remembers the last five views and nothing else."""

    def __init__(self, words: int) -> None:
        super().__init__(words)
        self.mix = nn.Sequential(nn.Linear(5 * HIDDEN + QUESTION, HIDDEN), nn.ReLU())

    def begin(self, count: int) -> Memory:
        return (torch.zeros(count, HIDDEN),) * 4

    def weigh(self, view: Tensor, question: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        mixed = self.mix(torch.cat([view, *memory, question], 1))
        return self.act(mixed).log_softmax(1), (view, *memory[:-1])


class Recurrent(Navigator):
    """A flat LSTM, which takes in every step."""

    def __init__(self, words: int) -> None:
        super().__init__(words)
        self.lstm = nn.LSTMCell(HIDDEN + QUESTION + len(ACTS), HIDDEN)

    def begin(self, count: int) -> Memory:
        return *torch.zeros(2, count, HIDDEN), torch.full((count,), STOP)

    def weigh(self, view: Tensor, question: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        state, cell, last = memory
        given = torch.cat([view, question, one_hot(last, len(ACTS))], 1)
        state, cell = self.lstm(given, (state, cell))
        return self.act(state + view).log_softmax(1), (state, cell, last)

    def settle(self, decisions: Tensor, memory: Memory) -> Memory:
        return *memory[:2], decisions


class PlannerController(Recurrent):
    """The planner picks an act. The controller repeats it, up to five times, or hands back.

    The planner's state stands still during a run. A fifth decision stands for the repeat.
    """

    def __init__(self, words: int) -> None:
        super().__init__(words)
        self.controller = nn.Sequential(
            nn.Linear(2 * HIDDEN + len(ACTS), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 2)
        )

    def begin(self, count: int) -> Memory:
        return *super().begin(count), torch.full((count,), LONGEST_RUN)

    def weigh(self, view: Tensor, question: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        state, _, last, run = memory
        logits = self.controller(torch.cat([view, state, one_hot(last, len(ACTS))], 1))
        logits = logits - torch.stack([torch.zeros(len(run)), 1e4 * (run >= LONGEST_RUN)], 1)
        hand_back, repeat = logits.log_softmax(1).split(1, 1)
        planned, (new_state, new_cell, _) = super().weigh(view, question, memory[:3])
        return torch.cat([hand_back + planned, repeat], 1), (*memory, new_state, new_cell)

    def acts(self, memory: Memory) -> Tensor:
        return torch.cat([super().acts(memory), memory[2][:, None]], 1)

    def taught(self, best: Tensor, memory: Memory) -> Tensor:
        """Where the last act is still right, the lesson is to repeat it."""
        repeat = best.gather(1, memory[2][:, None]) & (memory[3][:, None] < LONGEST_RUN)
        return torch.cat([best & ~repeat, repeat], 1)

    def settle(self, decisions: Tensor, memory: Memory) -> Memory:
        state, cell, last, run, new_state, new_cell = memory
        repeated = decisions == len(ACTS)
        return (
            torch.where(repeated[:, None], state, new_state),
            torch.where(repeated[:, None], cell, new_cell),
            torch.where(repeated, last, decisions),
            torch.where(repeated, run + 1, 1),
        )
