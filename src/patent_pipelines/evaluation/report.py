"""Write `metrics.json` and a self-contained `report.html`."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from patent_pipelines.corpus.split import PARTS
from patent_pipelines.evaluation import ipc_tables
from patent_pipelines.evaluation.cpc_tables import METRICS, PUBLISHED
from patent_pipelines.evaluation.evaluate import FREQUENCY_BANDS
from patent_pipelines.evaluation.ipc_materials import METHODS
from patent_pipelines.metrics import RANKS
from patent_pipelines.storage import read_json, write_json
from patent_pipelines.translation.options import ROWS

_COLOURS = ["#1f5c99", "#e08a2e", "#5a9e6f"]


@dataclass(frozen=True)
class Report:
    metrics: dict[str, Any]
    page: str

    @classmethod
    def of_classifier(cls, metrics: dict[str, Any]) -> Self:
        recalls = {
            level: [bands.get(band, {}).get("micro_recall", np.nan) for band in FREQUENCY_BANDS]
            for level, bands in metrics["by_label_frequency"].items()
        }
        plot = _bars(
            list(FREQUENCY_BANDS), recalls, "Recall (%)", "Training documents of the label"
        )
        return cls(metrics, _render("classifier.html", metrics, plot=plot, ranks=RANKS))

    @classmethod
    def of_cpc_study(cls, metrics: dict[str, Any]) -> Self:
        variants = metrics["variants"]
        names = [name.replace(" + ", " +\n").replace(", ", ",\n") for name in variants]
        values, errors = (
            [v[key] for v in variants.values()] for key in ("micro_f1", "micro_f1_ci")
        )
        plot = _bars(names, {"this corpus": values}, "Micro-F1 (%)", "Ranking + cut-off", errors)
        return cls(
            metrics,
            _render("cpc_study.html", metrics, plot=plot, columns=METRICS, published=PUBLISHED),
        )

    @classmethod
    def of_ipc_study(cls, metrics: dict[str, Any]) -> Self:
        views = ipc_tables.VIEW_TITLES
        series = {
            name.rpartition("/")[2] or name: [by_view.get(view, np.nan) for view in views]
            for name, by_view in metrics["encoders"].items()
        }
        plot = _bars(list(views.values()), series, "P@1 (%)", "Field") if series else None
        titles = {name: method.title for name, method in METHODS.items()} | {"ensemble": "Ensemble"}
        return cls(
            metrics, _render("ipc_study.html", metrics, plot=plot, paper=ipc_tables, titles=titles)
        )

    def save(self, folder: Path) -> None:
        write_json(folder / "metrics.json", self.metrics)
        (folder / "report.html").write_text(self.page, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "metrics.json"), (folder / "report.html").read_text("utf-8"))

    @property
    def rows(self) -> dict[str, dict[str, float]]:
        """The figures by level or, for a study, by variant."""
        return self.metrics.get("levels") or self.metrics["variants"]

    def summary(self) -> list[str]:
        """The main figures, a line for each level or variant."""
        names = {"p_at_1": "P@1", "p_at_5": "P@5", "micro_f1": "micro-F1", "macro_f1": "macro-F1"}
        width = max(map(len, self.rows))
        return [
            "  ".join(
                [
                    name.ljust(width),
                    *(
                        f"{label} {100 * row[key]:4.1f}"
                        for key, label in names.items()
                        if key in row
                    ),
                ]
            )
            for name, row in self.rows.items()
        ]


def _render(template: str, metrics: dict[str, Any], **context: Any) -> str:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"percent": lambda value: f"{100 * value:.1f}", "thousands": "{:,}".format}
    return pages.get_template(template).render(**metrics, **context, parts=PARTS, bleu_rows=ROWS)


def _bars(
    groups: Sequence[str],
    series: Mapping[Any, Sequence[float]],
    y_label: str,
    x_label: str,
    errors: Sequence[float] | None = None,
) -> str:
    """A bar chart of fractions, in per cent, as a data URL."""
    from matplotlib.figure import Figure

    figure = Figure((8, 3.2), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(series)
    for number, (name, values) in enumerate(series.items()):
        bars = axes.bar(
            np.arange(len(groups)) + (number - (len(series) - 1) / 2) * width,
            100 * np.array(values),
            width,
            yerr=None if errors is None else 100 * np.array(errors),
            label=name,
            color=_COLOURS[number % len(_COLOURS)],
        )
        axes.bar_label(bars, fmt="%.0f", fontsize=8, padding=2)
    axes.set_xticks(range(len(groups)), groups)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.5, len(groups) - 0.5), ylim=(0, 105))
    axes.spines[["top", "right"]].set_visible(False)
    if errors is None:
        axes.legend(frameon=False, loc="upper left")
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
