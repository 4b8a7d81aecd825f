"""Advice as plain values, for JSON and the terminal."""

from typing import Any

from patent_pipelines.advice.adviser import Advice, Adviser, Request


def records(advice: Advice, adviser: Adviser, request: Request) -> list[dict[str, Any]]:
    """For each document: its verdict, and its `suggestions` from the subclass down."""
    found = [verdict | {"suggestions": []} for verdict in advice.verdicts.to_pylist()]
    shown = advice.suggestions.filter(advice.suggestions["rank"].to_numpy() <= request.top_k)
    chains = adviser.ancestors(shown["label"].to_numpy())
    for suggestion, ancestors in zip(shown.to_pylist(), chains, strict=True):
        del suggestion["label"], suggestion["unfamiliar"]
        found[suggestion.pop("row")]["suggestions"].append(suggestion | {"ancestors": ancestors})
    return found
