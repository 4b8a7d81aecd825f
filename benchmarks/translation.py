"""Decoding speed and BLEU of a stored translator, beside transformers' `generate`.

    python -m benchmarks.translation data/03_primary/ipc_subgroup/translator PAIRS.parquet

Both sides get the same pieces of the pairs whose `split` is `test`, sorted by length, on the same
cores. `generate` decodes greedily, which is its default and its fastest.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.neural.device import device
from patent_pipelines.neural.pretrained import load_pretrained
from patent_pipelines.sources.pairs import read_pairs
from patent_pipelines.translation.decoding import generate_decoder
from patent_pipelines.translation.lesson import passages_of
from patent_pipelines.translation.options import TranslationOptions
from patent_pipelines.translation.translator import Translator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("translator", type=Path)
    parser.add_argument("pairs", type=Path)
    arguments = parser.parse_args()
    pairs = read_pairs([arguments.pairs]).query("split == 'test'")
    model, _ = load_pretrained(AutoModelForSeq2SeqLM, arguments.translator)
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        greedy, ours = (
            Translator.load(arguments.translator, Path(scratch) / str(beam), beam)
            for beam in (1, TranslationOptions().beam)
        )
        plain = replace(ours, decode=generate_decoder(model.to(device()), 32, 1))
        for name, translator in {"ours": ours, "ours, greedy": greedy, "generate": plain}.items():
            began = time.perf_counter()
            bleu = translator.bleu(passages_of(pairs), pairs.fr.tolist(), NO_CACHE)
            seconds[name] = time.perf_counter() - began
            print(f"{name}: {len(pairs)} pairs in {seconds[name]:.1f} s, BLEU {bleu:.2f}")
    print(json.dumps({"decode": round(seconds["generate"] / seconds["ours"], 2)}))


if __name__ == "__main__":
    main()
