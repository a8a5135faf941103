"""What the system knows in a batch of games. It never holds the targets."""

from collections.abc import Set
from copy import copy
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.questions import NO_ANSWER

from .people import CAREFUL, People

TURNS, GUESSES = 10, 3
LEADERS = 5
SUMMARY = 4 + LEADERS  # the first numbers of a state, which mean the same with any questions
RULED_OUT = -1e9


class Search:
    """B games over pools of P photos, with few turns. With no pools, over all, and untimed.

    `people` is how they are believed to answer. If they slip, an answer can be checked once.
    """

    def __init__(
        self, tables: Tables, pools: Tensor | None = None, games: int = 1, people: People = CAREFUL
    ) -> None:
        self.tables, self.people = tables.with_slips(people.slips), people
        self.timed = pools is not None
        self.pools = torch.arange(len(tables.chances)).expand(games, -1) if pools is None else pools
        self._own = self.tables if pools is None else self.tables.of(pools)
        self._meant = tables.chances  # of what a person means to say, before any slip
        self._odds = self._own.likeness.exp()
        self._begin()

    def anew(self) -> Self:
        """The same games before their first turn. It shares the tables, which are slow to make."""
        twin = copy(self)
        twin._begin()
        return twin

    def _begin(self) -> None:
        games, (options, questions) = len(self.pools), self.tables.owner.shape
        self.scores = torch.zeros(self.pools.shape)  # each photo's likeness to the dialogue
        self.dialogue = torch.zeros(games, options)  # the paper's vision belief
        self.asked, self.checkable = torch.zeros(2, games, questions, dtype=torch.bool)
        self.guesses, self.turns, self.just_guessed = torch.zeros(3, games)

    def hear(self, games: Tensor, questions: Tensor, options: Tensor) -> None:
        axes, told = self.tables.axes(questions, options), options != NO_ANSWER
        again = self.asked[games, questions]
        likeness = self.tables.likeness[self.pools[games], axes[:, None]]
        if again.any():
            likeness[again] = self._second_likeness(games[again], questions[again], axes[again])
        self.scores[games] += told[:, None] * likeness
        self.dialogue[games, axes] += told
        self.asked[games, questions] = True
        self.checkable[games, questions] = told & ~again & (self.people.slips > 0)
        self.turns[games] += 1
        self.just_guessed[games] = 0

    def _second_likeness(self, games: Tensor, questions: Tensor, axes: Tensor) -> Tensor:
        """Of a second answer b after a first a, where z is the answer that was meant:

        P(b | a, photo) = sum_z P(z | photo) P(a | z) P(b | z) / P(a | photo)
        """
        tables, slips = self.tables, self.people.slips
        first = tables.slipped(self.dialogue[games], slips) * tables.owner.T[questions]
        second = tables.slipped(one_hot(axes, len(tables.owner)).float(), slips)
        meant = self._meant[self.pools[games]].mT if self.timed else self._meant.T
        chance = _mean(first * second, meant) / _mean(first, meant)
        return tables.weight[questions, None] * chance.log()

    def weigh(self, question: int, options: Set[int]) -> None:
        """In a lone game, by the chance that the answer is one of these."""
        if options:
            axes = self.tables.axes(torch.tensor(question), torch.tensor(list(options)))
            self.dialogue[0, axes] += 1 / len(options)
            chances = self.tables.chances[:, axes].sum(1)
            self.scores[0] += self.tables.weight[question] * chances.log()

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
        belief, odds = self.belief(), self._odds
        weights, places = belief.topk(min(count, belief.shape[1]))
        own = odds[torch.arange(len(belief))[:, None], places] if self.timed else odds[places]
        return self.context(belief), (weights[..., None] * own / _mean(belief, odds)[:, None]).mT

    def information(self) -> Tensor:
        """(B, Q): the mutual information of each answer and the target; -1 if already asked."""
        belief = self.belief()
        overall = torch.special.entr(self.context(belief)) @ self.tables.owner
        gains: Tensor = overall - _mean(belief, self._own.entropy)
        return gains.masked_fill(self.asked, -1)

    def check_information(self, count: int) -> Tensor:
        """(B, Q): the same for asking again, among so many leading photos; 0 where it cannot be."""
        tables, slips, belief = self.tables, self.people.slips, self.belief()
        if not self.checkable.any():
            return torch.zeros(self.checkable.shape)
        weights, places = belief.topk(min(count, belief.shape[1]))
        meant = (
            self._meant[self.pools.gather(1, places)]
            * tables.slipped(self.dialogue, slips)[:, None]
        )
        said = tables.slipped(meant / (meant @ tables.owner @ tables.owner.T), slips)
        mass = weights.sum(1, keepdim=True)
        overall = mass * torch.special.entr(_mean(weights / mass, said))
        gains: Tensor = (overall - _mean(weights, torch.special.entr(said))) @ tables.owner
        return gains.masked_fill(~self.checkable, 0)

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
