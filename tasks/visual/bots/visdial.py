"""Dialogues about pictures, and VisDial's JSON (Das et al., CVPR 2017)."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gpdial.support.errors import InputError
from gpdial.support.files import read_json, write_text

ROUNDS = 10


class Dialogue(NamedTuple):
    image: int
    caption: str
    rounds: Sequence[tuple[str, str]]  # a question without its mark, and the answer


def image_id(name: str) -> int | None:
    """The twelve digits that end the name of a VisDial image."""
    found = re.search(r"(\d{12})\.\w+$", name)
    return int(found[1]) if found else None


def read_dialogues(path: Path) -> list[Dialogue]:
    """The official format, or the flat one of ChatIR. Rounds with no answer are left out."""
    content = read_json(path)
    try:
        dialogues = list(
            _flat(content) if isinstance(content, list) else _official(content["data"])
        )
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not VisDial JSON ({type(error).__name__}: {error}).") from None
    if not any(dialogue.rounds for dialogue in dialogues):
        raise InputError(f"{path} holds no answered question.")
    return [dialogue for dialogue in dialogues if dialogue.rounds]


def _official(data: Any) -> Iterable[Dialogue]:
    for entry in data["dialogs"]:
        rounds = [
            (data["questions"][x["question"]].strip(), data["answers"][x["answer"]].strip())
            for x in entry["dialog"]
            if "answer" in x
        ]
        yield Dialogue(int(entry["image_id"]), entry["caption"].strip(), rounds[:ROUNDS])


def _flat(entries: Any) -> Iterable[Dialogue]:
    for entry in entries:
        caption, *lines = entry["dialog"]
        rounds = [(q.strip(), a.strip()) for q, _, a in (line.partition("?") for line in lines)]
        yield Dialogue(image_id(entry["img"]) or 0, caption.strip(), rounds[:ROUNDS])


def write_dialogues(path: Path, dialogues: Iterable[Dialogue], split: str) -> None:
    questions: dict[str, int] = {}
    answers: dict[str, int] = {}
    dialogs = [
        {
            "image_id": dialogue.image,
            "caption": dialogue.caption,
            "dialog": [
                {
                    "question": questions.setdefault(question, len(questions)),
                    "answer": answers.setdefault(answer, len(answers)),
                }
                for question, answer in dialogue.rounds
            ],
        }
        for dialogue in dialogues
    ]
    data = {"questions": list(questions), "answers": list(answers), "dialogs": dialogs}
    write_text(path, json.dumps({"version": "1.0", "split": split, "data": data}))
