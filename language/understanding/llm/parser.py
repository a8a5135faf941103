"""Asking the model, and what to do when it fails or disagrees with the built-in parser."""

import json
import logging
import os
import time
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from gpdial.dialogue.acts import UNHEARD, Act, NBest
from gpdial.language.understanding.base import Parser, typed_act
from gpdial.language.understanding.rules import RuleParser
from gpdial.language.understanding.situation import Situation
from gpdial.ontology.domain import Domain
from gpdial.support.errors import InputError
from gpdial.support.settings import Settings, real

from .form import Form, Nonsense

KEY = "GPDIAL_LLM_KEY"
MOST_BYTES, MOST_TOKENS = 2**20, 300
# Where the two parsers differ, the model leads by so little that the bot confirms. It does not
# lead where the built-in one is sure, and has used every word.
DISPUTED, OVERRULED, SURE = 0.55, 0.05, 0.9
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LanguageModelSettings(Settings):
    url: str = ""  # such as http://127.0.0.1:8080/v1
    model: str = ""
    timeout: Annotated[float, real(0.01, 600)] = 10.0  # seconds for one turn

    def conflict(self) -> str | None:
        if self.url and urlsplit(self.url).scheme not in ("http", "https"):
            return "`url` must start with http:// or https://."
        return None


class LanguageModelParser(Parser):
    slow = True

    def __init__(self, domain: Domain, llm: LanguageModelSettings | None = None) -> None:
        super().__init__(domain)
        if not llm or not llm.url:
            raise InputError(
                "The parser llm needs its server's address, such as "
                "--set semi.llmurl=http://127.0.0.1:8080/v1"
            )
        self._settings, self._form, self._fallback = llm, Form(domain), RuleParser(domain)
        # The same for every turn, so that a server can keep what it has worked out from it.
        self._opening = [{"role": "system", "content": self._form.instructions()}]
        for text, filled in self._form.examples():
            self._opening.append({"role": "user", "content": f"User: {text}"})
            self._opening.append({"role": "assistant", "content": json.dumps(filled)})

    def parse(self, text: str, question: Act) -> NBest:
        from http.client import HTTPException  # slow to import, and seldom needed

        own = self._fallback.parse(text, question)
        if typed_act(text) or not text.strip():
            return own
        total, situation = sum(p for _, p in own), Situation.after(question, self._fallback.today())
        try:
            act = self._form.act(json.loads(self._ask(text, question, situation)), text, situation)
        except (OSError, HTTPException, *_MALFORMED) as error:
            cause = error if isinstance(error, Nonsense | OSError) else "it is not the form"
            log.warning("The built-in parser stood in for the language model: %s.", cause)
            return [(x, p / total) for x, p in own]
        # The built-in parser's confidence is calibrated, and the model has none.
        sure = own[0][1] >= SURE and UNHEARD not in dict(own[0][0].items)
        share = 1 - OVERRULED if sure else 1 - DISPUTED
        others = [(x, share * p / total) for x, p in own if not _says_the_same(x, act)]
        nbest = [(act, 1 - sum(p for _, p in others)), *others]
        return sorted(nbest, key=lambda scored: -scored[1])

    def _ask(self, text: str, question: Act, situation: Situation) -> str:
        from urllib.request import Request, urlopen  # slow to import, and seldom needed

        settings, schema = self._settings, self._form.schema(situation.offered)
        shown = "rows" if question.named() else question  # cells are no business of the model's
        turn = f"Date: {situation.today:%A %Y-%m-%d}\nSystem: {shown}\nUser: {text}"
        body = {
            "model": settings.model,
            "messages": [*self._opening, {"role": "user", "content": turn}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "turn", "strict": True, "schema": schema},
            },
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
        }
        url = f"{settings.url.rstrip('/')}/chat/completions"
        request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if key := os.environ.get(KEY):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        deadline, answer = time.monotonic() + settings.timeout, b""
        with urlopen(request, timeout=settings.timeout) as response:
            while len(answer) < MOST_BYTES and (more := response.read1(MOST_BYTES)):
                answer += more
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
        message: dict[str, Any] = json.loads(answer)["choices"][0]["message"]
        if message.get("refusal"):
            raise Nonsense("it refused")
        return str(message["content"])


def _says_the_same(one: Act, other: Act) -> bool:
    """Whatever each left unheard."""
    one, other = (
        x._replace(items=tuple(i for i in x.items if i[0] != UNHEARD)) for x in (one, other)
    )
    return one.same_as(other)
