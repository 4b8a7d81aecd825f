"""Advice and comparisons as lines of text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import shorten
from typing import Any

from patent_pipelines.explanation import COLUMNS

_FIGURES = {
    "p_at_1": "P@1",
    "p_at_5": "P@5",
    "micro_f1": "micro-F1",
    "calibration_error": "calibration error",
}


def answer_lines(record: dict[str, Any], provenance: dict[str, str]) -> Iterator[str]:
    for level, suggestions in groupby(record["suggestions"], lambda each: each["level"]):
        yield level
        for each in suggestions:
            title = shorten(each["title"] or "", 78, placeholder="…")
            yield f"  {each['symbol']:<15}{each['probability']:>4.0%}  {title}".rstrip()
            if level == "subgroup" and (above := each["ancestors"][-1])["title"]:
                parent = shorten(above["title"], 60, placeholder="…")
                yield f"{'':23}under {above['symbol']} {parent}"
            for name in filter(each.get, COLUMNS.names):
                yield f"{'':23}{name.replace('_', ' ')}: {'; '.join(each[name])}"
    doubt = " The text is unlike the training data." if record["unfamiliar"] else ""
    symbol = record["decided_symbol"]
    yield f"\nDecided: {symbol}." if symbol else f"\nRefer to a person.{doubt}"
    if "team" in record:
        likeliest = record["likeliest_team"]
        odds = f" ({likeliest}: {record['team_probability']:.0%})" if likeliest else ""
        yield f"Team: {record['team']}{odds}."
    yield "Model {model_version}; {scheme_edition}.".format_map(provenance)


def comparison_lines(comparison: dict[str, Any], names: Sequence[str]) -> Iterator[str]:
    yield "{documents:,} documents are judged.".format_map(comparison)
    yield "Left out: {seen:,} seen in training, {unusable:,} without text or codes.".format_map(
        comparison
    )
    models = comparison["models"]
    for number, (name, model) in enumerate(zip(names, models, strict=True), 1):
        yield f"model {number}: {name} ({model['version']})"
    rows = {"per cent": [f"model {n}" for n in range(1, len(models) + 1)]}
    for level in models[0]["levels"]:
        for key, name in _FIGURES.items():
            rows[f"{level} {name}"] = [_percent(model["levels"][level][key]) for model in models]
        if len(models) > 1:
            gains = (model["levels"][level]["p_at_1_gain"] for model in models[1:])
            rows[f"{level} P@1 gain (95%)"] = [
                "",
                *(f"{100 * g:+.1f} ± {100 * m:.1f}" for g, m in gains),
            ]
    asked = f"{models[0]['automatic']['asked']:.0%}"
    rows[f"decided at {asked}"] = [_percent(model["automatic"]["share"]) for model in models]
    rows["precision achieved"] = [_percent(model["automatic"]["achieved"]) for model in models]
    rows["flagged as unfamiliar"] = [_percent(model["unfamiliar"]) for model in models]
    if "routing" in models[0]:
        rows["routed"] = [_percent(model["routing"]["share"]) for model in models]
        rows["routed rightly"] = [_percent(model["routing"]["precision"]) for model in models]
    yield ""
    yield from (
        f"{name:<28}" + "".join(f"{cell:>14}" for cell in cells) for name, cells in rows.items()
    )


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"
