"""What the bots first learn from: dialogues made from the index, or people's own."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.neural.vocabulary import Vocabulary
from gpdial.tasks.visual.embedding import Embedding
from gpdial.tasks.visual.index import Index

from .visdial import ROUNDS, Dialogue, image_id

CAPTION = "a photo"  # it says nothing, so the dialogue must do all the work
WIDTH = 14  # words in a sentence, with its end


class Talk(NamedTuple):
    """Dialogues as numbers. Rounds that a dialogue lacks are empty sentences of no weight."""

    images: Tensor  # (B, D)
    captions: Tensor  # (B, W)
    questions: Tensor  # (B, R, W)
    answers: Tensor  # (B, R, W)
    present: Tensor  # (B, R)

    def batch(self, size: int) -> "Talk":
        chosen = torch.randint(len(self.images), (size,))
        return Talk(*(column[chosen] for column in self))


def sentences_of(dialogues: Sequence[Dialogue]) -> list[str]:
    return [text for x in dialogues for pair in (*x.rounds, [x.caption]) for text in pair]


def encode(dialogues: Sequence[Dialogue], images: Tensor, vocabulary: Vocabulary) -> Talk:
    rounds = [[*x.rounds, *[("", "")] * (ROUNDS - len(x.rounds))] for x in dialogues]
    questions, answers = (
        vocabulary.encode((pair[side] for x in rounds for pair in x), WIDTH).view(-1, ROUNDS, WIDTH)
        for side in (0, 1)
    )
    present = torch.arange(ROUNDS) < torch.tensor([[len(x.rounds)] for x in dialogues])
    captions = vocabulary.encode((x.caption for x in dialogues), WIDTH)
    return Talk(images, captions, questions, answers, present.float())


def image_ids(index: Index) -> list[int]:
    """VisDial's own, where a file has one, and otherwise a number from the content."""
    return [image_id(x.name) or int(known[:12], 16) for x, known in zip(index.paths, index.digests)]


def made_dialogues(index: Index, photos: Tensor, each: int) -> list[Dialogue]:
    """SigLIP answers the bank's questions. Those that tell more tend to be asked sooner."""
    tables, ids = Embedding(index).tables(), image_ids(index)
    chances = tables.chances[photos]
    told = torch.special.entr(chances.mean(0)) @ tables.owner - tables.entropy[photos].mean(0)
    best = torch.stack([chances[:, own].argmax(1) for own in tables.owner.T.bool()], 1).tolist()
    wordings = [(x.text.rstrip("?").lower(), x.options) for x in index.questions]
    weights = told.clamp(min=1e-4).expand(each, -1)
    rng = torch.Generator().manual_seed(0)
    return [
        Dialogue(ids[photo], CAPTION, [(wordings[q][0], wordings[q][1][said[q]]) for q in order])
        for photo, said in zip(photos.tolist(), best)
        for order in torch.multinomial(weights, min(ROUNDS, len(told)), generator=rng).tolist()
    ]
