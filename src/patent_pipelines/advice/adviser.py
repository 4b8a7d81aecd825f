"""Everything that is said of a batch of documents."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from patent_pipelines.classifier import Classifier
from patent_pipelines.query import FEWEST_RANKS, MOST_RANKS, PRECISION, Query
from patent_pipelines.ranking.automatic import REFERRED
from patent_pipelines.routing import REFER, Routing
from patent_pipelines.scheme.symbols import DEPTHS
from patent_pipelines.scheme.titles import without_references

AUTOMATIC, NO_TEXT, DAMAGED = "automatic", "no text", "damaged row"


class Request(Query):
    top_k: int = Field(default=3, ge=1, le=MOST_RANKS)
    precision: float = Field(default=PRECISION, gt=0, lt=1)


@dataclass(frozen=True)
class Advice:
    """`verdicts` has a row for each document. `suggestions` is `Classifier.suggest`'s table."""

    verdicts: pa.Table
    suggestions: pa.Table


@dataclass(frozen=True)
class Adviser:
    classifier: Classifier
    routing: Routing | None = None
    _ancestors: dict[int, list[dict[str, Any]]] = field(default_factory=dict, repr=False)

    def advise(self, documents: pa.Table, request: Request, damaged: Any = False) -> Advice:
        """`documents` has the corpus's columns. `damaged` marks rows that could not be read."""
        classifier, count = self.classifier, len(documents)
        usable = classifier.can_read(documents)
        classifier.check_level(request.level)
        # A team may own a branch deeper than the level that is shown.
        wide = {"level": None, "top_k": max(request.top_k, FEWEST_RANKS)} if self.routing else {}
        found = classifier.suggest(documents, request.model_copy(update=wide), usable)
        depths = classifier.scheme.depths[found["label"].to_numpy()]
        shown = found.filter(depths <= DEPTHS.index(request.level or classifier.level))
        rows, unfamiliar = shown["row"].to_numpy(), np.zeros(count, bool)
        unfamiliar[rows] = shown["unfamiliar"].to_numpy()
        places = classifier.automatic(shown, rows, count, request.precision)
        decided = shown.select(["symbol", "title", "probability"]).take(
            pa.array(places, mask=places == REFERRED)
        )
        states = [damaged, ~usable, places == REFERRED]
        verdicts = {
            "status": np.select(states, [DAMAGED, NO_TEXT, REFER], AUTOMATIC).tolist(),
            **{f"decided_{name}": decided[name] for name in decided.column_names},
            "unfamiliar": pa.array(unfamiliar, mask=~usable),
        }
        if self.routing:
            routes = self.routing.route(found, count, request.precision)
            verdicts |= dict(zip(routes.column_names, routes.columns, strict=True))
        return Advice(pa.table(verdicts), shown)

    @property
    def text_field(self) -> str:
        """What a pasted text is taken for."""
        fields = self.classifier.fields
        return "abstract" if "abstract" in fields else fields[-1]

    @cached_property
    def provenance(self) -> dict[str, str]:
        """What every answer says of where it came from."""
        classifier = self.classifier
        version = ", ".join([classifier.fingerprint, *classifier.caveats])
        return {"model_version": version, "scheme_edition": classifier.edition}

    def ancestors(self, labels: np.ndarray) -> list[list[dict[str, Any]]]:
        """For each label, the `symbol` and short `title` of those above it, from the section."""
        scheme, chains = self.classifier.scheme, {}
        for label in set(labels.tolist()) - self._ancestors.keys():
            chains[label] = scheme.above_all(label)
        if needed := sorted({above for chain in chains.values() for above in chain}):
            rows = scheme.labels.take(needed)
            titles = pc.utf8_trim(without_references(rows["title"]), " ;,")
            named = pa.table({"symbol": rows["symbol"], "title": titles}).to_pylist()
            known = dict(zip(needed, named, strict=True))
            self._ancestors.update(
                {label: [known[n] for n in own] for label, own in chains.items()}
            )
        return [self._ancestors[label] for label in labels.tolist()]
