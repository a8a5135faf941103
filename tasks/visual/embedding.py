"""The visual-dialogue embedding: photos and dialogues in one space, with an axis for each answer.

A dialogue is the sum of its answers, and a photo is the weighted log-chance of each answer. Their
product, the likeness, is then a tempered log-likelihood, and its softmax is a belief.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from gpdial.support.workers import Advance
from gpdial.tasks.neural.fitting import fit

from .index import Index
from .pools import similar_pools
from .questions import NO_ANSWER

SHARPNESS = 80.0  # turns SigLIP's cosines into logits
EXACT_TRUST = 0.97  # people misremember even what a table knows
NOISE = 0.1  # of the GP on photos, relative to its prior variance


class Tables(NamedTuple):
    """For N photos, Q questions, and the O options of all the questions in a row."""

    chances: Tensor  # (N, O)
    likeness: Tensor  # (N, O)
    entropy: Tensor  # (N, Q)
    owner: Tensor  # (O, Q): 1 where the option is the question's
    weight: Tensor  # (Q,) of an answer's log-chance in the likeness

    def of(self, photos: Tensor) -> "Tables":
        return Tables(self.chances[photos], self.likeness[photos], self.entropy[photos], *self[3:])

    def slipped(self, chances: Tensor, slips: float) -> Tensor:
        """(..., O): the chances of what is said, if that share of answers name another option."""
        others = self.owner @ self.owner.sum(0) - 1
        return chances * (1 - slips - slips / others) + slips / others

    def with_slips(self, slips: float) -> "Tables":
        if not slips:
            return self
        return Tables.of_chances(self.slipped(self.chances, slips), self.owner, self.weight)

    @staticmethod
    def of_chances(chances: Tensor, owner: Tensor, weight: Tensor) -> "Tables":
        likeness = chances.log() * (owner @ weight)
        return Tables(chances, likeness, torch.special.entr(chances) @ owner, owner, weight)

    def axes(self, questions: Tensor, options: Tensor) -> Tensor:
        """Where an option of a question lies. With no answer, the place means nothing."""
        return self.owner.argmax(0)[questions] + options.clamp(min=0)


class Embedding(nn.Module):
    """Untrained, it has only SigLIP's reading of the prompts."""

    correction: Tensor

    def __init__(self, index: Index) -> None:
        super().__init__()
        questions, vectors = index.questions, index.vectors
        sizes = torch.tensor([len(question.spellings) for question in questions])
        self._owner = one_hot(torch.arange(len(sizes)).repeat_interleave(sizes)).float()
        self._vectors = torch.cat([vectors, torch.ones(len(vectors), 1)], 1)
        self._prompted, self._exact = torch.zeros(2, len(vectors), len(self._owner))
        for question, own in zip(questions, self._owner.T.bool()):
            if question.exact:
                known = torch.tensor([question.exact.get(x, NO_ANSWER) for x in index.digests])
                self._exact[:, own] = (known[:, None] == torch.arange(int(own.sum()))).float()
            else:
                cosines = vectors @ index.sentence_vectors(question.prompts).T
                self._prompted[:, own] = SHARPNESS * (cosines - cosines.mean(1, keepdim=True))
        self.register_buffer("correction", torch.zeros(self._vectors.shape[1], len(self._owner)))
        self.mix = nn.Parameter(torch.tensor([[1.0], [0.0]]).repeat(1, len(sizes)))
        self.bias = nn.Parameter(torch.zeros(len(self._owner)))
        # SigLIP tells options apart better than it tells yes from no.
        self.trust = nn.Parameter(torch.where(sizes > 2, 1.5, 0.0))
        self.weight = nn.Parameter(torch.zeros(len(sizes)))

    @torch.no_grad()
    def tables(self) -> Tables:
        return self._tables(slice(None), self._vectors @ self.correction)

    def _tables(self, photos: Tensor | slice, corrections: Tensor) -> Tables:
        owner, exact = self._owner, self._exact[photos]
        prompt_share, correction_share = self.mix @ owner.T
        logits = prompt_share * self._prompted[photos] + 4 * correction_share * corrections
        odds = (logits + self.bias).clamp(-30, 30).exp()
        tabled = (exact @ owner @ owner.T).bool()
        read = torch.where(tabled, exact, odds / (odds @ owner @ owner.T))
        trust = torch.where(tabled, EXACT_TRUST, owner @ self.trust.sigmoid())
        chances = trust * read + (1 - trust) / (owner @ owner.sum(0))
        return Tables.of_chances(chances, owner, self.weight.exp())

    @torch.no_grad()
    def unseen_tables(self, photos: Tensor, answers: Tensor) -> Tables:
        """Of the photos that it learnt from, each as if its own answers had been left out."""
        return self._tables(
            photos, leave_one_out(self._vectors[photos], self._said(answers), NOISE)[1]
        )

    def _said(self, answers: Tensor) -> Tensor:
        axes = self.tables().axes(torch.arange(answers.shape[1]), answers)
        said = torch.zeros(len(answers), len(self._owner))
        return said.scatter_(1, axes, (answers != NO_ANSWER).float())

    def learn(self, photos: Tensor, answers: Tensor, steps: int, advance: Advance) -> None:
        """From someone's `answers` (photos, questions): how to read SigLIP, and what to trust.

        A linear GP predicts their answers from a photo's vector. Everything else is fitted to its
        leave-one-out predictions, so that its confidence is right for new photos.
        """
        said = self._said(answers)
        self.correction, unseen = leave_one_out(self._vectors[photos], said, NOISE)
        pools = similar_pools(self._vectors[photos, :-1])

        def loss(_: float) -> Tensor:
            tables = self._tables(photos, unseen)
            surprise = -(said * tables.chances.log()).sum() / len(photos)
            # The ranking loss: among similar photos, part of a dialogue should pick its own.
            asked = (torch.rand(answers.shape) < 0.3).float() @ self._owner.T
            scores = ((said * asked) @ tables.likeness.T).gather(1, pools)
            return surprise + 5 * cross_entropy(scores, torch.zeros_like(photos))

        fit(self, loss, steps, 0.05, advance)


def leave_one_out(vectors: Tensor, targets: Tensor, noise: float) -> tuple[Tensor, Tensor]:
    """A linear GP's weights, and each row's mean without it (Rasmussen and Williams, eq. 5.12)."""
    vectors, targets = vectors.double(), targets.double()
    precision = torch.linalg.inv(vectors @ vectors.T + noise * torch.eye(len(vectors)))
    alpha = precision @ targets
    return (vectors.T @ alpha).float(), (targets - alpha / precision.diag()[:, None]).float()
