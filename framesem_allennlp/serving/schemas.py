"""The shapes that the OpenAPI document shows. `formats/records.py` does the checking."""

from pydantic import BaseModel, ConfigDict, Field

from framesem_allennlp.annotations import Span


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Argument(_Open):
    """One role of a frame, with all the pieces of text that fill it."""

    role: str
    spans: list[Span] = Field(description="[start, end) in Unicode code points of the text")
    text: str = ""
    core: bool | None = None
    score: float | None = Field(None, description="Its probability, if the frame is right")


class Frame(_Open):
    """A target, and the frame that it evokes."""

    target: list[Span] = Field(description="[start, end) in Unicode code points of the text")
    frame: str | None = None
    lexical_unit: str | None = None
    text: str = ""
    score: float | None = Field(None, description="Its probability, unless it was given")
    outside_lexicon: bool = False
    unlisted_sense: bool = False
    arguments: list[Argument] = []


class Record(_Open):
    """A request needs only `text`, or only `tokens`. Other keys, such as `id`, are copied."""

    text: str | None = Field(None, description="Up to 1,000,000 characters")
    sentences: list[Span] | None = None
    tokens: list[str] | None = None
    token_spans: list[Span] | None = None
    frames: list[Frame] | None = Field(None, description="If given, exactly these targets are kept")


class Error(_Open):
    """For a bad record it also has the record's own keys, such as `id`."""

    error: str = Field(description="What is wrong, and how to mend it")
    line: int | None = Field(None, description="The record's place in a list, from 1")


class Health(BaseModel):
    """The server's state."""

    status: str
    lexicon: str
    requests: int = Field(description="How many are being read, waiting or being parsed")


class Role(BaseModel):
    """A role that a frame defines."""

    name: str
    core_type: str
    definition: str


class Definition(BaseModel):
    """A frame's entry in the lexicon."""

    name: str
    definition: str
    roles: list[Role]
    lexical_units: list[str]
