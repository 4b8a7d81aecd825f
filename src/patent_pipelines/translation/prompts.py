"""What T5 is given: a text in pieces short enough to come out whole, each with its tags."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.text.sentences import clauses, sentences
from patent_pipelines.translation.options import SECTIONS, Tags
from patent_pipelines.translation.protection import Protected

TASK = "translate English to French: "
LONGEST_PIECE = 400
"""In characters. From longer sentences, T5 begins to drop clauses."""
MOST_TOKENS = 256
FEWEST_WORDS_HALVED = 8
_LOOP = re.compile(r"(.{4,80}?)\1{2,}")
_TYPOGRAPHY = str.maketrans("‘‐‑−", "'---", "\u00ad\u200b\ufeff\0")  # noqa: RUF001
_CLAIM_NUMBER = re.compile(r"\s*(?:\d{1,3}\.\s+)?")


@dataclass(frozen=True)
class Passage:
    text: str
    text_type: str | None = None
    section: str | None = None


@dataclass(frozen=True)
class Piece:
    """`before` and `after` are copied. `prompt` is None if there is no word to translate."""

    passage: Passage
    before: str
    protected: Protected
    after: str
    prompt: str | None

    @property
    def can_be_halved(self) -> bool:
        return len(self.protected.text.split()) >= FEWEST_WORDS_HALVED

    def is_spoiled(self, answer: str) -> bool:
        """French is about 15% longer than its English."""
        english = self.protected.text
        return not 0.85 * len(english) - 10 <= len(answer) <= 1.7 * len(english) + 20 or (
            self._without_loops(answer) != answer
        )

    def written(self, answer: str) -> str:
        """The English stands where there is no word to translate, or no answer."""
        words = self._without_loops(answer) or self.protected.text
        return self.before + self.protected.restore(words) + self.after

    def _without_loops(self, answer: str) -> str:
        return answer if _LOOP.search(self.protected.text) else _LOOP.sub(r"\1", answer)


@dataclass(frozen=True)
class Prompter:
    tokenizer: Any
    tags: Tags

    def pieces(self, passage: Passage, longest: int) -> list[Piece]:
        cut = (part for s in sentences(passage.text) for part in clauses(s, longest))
        return [self.piece(part, passage) for part in cut]

    def piece(self, text: str, passage: Passage) -> Piece:
        before = _CLAIM_NUMBER.match(text)[0]  # type: ignore[index]
        words = text[len(before) :].rstrip()
        after = text[len(before) + len(words) :]
        protected = Protected.of(" ".join(words.translate(_TYPOGRAPHY).split()), self._is_known)
        tags = ""
        if self.tags in ("section", "both") and passage.section in SECTIONS:
            tags += f"<{passage.section}> "
        if self.tags in ("type", "both") and passage.text_type in TEXT_FIELDS:
            tags += f"<{passage.text_type}> "
        has_word = re.search("[A-Za-z]{2}", protected.text)
        prompt = TASK + tags + protected.text if has_word else None
        return Piece(replace(passage, text=text), before, protected, after, prompt)

    def _is_known(self, character: str) -> bool:
        return character in self._alphabet

    @cached_property
    def _alphabet(self) -> set[str]:
        """The characters that come back from the tokenizer as they went in."""
        single = [token for token in self.tokenizer.get_vocab() if len(token) == 1]
        ids = self.tokenizer(single, add_special_tokens=False).input_ids
        return {a for a, b in zip(single, self.tokenizer.batch_decode(ids), strict=True) if a == b}
