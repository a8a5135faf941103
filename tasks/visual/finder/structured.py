"""A GP that chooses the question too, as the structured kernel chooses a column.

    Q(b, a) = (v + u_a) . [g(b), s(b, a)]

All actions share v. A question's own u_a is over its chance of an answer and its gain, and the
guess's is over the state's features g.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from gpdial.policy.gp.hierarchical import Deviations, HierarchicalPosterior
from gpdial.support.workers import Advance
from gpdial.tasks.neural.fitting import discounted
from gpdial.tasks.visual.embedding import Tables

from .features import OWN, Features, features_of
from .game import GUESS, Game, Turn
from .people import People
from .search import Search

GAMES = 256  # in each round
SIGMA, SHARED_DEVIATION, OWN_DEVIATION = 4.0, 3.0, 0.3
TRACE_DECAY, FADE = 0.5, 0.96  # lambda, and the weight that earlier rounds keep in each new one
EXPLORATION, EPSILON = 2.0, 0.06


class Values(nn.Module):
    """Fitted Q(lambda) for one kind of game. Only the posterior's mean is kept."""

    weights: Tensor

    def __init__(self, sample: Features) -> None:
        super().__init__()
        self._states, (_, actions, own) = sample.state.shape[1], sample.actions.shape
        self.register_buffer("weights", torch.zeros(actions, self._states + own))

    def forward(self, seen: Features, weights: Tensor | None = None) -> Tensor:
        """(B, actions), by the mean or by each game's own (B, actions, features) weights."""
        own = self.weights if weights is None else weights
        of_state = (own[..., : self._states] @ seen.state[..., None])[..., 0]
        values = of_state + (own[..., self._states :] * seen.actions).sum(2)
        return values.masked_fill(~seen.allowed, -torch.inf)

    def _prior(self) -> Deviations:
        own = np.zeros(self.weights.shape)
        own[:-1, self._states : self._states + OWN] = OWN_DEVIATION
        own[-1, : self._states] = SHARED_DEVIATION
        return Deviations(np.full(own.shape[1], SHARED_DEVIATION), own)

    def learn(self, new_game: Callable[[], Game], rounds: int, advance: Advance) -> None:
        """Each round plays under draws from the posterior, and adds to its sums.

        G_a <- FADE G_a + sum x x' / sigma^2        m_a <- FADE m_a + sum x y / sigma^2
        w = (K^-1 + G)^-1 m                         (Rasmussen and Williams 2006, eq. 2.8)
        """
        actions, width = self.weights.shape
        gram, moment = np.zeros((actions, width, width)), np.zeros((actions, width))
        posterior, prior = HierarchicalPosterior(self._prior(), gram), self._prior()
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        for done in range(rounds):
            draws = self.weights + EXPLORATION * torch.tensor(posterior.deviations(rng, GAMES))
            x, taken, y = self._explore(new_game(), draws.float())
            fade = min(FADE, (done + 1) / (done + 4))  # the first rounds' targets are soon stale
            for action in range(actions):
                own = x[taken == action].double() / SIGMA
                gram[action] = fade * gram[action] + (own.T @ own).numpy()
                moment[action] = (
                    fade * moment[action] + (y[taken == action].double() @ own).numpy() / SIGMA
                )
            posterior = HierarchicalPosterior(prior, gram)
            self.weights = torch.tensor(posterior.means(moment)).float()
            advance()

    def _explore(self, game: Game, draws: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each turn's features, action and target.

        y = r + (1 - l) V' + l y', with l = 0 before a random action (Peng and Williams 1996).
        """
        questions, rows = len(self.weights) - 1, torch.arange(GAMES)
        people, steps = People.varied(GAMES, questions), []

        def choose(search: Search) -> Tensor:
            seen = features_of(search)
            odds = seen.allowed.float()
            odds[:, -1] = odds.sum(1) / 2
            straying = torch.rand(GAMES) < EPSILON
            taken = torch.where(straying, odds.multinomial(1)[:, 0], self(seen, draws).argmax(1))
            x = torch.cat([seen.state, seen.actions[rows, taken]], 1)
            steps.append((x, taken, self(seen).amax(1), TRACE_DECAY * ~straying))
            return taken.masked_fill(taken == questions, GUESS)

        turn = Turn(*map(torch.stack, zip(*game.play(choose, GAMES, None, people, people))))
        x, taken, best, decay = map(torch.stack, zip(*steps))
        ahead = (turn.playing * (1 - decay) * best)[1:]
        y = discounted(turn.rewards + pad(ahead, (0, 0, 0, 1)), turn.playing * decay)
        return x[turn.playing], taken[turn.playing], y[turn.playing]


class StructuredFinder(nn.Module):
    """The two games reward different things, so each has its own weights."""

    def __init__(self, tables: Tables) -> None:
        super().__init__()
        self.timed, self.whole = (
            Values(features_of(Search(tables, pools))) for pools in (torch.tensor([[0, 1]]), None)
        )

    def forward(self, search: Search) -> Tensor:
        values = (self.timed if search.timed else self.whole)(features_of(search))
        best: Tensor = values.argmax(1)
        return best.masked_fill(best == values.shape[1] - 1, GUESS)

    def learn(self, new_game: Callable[[bool], Game], rounds: int, advance: Advance) -> None:
        """`new_game` is told whether a timed one is wanted."""
        self.timed.learn(lambda: new_game(True), rounds - rounds // 3, advance)
        self.whole.learn(lambda: new_game(False), rounds // 3, advance)
