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
from patent_pipelines.neural.device import device, mixed_precision, on_gpu
from patent_pipelines.neural.training import Lesson
from patent_pipelines.parallel import spans

REPLAYABLE_MODELS = {"bert", "camembert", "roberta", "xlm-roberta"}
"""Those whose forward pass is known to record as a CUDA graph."""


class HeadsLesson(Lesson):
    """`epochs` is the number to train for, unless the options give one."""

    lengths: np.ndarray

    def __init__(
        self, syllabus: Syllabus, width: int, options: LightXMLOptions, batch_size: int
    ) -> None:
        self.syllabus, self.options = syllabus, options
        self.batch_size = options.batch_size or batch_size
        self.heads = Heads(syllabus.layouts, width, options)
        self.positives = [
            torch.from_numpy(head.slots(syllabus.positives[level]))
            for level, head in self.heads.levels.items()
        ]
        if not options.plain:
            for head, positives in zip(self.heads.levels.values(), self.positives, strict=True):
                head.start_from_frequencies(positives[syllabus.taught])

    def epochs_for(self, steps: int, fewest: int, most: int) -> int:
        wanted = round(steps * self.batch_size / len(self.syllabus.taught))
        return self.options.epochs or min(max(wanted, fewest), most)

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

    def standardise(self, vectors: np.ndarray) -> None:
        """An encoder's layers and dimensions differ in scale by orders of magnitude."""
        sample = torch.from_numpy(vectors[:: -(-len(vectors) // 8192)]).float()
        spread = sample.std(dim=0)
        self.heads.centre.copy_(sample.mean(dim=0))
        self.heads.scale.copy_(1 / (spread + 0.1 * spread.mean() + 1e-6))


class FrozenLesson(HeadsLesson):
    replayable = True

    def __init__(self, syllabus: Syllabus, vectors: np.ndarray, options: LightXMLOptions) -> None:
        super().__init__(syllabus, vectors.shape[1], options, 128)
        self._vectors, self.lengths = vectors, np.zeros(len(vectors))
        self.model, self.rates = self.heads, [(self.heads, options.head_learning_rate or 1e-3)]
        self.epochs = self.epochs_for(1000, 5, 40)
        self.standardise(vectors)

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return self._vectors[rows]

    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        return torch.from_numpy(self._vectors[rows]), *(slots[rows] for slots in self.positives)


class FineTuningLesson(HeadsLesson):
    def __init__(self, syllabus: Syllabus, encoder: Encoder, options: LightXMLOptions) -> None:
        # The paper reads the first tokens alone.
        width = encoder.width - options.plain * encoder.model.config.hidden_size
        super().__init__(syllabus, width, options, 64 if on_gpu() else 32)
        self.encoder, self.tokens = encoder, encoder.tokens(syllabus.texts)
        self.lengths = np.array(list(map(len, self.tokens)))
        self.model = nn.ModuleList([encoder.model, self.heads])
        self.rates = [
            (encoder.model, options.learning_rate),
            (self.heads, options.head_learning_rate or 1e-3),
        ]
        self.replayable = encoder.model.config.model_type in REPLAYABLE_MODELS
        self.epochs = self.epochs_for(2000, 3, 20)
        if not options.plain:
            encoder.model.to(device())
            self.standardise(self.vectors(syllabus.taught[:: -(-len(syllabus.taught) // 512)]))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        with mixed_precision():
            return self.encoder.encode([self.tokens[row] for row in rows])

    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        ids = self.encoder.padded([self.tokens[row] for row in rows])
        return ids, *(slots[rows] for slots in self.positives)

    def loss(self, *inputs: Tensor) -> Tensor:
        return super().loss(self.encoder.pool(inputs[0]), *inputs[1:])
