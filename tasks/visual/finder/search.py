"""What the system knows in a batch of games. It never holds the targets."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.questions import NO_ANSWER

TURNS, GUESSES = 10, 3
LEADERS = 5


class Search:
    """B games over pools of P photos. With no pools, one game over all the photos."""

    def __init__(self, tables: Tables, pools: Tensor | None = None) -> None:
        self._tables = tables
        self.pools = torch.arange(len(tables.chances))[None] if pools is None else pools
        self._chances, self._entropy = (
            x[None] if pools is None else x[pools] for x in (tables.chances, tables.entropy)
        )
        games, (options, questions) = len(self.pools), tables.owner.shape
        self.scores = torch.zeros(self.pools.shape)  # each photo's likeness to the dialogue
        self.dialogue = torch.zeros(games, options)  # the paper's vision belief
        self.asked = torch.zeros(games, questions, dtype=torch.bool)
        self.guesses, self.turns, self.just_guessed = torch.zeros(3, games)

    def hear(self, games: Tensor, questions: Tensor, options: Tensor) -> None:
        self.asked[games, questions] = True
        axes, told = self._tables.axes(questions, options), (options != NO_ANSWER).float()
        self.dialogue[games, axes] += told
        self.scores[games] += (
            told[:, None] * self._tables.likeness[self.pools[games], axes[:, None]]
        )
        self.turns[games] += 1
        self.just_guessed[games] = 0

    def rule_out(self, games: Tensor, places: Tensor) -> None:
        self.scores[games, places] = -1e9
        self.guesses[games] += 1
        self.turns[games] += 1
        self.just_guessed[games] = 1

    def belief(self) -> Tensor:
        return self.scores.softmax(1)

    def context(self, weights: Tensor) -> Tensor:
        """The vision context: the photos' weighted mean, here of each answer's chance."""
        return torch.bmm(weights[:, None], self._chances)[:, 0]

    def information(self) -> Tensor:
        """(B, Q): the mutual information of each answer and the target; -1 if already asked."""
        belief = self.belief()
        overall = torch.special.entr(self.context(belief)) @ self._tables.owner
        gains: Tensor = overall - torch.bmm(belief[:, None], self._entropy)[:, 0]
        return gains.masked_fill(self.asked, -1)

    def state(self, adapted: bool) -> Tensor:
        """History, the leading weights and their entropy, then vision context and vision belief.

        State adaptation weights the photos by their likeness, and wrong guesses by nothing.
        """
        weights = self.belief() if adapted else torch.zeros_like(self.scores).softmax(1)
        leaders = pad(weights, (0, LEADERS)).topk(LEADERS).values
        summary = [
            self.turns.clamp(max=TURNS - 1) / 3,
            self.guesses.clamp(max=GUESSES - 1),
            self.just_guessed,
            torch.special.entr(weights).sum(1) / 2,
        ]
        parts = [torch.stack(summary, 1), 3 * leaders, self.context(weights), self.dialogue]
        return torch.cat(parts, 1)

    def width(self) -> int:
        return self.state(False).shape[1]


SUMMARY = 4 + LEADERS  # the first numbers of a state, which mean the same with any questions
