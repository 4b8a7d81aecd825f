"""Fine-tuning speed at the French paper's size, beside a plain loop with its settings.

    python -m benchmarks.lightxml

It is meant for a GPU, and needs no download: the encoder is a randomly initialised one of mBERT's
size, and the documents are synthetic. Each fills all 128 tokens, so neither side gains from length.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as loss_of
from transformers import AutoModel

from benchmarks.synthetic_models import write_encoder
from patent_pipelines.cache import Cache
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.heads import Heads
from patent_pipelines.lightxml.lessons import FineTuningLesson
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.lightxml.syllabus import Syllabus
from patent_pipelines.neural.device import device, on_gpu
from patent_pipelines.neural.training import Plan, train

WORDS, LABELS, CLUSTERS, LENGTH = 119_542, 49_000, 512, 128
PAPER_BATCH, RECALLED, HIDDEN = 16, 10, 300


def synthetic_syllabus(documents: int) -> Syllabus:
    random = np.random.default_rng(0)
    words = random.integers(WORDS, size=(documents, LENGTH))
    positives = random.integers(LABELS, size=(documents, 8))
    positives[np.arange(8) > random.poisson(1.7, (documents, 1))] = -1
    slots = np.arange(CLUSTERS * -(-LABELS // CLUSTERS))
    layout = np.where(slots < LABELS, slots, -1).reshape(-1, CLUSTERS).T.copy()
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    rows = np.arange(documents)
    return Syllabus(texts, {"subgroup": positives}, {"subgroup": layout}, rows, rows[:0])


def plain_loop(folder: Path, syllabus: Syllabus) -> Callable[[], None]:
    """Mixed precision, torch's default AdamW, and candidates chosen document by document."""
    ids = torch.from_numpy(
        np.stack(Encoder.fetch(str(folder), LENGTH).tokens(syllabus.texts))
    ).long()
    clusters = [row[row >= 0] for row in syllabus.layouts["subgroup"]]
    truths = [row[row >= 0] for row in syllabus.positives["subgroup"]]
    encoder = AutoModel.from_pretrained(folder)
    width = 5 * encoder.config.hidden_size
    recall, bottleneck = nn.Linear(width, CLUSTERS), nn.Linear(width, HIDDEN)
    embeddings, dropout = nn.Embedding(LABELS, HIDDEN), nn.Dropout(0.5)
    model = nn.ModuleList([encoder, recall, bottleneck, embeddings]).to(device()).train()
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4)

    def loss_for(rows: np.ndarray) -> torch.Tensor:
        batch = ids[rows].to(device())
        layers = encoder(batch, attention_mask=batch != 0, output_hidden_states=True).hidden_states
        vectors = dropout(torch.cat([layer[:, 0] for layer in layers[-5:]], 1))
        true_clusters = torch.zeros(len(rows), CLUSTERS)
        for place, row in enumerate(rows):
            true_clusters[place, truths[row] % CLUSTERS] = 1
        logits, true_clusters = recall(vectors), true_clusters.to(device())
        best = (logits.detach().sigmoid() + true_clusters).topk(RECALLED).indices.tolist()
        size = RECALLED * len(clusters[0])
        candidates = [np.resize(np.concatenate([clusters[c] for c in own]), size) for own in best]
        truth = [np.isin(own, truths[row]) for own, row in zip(candidates, rows, strict=True)]
        chosen = embeddings(torch.from_numpy(np.stack(candidates)).to(device()))
        scores = torch.bmm(chosen, bottleneck(vectors)[..., None])[..., 0]
        truth = torch.from_numpy(np.stack(truth)).float().to(device())
        return loss_of(scores, truth) + loss_of(logits, true_clusters)

    def run() -> None:
        for rows in np.random.default_rng(0).permutation(len(ids)).reshape(-1, PAPER_BATCH):
            with torch.autocast(device().type, torch.bfloat16):
                loss = loss_for(rows)
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()

    return run


def our_loop(folder: Path, syllabus: Syllabus, options: LightXMLOptions) -> Callable[[], object]:
    encoder = Encoder.fetch(str(folder), LENGTH)
    heads = Heads(syllabus.layouts, encoder.width, options)
    lesson = FineTuningLesson(syllabus, encoder, options, None if options.plain else heads)
    lesson.model.to(device())
    return lambda: train(lesson, Plan("benchmark", 1, 0, average_from=1))


def per_second(documents: int, job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    if on_gpu():
        torch.cuda.synchronize()
    return round(documents / (time.perf_counter() - began), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000, help="of 16 documents each")
    documents = parser.parse_args().steps * PAPER_BATCH
    paper = LightXMLOptions(batch_size=PAPER_BATCH, learning_rate=1e-4, plain=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_encoder(Path(scratch), [f"w{word}" for word in range(WORDS)])
        syllabus = synthetic_syllabus(documents)
        plain_loop(folder, synthetic_syllabus(4 * PAPER_BATCH))()  # Loads the kernels.
        speeds = {
            "plain": per_second(documents, plain_loop(folder, syllabus)),
            "paper_settings": per_second(documents, our_loop(folder, syllabus, paper)),
            "defaults": per_second(documents, our_loop(folder, syllabus, LightXMLOptions())),
        }
        encoder = Encoder.fetch(str(folder), LENGTH).freeze()
        encoding = per_second(documents, lambda: encoder.vectors(syllabus.texts, Cache()))
    print(torch.cuda.get_device_name() if on_gpu() else "CPU", "documents/s:", speeds)
    print("Encoding, tokenisation included, documents/s:", encoding)
    print(json.dumps({name: round(speed / speeds["plain"], 2) for name, speed in speeds.items()}))


if __name__ == "__main__":
    main()
