"""Charts as data URLs, for pages that need no other file."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

COLOURS = ["#1f5c99", "#e08a2e", "#5a9e6f"]


def bars(
    groups: Sequence[str],
    series: Mapping[Any, Sequence[float]],
    y_label: str,
    x_label: str,
    errors: Sequence[float] | None = None,
) -> str:
    """A bar chart of fractions, in per cent."""
    axes, width = _axes(x_label, y_label), 0.8 / len(series)
    for number, (name, values) in enumerate(series.items()):
        drawn = axes.bar(
            np.arange(len(groups)) + (number - (len(series) - 1) / 2) * width,
            100 * np.array(values),
            width,
            yerr=None if errors is None else 100 * np.array(errors),
            label=name,
            color=COLOURS[number % len(COLOURS)],
        )
        axes.bar_label(drawn, fmt="%.0f", fontsize=8, padding=2)
    axes.set_xticks(range(len(groups)), groups)
    axes.set(xlim=(-0.5, len(groups) - 0.5), ylim=(0, 105))
    if errors is None:
        axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(series))
    return _url(axes)


def by_year(counts: Mapping[str, int], y_label: str) -> str:
    from matplotlib.ticker import MaxNLocator

    axes, years = _axes("Year", y_label), list(map(int, counts))
    axes.bar(years, list(counts.values()), color=COLOURS[0])
    axes.set(xlim=(min(years) - 1, max(years) + 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _url(axes)


def reliability_curve(levels: Mapping[str, Sequence[Mapping[str, float]]]) -> str:
    axes = _axes("Probability of the first suggestion (%)", "Right (%)")
    axes.plot([0, 100], [0, 100], "--", color="grey", linewidth=1)
    for (level, bins), colour in zip(levels.items(), COLOURS, strict=False):
        x, y, sizes = np.array([[b["probability"], b["precision"], b["documents"]] for b in bins]).T
        axes.plot(100 * x, 100 * y, color=colour, label=level, linewidth=1)
        axes.scatter(100 * x, 100 * y, 400 * sizes / sizes.sum(), colour, clip_on=False)
    axes.set(xlim=(0, 100), ylim=(0, 100))
    axes.legend(frameon=False)
    return _url(axes)


def automatic_curve(points: Sequence[Mapping[str, Any]]) -> str:
    axes = _axes("Documents decided automatically (%)", "Precision (%)")
    decided = [point for point in points if point["achieved"] is not None]
    shares = [100 * point["share"] for point in decided]
    for key, style in {"achieved": "o-", "asked": ".--"}.items():
        axes.plot(shares, [100 * point[key] for point in decided], style, label=key, clip_on=False)
    axes.set(xlim=(0, 100), ylim=(None, 100))
    axes.legend(frameon=False)
    return _url(axes)


def _axes(x_label: str, y_label: str) -> Any:
    from matplotlib.figure import Figure

    axes = Figure((8, 3.2), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _url(axes: Any) -> str:
    image = io.BytesIO()
    axes.figure.savefig(image, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
