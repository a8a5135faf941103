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


class Turn(BaseModel):
    """Either `text` or `nbest`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"text": "somewhere cheap"}, {"nbest": [["hello()", 0.8]]}]
        },
    )
    text: Text | None = None
    nbest: Annotated[list[tuple[Text, Confidence]], Field(max_length=MAX_HYPOTHESES)] | None = None
    domain: Text | None = Field(None, description="The domain of `nbest`, if there are several.")

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if (self.text is None) == (self.nbest is None):
            raise ValueError("send either text or nbest")
        return self


class Outcome(BaseModel):
    model_config = ConfigDict(extra="forbid")
    success: StrictBool


class Estimate(BaseModel):
    mean: float
    deviation: float


class Booking(BaseModel):
    reference: str
    row: dict[str, str]
    fields: dict[str, int | str]


class Reply(BaseModel):
    id: str
    ended: bool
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


class Summary(BaseModel):
    id: str
    turns: int
    ended: bool
    success: bool | None


class Ended(BaseModel):
    id: str
    success: bool
    reward: float


class Forgotten(BaseModel):
    dialogues: int


class Health(BaseModel):
    status: str
    domains: list[str]
    learning: bool
    open_dialogues: int


class Problem(BaseModel):
    detail: str
