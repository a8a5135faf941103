"""A folder of photos with their vectors and questions, which both systems share."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.support.files import read_text, write_text
from gpdial.tasks.neural.fitting import Progress, unseen

from .cache import Cache
from .photos import UNREADABLE, digest, list_photos, open_photo
from .pretrained import Encoder, VQAModel
from .products import table_questions
from .questions import NO_ANSWER, SHIPPED, Question, read_bank

BATCH = 8
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    folder: Path
    out: Path = Path("_visual")
    table: Path | None = None
    encoder: str = "google/siglip-base-patch16-224"
    vqa_model: str = "Salesforce/blip-vqa-base"


class Index:
    """Opening one encodes whatever the cache lacks. Photos are in the order of their digests."""

    def __init__(self, sources: Sources, progress: Progress = unseen) -> None:
        self.sources, self.progress = sources, progress
        paths = list_photos(sources.folder)
        self.home = sources.out / sources.folder.resolve().name
        self.encoder, self.vqa_model = Encoder(sources.encoder), VQAModel(sources.vqa_model)
        self._cache = Cache(sources.out / "cache.sqlite")
        self.skipped: dict[Path, str] = {}
        self._digest_of = self._encode(paths)
        first = {known: path for path, known in reversed(self._digest_of.items())}
        if len(first) < 2:
            raise InputError(f"{sources.folder} has fewer than two different readable photos.")
        if copies := len(self._digest_of) - len(first):
            log.info("%d files are copies of other photos, and count once.", copies)
        self.digests = sorted(first)
        self.paths = [first[known] for known in self.digests]
        self.vectors = self._vectors(self.encoder.name, self.digests)

    def _encode(self, paths: Sequence[Path]) -> dict[Path, str]:
        digests, waiting = {}, {}
        with self.progress("Indexing", len(paths)) as advance:
            for path in paths:
                try:
                    known = digest(path, self._cache)
                    if not self._cache.get(self.encoder.name, known):
                        waiting[known] = open_photo(path)
                    digests[path] = known
                except UNREADABLE as error:
                    self.skipped[path] = str(error)
                    log.warning("Skipped %s: %s", path, error)
                if waiting and (len(waiting) == BATCH or path == paths[-1]):
                    vectors = self.encoder.photos(list(waiting.values()))
                    self._keep(self.encoder.name, list(waiting), vectors)
                    waiting.clear()
                advance()
        return digests

    def _keep(self, kind: str, keys: Sequence[str], vectors: Tensor) -> None:
        self._cache.put(kind, {k: x.astype("<f4").tobytes() for k, x in zip(keys, vectors.numpy())})

    def _vectors(self, kind: str, keys: Sequence[str]) -> Tensor:
        stored = b"".join(self._cache.get(kind, key) or b"" for key in keys)
        return torch.tensor(np.frombuffer(stored, "<f4")).view(len(keys), -1)

    def sentence_vectors(self, texts: Sequence[str]) -> Tensor:
        kind = f"{self.encoder.name} text"
        new = [text for text in dict.fromkeys(texts) if not self._cache.get(kind, text)]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            self._keep(kind, batch, self.encoder.sentences(batch))
        return self._vectors(kind, texts) if texts else self.vectors[:0]

    @property
    def bank_file(self) -> Path:
        return self.home / "questions.toml"

    @cached_property
    def questions(self) -> list[Question]:
        """The bank is at first a copy of the shipped one that best describes the photos."""
        if not self.bank_file.exists():
            abouts = self.sentence_vectors([read_bank(path).about for path in SHIPPED])
            best = SHIPPED[int((self.vectors @ abouts.T).mean(0).argmax())]
            write_text(self.bank_file, read_text(best))
        questions = list(read_bank(self.bank_file).questions)
        if self.sources.table:
            named = {self.name_of(path): known for path, known in self._digest_of.items()}
            questions += table_questions(self.sources.table, named)
        if not questions:
            raise InputError(f"{self.bank_file} has no [[question]].")
        return questions

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.sources.folder).as_posix()

    @cached_property
    def fingerprint(self) -> str:
        """Of what a trained model depends on. Photos may come and go."""
        asked = [(x.text, x.spellings, x.prompts) for x in self.questions]
        return hashlib.sha256(json.dumps([self.encoder.name, asked]).encode()).hexdigest()[:16]

    def split(self) -> tuple[Tensor, Tensor]:
        """Photos to train on, and held-out ones: those under `test/`, or else a quarter."""
        held = torch.tensor([self.name_of(path).startswith("test/") for path in self.paths])
        if held.all() or not held.any():  # by content, so that new photos move no old one
            held = torch.tensor([int(known[-1], 16) < 4 for known in self.digests])
        if min(held.sum().item(), (~held).sum().item()) < 4:
            raise InputError(f"{self.sources.folder} has too few photos to train and test on.")
        return (~held).nonzero()[:, 0], held.nonzero()[:, 0]

    def vqa_answers(self, photos: Tensor) -> Tensor:
        """(photos, questions): the option that BLIP's own words name, or that the table gives."""
        rows = []
        with self.progress("Asking BLIP", len(photos)) as advance:
            for photo in photos.tolist():
                said, known = self._vqa_words(photo), self.digests[photo]
                rows.append([
                    x.exact.get(known, NO_ANSWER) if x.exact else x.option_in(said[x.text])
                    for x in self.questions
                ])  # fmt: skip
                advance()
        return torch.tensor(rows)

    def _vqa_words(self, photo: int) -> dict[str, str]:
        known = self.digests[photo]
        said: dict[str, str] = json.loads(self._cache.get(self.vqa_model.name, known) or "{}")
        if new := [x.text for x in self.questions if not x.exact and x.text not in said]:
            said.update(zip(new, self.vqa_model.answers(open_photo(self.paths[photo]), new)))
            self._cache.put(self.vqa_model.name, {known: json.dumps(said).encode()})
        return said
