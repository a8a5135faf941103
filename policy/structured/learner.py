"""Fitted Q(lambda) with the structured kernel: keep turns, revise targets, solve again."""

from collections.abc import Mapping
from functools import cache
from itertools import chain
from random import Random
from typing import Self

import numpy as np

from gpdial.dialogue.belief import Belief
from gpdial.policy.gp.regression import Floats
from gpdial.policy.learner import Encoder, LearnerSettings, View
from gpdial.support.archive import Arrays, nested, under
from gpdial.support.errors import InputError

from .features import StructuredFeatures
from .layout import KINDS, LAYOUT, FeatureLayout
from .posterior import StructuredPosterior, StructuredState, boldness, values
from .prior import prior_deviations, prior_weights
from .turns import Choices, Turns

NO_CELL = -1
# From so many dialogues on, the interval between refits. The data grow by a quarter at most.
REFIT_EVERY = {0: 1, 20: 2, 50: 5, 100: 25, 250: 50, 500: 100, 1000: 200}
FADE = 0.5  # turns that have left the memory lose half their weight each time it is refilled
PRIOR_TURNS = 50_000  # the most data that an adopted prior counts for


class StructuredLearner:
    refit_every: Mapping[int, int] = REFIT_EVERY

    def __init__(self, settings: LearnerSettings, layout: FeatureLayout = LAYOUT) -> None:
        self.settings, self.layout, self._kinds = settings, layout, len(layout.kind_names)
        self.dialogues = self.fitted_at = 0
        self.prior_weights = prior_weights(settings, layout)
        self.moment = np.zeros(layout.shape)
        self._set_posterior(np.zeros((*layout.shape, layout.shape[1])), self.prior_weights)
        # The sums of the turns that have left the memory, whose targets are final.
        self._old_gram, self._old_moment = self.posterior.gram, self.moment
        self._memory: list[Turns] = []  # empty, or one
        self._unfitted: list[Turns] = []
        self._encoders = cache(_make_encoder)

    def encoder(self, view: View) -> Encoder:
        return self._encoders(view)

    def predict(self, state: StructuredState) -> tuple[Floats, Floats]:
        return self.posterior.predict(state)

    def prior(self, state: StructuredState) -> tuple[Floats, Floats]:
        shared, own = prior_deviations(self.settings, self.layout.shape)
        squared = state._replace(dialogue=state.dialogue**2, options=state.options**2)
        means = values(prior_weights(self.settings, self.layout), state)
        return means, values(shared**2 + own**2, squared)

    def spread(self, explore: bool) -> float:
        return self.posterior.exploration if explore else 0.0

    def scores(self, state: StructuredState, rng: Random, explore: bool) -> Floats:
        return self.posterior.scores(state, rng, explore)

    def learn(
        self, states: list[StructuredState], actions: list[int], rewards: list[float]
    ) -> None:
        self.remember(states, actions, rewards)
        if self.is_due(self.dialogues):
            self.refit()

    def remember(
        self, states: list[StructuredState], actions: list[int], rewards: list[float]
    ) -> None:
        """Keep a dialogue for the next refit."""
        self._unfitted.append(as_turns(states, actions, rewards, self._kinds))
        self.dialogues += 1

    def is_due(self, dialogues: int) -> bool:
        """Whether to refit now, in a posterior that rests on this many dialogues in all."""
        every = max([n for start, n in self.refit_every.items() if start <= dialogues])
        return self.dialogues % every == 0

    @property
    def is_behind(self) -> bool:
        return bool(self._unfitted)

    def learn_batch(self, turns: Turns, start: Floats, sweeps: int) -> None:
        """Learn from many dialogues at once, revising targets from the weights `start`."""
        self._unfitted.append(turns)
        self._set_posterior(self.posterior.gram, start)
        self.refit(sweeps)

    def refit(self, sweeps: int | None = None) -> None:
        """Fitted Q(lambda): alternate between targets from the weights and weights from those.

        For the turns t in memory, with features x_t (d,) and an action of kind k:

            V_t = max over allowed a of w[kind(a)] . x(b_t, a)
            l_t = lambda exp(-(V_t - w[k] . x_t) / trace_gap)
            y_t = r_t + gamma ((1 - l_t+1) V_t+1 + l_t+1 y_t+1)        (Peng and Williams 1996)
            G_k = f G_k,old + sum_t x_t x_t' / sigma^2                 (kinds, d, d)
            m_k = f m_k,old + sum_t x_t y_t / sigma^2                  (kinds, d)
            w   = w0 + (K^-1 + G)^-1 (m - G w0)        (Rasmussen and Williams 2006, eq. 2.8)

        l_t cuts the trace after an action that now looks poor, as Watkins (1989) does outright.
        K is the prior covariance of the weights and w0 their prior mean. G does not depend on the
        targets, so one factorisation serves every sweep. Turns that no longer fit in memory join
        the old sums with their last targets, and those sums fade by f = FADE^(turns lost / memory).
        """
        settings, noise = self.settings, self.settings.sigma**2
        new = Turns.joined(self._unfitted)
        turns = Turns.joined([*self._memory, new])
        self._unfitted, self.fitted_at = [], self.dialogues
        surplus = max(0, len(turns.rewards) - settings.memory)
        gram = new.gram(self._kinds, settings.sigma)
        gram += self.posterior.gram
        if surplus:
            fade = FADE ** (surplus / settings.memory)
            gram -= (1 - fade) * self._old_gram
            self._old_gram, self._old_moment = fade * self._old_gram, fade * self._old_moment
        self._set_posterior(gram, self.posterior.weights)
        # V is clipped to the range of real returns, so that a wild estimate cannot feed on itself.
        returns = turns.targets(np.zeros(len(turns.rewards)), settings.gamma, 1.0)
        bounds = min(returns.min(), 0.0), max(returns.max(), 2 * settings.prior_mean)
        bold, choices = boldness(settings, self.dialogues), Choices(turns)
        whole_decay = max(0.0, 1 - (1 - settings.trace_decay) / bold)
        for _ in range(sweeps or max(1, int(bold * settings.sweeps))):
            best, decay = choices.best_values(self.posterior.weights), np.array(whole_decay)
            if settings.trace_gap:
                gaps = best - turns.taken_values(self.posterior.weights)
                decay = decay * np.exp(-gaps.clip(0) / settings.trace_gap)
            targets = turns.targets(best.clip(*bounds), settings.gamma, decay) / noise
            self.moment = self._old_moment + turns.moment(targets, self._kinds)
            self.posterior.fit(self.moment, self.prior_weights)
        if surplus:
            old, turns = turns.split(surplus)
            self._old_gram += old.gram(self._kinds, settings.sigma)
            self._old_moment += old.moment(targets[:surplus], self._kinds)
        self._memory = [turns]

    def _set_posterior(self, gram: Floats, weights: Floats) -> None:
        self.posterior = StructuredPosterior(gram, weights, self.settings, self.fitted_at)

    def adopt_prior(self, teacher: Self) -> None:
        self.start_from(teacher.posterior.weights, teacher.posterior.gram)

    def start_from(self, weights: Floats, gram: Floats, worth: int = PRIOR_TURNS) -> None:
        """Start from these weights, counted as at most `worth` old turns, which fade in time."""
        turns = gram[:, 0, 0].sum() * self.settings.sigma**2  # feature 0 is the constant 1
        self._old_gram = gram * (worth / max(turns, worth))
        self.moment = self._old_moment = (self._old_gram @ weights[..., None])[..., 0]
        self.prior_weights = weights
        self._set_posterior(self._old_gram, weights)

    def arrays(self) -> Arrays:
        arrays = self.layout.arrays() | {
            "dialogues": np.array([self.dialogues, self.fitted_at]),
            "weights": self.posterior.weights,
            "prior_weights": self.prior_weights,
            "gram": self.posterior.gram,
            "moment": self.moment,
            "old_gram": self._old_gram,
            "old_moment": self._old_moment,
        }
        for name, parts in (("memory", self._memory), ("unfitted", self._unfitted)):
            if parts:
                arrays |= nested(name, Turns.joined(parts)._asdict())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self.dialogues, self.fitted_at = arrays["dialogues"].tolist()
        layout = FeatureLayout.of(arrays, self.layout)
        weights, self.prior_weights, self.moment, self._old_moment, gram, self._old_gram = (
            layout.weights(arrays[name], self.layout)
            for name in ("weights", "prior_weights", "moment", "old_moment", "gram", "old_gram")
        )
        self._set_posterior(gram, weights)
        self._memory, self._unfitted = (
            [layout.turns(Turns(**saved), self.layout)] if (saved := under(name, arrays)) else []
            for name in ("memory", "unfitted")
        )


def _make_encoder(view: View) -> Encoder:
    features, slots = StructuredFeatures(view.domain), view.domain.constraint_slots
    # A confreq's option is the difference between its two slots' features.
    pairs = [action.slots for action in view.actions.all if len(action.slots) == 2]
    options = {key: row for row, key in enumerate([*((slot,) for slot in slots), (), *pairs])}
    checked, asked = ([slots.index(pair[side]) for pair in pairs] for side in (0, 1))
    # PyDial numbers two actions that no mask allows. They have no weights, and so no cell.
    actions = view.actions.all
    cells = np.array(
        [
            options[slots] * len(KINDS) + KINDS.index(kind) if kind in KINDS else NO_CELL
            for kind, slots in actions
        ]
    )
    unweighted = frozenset(np.flatnonzero(cells == NO_CELL).tolist())

    def encode(belief: Belief, allowed: list[int]) -> StructuredState:
        if not unweighted.isdisjoint(allowed):
            raise _no_weights(actions[min(unweighted.intersection(allowed))].name)
        dialogue, rows = features.parts(belief)
        if pairs:
            rows = np.vstack([rows, rows[checked] - rows[asked]])
        return StructuredState(dialogue, rows, cells, allowed)

    return encode


def as_turns(
    states: list[StructuredState],
    actions: list[int],
    rewards: list[float],
    count_of_kinds: int = len(KINDS),
) -> Turns:
    count, cells = len(states), states[0].cells
    dialogue, rows, _, listed, _ = zip(*states)
    options = np.array(rows, np.float32)
    allowed = np.zeros((count, options.shape[1] * count_of_kinds), dtype=bool)
    every = np.fromiter(chain.from_iterable(listed), np.int64)
    allowed[np.arange(count).repeat([*map(len, listed)]), cells.take(every)] = True
    chosen = cells.take(actions)
    if NO_CELL in chosen.tolist():
        raise _no_weights("an action of this dialogue")
    taken, kinds = np.divmod(chosen, count_of_kinds)
    return Turns(
        shared=np.array(dialogue, np.float32),
        taken=options[np.arange(count), taken],
        groups=kinds.astype(np.int32),
        rewards=np.array(rewards, np.float32),
        remaining=np.arange(count - 1, -1, -1, dtype=np.int32),
        option_counts=np.full(count, options.shape[1], np.int32),
        options=options.reshape(-1, options.shape[2]),
        allowed=allowed.reshape(-1, count_of_kinds),
    )


def _no_weights(action: str) -> InputError:
    return InputError(
        f"The structured kernel has no weights for {action}. Its kinds are {', '.join(KINDS)}."
    )
