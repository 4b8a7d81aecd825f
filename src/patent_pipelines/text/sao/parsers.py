"""Load a spaCy pipeline once, and tag words with it. No other module knows spaCy."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from patent_pipelines.errors import InputError
from patent_pipelines.text.sao.grammar import Word

# Dependency trees are learned from news, where nothing is nested or listed as in a claim. The
# rules need only parts of speech, features and lemmas.
_UNUSED = ["ner", "parser", "senter"]
# spaCy would cut "lave-glace" and "C1-C4" at the hyphen, and tag each part.
_WORD = re.compile(
    r"(?i:\b(?:[cdjlmnst]|\w*qu)'(?=\w))|\d+(?:[.,]\d+)+\w*|°?\w+(?:[-/']\w+|\(\w+\)\w*)*|\S"
)
_REGULAR_FRENCH = re.compile(r"(?:ée?s?|ent|e|(?<=g)eant|ant)$")
_LOADING = threading.Lock()
_LOADED: dict[str, "Parser"] = {}


class Parser:
    """A spaCy pipeline. Threads take turns, because tagging writes to its vocabulary."""

    def __init__(self, nlp: Any) -> None:
        self.lang: str = nlp.lang
        self._nlp = nlp
        self._lock = threading.Lock()
        self._lemmatizer = nlp.get_pipe("lemmatizer")
        tables = self._lemmatizer.lookups
        self._verbs = set(tables.get_table("lemma_index", {}).get("verb", ()))
        for lemmas in tables.get_table("lemma_exc", {}).get("verb", {}).values():
            self._verbs.update(lemmas)
        self._as_verb = lru_cache(1 << 16)(self._infinitive)

    def tag(self, texts: Sequence[str]) -> list[list[Word]]:
        """The words of each text."""
        with self._lock:
            docs = (self._doc(text) for text in texts)
            tagged = self._nlp.pipe(docs, batch_size=32, disable=["lemmatizer"])
            return [[self._word(token) for token in doc] for doc in tagged]

    def _doc(self, text: str, pos: str | None = None) -> Any:
        from spacy.tokens import Doc

        words = _WORD.findall(text) if pos is None else [text]
        return Doc(self._nlp.vocab, words=words, pos=[pos] if pos else None)

    def _word(self, token: Any) -> Word:
        verb = self._as_verb(token.lower_)
        features = str(token.morph)
        return Word(
            token.text,
            token.pos_,
            verb=verb if verb in self._verbs or token.pos_ == "VERB" else "",
            plural="Number=Plur" in features,
            feminine="Gender=Fem" in features,
        )

    def _infinitive(self, text: str) -> str:
        """The lemma that a word would have as a verb, since the tagger takes many for nouns."""
        prefix, hyphen, last = text.rpartition("-")
        if prefix and last and self.lang == "en":
            return prefix + hyphen + self._infinitive(last)
        lemma: str = self._lemmatizer(self._doc(text, "VERB"))[0].lemma_
        if self.lang == "fr" and lemma not in self._verbs and not lemma.endswith(("er", "ir")):
            return _REGULAR_FRENCH.sub("er", text)
        return lemma


def load_parser(name: str) -> Parser:
    """`name` is an installed spaCy package or a folder."""
    with _LOADING:
        if name not in _LOADED:
            _LOADED[name] = Parser(_load(name))
        return _LOADED[name]


def _load(name: str) -> Any:
    try:
        import spacy
    except ImportError as error:
        raise InputError(
            'SAO extraction needs spaCy. Install it with: pip install ".[sao]"'
        ) from error
    try:
        nlp = spacy.load(name, exclude=_UNUSED)
    except (OSError, ValueError, AttributeError) as error:
        if name.isidentifier() and not Path(name).exists():
            raise InputError(
                f"The spaCy parser {name} is not installed. "
                f"Install it with: python -m spacy download {name}"
            ) from error
        raise InputError(f"{name} is not a folder that holds a spaCy parser: {error}") from error
    if not hasattr(dict(nlp.pipeline).get("lemmatizer"), "lookups"):
        raise InputError(f"The spaCy parser {name} has no rule-based lemmatizer, which SAO needs.")
    return nlp
