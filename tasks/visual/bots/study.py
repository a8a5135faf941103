"""Training the bots, loading them, and scoring them on held-out photos."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import nn

from gpdial.support.errors import InputError
from gpdial.tasks.neural.fitting import trainer
from gpdial.tasks.neural.run_folder import RunFolder
from gpdial.tasks.neural.vocabulary import Vocabulary
from gpdial.tasks.neural.words import words_of
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.runs import begin_run

from .corpus import Talk, encode, image_ids, made_dialogues, sentences_of
from .losses import Penalties, answerer_loss, asker_loss, reinforced_loss
from .metrics import diversity, percentile_rank
from .networks import ABot, Pair, QBot
from .visdial import Dialogue, read_dialogues, write_dialogues

BATCH, RATE = 32, 4e-3
EACH = 8  # made dialogues about each photo
KINDS = ("supervised", "smooth", "diverse", "reinforced")
log = logging.getLogger(__name__)


def train_bots(
    index: Index, seed: int, steps: int, penalties: Penalties, source: Path | None
) -> None:
    """From the dialogues in `source`, or else from made ones, which take the same path."""
    photos, held = index.split()
    if source:
        training, testing = _split_by_photo(source, index)
    else:
        training, testing = made_dialogues(index, photos, EACH), made_dialogues(index, held, 1)
    sentences = sentences_of(training)
    vocabulary = Vocabulary.of(sentences, least=5 if source else 1)
    run_folder = begin_run(
        index,
        "bots",
        seed,
        photos,
        steps=steps,
        penalties=penalties,
        corpus=hashlib.sha256(" ".join(sentences).encode()).hexdigest()[:16],
        words=vocabulary.words,
        centre=index.vectors[photos].mean(0).tolist(),
    )
    write_dialogues(run_folder.folder / "train.json", training, "train")
    write_dialogues(run_folder.folder / "test.json", testing, "test")
    bots = Bots(index, run_folder)
    talk = bots.talk(training)
    pair = pretrain(run_folder, talk, len(vocabulary), steps, penalties)["diverse"]
    kept = Penalties(repeat=penalties.repeat)
    reinforce = trainer(lambda x, done: reinforced_loss(x, talk.batch(BATCH), done, kept), 5e-4)
    run_folder.stage("reinforced", partial(deepcopy, pair), reinforce, max(1, steps // 2))


def _split_by_photo(source: Path, index: Index) -> tuple[list[Dialogue], list[Dialogue]]:
    given, ids = read_dialogues(source), image_ids(index)
    parts = ({ids[photo] for photo in photos.tolist()} for photos in index.split())
    training, testing = ([x for x in given if x.image in part] for part in parts)
    if not training or len(testing) < 2:
        raise InputError(
            f"{source} must be about photos in {index.sources.folder}, both training and "
            "held-out ones. A photo's file name ends in its image_id, in twelve digits."
        )
    if missing := len(given) - len(training) - len(testing):
        log.warning("%d dialogues of %s are left out, as their photos are absent.", missing, source)
    return training, testing


def pretrain(
    run_folder: RunFolder, talk: Talk, words: int, steps: int, penalties: Penalties
) -> dict[str, Pair]:
    """Pairs with one A-BOT, and a Q-BOT that was trained with no penalty or with one of them."""
    sizes = words, talk.images.shape[1]
    train = trainer(lambda bot, _: answerer_loss(bot, talk.batch(BATCH)), RATE)
    answerer = run_folder.stage("answerer", partial(ABot, *sizes), train, steps)
    variants = Penalties(), Penalties(smooth=penalties.smooth), Penalties(repeat=penalties.repeat)
    pairs = {name: Pair(*sizes) for name in KINDS[:3]}
    for (name, pair), variant in zip(pairs.items(), variants):
        loss = partial(asker_loss, penalties=variant)
        train = trainer(lambda bot, _, loss=loss: loss(bot, talk.batch(BATCH)), RATE)
        pair.asker = run_folder.stage(name, partial(QBot, *sizes), train, steps)
        pair.answerer = answerer
    return pairs


class Bots:
    """One run's bots. They see SigLIP's vectors less the training photos' mean, at unit length."""

    def __init__(self, index: Index, run_folder: RunFolder) -> None:
        self._run_folder, self.vocabulary = run_folder, Vocabulary(run_folder.settings["words"])
        centred = index.vectors - torch.tensor(run_folder.settings["centre"])
        self.images = nn.functional.normalize(centred, dim=1)
        self.ids = image_ids(index)
        self._photo_of = {image: photo for photo, image in enumerate(self.ids)}

    def talk(self, dialogues: Sequence[Dialogue]) -> Talk:
        images = self.images[[self._photo_of[x.image] for x in dialogues]]
        return encode(dialogues, images, self.vocabulary)

    def pair(self, kind: str) -> Pair:
        pair = Pair(len(self.vocabulary), self.images.shape[1]).eval()
        if kind == "reinforced":
            return self._run_folder.load(kind, pair)
        self._run_folder.load(kind, pair.asker)
        self._run_folder.load("answerer", pair.answerer)
        return pair

    @torch.no_grad()
    def score(self) -> Iterator[tuple[str, dict[str, float]]]:
        """Each pair talks about every held-out photo. What they said is written as VisDial JSON."""
        folder = self._run_folder.folder
        tests = {x.image: x for x in read_dialogues(folder / "test.json")}
        testing = [x for image, x in tests.items() if image in self._photo_of]
        if len(testing) < 2:
            raise InputError(f"The held-out photos of {folder} are gone. Train again.")
        known = asked_in(read_dialogues(folder / "train.json"))
        for kind in KINDS:
            pair = self.pair(kind)
            talk = pair.converse(self.talk(testing))
            said = spoken(talk, testing, self.vocabulary)
            write_dialogues(folder / f"{kind}.json", said, "test")
            guesses = pair.asker.guesses(pair.asker.states(talk)).unbind(1)
            ranks = {f"round {k}": percentile_rank(x, talk.images) for k, x in enumerate(guesses)}
            yield kind, ranks | diversity([[q for q, _ in x.rounds] for x in said], known)


def asked_in(dialogues: Sequence[Dialogue]) -> set[str]:
    return {" ".join(words_of(question)) for x in dialogues for question, _ in x.rounds}


def spoken(talk: Talk, about: Sequence[Dialogue], vocabulary: Vocabulary) -> list[Dialogue]:
    return [
        dialogue._replace(rounds=[(vocabulary.decode(q), vocabulary.decode(a)) for q, a in zip(*x)])
        for dialogue, x in zip(about, zip(talk.questions, talk.answers))
    ]
