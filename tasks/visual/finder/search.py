"""What the system knows in a batch of games. It never holds the targets."""

from collections.abc import Set

import torch
from torch import Tensor
from torch.nn.functional import pad

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.questions import NO_ANSWER

TURNS, GUESSES = 10, 3
LEADERS = 5
RULED_OUT = -1e9


class Search:
    """B games over pools of P photos, with few turns. With no pools, over all, and untimed."""

    def __init__(self, tables: Tables, pools: Tensor | None = None, games: int = 1) -> None:
        self.tables, self.timed = tables, pools is not None
        self.pools = torch.arange(len(tables.chances)).expand(games, -1) if pools is None else pools
        self._own = tables if pools is None else tables.of(pools)
        games, (options, questions) = len(self.pools), tables.owner.shape
        self.scores = torch.zeros(self.pools.shape)  # each photo's likeness to the dialogue
        self.dialogue = torch.zeros(games, options)  # the paper's vision belief
        self.asked = torch.zeros(games, questions, dtype=torch.bool)
        self.guesses, self.turns, self.just_guessed = torch.zeros(3, games)

    def hear(self, games: Tensor, questions: Tensor, options: Tensor) -> None:
        self.asked[games, questions] = True
        axes, told = self.tables.axes(questions, options), (options != NO_ANSWER).float()
        self.dialogue[games, axes] += told
        self.scores[games] += told[:, None] * self.tables.likeness[self.pools[games], axes[:, None]]
        self.turns[games] += 1
        self.just_guessed[games] = 0

    def hear_any_of(self, question: int, options: Set[int]) -> None:
        """In a lone game. With no options, it is "I don't know"."""
        self.weigh(question, options)
        self.asked[0, question] = True
        self.turns += 1

    def weigh(self, question: int, options: Set[int]) -> None:
        """In a lone game, by the chance that the answer is one of these."""
        if options:
            axes = self.tables.axes(torch.tensor(question), torch.tensor(list(options)))
            self.dialogue[0, axes] += 1 / len(options)
            self.scores[0] += (
                self.tables.weight[question] * self.tables.chances[:, axes].sum(1).log()
            )

    def rule_out(self, games: Tensor, places: Tensor) -> None:
        self.scores[games, places] = RULED_OUT
        self.guesses[games] += 1
        self.turns[games] += 1
        self.just_guessed[games] = 1

    def belief(self) -> Tensor:
        return self.scores.softmax(1)

    def context(self, weights: Tensor) -> Tensor:
        """The vision context: the photos' weighted mean, here of each answer's chance."""
        return _mean(weights, self._own.chances)

    def outcomes(self, count: int) -> tuple[Tensor, Tensor]:
        """(B, O): each answer's chance. (B, O, count): the weights of today's leaders after it."""
        belief, odds = self.belief(), self._own.likeness.exp()
        weights, places = belief.topk(min(count, belief.shape[1]))
        own = odds[torch.arange(len(belief))[:, None], places] if self.timed else odds[places]
        return self.context(belief), (weights[..., None] * own / _mean(belief, odds)[:, None]).mT

    def information(self) -> Tensor:
        """(B, Q): the mutual information of each answer and the target; -1 if already asked."""
        belief = self.belief()
        overall = torch.special.entr(self.context(belief)) @ self.tables.owner
        gains: Tensor = overall - _mean(belief, self._own.entropy)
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


def _mean(weights: Tensor, table: Tensor) -> Tensor:
    """For a table that is each game's own, or that all share."""
    return (weights[:, None] @ table)[:, 0] if table.dim() == 3 else weights @ table


SUMMARY = 4 + LEADERS  # the first numbers of a state, which mean the same with any questions
