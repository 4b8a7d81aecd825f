"""Train a committee for a field, with whatever the options and the device leave open chosen."""

import logging
from dataclasses import replace

import numpy as np
import torch

from patent_pipelines.cache import Workspace
from patent_pipelines.features.batch import Examples
from patent_pipelines.lightxml.committee import Committee, Member, vector_cache
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.heads import Heads
from patent_pipelines.lightxml.lessons import (
    FineTuningLesson,
    FrozenLesson,
    HeadsLesson,
    fine_tuning_batch,
)
from patent_pipelines.lightxml.options import LightXMLOptions, default_encoder
from patent_pipelines.lightxml.syllabus import Syllabus
from patent_pipelines.lightxml.vocabulary import important_words
from patent_pipelines.memory import check_memory
from patent_pipelines.neural.device import device, on_gpu
from patent_pipelines.neural.footprint import training_bytes
from patent_pipelines.neural.training import Plan, train

logger = logging.getLogger(__name__)


class School:
    """Trains committees. `name` begins the names of their curves and checkpoints."""

    def __init__(
        self, options: LightXMLOptions, seed: int, workspace: Workspace, name: str = "lightxml"
    ) -> None:
        self.options, self.seed, self.workspace, self.name = options, seed, workspace, name
        self.fine_tunes = fine_tunes(options)
        self._frozen: dict[tuple[str, ...], Encoder] = {}
        for name in (options.encoders or ())[1:]:  # A wrong name must not wait for hours.
            Encoder.fetch(name, options.max_length)

    def teach(self, examples: Examples, view: str) -> Committee | None:
        """None if too few documents have the text `view`."""
        options = self.options
        if (syllabus := Syllabus.of(examples, view, options, self.seed, validate=True)) is None:
            if len(examples.batch.excerpts.rows_with(view)):
                logger.warning("Too few labelled documents have the %s for LightXML.", view)
            return None
        words = []
        if options.new_words:
            words = important_words(examples, view, options.new_words, self.seed)
            logger.info("Words for the %s vocabulary: %s…", view, ", ".join(words[:10]))
        members, names = [], options.encoders or [default_encoder(examples.batch.excerpts)]
        for number, name in enumerate(names, 1):
            title = f"{self.name}.{view}" + f".{number}" * (len(names) > 1)
            how, count = "fine-tuned" if self.fine_tunes else "frozen", f"{len(syllabus.texts):,}"
            logger.info("%s: %s, %s, on %s documents (%s).", title, name, how, count, device())
            teach = self._fine_tuned if self.fine_tunes else self._on_frozen
            members.append(teach(name, words, syllabus, title, options))
        return Committee(view, members, vector_cache(self.workspace, self.fine_tunes))

    def refit(self, committee: Committee, examples: Examples, name: str) -> Committee:
        """New heads learn all of `examples`, which are called `name`. Encoders stay."""
        if self.fine_tunes and self.options.plain:
            return committee
        syllabus = Syllabus.of(examples, committee.view, self.options, self.seed, validate=False)
        assert syllabus, "There are at least the documents that the committee learned from."
        members = []
        for number, member in enumerate(committee.members, 1):
            title = f"{self.name}.{committee.view}.{number}.{name}"
            options = self.options.model_copy(update={"epochs": member.epoch})
            options = _for_heads(options) if self.fine_tunes else options
            vectors = member.encoder.vectors(syllabus.texts, committee.cache)
            members.append(replace(member, heads=self._heads(vectors, syllabus, title, options)[0]))
        return replace(committee, members=members)

    def _on_frozen(
        self, name: str, words: list[str], syllabus: Syllabus, title: str, options: LightXMLOptions
    ) -> Member:
        if (key := (name, *words)) not in self._frozen:
            self._frozen[key] = Encoder.fetch(name, options.max_length, words).freeze()
        vectors = self._frozen[key].vectors(syllabus.texts, self.workspace.cache)
        return Member(name, self._frozen[key], *self._heads(vectors, syllabus, title, options))

    def _heads(
        self, vectors: np.ndarray, syllabus: Syllabus, title: str, options: LightXMLOptions
    ) -> tuple[Heads, int]:
        torch.manual_seed(self.seed)
        lesson = FrozenLesson(syllabus, vectors, options)
        return lesson.heads, self._train(lesson, title)

    def _fine_tuned(
        self, name: str, words: list[str], syllabus: Syllabus, title: str, options: LightXMLOptions
    ) -> Member:
        """Heads that have already learned spare the encoder their first wild gradients."""
        encoder, heads = Encoder.fetch(name, options.max_length, words), None
        if not on_gpu():
            _check_fit(name, encoder, syllabus, options)
        if not options.plain:
            heads = self._on_frozen(
                name, words, syllabus, f"{title}.frozen", _for_heads(options)
            ).heads
        torch.manual_seed(self.seed)
        lesson = FineTuningLesson(syllabus, encoder, options, heads)
        epoch = self._train(lesson, title)
        return Member(name, encoder.freeze(exact=True), lesson.heads, epoch)

    def _train(self, lesson: HeadsLesson, title: str) -> int:
        plan = Plan(title, lesson.epochs, self.seed, average_from=self.options.average_from)
        return train(lesson, plan, self.workspace.checkpoint(title))


def _check_fit(name: str, encoder: Encoder, syllabus: Syllabus, options: LightXMLOptions) -> None:
    longest, model = encoder.tokens([max(syllabus.texts, key=len)]), encoder.model
    size = min(options.batch_size or fine_tuning_batch(), len(syllabus.taught))
    needed = training_bytes(
        model.train(options.plain), lambda n: encoder.pool(encoder.padded(longest * n)), size
    )
    remedy = "a lower lightxml.batch_size or lightxml.max_length, or lightxml.fine_tune=false"
    check_memory(f"Fine-tuning {name}", needed, remedy)


def _for_heads(options: LightXMLOptions) -> LightXMLOptions:
    """Without the values that were meant for fine-tuning."""
    return options.model_copy(update=dict.fromkeys(["epochs", "batch_size", "head_learning_rate"]))


def fine_tunes(options: LightXMLOptions) -> bool:
    return on_gpu() if options.fine_tune is None else options.fine_tune
