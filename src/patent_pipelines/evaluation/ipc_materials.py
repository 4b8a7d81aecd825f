"""The French paper's methods, and the documents and excerpts that each one trains on."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split, Target
from patent_pipelines.errors import InputError
from patent_pipelines.features.batch import Examples
from patent_pipelines.features.counted import CountedCorpus
from patent_pipelines.features.excerpts import VIEWS, Excerpter, ExtractionOptions, Texts
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.storage import scratch_in, stored_fingerprint, writing
from patent_pipelines.text.analyser import Analyser, NgramOptions
from patent_pipelines.text.sao import check_parser
from patent_pipelines.translation.documents import TRANSLATED

_PLAIN = {"mode": "flat", "oversample": False, "new_words": 0}


@dataclass(frozen=True)
class Method:
    """`changes` are to the LightXML options. `extra` is the last kind of document added."""

    title: str
    levels: tuple[Level, ...]
    changes: dict[str, Any] = field(default_factory=lambda: _PLAIN)
    views: tuple[str, ...] = tuple(VIEWS)
    extraction: str = "opening"
    extra: Literal["none", "french", "translated"] = "none"


_RANK = _PLAIN | {"mode": "rank"}
METHODS = {
    "baseline": Method("Baseline", ("group", "subgroup")),
    "textrank": Method("TextRank", ("group",), _PLAIN, ("claims", "description"), "textrank"),
    "sao": Method("SAO extraction", ("group",), _PLAIN, ("claims",), "sao"),
    "vocabulary": Method("Vocabulary enlargement", ("group",), _PLAIN | {"new_words": 100}),
    "sampling": Method("Dynamic negative sampling", ("group", "subgroup"), _RANK),
    "oversampling": Method("Oversampling", ("group",), _PLAIN | {"oversample": True}),
    "french": Method("… + French extra", ("subgroup",), _RANK, extra="french"),
    "translated": Method("… + translated extra too", ("subgroup",), _RANK, extra="translated"),
}


class Materials:
    """`corpus` and `split` include any translations."""

    def __init__(
        self,
        corpus: Corpus,
        split: Split,
        scheme: Scheme,
        target: Target,
        ngrams: NgramOptions,
        extraction: ExtractionOptions,
        sao: bool,
    ) -> None:
        self.corpus, self.split, self.target = corpus, split, target
        self.scheme = scheme.including(
            corpus.table([target.system])[target.system].take(split.rows("test"))
        )
        self.ngrams, self.extraction, self.sao = ngrams, extraction, sao
        facts, fit = corpus.table(["lang", "origin"]).to_pandas(), split.documents.part == "fit"
        extra, translated = split.documents.extra, facts.origin == TRANSLATED
        self._added = {
            "none": np.flatnonzero(fit & ~extra),
            "french": np.flatnonzero(fit & extra & (facts.lang == "fr") & ~translated),
            "translated": np.flatnonzero(fit & extra & translated),
        }
        self._filled = {kind: self._views_of(rows) for kind, rows in self._added.items()}
        if self.views(METHODS["sao"]):
            self._check_parsers(set(facts.lang[self._added["none"]]))

    def views(self, method: Method) -> list[str]:
        """Those that the method's own documents have."""
        if method.extraction == "sao" and not self.sao:
            return []
        return [view for view in method.views if view in self._filled[method.extra]]

    def parts(self, method: Method, level: Level, scratch: Path) -> dict[str, Examples]:
        """`fit`, `tune` and `test`. What is made for one method stays in `scratch` for the next."""
        kinds = list(self._added)
        taught = [self._added[kind] for kind in kinds[: kinds.index(method.extra) + 1]]
        rows = {name: self.split.rows(name) for name in ("tune", "test")}
        rows["fit"] = np.sort(np.concatenate(taught))
        everything = np.sort(np.concatenate(list(rows.values())))
        features, texts = scratch / method.extra, scratch / f"{method.extra}-{method.extraction}"
        if stored_fingerprint(features) is None:
            with writing(features) as draft, scratch_in(draft) as counts:
                analyser = Analyser.of(self.target.fields, self.ngrams)
                counted = CountedCorpus.count(
                    self.corpus, everything, self.scheme, analyser, counts
                )
                featuriser = counted.fit(rows["fit"], self.split.kin_of("test"), citations=False)
                counted.featurise(featuriser, {draft / name: own for name, own in rows.items()})
        if stored_fingerprint(texts) is None:
            with writing(texts) as draft:
                excerpter = self._excerpter(method)
                extracts = Extracts.write(excerpter, self.corpus, self.split, everything, draft)
                extracts.select({draft / name: own for name, own in rows.items()})
        parts = {name: Examples.load(features / name, self.scheme, (level,)) for name in rows}
        return {
            name: replace(part, batch=replace(part.batch, texts=Texts.load(texts / name)))
            for name, part in parts.items()
        }

    def _excerpter(self, method: Method) -> Excerpter:
        chosen = dict.fromkeys(("claims", "description"), "opening")
        chosen |= {view: method.extraction for view in chosen if view in method.views}
        return Excerpter(
            fields=self.target.fields, options=self.extraction.model_copy(update=chosen)
        )

    def _views_of(self, rows: np.ndarray) -> set[str]:
        fields = self.target.fields
        batches = self.corpus.map(
            lambda t: {f for f in fields if t[f].null_count < len(t)}, fields, rows
        )
        filled = set().union(*batches)
        return {view for view, own in VIEWS.items() if filled & set(own)}

    def _check_parsers(self, languages: set[str]) -> None:
        try:
            for parser in set(map(self.extraction.parser, languages)):
                check_parser(parser)
        except InputError as error:
            raise InputError(f"{error} To leave out the SAO row, give study.sao=false.") from error
