"""Train a committee for a field, with whatever the options and the device leave open chosen."""

import logging
from dataclasses import replace

import torch

from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.features.batch import Examples
from patent_pipelines.features.excerpts import Texts
from patent_pipelines.lightxml.committee import Committee, Member
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.lessons import FineTuningLesson, FrozenLesson
from patent_pipelines.lightxml.options import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, LightXMLOptions
from patent_pipelines.lightxml.syllabus import Syllabus
from patent_pipelines.lightxml.vocabulary import important_words
from patent_pipelines.neural.device import device, on_gpu
from patent_pipelines.neural.training import Plan, train

logger = logging.getLogger(__name__)


class School:
    """Trains committees. `name` begins the names of their curves and checkpoints."""

    def __init__(
        self, options: LightXMLOptions, seed: int, workspace: Workspace, name: str = "lightxml"
    ) -> None:
        self.options, self.seed, self.workspace, self.name = options, seed, workspace, name
        self.fine_tunes = on_gpu() if options.fine_tune is None else options.fine_tune
        self._frozen: dict[tuple[str, ...], Encoder] = {}

    def teach(self, examples: Examples, view: str) -> Committee | None:
        """None if too few documents have the text `view`."""
        options = self.options
        if (syllabus := Syllabus.of(examples, view, options, self.seed, validate=True)) is None:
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
            if self.fine_tunes:
                encoder = Encoder.fetch(name, options.max_length, words)
            elif (key := (name, *words)) in self._frozen:
                encoder = self._frozen[key]
            else:
                encoder = self._frozen[key] = Encoder.fetch(
                    name, options.max_length, words
                ).freeze()
            members.append(self._member(name, encoder, syllabus, title))
        return Committee(view, members, Cache() if self.fine_tunes else self.workspace.cache)

    def refit(self, committee: Committee, examples: Examples) -> Committee:
        """Frozen members learn `examples` anew, for the epochs that validation chose before."""
        syllabus = Syllabus.of(examples, committee.view, self.options, self.seed, validate=False)
        if self.fine_tunes or syllabus is None:
            return committee
        members = [
            self._member(
                m.name, m.encoder, syllabus, f"{self.name}.{committee.view}.{n}.final", m.epoch
            )
            for n, m in enumerate(committee.members, 1)
        ]
        return replace(committee, members=members)

    def _member(
        self, name: str, encoder: Encoder, syllabus: Syllabus, title: str, epochs: int = 0
    ) -> Member:
        torch.manual_seed(self.seed)
        lesson: FineTuningLesson | FrozenLesson
        if self.fine_tunes:
            lesson = FineTuningLesson(syllabus, encoder, self.options)
        else:
            vectors = encoder.vectors(syllabus.texts, self.workspace.cache)
            lesson = FrozenLesson(syllabus, vectors, self.options)
        plan = Plan(title, epochs or lesson.epochs, self.seed, False, self.options.average_from)
        epoch = train(lesson, plan, self.workspace.checkpoint(title))
        return Member(name, encoder.freeze() if self.fine_tunes else encoder, lesson.heads, epoch)


def default_encoder(texts: Texts) -> str:
    """The English model is the better one for English, and knows nothing else."""
    own = texts.table.filter(~texts.table["extra"].to_numpy())["lang"].to_pylist()
    return ENGLISH_ENCODER if own.count("en") >= 0.9 * len(own) else MULTILINGUAL_ENCODER
