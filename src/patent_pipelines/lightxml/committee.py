"""The LightXML models of one field: one for each encoder, whose scores are averaged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import torch

from patent_pipelines.cache import NO_CACHE, Cache, Workspace
from patent_pipelines.features.excerpts import Texts
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.heads import Heads
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.neural.device import inferring
from patent_pipelines.parallel import spans
from patent_pipelines.scores import NO_LABEL, Scores
from patent_pipelines.storage import read_json, write_json

DOCUMENTS_AT_ONCE = 256


def vector_cache(workspace: Workspace, fine_tuned: bool) -> Cache:
    """A fine-tuned encoder's vectors serve one model only, and are not worth keeping."""
    return NO_CACHE if fine_tuned else workspace.cache


@dataclass(frozen=True)
class Member:
    """`name` is the pretrained encoder's, and `epoch` the one that validation chose."""

    name: str
    encoder: Encoder
    heads: Heads
    epoch: int


@dataclass(frozen=True)
class Committee:
    view: str
    members: list[Member]
    cache: Cache = field(default_factory=Cache)

    def top(self, texts: Texts, level: str, k: int) -> Scores:
        """A document without this field gets no label."""
        shape = (len(texts.table), k)
        best = Scores(np.full(shape, NO_LABEL, np.int32), np.full(shape, np.nan, np.float32))
        labels = self.members[0].heads.levels[level].labels.cpu().numpy().ravel()
        for rows, chances in self._chances(texts, level):
            found = Scores.from_dense(labels, np.where(chances > 0, chances, -np.inf), k)
            best.labels[rows], best.values[rows] = found.labels, found.values
        return best

    def score(self, texts: Texts, level: str, candidates: np.ndarray) -> np.ndarray:
        slots = self.members[0].heads.levels[level].slots(candidates)
        values = np.full(slots.shape, np.nan, np.float32)
        for rows, chances in self._chances(texts, level):
            values[rows] = np.take_along_axis(chances, slots[rows], 1)
        return np.where(slots >= 0, values, np.nan)

    def _chances(self, texts: Texts, level: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rows = texts.rows_with(self.view)
        encoded = [texts.vectors(self.view, member.encoder, self.cache) for member in self.members]
        for span in spans(len(rows), DOCUMENTS_AT_ONCE) if len(rows) else ():
            with inferring():
                chances = [
                    member.heads.probabilities(vectors[span], level)
                    for vectors, member in zip(encoded, self.members, strict=True)
                ]
                mean = torch.stack(chances).mean(dim=0).cpu().numpy()
            yield rows[span], mean

    def save(self, folder: Path) -> None:
        """Committees that are saved into one `folder` share their frozen encoders."""
        entries = [
            {"name": member.name, "encoder": member.encoder.fingerprint, "epoch": member.epoch}
            for member in self.members
        ]
        write_json(folder / self.view / "members.json", entries)
        for number, member in enumerate(self.members):
            member.encoder.save(folder / "encoders")
            member.heads.save(folder / self.view / f"heads-{number}.safetensors")

    @classmethod
    def load_all(cls, folder: Path, views: list[str], options: LightXMLOptions) -> list[Self]:
        encoders = {
            path.name: Encoder.load(path, options.max_length)
            for path in folder.glob("encoders/[0-9a-f]*")
        }
        committees = []
        for view in views:
            members = [
                Member(
                    entry["name"],
                    encoders[entry["encoder"]],
                    Heads.load(folder / view / f"heads-{number}.safetensors", options),
                    entry["epoch"],
                )
                for number, entry in enumerate(read_json(folder / view / "members.json"))
            ]
            committees.append(cls(view, members))
        return committees
