"""The two hierarchical encoder-decoders: an LSTM over words, and another over rounds."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from gpdial.tasks.neural.vocabulary import END, PAD, UNKNOWN, SentenceEncoder, trimmed

from .corpus import WIDTH, Talk

HIDDEN = 128
Memory = tuple[Tensor, Tensor] | None


class Decoder(nn.Module):
    """Says a sentence word by word, from a dialogue's state."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 32)
        self.lstm = nn.LSTM(32, HIDDEN, batch_first=True)
        self.start = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.LayerNorm(HIDDEN))
        self.words = nn.Linear(HIDDEN, words)

    def _logits(self, outputs: Tensor, starts: Tensor) -> Tensor:
        """Every word sees the state directly. Through the LSTM alone, it is learnt too slowly."""
        logits: Tensor = self.words(outputs * (1 + starts))
        return logits

    def surprise(self, states: Tensor, sentences: Tensor) -> Tensor:
        """Minus the log-chance of each sentence: (B, R, H) and (B, R, W) to (B, R)."""
        rows, start = trimmed(sentences).flatten(0, 1), self.start(states.flatten(0, 1))
        outputs, _ = self.lstm(self.embedding(pad(rows[:, :-1], (1, 0))), (start[None],) * 2)
        spoken = rows != PAD
        logits = self._logits(outputs[spoken], start[spoken.nonzero()[:, 0]])
        losses = cross_entropy(logits, rows[spoken], reduction="none")
        return torch.zeros(rows.shape).masked_scatter(spoken, losses).sum(1).view(states.shape[:2])

    def say(self, states: Tensor, sample: bool) -> Tensor:
        said = torch.full((len(states), WIDTH), PAD)
        start = self.start(states)
        word, memory = said[:, 0], (start[None],) * 2
        ended = torch.zeros(len(states), dtype=torch.bool)
        for place in range(WIDTH):
            output, memory = self.lstm(self.embedding(word)[:, None], memory)
            logits = self._logits(output[:, 0], start)
            logits[:, [PAD, UNKNOWN]] = -torch.inf
            word = torch.multinomial(logits.softmax(1), 1)[:, 0] if sample else logits.argmax(1)
            said[:, place] = (word if place < WIDTH - 1 else word * 0 + END).masked_fill(ended, PAD)
            ended |= word == END
            if ended.all():
                break
        return said


class _Bot(nn.Module):
    def __init__(self, words: int, inputs: int) -> None:
        super().__init__()
        self.reader = SentenceEncoder(words, HIDDEN)
        self.fact = nn.Sequential(nn.Linear(2 * HIDDEN, HIDDEN), nn.LayerNorm(HIDDEN), nn.ReLU())
        self.rounds = nn.LSTM(inputs, HIDDEN, batch_first=True)
        self.decoder = Decoder(words)

    def read(self, questions: Tensor, answers: Tensor) -> Tensor:
        """A question and its answer make a fact. A caption is both."""
        facts: Tensor = self.fact(self.reader(torch.stack([questions, answers], -2)).flatten(-2))
        return facts

    def facts(self, talk: Talk) -> Tensor:
        """(B, 1 + R, H), the caption first."""
        caption = talk.captions[:, None]
        return self.read(*(torch.cat([caption, x], 1) for x in (talk.questions, talk.answers)))


class QBot(_Bot):
    """Asks, and after each round guesses the image's vector."""

    def __init__(self, words: int, features: int) -> None:
        super().__init__(words, HIDDEN)
        self.regression = nn.Linear(HIDDEN, features)

    def states(self, talk: Talk) -> Tensor:
        """(B, 1 + R, H): before the first round, and after each."""
        states: Tensor = self.rounds(self.facts(talk))[0]
        return states

    def guesses(self, states: Tensor) -> Tensor:
        """Scaled to unit vectors. Or the states would shrink until the penalty is blind."""
        guesses: Tensor = self.regression(states) * self.regression.out_features**-0.5
        return guesses

    def distances(self, states: Tensor, images: Tensor) -> Tensor:
        return (self.guesses(states) - images[:, None]).square().sum(2)


class ABot(_Bot):
    """Sees the image, and answers."""

    def __init__(self, words: int, features: int) -> None:
        super().__init__(words, 2 * HIDDEN)
        self.eye = nn.Linear(features, 2 * HIDDEN)
        self.gate = nn.Linear(HIDDEN, 2 * HIDDEN)
        self.seen = nn.Linear(2 * HIDDEN, HIDDEN)

    def step(
        self, images: Tensor, questions: Tensor, facts: Tensor, memory: Memory = None
    ) -> tuple[Tensor, Memory]:
        """States for `questions` (B, R, W), each after the fact before it."""
        asked = self.reader(questions)
        looked = self.eye(images * images.shape[1] ** 0.5)[:, None] * self.gate(asked)
        seen = self.seen(looked) + asked
        states, memory = self.rounds(torch.cat([seen, facts], 2), memory)
        return states + seen, memory

    def surprise(self, talk: Talk) -> Tensor:
        states, _ = self.step(talk.images, talk.questions, self.facts(talk)[:, :-1])
        return self.decoder.surprise(states, talk.answers)


class Pair(nn.Module):
    def __init__(self, words: int, features: int) -> None:
        super().__init__()
        self.asker, self.answerer = QBot(words, features), ABot(words, features)

    @torch.no_grad()
    def converse(self, talk: Talk, start: int = 0, sample: bool = False) -> Talk:
        """The bots' own words in place of those of `talk`, from round `start` on."""
        questions, answers = talk.questions.clone(), talk.answers.clone()
        asker, answerer = self.asker, self.answerer
        fact = talk.captions[:, None], talk.captions[:, None]
        asker_memory = answerer_memory = None
        for now in range(questions.shape[1]):
            state, asker_memory = asker.rounds(asker.read(*fact), asker_memory)
            if now >= start:
                questions[:, now] = asker.decoder.say(state[:, 0], sample)
            state, answerer_memory = answerer.step(
                talk.images, questions[:, now, None], answerer.read(*fact), answerer_memory
            )
            if now >= start:
                answers[:, now] = answerer.decoder.say(state[:, 0], sample)
            fact = questions[:, now, None], answers[:, now, None]
        present = talk.present.clone()
        present[:, start:] = 1
        return Talk(talk.images, talk.captions, questions, answers, present)
