"""The API's requests and responses."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator

from gpdial.conversation.hypotheses import MAX_HYPOTHESES
from gpdial.language.understanding.base import MAX_CHARACTERS

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Confidence = Annotated[float, Field(ge=0, le=1)]


class Start(BaseModel):
    model_config = ConfigDict(extra="forbid")
    user: Text | None = Field(None, description="Adapt to this user, and keep their dialogues.")
    signature: Text | None = Field(
        None, description="HMAC-SHA256 of `user` under the operator's secret, in hexadecimal."
    )


class Turn(BaseModel):
    """One of `text`, `nbest` and `drop`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"text": "somewhere cheap"}, {"nbest": [["hello()", 0.8]]}]
        },
    )
    text: Text | None = None
    nbest: Annotated[list[tuple[Text, Confidence]], Field(max_length=MAX_HYPOTHESES)] | None = None
    drop: Text | None = Field(None, description="One of the last reply's `wishes`, to take back.")
    domain: Text | None = Field(None, description="The domain of `nbest`, if there are several.")

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if [self.text, self.nbest, self.drop].count(None) != 2:
            raise ValueError("send one of text, nbest and drop")
        return self


class Outcome(BaseModel):
    model_config = ConfigDict(extra="forbid")
    success: StrictBool | None = Field(description="The customer's rating. Null if there is none.")


class Estimate(BaseModel):
    mean: float
    deviation: float


class Booking(BaseModel):
    reference: str
    row: dict[str, str]
    fields: dict[str, int | str]


class Card(BaseModel):
    title: str
    image: str | None
    facts: list[tuple[str, str]]
    misses: list[str]


class BookingSummary(BaseModel):
    title: str
    details: list[tuple[str, str]]
    reference: str | None


class Reply(BaseModel):
    id: str
    turn: int
    ended: bool
    ask_rating: bool
    domain: str | None
    system_act: str
    text: str
    shown: list[dict[str, str]]
    matches: int | None
    wishes: list[str]
    unheard: list[str]
    choices: list[str]
    booking: Booking | None
    handover: bool
    action: str | None
    heard: list[tuple[str, float]]
    belief: dict[str, dict[str, float]]
    excluded: list[tuple[str, str]]
    estimates: dict[str, Estimate]
    cards: list[Card] = Field([], description="With `?page=true`.")
    summary: BookingSummary | None = Field(None, description="With `?page=true`.")


class Exchange(BaseModel):
    user: str | None
    system: str
    reply: Reply | None = Field(None, description="With `?page=true`, if it had a key today.")


class Summary(BaseModel):
    id: str
    turns: int
    ended: bool
    closed: bool
    ask_rating: bool
    success: bool | None
    greeting: Exchange | None
    transcript: list[Exchange]


class Ended(BaseModel):
    id: str
    success: bool | None
    reward: float


class Forgotten(BaseModel):
    dialogues: int
    complete: bool
    left: list[str] = Field(description="Why it is not complete.")


class Synonym(BaseModel):
    """Without `value`, the words name the column. Without `slot`, they are taken back."""

    model_config = ConfigDict(extra="forbid")
    domain: Text
    words: Annotated[str, Field(min_length=1, max_length=200)]
    slot: Text | None = None
    value: Text | None = None


class Rollback(BaseModel):
    model_config = ConfigDict(extra="forbid")
    version: int


class Health(BaseModel):
    status: str
    domains: list[str]
    learning: bool
    open_dialogues: int


class Problem(BaseModel):
    detail: str
