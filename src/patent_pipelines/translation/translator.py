"""A stored T5 model that translates passages of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from transformers import AutoConfig, AutoTokenizer

from patent_pipelines.cache import Cache
from patent_pipelines.neural.device import on_gpu
from patent_pipelines.storage import MODEL_FILES, folder_digest
from patent_pipelines.translation.decoding import Decoder, fastest_decoder
from patent_pipelines.translation.prompts import LONGEST_PIECE, Passage, Piece, Prompter


@dataclass(frozen=True)
class Translator:
    prompter: Prompter
    decode: Decoder
    fingerprint: str

    @classmethod
    def load(cls, folder: Path, scratch: Path, beam: int) -> Self:
        """The model's configuration says which tags it has learned."""
        tokenizer = AutoTokenizer.from_pretrained(folder)
        tags: Any = getattr(AutoConfig.from_pretrained(folder), "patent_tags", "none")
        decode = fastest_decoder(folder, tokenizer, scratch, beam)
        return cls(
            Prompter(tokenizer, tags), decode, f"{folder_digest(folder, MODEL_FILES)}-{beam}"
        )

    def translate(self, passages: Sequence[Passage], cache: Cache) -> list[str]:
        return self._translate(passages, [LONGEST_PIECE] * len(passages), cache)

    def _translate(
        self, passages: Sequence[Passage], longest: list[int], cache: Cache
    ) -> list[str]:
        """A piece whose answer drops a clause or repeats itself is translated again in halves."""
        cut = list(map(self.prompter.pieces, passages, longest))
        pieces = [piece for parts in cut for piece in parts]
        prompts = [piece.prompt for piece in pieces if piece.prompt]
        name, shard = f"translations-{self.fingerprint}", 8192 if on_gpu() else 1024
        answers = cache.through(name, prompts, self._answer, None, shard)
        french = dict(zip(prompts, map(bytes.decode, answers), strict=True))
        failed = [
            piece.passage
            for piece in pieces
            if piece.prompt and piece.can_be_halved and piece.is_spoiled(french[piece.prompt])
        ]
        halves = [len(passage.text.rstrip()) - 1 for passage in failed]
        again = dict(
            zip(failed, self._translate(failed, halves, cache) if failed else [], strict=True)
        )

        def written(piece: Piece) -> str:
            return again.get(piece.passage) or piece.written(french.get(piece.prompt or "", ""))

        return ["".join(map(written, parts)) for parts in cut]

    def bleu(self, passages: Sequence[Passage], references: Sequence[str], cache: Cache) -> float:
        from sacrebleu import corpus_bleu

        return corpus_bleu(self.translate(passages, cache), [list(references)], force=True).score

    def _answer(self, prompts: list[str]) -> list[bytes]:
        tokenizer = self.prompter.tokenizer
        marks = set(tokenizer.added_tokens_decoder) - {tokenizer.unk_token_id}
        answers = [
            [token for token in answer if token not in marks and token < len(tokenizer)]
            for answer in self.decode(tokenizer(prompts).input_ids)
        ]
        return [tokenizer.backend_tokenizer.decode(ids, False).strip().encode() for ids in answers]
