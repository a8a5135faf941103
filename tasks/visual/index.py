"""A folder of photos with their vectors and questions, which both systems share."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.support.files import read_text, write_text
from gpdial.tasks.neural.fitting import Progress, no_progress

from .cache import Cache
from .encoding import encode_photos
from .home import home_of
from .photos import digest_files, list_photos, open_photo
from .pretrained import Encoder, VQAModel
from .products import table_questions
from .questions import NO_ANSWER, SHIPPED, Question, read_bank
from .revisions import ENCODER, VQA_MODEL, revision_of

BATCH = 8  # of sentences for SigLIP, and of photos for BLIP
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    folder: Path
    out: Path = Path("_visual")
    table: Path | None = None
    encoder: str = ENCODER
    vqa_model: str = VQA_MODEL


class Index:
    """Opening one encodes whatever the cache lacks. Photos are in the order of their digests."""

    def __init__(self, sources: Sources, progress: Progress = no_progress) -> None:
        self.sources, self.progress = sources, progress
        paths = list_photos(sources.folder)
        self._cache = Cache(sources.out / "cache.sqlite")
        self.encoder = Encoder(sources.encoder, self._revision(sources.encoder))
        digests, self.skipped = digest_files(paths, self._cache)
        vectors = self._encode(digests)
        self._digest_of = {path: known for path, known in digests.items() if known in vectors}
        first = {known: path for path, known in reversed(self._digest_of.items())}
        if len(first) < 2:
            raise InputError(f"{sources.folder} has fewer than two different readable photos.")
        if copies := len(self._digest_of) - len(first):
            log.info("%d files are copies of other photos, and count once.", copies)
        self.digests = sorted(first)
        self.paths = [first[known] for known in self.digests]
        self.vectors = _stacked([vectors[known] for known in self.digests])
        self.home = home_of(sources.folder, sources.out, self.digests)

    def _revision(self, model: str) -> str:
        return revision_of(model, lambda files: digest_files(files, self._cache)[0].values())

    @cached_property
    def vqa_model(self) -> VQAModel:
        return VQAModel(self.sources.vqa_model, self._revision(self.sources.vqa_model))

    def _encode(self, digests: Mapping[Path, str]) -> dict[str, bytes]:
        """The vectors, by digest. Files that are not photos are added to `skipped`."""
        kind, problems = self.encoder.key, dict[str, str]()
        stored = self._cache.get(kind, digests.values())
        new = {known: path for path, known in digests.items() if known not in stored}
        with self.progress("Indexing", len(new)) as advance:
            for batch in encode_photos(self.encoder, list(new.values())) if new else ():
                problems |= {digests[path]: x for path, x in batch.items() if isinstance(x, str)}
                vectors = {digests[path]: x for path, x in batch.items() if isinstance(x, Tensor)}
                stored |= self._keep(kind, vectors)
                for _ in batch:
                    advance()
        self.skipped |= {path: problems[x] for path, x in digests.items() if x in problems}
        for path, reason in self.skipped.items():
            log.warning("Skipped %s: %s", path, reason)
        return stored

    def _keep(self, kind: str, vectors: Mapping[str, Tensor]) -> dict[str, bytes]:
        entries = {key: vector.numpy().astype("<f4").tobytes() for key, vector in vectors.items()}
        self._cache.put(kind, entries)
        return entries

    def sentence_vectors(self, texts: Sequence[str]) -> Tensor:
        stored = self._cache.get(kind := f"{self.encoder.key} text", texts)
        new = [text for text in dict.fromkeys(texts) if text not in stored]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            stored |= self._keep(kind, dict(zip(batch, self.encoder.sentences(batch))))
        return _stacked([stored[text] for text in texts]) if texts else self.vectors[:0]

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
            for batch in photos.split(BATCH):
                for known, said in self._vqa_words(batch.tolist()):
                    rows.append([
                        x.exact.get(known, NO_ANSWER) if x.exact else x.option_in(said[x.text])
                        for x in self.questions
                    ])  # fmt: skip
                    advance()
        return torch.tensor(rows)

    def _vqa_words(self, photos: Sequence[int]) -> list[tuple[str, dict[str, str]]]:
        """Each photo's digest, and BLIP's answers by their questions."""
        kind, digests = self.vqa_model.key, [self.digests[photo] for photo in photos]
        stored = self._cache.get(kind, digests)
        said = {photo: json.loads(stored.get(x, "{}")) for photo, x in zip(photos, digests)}
        texts = [x.text for x in self.questions if not x.exact]
        if lacking := [x for x in photos if not said[x].keys() >= set(texts)]:
            new = [text for text in texts if any(text not in said[x] for x in lacking)]
            images = [open_photo(self.paths[x]) for x in lacking]
            for photo, answers in zip(lacking, self.vqa_model.answers(images, new)):
                said[photo].update(zip(new, answers))
            self._cache.put(kind, {self.digests[x]: json.dumps(said[x]).encode() for x in lacking})
        return [(known, said[photo]) for photo, known in zip(photos, digests)]


def _stacked(vectors: Sequence[bytes]) -> Tensor:
    return torch.from_numpy(np.frombuffer(bytearray().join(vectors), "<f4")).view(len(vectors), -1)
