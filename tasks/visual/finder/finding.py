"""One person's search through all the photos."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.questions import NO_ANSWER

from .game import GUESS, Chooser
from .replies import NO, UNSURE, YES, Options, Reply, ReplyReader
from .search import RULED_OUT, Search

DESCRIPTION_WEIGHT = 2.0  # likeness for each deviation of SigLIP's cosine
UNLIKE, ALIKE = 0.03, 0.09  # the best cosine that nonsense gets, and that a true description gets
DOUBT = 2.0  # the likeness that a guess loses by "not sure"
MOST_MOVES = 500
_ONLY = torch.tensor([0])


@dataclass
class Move:
    """What the person did, after a question or else a guess of `photo`."""

    question: int | None
    photo: int | None
    said: str
    reply: Reply = field(default_factory=Reply)
    likeness: Tensor | float = 0.0  # of each photo to the reply's descriptions
    picked: int | None = None
    typed: bool = False
    check: bool = False  # the question had been answered before
    undone: bool = False

    @property
    def counts(self) -> bool:
        return not self.undone and (self.reply != Reply() or self.picked is not None)


class Finding:
    """The belief is worked out afresh from the moves, so that any of them can be taken back."""

    def __init__(self, index: Index, search: Search, choose: Chooser, reader: ReplyReader) -> None:
        self._index, self._search, self._choose, self._reader = index, search, choose, reader
        self.moves: list[Move] = []
        self._replay()

    def candidates(self, count: int) -> list[tuple[int, float]]:
        """The likeliest photos that are not ruled out, with their chances."""
        scores, belief = self._search.scores[0], self._search.belief()[0]
        # `topk` alone would break ties in any order.
        leaders = (scores >= scores.topk(min(count, len(scores))).values[-1]).nonzero()[:, 0]
        best = leaders[scores[leaders].argsort(descending=True, stable=True)[:count]].tolist()
        return [(photo, float(belief[photo])) for photo in best if scores[photo] > RULED_OUT / 2]

    @property
    def is_over(self) -> bool:
        return self.found is not None or not self.candidates(1)

    def in_the_running(self) -> int:
        """The perplexity of the belief: about how many photos are left."""
        return round(float(torch.special.entr(self._search.belief()).sum().exp()))

    def answer(self, option: int) -> None:
        """A guess has the options yes and no. NO_ANSWER is "I don't know"."""
        asked = self.question
        names = [YES, NO] if asked is None else self._index.questions[asked].options
        if not NO_ANSWER <= option < len(names):
            raise InputError(f"This question has the options 0 to {len(names) - 1}.")
        if asked is None:
            said = [*names, UNSURE][option]
            self._add(said, Reply(verdict=said))
        else:
            reply = Reply({asked: frozenset({option} - {NO_ANSWER})})
            self._add([*names, "I don't know"][option], reply)

    def pick(self, photo: int) -> None:
        if not 0 <= photo < len(self._index.paths):
            raise InputError(f"There is no photo {photo}.")
        self._add("This one.", Reply(), photo)

    def say(self, text: str) -> None:
        reply = self._reader.read(text, self.question)
        if reply.undo:
            self.undo(max((at for at, x in enumerate(self.moves) if x.counts), default=-1))
        else:
            self._add(text, reply, typed=True)

    def undo(self, number: int) -> None:
        """What was said after that move still holds."""
        if not 0 <= number < len(self.moves):
            raise InputError("There is nothing to take back.")
        self.moves[number].undone = True
        self._replay()

    def _add(self, said: str, reply: Reply, picked: int | None = None, typed: bool = False) -> None:
        if len(self.moves) >= MOST_MOVES:
            raise InputError(f"A game has at most {MOST_MOVES} moves. Start a new one.")
        if reply.verdict == YES:
            picked = self.guess
        likeness = self._likeness(reply.described) if reply.described else 0.0
        self.moves.append(
            Move(self.question, self.guess, said, reply, likeness, picked, typed, self.checking)
        )
        self._replay()

    def _likeness(self, described: list[tuple[str, bool]]) -> Tensor:
        vectors = self._index.encoder.sentences([words for words, _ in described])
        total = torch.zeros(len(self._index.paths))
        for cosines, (_, holds) in zip(vectors @ self._index.vectors.T, described):
            standard = (cosines - cosines.mean()) / cosines.std().clamp(min=1e-6)
            # Words that no photo is much like still favour some by chance, so they count for less.
            fit = ((cosines.max() - UNLIKE) / (ALIKE - UNLIKE)).clamp(0.2, 1)
            total += fit * (standard if holds else -standard.clamp(min=0))
        return DESCRIPTION_WEIGHT * total

    def _replay(self) -> None:
        self._search = search = self._search.anew()
        self.answers, self.denials = dict[int, Options](), dict[int, Options]()
        self.checks: dict[int, bool] = {}  # whether the second answer was the same
        self.found: int | None = None
        settled = set[int]()  # a slip is a wrong button, so what was typed is not checked
        for move in (standing := [x for x in self.moves if not x.undone]):
            for question, options in move.reply.answers.items():
                if move.check and question == move.question and self.answers.get(question):
                    self.checks[question] = options == self.answers[question]
                if move.typed:
                    settled.add(question)
            self._note(move.reply)
            search.scores[0] += move.likeness
            if move.photo is not None and move.reply.verdict == NO:
                search.rule_out(_ONLY, torch.tensor([move.photo]))
            elif move.photo is not None and move.reply.verdict == UNSURE:
                search.scores[0, move.photo] -= DOUBT  # it may yet be the one
            if move.check and move.question is not None:
                settled.add(move.question)
            self.found = move.picked
        self._hear_answers()
        search.just_guessed[0] = bool(standing) and standing[-1].reply.verdict == NO
        search.checkable[0, list(settled)] = False
        search.asked[0] |= self._inapplicable()
        choice = GUESS if search.asked.all() else int(self._choose(search))
        self.question = None if choice == GUESS else choice
        self.guess = int(search.scores.argmax()) if choice == GUESS else None
        self.checking = self.question in self.answers

    def _hear_answers(self) -> None:
        search = self._search
        for question, options in self.answers.items():
            if len(options) > 1:
                search.weigh(question, options)
            option = torch.tensor([*options] if len(options) == 1 else [NO_ANSWER])
            for _ in range(2 if self.checks.get(question) else 1):
                search.hear(_ONLY, torch.tensor([question]), option)
        for question, options in self.denials.items():
            if not self.answers.get(question):
                every = range(len(self._index.questions[question].options))
                search.weigh(question, frozenset(every) - options)

    def _note(self, reply: Reply) -> None:
        """A later answer corrects an earlier one."""
        for question, options in reply.denials.items():
            self.denials[question] = self.denials.get(question, frozenset()) | options
            if left := self.answers.get(question, frozenset()) - options:
                self.answers[question] = left
            elif self.answers.get(question):
                del self.answers[question]
        self.answers |= reply.answers

    def _inapplicable(self) -> Tensor:
        """The questions that are not for what was said, or for what the photo most likely shows."""
        questions, search = self._index.questions, self._search
        likely = search.context(search.belief())[0].split([len(x.options) for x in questions])
        holding: dict[str, float] = {}
        for number, (question, chances) in enumerate(zip(questions, likely)):
            said = self.answers.get(number)
            for option, name in enumerate(question.options):
                chance = (option in said) / len(said) if said else float(chances[option])
                holding[name] = max(chance, holding.get(name, 0.0))
        return torch.tensor(
            [sum(holding.get(x, 0) for x in own.not_for) > 0.7 for own in questions]
        )
