"""The bodies of requests and answers, from which the OpenAPI description is made."""

from typing import Literal

from pydantic import BaseModel, Field

from patent_pipelines.advice.adviser import Request
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level

MOST_DOCUMENTS, MOST_WITH_EVIDENCE = 1000, 100


class Document(Options):
    id: str | int | None = None
    title: str | None = None
    abstract: str | None = None
    claims: str | None = None
    description: str | None = None
    lang: str | None = Field(default=None, description="Detected if absent.")
    cites: list[str] | None = Field(default=None, description="Publication numbers.")


class Batch(Request):
    documents: list[Document] = Field(min_length=1, max_length=MOST_DOCUMENTS)


class Upload(Request):
    format: Literal["xlsx", "csv", "parquet", "jsonl"] = "xlsx"
    long: bool = False


class Ancestor(BaseModel):
    symbol: str
    title: str | None


class Suggestion(Ancestor):
    level: Level
    rank: int
    probability: float
    selected: bool
    ancestors: list[Ancestor]
    phrases: list[str] | None = None
    similar_patents: list[str] | None = None
    cited_with_symbol: list[str] | None = None


class Result(BaseModel):
    id: str | int | None
    status: Literal["automatic", "refer", "no text"]
    decided_symbol: str | None
    decided_title: str | None
    decided_probability: float | None
    unfamiliar: bool | None
    team: str | None = None
    likeliest_team: str | None = None
    team_probability: float | None = None
    suggestions: list[Suggestion]


class Answer(BaseModel):
    model_version: str
    scheme_edition: str
    results: list[Result]
