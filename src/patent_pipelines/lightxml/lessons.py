"""How LightXML trains: its heads on a frozen encoder's vectors, or everything together."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.heads import Heads
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.lightxml.syllabus import Syllabus
from patent_pipelines.neural.batches import training_batches
from patent_pipelines.neural.device import on_gpu, on_threads
from patent_pipelines.neural.training import Lesson
from patent_pipelines.parallel import spans

FROZEN_STEPS = 750


class HeadsLesson(Lesson):
    epochs: int
    lengths: np.ndarray

    def __init__(
        self, syllabus: Syllabus, heads: Heads, options: LightXMLOptions, batch_size: int
    ) -> None:
        self.syllabus, self.heads, self.options = syllabus, heads, options
        self.batch_size, self.replayable = options.batch_size or batch_size, options.cuda_graphs
        self.positives = [
            torch.from_numpy(head.slots(syllabus.positives[level]))
            for level, head in heads.levels.items()
        ]

    @abstractmethod
    def vectors(self, rows: np.ndarray) -> np.ndarray: ...

    def batches(self, random: np.random.Generator) -> np.ndarray:
        rows, weights = self.syllabus.taught, self.syllabus.weights
        drawn = rows if weights is None else random.choice(rows, len(rows), p=weights)
        return training_batches(drawn, self.lengths, self.batch_size, random)

    def loss(self, *inputs: Tensor) -> Tensor:
        vectors, heads = self.heads.prepared(inputs[0]), list(self.heads.levels.values())
        # In the paper, the encoder learns from one level alone.
        upper = vectors.detach() if self.options.plain else vectors
        losses = [
            head.loss(vectors if head is heads[-1] else upper, positives)
            for head, positives in zip(heads, inputs[1:], strict=True)
        ]
        return torch.stack(losses).sum()

    def validate(self) -> dict[str, float]:
        """At the deepest level. P@5 chooses the epoch, as in the paper's code."""
        rows, level = self.syllabus.validation, list(self.heads.levels)[-1]
        if not len(rows):
            return {}
        vectors, hits = self.vectors(rows), []
        for span in spans(len(rows), 512):
            chances = self.heads.probabilities(vectors[span], level)
            best = chances.topk(min(5, chances.shape[1])).indices.cpu()
            hits.append((best[..., None] == self.positives[-1][rows[span], None]).any(dim=2))
        return {f"p_at_{k}": torch.cat(hits)[:, :k].sum().item() / k / len(rows) for k in (5, 1)}


class FrozenLesson(HeadsLesson):
    def __init__(self, syllabus: Syllabus, vectors: np.ndarray, options: LightXMLOptions) -> None:
        heads = Heads(syllabus.layouts, vectors.shape[1], options)
        super().__init__(syllabus, heads, options, 128)
        self._vectors, self.lengths = vectors, np.zeros(len(vectors))
        self.model, self.rates = heads, [(heads, options.head_learning_rate or 1e-3)]
        enough = round(FROZEN_STEPS * self.batch_size / len(syllabus.taught))
        self.epochs = options.epochs or min(max(enough, 5), 40)
        self.threads = options.threads or 2
        with on_threads(1):
            heads.standardise(vectors)
            if not options.plain:
                for head, positives in zip(heads.levels.values(), self.positives, strict=True):
                    head.start_from_frequencies(positives[syllabus.taught])

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return self._vectors[rows]

    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        return torch.from_numpy(self._vectors[rows]), *(slots[rows] for slots in self.positives)


class FineTuningLesson(HeadsLesson):
    def __init__(
        self, syllabus: Syllabus, encoder: Encoder, options: LightXMLOptions, heads: Heads | None
    ) -> None:
        """`heads` have learned from the frozen encoder. The paper starts from random ones."""
        if heads is None:  # They read the first tokens alone.
            heads = Heads(
                syllabus.layouts, encoder.width - encoder.model.config.hidden_size, options
            )
        super().__init__(syllabus, heads, options, fine_tuning_batch())
        self.encoder, self.tokens = encoder, encoder.tokens(syllabus.texts)
        self.lengths = np.array(list(map(len, self.tokens)))
        self.model = nn.ModuleList([encoder.model, heads])
        head_rate = options.head_learning_rate or 1e-4
        self.rates = [(encoder.model, options.learning_rate), (heads, head_rate)]
        self.replayable &= encoder.replayable
        self.epochs, self.threads = options.epochs or 3, options.threads or 4

    def start_epoch(self) -> None:
        super().start_epoch()
        # Standardised, the noise of the encoder's own dropout can drown its signal.
        self.encoder.model.train(self.options.plain)

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.encode([self.tokens[row] for row in rows])

    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        ids = self.encoder.padded([self.tokens[row] for row in rows])
        return ids, *(slots[rows] for slots in self.positives)

    def loss(self, *inputs: Tensor) -> Tensor:
        return super().loss(self.encoder.pool(inputs[0]), *inputs[1:])


def fine_tuning_batch() -> int:
    return 64 if on_gpu() else 32
