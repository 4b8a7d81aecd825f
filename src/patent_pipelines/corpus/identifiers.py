"""Publication numbers, however they are spelled."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_OFFICES = """
AP AR AT AU BE BG BR CA CH CL CN CO CS CZ DD DE DK EA EG EP ES FI FR GB GR HK HR HU IE IL IN IT JP
KR LU MA MX MY NL NO NZ OA PH PL PT RO RU SE SG SI SK SU TN TR TW UA US VN WO YU ZA
"""
_PUBLICATION = re.compile(
    rf"({'|'.join(_OFFICES.split())})\1?(RE|PP|[DHSTX])?0*(\d{{3,}})([A-Z]\d?)?", re.ASCII
)
_SEPARATORS = re.compile(r"[\s,./()-]")
# Until 2004, an international publication had a two-digit year and five or six more digits.
_SHORT_WO = re.compile(r"^(?:WO)+([7-9]\d|0\d)(\d{5,6})(?!\d)")


def _long_wo(match: re.Match[str]) -> str:
    return f"WO{'20' if match[1] < '10' else '19'}{match[1]}{match[2]:0>6}"


def parse(text: str) -> tuple[str, str, str] | None:
    """(country + letter prefix, unpadded number, kind), or None if `text` is no such number."""
    match = _PUBLICATION.fullmatch(_SHORT_WO.sub(_long_wo, _SEPARATORS.sub("", text.upper())))
    if not match:
        return None
    country, prefix, number, kind = match.groups("")
    if country == "US" and len(number) == 10 and number.startswith("20"):
        number = f"{number[:4]}0{number[4:]}"  # An application is a year and seven digits.
    return country + prefix, number, kind


def publication_id(country: str, number: str, kind: str) -> str:
    """The id of a publication from an office's three fields, as in `US7654321B2`."""
    parts = parse(country + number)
    return (parts[0] + parts[1] if parts else _SEPARATORS.sub("", country + number)) + kind


def publication_keys(ids: pa.Array | pa.ChunkedArray) -> pa.Array:
    """What citations and splits match on: the number without its kind, or else the id itself."""
    distinct = pc.unique(ids)
    keys = ["".join(parts[:2]) if (parts := parse(i)) else i for i in distinct.to_pylist()]
    return pa.array(keys, pa.large_string()).take(pc.index_in(ids, distinct).to_numpy())
