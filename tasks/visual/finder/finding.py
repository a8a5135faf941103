"""One person's search through all the photos."""

import re

import torch
from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.tasks.neural.words import words_of
from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.questions import NO_ANSWER

from .game import GUESS, Chooser
from .search import Search

DESCRIPTION_WEIGHT = 2.0  # likeness for each deviation of SigLIP's cosine
DOUBT = 2.0  # the likeness that a guess loses by "not sure"
_ONLY = torch.tensor([0])
_UNSURE = re.compile(
    r"(i( am|'?m)? )?(do ?n[o']?t (know|remember|care)|not sure|no idea|unsure|dunno|skip|pass"
    r"|can'?t (remember|tell|say)|maybe)"
)
_DENIAL = re.compile(r"\b(?:not|no|without|anything but|(?:is|does|has|was|are)n'?t)\b")
_ELSEWHERE = re.compile(r"\b(?:on|in|with|against)\b")  # "on a red bed" is not the thing's colour
_CLAUSE = re.compile(r"[,;.!]|(?<!anything )\bbut\b|(?=\b(?:and no|and not|with no|without)\b)")
_PADDING = re.compile(r"\b(?:it'?s|it|is|was|an?|the|i think|they're|they|are|and|with)\b")


class Finding:
    """At any time there is a question or a guess to answer, and words are welcome too."""

    def __init__(self, index: Index, tables: Tables, choose: Chooser) -> None:
        self._index, self._choose = index, choose
        self._search = Search(tables)
        self._choice = GUESS
        self.found: int | None = None
        self._go_on()

    @property
    def question(self) -> int | None:
        """None when it is guessing its first candidate."""
        return None if self._choice == GUESS else self._choice

    def candidates(self, count: int) -> list[tuple[int, float]]:
        """The likeliest photos that are not ruled out, with their chances."""
        scores, belief = self._search.scores[0], self._search.belief()[0]
        best = scores.sort(descending=True, stable=True).indices[:count].tolist()
        return [(photo, float(belief[photo])) for photo in best if scores[photo] > -1e8]

    def in_the_running(self) -> int:
        """The perplexity of the belief: about how many photos are left."""
        return round(float(torch.special.entr(self._search.belief()).sum().exp()))

    def answer(self, option: int) -> None:
        """A guess has the options yes and no. NO_ANSWER is "I don't know"."""
        count = 2 if self.question is None else len(self._index.questions[self._choice].options)
        if not NO_ANSWER <= option < count:
            raise InputError(f"This question has the options 0 to {count - 1}.")
        if self.question is not None:
            self._search.hear(_ONLY, torch.tensor([self._choice]), torch.tensor([option]))
        elif option == 0:
            self.pick(int(self._search.scores.argmax()))
        elif option == 1:
            self._search.rule_out(_ONLY, self._search.scores.argmax(1))
        else:  # it may yet be the one, so it only gives way to the others
            self._search.scores[0, self._search.scores.argmax()] -= DOUBT
        self._go_on()

    def pick(self, photo: int) -> None:
        if not 0 <= photo < len(self._index.paths):
            raise InputError(f"There is no photo {photo}.")
        self.found = photo

    def say(self, text: str) -> None:
        """The first clause may answer the question. The rest describe the photo."""
        answered, described = False, list[str]()
        for clause in _CLAUSE.split(text.lower().replace("\u2019", "'")):
            words = " ".join(words_of(clause))
            option = None if answered or described else self._option(words)
            if option is not None:
                self.answer(option)
                answered = True
            elif words and not _UNSURE.fullmatch(words):
                described.append(words)
        if described:
            self._search.scores[0] += self._likeness(described)
            if not answered:
                self._hear_in_passing(described)
            self._go_on()

    def _hear_in_passing(self, clauses: list[str]) -> None:
        """Such as "a striped dress", which also answers what kind of thing it is."""
        if self.question is not None:
            affirmed = " ".join(_ELSEWHERE.split(x)[0] for x in clauses if not _DENIAL.search(x))
            if (option := self._index.questions[self.question].option_in(affirmed)) != NO_ANSWER:
                self.answer(option)

    def _option(self, words: str) -> int | None:
        if _UNSURE.fullmatch(words):
            return NO_ANSWER
        core = _PADDING.sub("", words).strip()
        if self.question is None:
            return {"yes": 0, "yep": 0, "no": 1, "nope": 1}.get(core)
        question = self._index.questions[self.question]
        options = {question.option_in(x, whole=True) for x in (words, core)} - {NO_ANSWER}
        return min(options, default=None)

    def _likeness(self, clauses: list[str]) -> Tensor:
        """SigLIP ignores a "not", so what is denied is encoded alone and counts against."""
        affirmed = [clause for clause in clauses if not _DENIAL.search(clause)]
        denied = [_DENIAL.split(x)[-1].strip() for x in clauses if x not in affirmed][:3]
        signed = [(", ".join(affirmed), 1.0), *((x, -1.0) for x in denied)]
        total = torch.zeros(len(self._index.paths))
        if signed := [(words, sign) for words, sign in signed if words]:
            vectors = self._index.encoder.sentences([words for words, _ in signed])
            for cosines, (_, sign) in zip(vectors @ self._index.vectors.T, signed):
                standard = (cosines - cosines.mean()) / cosines.std().clamp(min=1e-6)
                total += standard if sign > 0 else -standard.clamp(min=0)
        return DESCRIPTION_WEIGHT * total

    def _go_on(self) -> None:
        spent = self._search.asked.all()
        self._choice = GUESS if spent else int(self._choose(self._search))
