"""The ordinary English and French names of the columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from patent_pipelines.corpus.schema import LISTS, SCHEMA, column_name
from patent_pipelines.errors import ParameterError
from patent_pipelines.sources.reading import PAIR_SCHEMA

REVIEWED = "reviewed_codes"
_LONGEST_NAME = 200

# Patterns match a whole name as `key` gives it. They are verbose, so their spaces mean nothing.
_OF = "(of(the)?|de(la|l)?|du|des|d)?"
_NUMBER = "(numbers?|numeros?|num|nbr|nos?|nr|n|ids?|identifiers?|identifiants?|ref|references?)"
_PATENT = "(patents?|pat|brevets?|documents?|doc|inventions?)"
_PUBLICATION = "(patent)?(publications?|publn|publi?|pub)"
_APPLICATION = "(applications?|appln|appl?|filing|demande|depot)"
_COUNT = "(n|no|nb|num|number|nombre|count)"
_LANGUAGE = "(in|en)?(en|eng|english|anglais|fr|french|francais|original|translated|traduit)"
_MAIN = "(main|primary|first|principale?s?|premiere?)"
_ABOUT_CODES = f"""({_MAIN}|further|secondary|secondaires?|additional|additionnel(le)?s?|other
    |autres?|all|full|current|inventive|codes?|classifications?|classements?|symbole?s?|labels?
    |list|liste(de|des)?|(sub|sous)?(class(es?)?|groupe?s?)|sections?|\\d){{0,5}}"""
_IPC = """(ipc[rs]?|cib|international(patent)?class(es|ifications?)?
    |classifications?internationales?(desbrevets)?)"""
_CPC = """(cpcs?|ccb|cooperative(patent)?class(es|ifications?)?
    |classifications?cooperatives?(desbrevets)?)"""


def _numbered(noun: str) -> str:
    return f"{noun}{_NUMBER} | {_NUMBER}{_OF}{noun}"


def _counted(noun: str) -> str:
    return f"{_COUNT}{_OF}{noun} | {noun}{_COUNT}"


def _text(noun: str) -> str:
    return f"({_PATENT}|{_LANGUAGE})?({noun})(texte?|{_OF}{_PATENT})?({_LANGUAGE})?"


def _codes(system: str) -> tuple[str, str]:
    name = f"{_ABOUT_CODES}{system}{system}?{_ABOUT_CODES}"
    return f"(?=.*{_MAIN}){name}", name


_NAMES: dict[str, tuple[str, ...]] = {
    "id": (
        f"{_numbered(_PUBLICATION)} | pn | displaykey",
        _numbered(_PATENT),
        f"id | {_PUBLICATION} | {_PATENT}",
        "identifiers? | identifiants? | number | numero | ref | reference | key",
        _numbered(_APPLICATION),
    ),
    "lang": (f"lang | ({_PUBLICATION})?language(code)? | langue({_OF}{_PUBLICATION})?",),
    "origin": ("origin",),
    "date": (
        f"{_PUBLICATION}date | date{_OF}{_PUBLICATION} | (date)?published(on|date)? | publiele",
        f"date | pd | {_PATENT}date",
        f"(grant|issue)date | date{_OF}(grant|issue|delivrance)",
        f"{_APPLICATION}date | date{_OF}{_APPLICATION}",
    ),
    "year": (f"({_PUBLICATION})?year | (year|annee)({_OF}{_PUBLICATION})?",),
    "title": (_text("titles?|titres?"), _text("intitule|ti")),
    "abstract": (_text("abstracts?|abreges?"), _text("resumes?|summary|abs|ab"), "texte?"),
    "claims": (_text("claims?|revendications?"), _text(f"{_MAIN}?(claim|revendication)1?")),
    "description": (
        _text("(full|detailed)?descriptions?(detaillee)?|desc"),
        _text("fulltext|texteintegral|specification"),
    ),
    "cpc": _codes(_CPC),
    "ipc": _codes(_IPC),
    "cites": (
        f"""(cites | cited({_PATENT}|references) | (patents|references)cited
        | (brevets|documents|references)citee?s | (patent|backward)*citations)\\d*""",
    ),
    "family": (_numbered("(docdb|simple|patent)*(family|famille)"), "(patent)?family | famille"),
    "n_claims": (_counted("(claims?|revendications?)"),),
    "n_inventors": (_counted("(inventors?|inventeurs?)"),),
    "split": ("split",),
    "country": (
        "(publication|patent)?(country(code)?|jurisdiction|authority|office) | (code)?pays",
    ),
    "kind": ("(publication|patent)?kind(code)?",),
    "en": ("en | eng | (texte?|sentence|phrase)?(english|anglais)(text|sentence)?",),
    "fr": ("fr | fra | (texte?|sentence|phrase)?(french|francais)(text|sentence)?",),
}
_PATTERNS = [
    (column, rank, re.compile(pattern, re.VERBOSE))
    for column, patterns in _NAMES.items()
    for rank, pattern in enumerate(patterns)
]


def key(name: str) -> str:
    """The letters and digits of `name`, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@lru_cache(maxsize=1 << 12)
def _meaning(name: str) -> tuple[str, int] | None:
    """The column that `name` stands for, and its rank among that column's names."""
    plain = key(re.sub(r"\(s\)|\.\d+$", "", name))
    bare = key(re.sub(r"\(.*\)\W*$", "", name, flags=re.DOTALL))
    # A remark in brackets can be left off, except after codes: `IPC (version)` holds none.
    for column, rank, pattern in _PATTERNS:
        if pattern.fullmatch(plain):
            return column, rank
    for column, rank, pattern in _PATTERNS:
        if column not in LISTS and pattern.fullmatch(bare):
            return column, rank + len(_PATTERNS)
    return None


def is_publication(name: str) -> bool:
    return _meaning(name) in (("id", 0), ("id", 1)) or key(name) in ("number", "numero")


class Names:
    """Finds the columns of a header by their ordinary names, or by the user's column map."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self.given = {column_name(column): name for column, name in columns.items()}
        if wrong := sorted(set(self.given) - {*SCHEMA.names, *PAIR_SCHEMA.names[:2]}):
            raise ParameterError(
                f"ingest.columns.{wrong[0]} is no corpus column. Write it as in "
                f"ingest.columns.abstract=NAME, with one of: {', '.join(SCHEMA.names)}."
            )

    def find(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column that `header` has, its places there, the best first."""
        mapped = self.mapped(header)
        taken = {place for places in mapped.values() for place in places}
        meant = [
            (_meaning(name), place) for place, name in _short(header).items() if place not in taken
        ]
        found: dict[str, list[int]] = {}
        for (column, _), place in sorted((m, place) for m, place in meant if m):
            found.setdefault(column, []).append(place)
        return found | mapped

    def mapped(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The part of the column map that holds here. The rest may be meant for other tables."""
        named = {c: _named(_short(header), name, c in LISTS) for c, name in self.given.items()}
        return {column: places for column, places in named.items() if places}

    def score(self, header: Sequence[str]) -> int:
        found = self.find(header).keys()
        # In a row of data, `en` or `FR` alone is a language or a country.
        return len(found if {"en", "fr"} <= found else found - {"en", "fr"}) + (REVIEWED in header)


def _short(header: Sequence[str]) -> dict[int, str]:
    return {place: name for place, name in enumerate(header) if 0 < len(name) <= _LONGEST_NAME}


def _named(header: Mapping[int, str], wanted: str, numbered: bool) -> list[int]:
    """The places of `wanted`. Codes can go on in `wanted 2` and so on."""
    pattern = re.compile(re.escape(key(wanted)) + r"\d*" * numbered)
    exact = [place for place, name in header.items() if name == wanted]
    alike = [place for place, name in header.items() if key(name) and pattern.fullmatch(key(name))]
    return (alike or exact) if numbered else (exact or alike)
