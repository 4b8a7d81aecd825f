"""Fine-tune T5 on patent pairs, and score it as the paper's table 10 does."""

import logging
from pathlib import Path

import pandas as pd
from transformers import AddedToken, AutoModelForSeq2SeqLM

from patent_pipelines.cache import Cache
from patent_pipelines.neural.device import on_gpu
from patent_pipelines.neural.pretrained import (
    add_tokens,
    load_pretrained,
    model_fingerprint,
    save_pretrained,
)
from patent_pipelines.neural.training import Plan, train
from patent_pipelines.progress import record
from patent_pipelines.storage import (
    code_fingerprint,
    duplicate,
    fingerprint,
    scratch_in,
    stored_fingerprint,
    writing,
)
from patent_pipelines.translation.lesson import TranslationLesson, passages_of
from patent_pipelines.translation.options import ROWS, TAGS, VARIANTS, Tags, TranslationOptions
from patent_pipelines.translation.pairs import Pairs
from patent_pipelines.translation.prompts import Prompter
from patent_pipelines.translation.translator import Translator

logger = logging.getLogger(__name__)


def write_translator(
    pairs: Pairs | None, options: TranslationOptions, seed: int, cache: Cache, folder: Path
) -> dict[str, float]:
    """Store the translator in `folder`. Returns the BLEU of each variant, and of `untuned`."""
    with scratch_in(folder) as scratch:
        places = {"untuned": scratch / "untuned"}
        save_pretrained(*load_pretrained(AutoModelForSeq2SeqLM, options.model), places["untuned"])
        if pairs is None:
            logger.info("There are no pairs, so %s translates as it is.", options.model)
            duplicate(places["untuned"], folder)
            return {}
        shelf = (cache.folder or scratch) / "translators"
        for tags in VARIANTS if options.compare else [options.tags]:
            places[tags] = _fine_tuned(places["untuned"], pairs.train, tags, options, seed, shelf)
        duplicate(places[options.tags], folder)
        scores = {}
        for name, place in places.items():
            translator = Translator.load(place, scratch, options.beam)
            scores[name] = translator.bleu(passages_of(pairs.test), pairs.test.fr.tolist(), cache)
            logger.info("BLEU %.1f: %s", scores[name], ROWS[name][0])
    record("bleu", 0, scores)
    return scores


def _fine_tuned(
    untuned: Path,
    pairs: pd.DataFrame,
    tags: Tags,
    options: TranslationOptions,
    seed: int,
    shelf: Path,
) -> Path:
    """A folder of `shelf`, named by all that went into the model, so that none is trained twice."""
    model, tokenizer = load_pretrained(AutoModelForSeq2SeqLM, untuned, dropout_rate=options.dropout)
    if tags != "none":
        add_tokens(model, tokenizer, {tag: AddedToken(f"<{tag}>", special=True) for tag in TAGS})
    model.config.patent_tags = tags
    lesson = TranslationLesson(model, Prompter(tokenizer, tags), pairs, options)
    settings = options.model_dump(
        include={"epochs", "batch_size", "threads", "learning_rate", "dropout"}
    )
    inputs = [model_fingerprint(model, tokenizer), lesson.fingerprint, tags, settings, seed]
    made_from = fingerprint(code_fingerprint("neural"), inputs)
    if stored_fingerprint(folder := shelf / made_from) != made_from:
        if not on_gpu():
            lesson.check_fit(options.model)
        with writing(folder, made_from, resume=True) as draft, scratch_in(draft, True) as scratch:
            plan = Plan(f"translator.{tags}", options.epochs, seed, decay=True)
            train(lesson, plan, scratch / "checkpoint")
            save_pretrained(model, tokenizer, draft)
    return folder
