"""Write `metrics.json` and a self-contained `report.html`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from patent_pipelines.corpus.split import PARTS
from patent_pipelines.evaluation import data_report, ipc_tables
from patent_pipelines.evaluation.answers import FREQUENCY_BANDS
from patent_pipelines.evaluation.cpc_tables import METRICS, PUBLISHED
from patent_pipelines.evaluation.ipc_materials import METHODS
from patent_pipelines.evaluation.plots import automatic_curve, bars, by_year, reliability_curve
from patent_pipelines.metrics import RANKS
from patent_pipelines.storage import read_json, write_json
from patent_pipelines.translation.options import ROWS


@dataclass(frozen=True)
class Report:
    metrics: dict[str, Any]
    page: str

    @classmethod
    def of_classifier(cls, metrics: dict[str, Any]) -> Self:
        recalls = {
            level: [bands.get(band, {}).get("r_at_5", np.nan) for band in FREQUENCY_BANDS]
            for level, bands in metrics["by_label_frequency"].items()
        }
        bands = list(FREQUENCY_BANDS)
        plots = {
            "frequency": bars(bands, recalls, "R@5 (%)", "Training documents of the label"),
            "reliability": reliability_curve(metrics["reliability"]),
            "automatic": automatic_curve(metrics["automatic"]),
        }
        page = _render("classifier.html", metrics, plots=plots, ranks=RANKS, bands=bands)
        return cls(metrics, page)

    @classmethod
    def of_cpc_study(cls, metrics: dict[str, Any]) -> Self:
        variants = metrics["variants"]
        names = [name.replace(" + ", " +\n").replace(", ", ",\n") for name in variants]
        values, errors = (
            [v[key] for v in variants.values()] for key in ("micro_f1", "micro_f1_ci")
        )
        plot = bars(names, {"this corpus": values}, "Micro-F1 (%)", "Ranking + cut-off", errors)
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
        plot = bars(list(views.values()), series, "P@1 (%)", "Field") if series else None
        titles = {name: method.title for name, method in METHODS.items()} | {"ensemble": "Ensemble"}
        return cls(
            metrics, _render("ipc_study.html", metrics, plot=plot, paper=ipc_tables, titles=titles)
        )

    @classmethod
    def of_corpus(cls, metrics: dict[str, Any]) -> Self:
        plots: dict[str, Any] = {}
        if metrics["years"]:
            plots["years"] = by_year(metrics["years"], "Publications")
        sizes = [*map(str, range(1, data_report.MOST_LABELS)), f"{data_report.MOST_LABELS}+"]
        for system, codes in metrics["systems"].items():
            levels = {name: found for name, found in codes["levels"].items() if found["labels"]}
            labels = {n: _shares(f["labels_by_frequency"].values()) for n, f in levels.items()}
            patents = {n: _shares(f["patents_by_labels"]) for n, f in levels.items()}
            plots[system] = {
                "frequencies": bars(list(data_report.BANDS), labels, "Labels (%)", "Their patents"),
                "sizes": bars(sizes, patents, "Patents (%)", "Their labels"),
            }
        return cls(metrics, _render("data.html", metrics, plots=plots, fields=data_report.FIELDS))

    def save(self, folder: Path) -> None:
        write_json(folder / "metrics.json", self.metrics)
        (folder / "report.html").write_text(self.page, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "metrics.json"), (folder / "report.html").read_text("utf-8"))

    @property
    def rows(self) -> dict[str, dict[str, float]]:
        """The figures by level or, for a study, by variant or, for a corpus, by source."""
        return self.metrics.get("levels") or self.metrics.get("variants") or self.metrics["sources"]

    def summary(self) -> list[str]:
        """The main figures, a line for each level or variant."""
        names = {"p_at_1": "P@1", "p_at_5": "P@5", "micro_f1": "micro-F1", "macro_f1": "macro-F1"}
        if "sources" in self.metrics:
            return [f"{name}: {row['documents']:,} documents" for name, row in self.rows.items()]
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


def _shares(counts: Collection[int]) -> list[float]:
    return [count / sum(counts) for count in counts]


def _render(template: str, metrics: dict[str, Any], **context: Any) -> str:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"percent": lambda value: f"{100 * value:z.1f}", "thousands": "{:,}".format}
    return pages.get_template(template).render(**metrics, **context, parts=PARTS, bleu_rows=ROWS)
