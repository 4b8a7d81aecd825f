"""From claims to triples and sentences: clean, cut, tag, group, link and write."""

from collections.abc import Iterator, Sequence
from itertools import islice

from patent_pipelines.errors import InputError
from patent_pipelines.text.sao.claims import clean_claim, cut_clauses, leading_claims
from patent_pipelines.text.sao.grammar import GRAMMARS
from patent_pipelines.text.sao.parsers import load_parser
from patent_pipelines.text.sao.phrases import group_words
from patent_pipelines.text.sao.roles import assign_roles
from patent_pipelines.text.sao.sentences import write_sentence
from patent_pipelines.text.sao.triples import Triple, link_phrases

_CLAIMS_AT_ONCE = 64


def check_parser(parser: str) -> None:
    """Load `parser`, a spaCy package or folder, or raise `InputError` saying how to install it."""
    load_parser(parser)


def claim_triples(claim: str, lang: str, parser: str) -> list[Triple]:
    """The triples of one claim, in the order of their verbs."""
    return next(_triples([clean_claim(claim, lang)], lang, parser))


def sao_texts(claims: Sequence[str], lang: str, parser: str, limit: int) -> list[str]:
    """Each document's triples as simple sentences, in order and without repeats.

    `claims` holds each document's whole claims field, of which the first `limit` characters are
    read, counted after cleaning. Threads may call this at once.
    """
    documents = [leading_claims(field, lang, limit) for field in claims]
    found = _triples([claim for document in documents for claim in document], lang, parser)
    texts = []
    for document in documents:
        triples = [triple for triples in islice(found, len(document)) for triple in triples]
        texts.append(" ".join(dict.fromkeys(write_sentence(triple, lang) for triple in triples)))
    return texts


def _triples(claims: Sequence[str], lang: str, name: str) -> Iterator[list[Triple]]:
    parser = load_parser(name)
    if parser.lang != lang or lang not in GRAMMARS:
        raise InputError(
            f"The parser {name} reads '{parser.lang}' and the claims are in '{lang}'. "
            f"Both must be the same one of: {', '.join(GRAMMARS)}."
        )
    grammar = GRAMMARS[lang]
    for start in range(0, len(claims), _CLAIMS_AT_ONCE):
        batch = [cut_clauses(claim) for claim in claims[start : start + _CLAIMS_AT_ONCE]]
        tagged = iter(parser.tag([clause for clauses in batch for clause in clauses]))
        for clauses in batch:
            roles = [assign_roles(words, grammar) for words in islice(tagged, len(clauses))]
            yield link_phrases([group_words(words, grammar) for words in roles], grammar)
