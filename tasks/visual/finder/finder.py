"""The finder that people play with. It counts which questions they can answer."""

from collections.abc import Mapping

import torch

from gpdial.support.errors import InputError
from gpdial.support.files import read_json_lines
from gpdial.support.formats import FINDER_GAMES
from gpdial.tasks.visual.game_log import log_game
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.runs import trained_runs

from .baselines import greedy
from .finding import Finding
from .people import AnswerCounts
from .replies import ReplyReader
from .study import Player, learnt_policies, load_policy, load_tables


class Finder:
    """With no `policy` it is the GP, or greedy if the GP is not trained."""

    def __init__(self, index: Index, policy: str | None = None) -> None:
        self.index, self.log = index, index.home / "finder.jsonl"
        runs = trained_runs(index, "finder", needed=policy not in (None, "greedy"))
        learnt = {name: run for run in reversed(runs) for name in learnt_policies(run)}
        self.policy = policy or ("gp" if "gp" in learnt else "greedy")
        run = learnt.get(self.policy) or next(iter(runs), None)
        self._tables, self._reader = load_tables(index, run), ReplyReader(index.questions)
        self._player: Player = greedy
        if run and self.policy != "greedy":
            self._player = load_policy(index, run, self._tables, self.policy)
        self.counts = AnswerCounts(len(index.questions))
        if self.log.exists() and self.log.stat().st_size:
            self._count_earlier_games()

    def _count_earlier_games(self) -> None:
        for number, game in read_json_lines(self.log, any_size=True):
            if not isinstance(game, dict) or not isinstance(game.get("answers"), dict):
                raise InputError(f"{self.log}, line {number} is not a game.")
            FINDER_GAMES.check(game.get("version"), self.log)
            self._count(game["answers"])

    def begin(self) -> Finding:
        rates = self.counts.rates()
        return Finding(self.index, self._tables, lambda x: self._player(x, rates), self._reader)

    def record(self, finding: Finding) -> None:
        """A game in which the photo was found. What was typed is not kept."""
        questions = self.index.questions
        answers = {
            questions[number].text: [questions[number].options[x] for x in sorted(options)]
            for number, options in finding.answers.items()
        }
        log_game(self.log, FINDER_GAMES, policy=self.policy, answers=answers)
        self._count(answers)

    def _count(self, answers: Mapping[str, list[str]]) -> None:
        texts = [question.text for question in self.index.questions]
        asked = [number for number, text in enumerate(texts) if text in answers]
        answered = torch.tensor([bool(answers[texts[number]]) for number in asked])
        self.counts.add(torch.tensor(asked, dtype=torch.long), answered)
