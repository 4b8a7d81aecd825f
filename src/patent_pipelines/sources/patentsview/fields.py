"""Where each field of a patent lies in PatentsView's tables."""

from typing import NamedTuple


class Source(NamedTuple):
    """`value` and `sequence` are SQL. `roles` are the patents that take the field."""

    table: str
    value: str
    sequence: str = "0"
    roles: tuple[str, ...] = ("kept",)


_ALL, _CITING = ("kept", "cited", "unlisted"), ("kept", "unlisted")
_KIND = r"coalesce(regexp_extract(wipo_kind, '^[A-Z]\d?$'), '')"
# Zeros are lost or added at will. A subgroup can only have lost one from its left.
_IPC = r"""concat(section, regexp_replace(ipc_class, '^\d$', '0\0'), subclass,
    main_group || '/' || regexp_replace(coalesce(subgroup, '0'), '^\d$', '0\0'))"""
CITED_APPLICATION = r"regexp_replace(citation_document_number, '^\d{4}/(\d{11})$', '\1')"
SOURCES = {
    "kind": Source("g_patent", _KIND, roles=_ALL),
    "date": Source("g_patent", "patent_date", roles=_ALL),
    "title": Source("g_patent", "patent_title"),
    "n_claims": Source("g_patent", "num_claims"),
    "abstract": Source("g_patent_abstract", "patent_abstract"),
    "old_abstract": Source("g_patent", "patent_abstract"),
    "claims": Source("g_claims", "claim_text", "claim_sequence"),
    "summary": Source("g_brf_sum_text", "summary_text"),
    "detail": Source("g_detail_desc_text", "description_text"),
    "cpc": Source("g_cpc_current", "cpc_group", "cpc_sequence", _ALL),
    "cpc_at_issue": Source("g_cpc_at_issue", "cpc_group", "cpc_sequence", _ALL),
    "ipc": Source("g_ipc_at_issue", _IPC, "ipc_sequence", _ALL),
    "cited_grants": Source(
        "g_us_patent_citation",
        f"'US' || citation_patent_id || {_KIND}",
        "citation_sequence",
        _CITING,
    ),
    "cited_applications": Source(
        "g_us_application_citation",
        f"'US' || {CITED_APPLICATION} || {_KIND}",
        "citation_sequence",
        _CITING,
    ),
    "cited_abroad": Source(
        "g_foreign_citation",
        "citation_country[:2] || citation_application_id",
        "citation_sequence",
        _CITING,
    ),
    "inventors": Source("g_inventor_disambiguated", "''", "inventor_sequence", _CITING),
    "application": Source("g_application", "application_id", roles=_CITING),
    "own_application": Source("g_patent", "application_id"),
}
TEXT_TABLES = ("g_patent_abstract", "g_claims", "g_brf_sum_text", "g_detail_desc_text")
LONG = ("abstract", "old_abstract", "claims", "summary", "detail")
