"""The classifier that is saved: the one that was tested, or its like trained on everything."""

from dataclasses import replace
from pathlib import Path

from patent_pipelines.assembly import finished
from patent_pipelines.cache import Cache
from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.training import TrainingSet, write_training_set
from patent_pipelines.ranking.priors import label_priors
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.storage import duplicate, scratch_in

_KEPT_FOR_TESTING = ("test", "relative", "later")


def release(
    tested: Classifier, corpus: Corpus, split: Split, refit: bool, cache: Cache, folder: Path
) -> None:
    """To `refit`, the scorers learn the test part too. Ranking and calibration stay as tested."""
    if not refit:
        assert tested.folder, "It comes from the catalog."
        duplicate(tested.folder, folder)
        return
    parts = split.documents.part.mask(
        split.documents.part.isin((*TRAINING, *_KEPT_FOR_TESTING)), "fit"
    )
    tested_last = split.documents.order.mask(split.documents.part == "test", len(corpus))
    split = replace(split, documents=split.documents.assign(part=parts, fold=0, order=tested_last))
    old, system = tested.featuriser, tested.scheme.system
    scheme = old.scheme.including(corpus.known_codes(system, split.kin_of("test"))[system])
    target = Target.model_validate(
        {"system": system, "level": tested.level, "fields": old.analyser.fields}
    )
    with scratch_in(folder) as scratch:
        extracts = None
        if old.excerpter:
            extracts = Extracts.write(old.excerpter, corpus, split, split.rows("fit"), scratch)
        options, cites = old.analyser.options, "citations" in tested.panel.scorers
        write_training_set(corpus, split, scheme, target, options, cites, extracts, scratch)
        features = TrainingSet.load(scratch)
        tested.panel.use(cache, scratch)
        examples = features.both
        panel = Panel({name: s.extended(examples) for name, s in tested.panel.scorers.items()})
        judge = replace(tested.judge, priors=label_priors(examples))
        facts = tested.manifest | {"refit": True}
        finished(features, corpus, panel, judge, facts).write(folder)
