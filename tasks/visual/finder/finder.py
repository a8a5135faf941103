"""The finder that people play with. It counts what they can answer, and how often they slip."""

from collections.abc import Mapping
from typing import Any

import torch

from gpdial.support.errors import InputError
from gpdial.support.files import read_json_lines
from gpdial.support.formats import FINDER_GAMES
from gpdial.tasks.visual.game_log import log_game
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.runs import trained_runs

from .baselines import greedy
from .finding import Finding
from .game import Chooser
from .people import AnswerCounts
from .replies import ReplyReader
from .search import Search
from .study import learnt_policies, load_policy, load_tables

_KEYS = {"answers": dict, "checked": int, "changed": int}


class Finder:
    """With no `policy` it is the GP, or greedy if the GP is not trained."""

    def __init__(self, index: Index, policy: str | None = None) -> None:
        self.index, self.log = index, index.home / "finder.jsonl"
        runs = trained_runs(index, "finder", needed=policy not in (None, "greedy"))
        learnt = {name: run for run in reversed(runs) for name in learnt_policies(run)}
        self.policy = policy or ("gp" if "gp" in learnt else "greedy")
        run = learnt.get(self.policy) or next(iter(runs), None)
        self._tables, self._reader = load_tables(index, run), ReplyReader(index.questions)
        self._choose: Chooser = greedy
        if run and self.policy != "greedy":
            self._choose = load_policy(index, run, self._tables, self.policy)
        self.counts = AnswerCounts(len(index.questions))
        if self.log.exists() and self.log.stat().st_size:
            self._count_earlier_games()
        self._search = self._new_search()

    def _count_earlier_games(self) -> None:
        for number, game in read_json_lines(self.log, any_size=True):
            if not isinstance(game, dict) or any(
                not isinstance(game.get(k), x) for k, x in _KEYS.items()
            ):
                raise InputError(f"{self.log}, line {number} is not a game.")
            FINDER_GAMES.check(game.get("version"), self.log)
            self._count(game)

    def begin(self) -> Finding:
        return Finding(self.index, self._search, self._choose, self._reader)

    def _new_search(self) -> Search:
        """All games share its tables, until the counts change."""
        people = self.counts.people()
        if self.policy != "gp":  # only it has learnt when an answer is worth checking
            people = people._replace(slips=0.0)
        return Search(self._tables, people=people)

    def record(self, finding: Finding) -> None:
        """A game in which the photo was found. What was typed is not kept."""
        questions = self.index.questions
        answers = {
            questions[number].text: [questions[number].options[x] for x in sorted(options)]
            for number, options in finding.answers.items()
        }
        changed = list(finding.checks.values()).count(False)
        game = {"answers": answers, "checked": len(finding.checks), "changed": changed}
        log_game(self.log, FINDER_GAMES, policy=self.policy, **game)
        self._count(game)
        self._search = self._new_search()

    def _count(self, game: Mapping[str, Any]) -> None:
        texts, answers = [question.text for question in self.index.questions], game["answers"]
        asked = [number for number, text in enumerate(texts) if text in answers]
        answered = torch.tensor([bool(answers[texts[number]]) for number in asked])
        self.counts.add(torch.tensor(asked).long(), answered, game["checked"], game["changed"])
