"""Subject-action-object triples of patent claims, in French and English.

spaCy is imported only when a parser is first needed.
"""

from patent_pipelines.text.sao.extract import check_parser, claim_triples, sao_texts
from patent_pipelines.text.sao.triples import Triple

__all__ = ["Triple", "check_parser", "claim_triples", "sao_texts"]
