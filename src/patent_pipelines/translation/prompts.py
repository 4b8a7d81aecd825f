"""What T5 is given: a text in pieces short enough to come out whole, each with its tags."""

import re
from dataclasses import dataclass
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

    before: str
    protected: Protected
    after: str
    prompt: str | None


@dataclass(frozen=True)
class Prompter:
    tokenizer: Any
    tags: Tags

    def pieces(self, passage: Passage) -> list[Piece]:
        cut = (part for s in sentences(passage.text) for part in clauses(s, LONGEST_PIECE))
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
        return Piece(before, protected, after, TASK + tags + protected.text if has_word else None)

    def _is_known(self, character: str) -> bool:
        return character in self._alphabet

    @cached_property
    def _alphabet(self) -> set[str]:
        """The characters that come back from the tokenizer as they went in."""
        single = [token for token in self.tokenizer.get_vocab() if len(token) == 1]
        ids = self.tokenizer(single, add_special_tokens=False).input_ids
        return {a for a, b in zip(single, self.tokenizer.batch_decode(ids), strict=True) if a == b}
