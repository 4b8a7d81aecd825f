"""Publication numbers, however they are spelled."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_OFFICES = """
AP AR AT AU BE BG BR CA CH CL CN CO CS CZ DD DE DK EA EG EP ES FI FR GB GR HK HR HU IE IL IN IT JP
KR LU MA MX MY NL NO NZ OA PH PL PT RO RU SE SG SI SK SU TN TR TW UA US VN WO YU ZA
"""
# These need a kind code too, since `ID1234` and `SN-1234` are more often somebody's own ids.
_SMALL_OFFICES = """
AE AL AM AZ BA BH BN BO BY CR CU CY DO DZ EC EE EM GC GE GT HN ID IR IS JO KE KG KH KP KW KZ LA LB
LK LT LV MC MD ME MK MN MO MT MW NG NI OM PA PE PY QA RS SA SM SV TH TJ TM TT UY UZ VE ZM ZW
"""
# Series that one office alone has. An Indian number is a serial, a branch and then a year.
_SERIES = r"""(?<=JP)WO | (?<=TW)[IM] | (?<=BR)(?:PI|MU) | (?<=MX)PA | (?<=GE)[PU]
    | (?<=IT)(?:BO|FI|MI|PD|RM|TO|U[AB]|VI) | (?<=IN)\d{1,5}(?:CH|DE|KO|MU|[CDKM]N)"""
_PUBLICATION = re.compile(
    rf"([A-Z]{{2}})\1?(RE|PP|[DHSTX]|{_SERIES})?(\d+)([A-Z]\d?)?", re.ASCII | re.VERBOSE
)
_MAIN, _SMALL = frozenset(_OFFICES.split()), frozenset(_SMALL_OFFICES.split())
_CITED_WITHOUT_KIND = frozenset(["US", "EP", "WO", "JP", "CN", "KR", "DE", "FR", "GB"])

_SEPARATORS = re.compile(r"[\s,./()-]")
# A search report's `US-B1- 6 382 450`. In `JP-H-0473270` the letter is a series.
_KIND_FIRST = re.compile(r"\s*([A-Z]{2})-([A-Z]\d|(?![DHSTX])[A-Z])-(.+)", re.DOTALL)
_DATE_LAST = re.compile(r"(\d[ -]?[A-Z]\d?)[ -](?:19|20)\d{6}\s*$")
# Until 2004, an international publication had a two-digit year and five or six more digits.
_SHORT_WO = re.compile(r"([7-9]\d|0\d)(\d{5,6})")

_CANONICAL_US = re.compile(r"US(?:D|RE|PP)?(?:[1-9]\d{0,8}|20\d{9})(?:[A-Z]\d?)?", re.ASCII)
# Ids whose key is what remains without their padding and kind. RE2 reads this one.
_PLAIN = (
    r"^(?:US(?:D|RE|PP)?0*[1-9](?:\d{2,8}|\d{10})|WO(?:19|20)\d{8}"
    rf"|(?:{'|'.join(sorted(_MAIN - {'US', 'WO'}))})[HS]?0*[1-9]\d{{2,}})(?:[A-Z]\d?)?$"
)


class _Number(NamedTuple):
    """A publication number in parts, with its digits as printed."""

    office: str
    series: str
    digits: str
    kind: str

    def unpadded(self) -> str:
        digits = self.digits.lstrip("0")
        if self.office == "US" and len(digits) == 10 and digits.startswith("20"):
            return f"{digits[:4]}0{digits[4:]}"  # An application is a year and seven digits.
        return digits

    def written(self) -> str:
        digits = self.digits
        if self.office == "US":
            digits = self.unpadded() or digits
        elif self.office == "EP":
            digits = self.unpadded().zfill(7)
        return self.office + self.series + digits + self.kind

    def is_known(self) -> bool:
        if self.office in _MAIN:
            return len(self.digits) >= 3 or bool(self.office == "US" and self.series and self.kind)
        return self.office in _SMALL and bool(self.kind) and len(self.unpadded()) >= 4

    def is_unmistakable(self) -> bool:
        """Too like a publication to be an id of the user's own, such as `NO-0042`."""
        if not self.is_known() or not (self.kind or self.office in _CITED_WITHOUT_KIND):
            return False
        return bool(self.series) or len(self.unpadded()) >= (4 if self.kind else 5)


def _split(text: str) -> _Number | None:
    match = _PUBLICATION.fullmatch(_SEPARATORS.sub("", text))
    return _Number(*match.groups("")) if match else None


def _reordered(text: str) -> str:
    """`text` with its kind code last, and no date after that."""
    if match := _KIND_FIRST.fullmatch(text):
        return match[1] + match[3] + match[2]
    return _DATE_LAST.sub(r"\1", text)


def canonical_id(text: str) -> str:
    """A publication number as country + number + kind. Any other text is unchanged."""
    if _CANONICAL_US.fullmatch(text):
        return text
    number = _split(_reordered(text.upper()))
    if not number or not number.is_unmistakable():
        return text
    # Public corpora hold `EP784692A1`, and users join on it. Its key is the padded form's.
    if number.office == "EP" and len(number.digits) < 7 and text == "".join(number):
        return text
    return number.written()


def publication_id(country: str, number: str, kind: str) -> str:
    """The id of a publication from an office's three fields, as in `US7654321B2`."""
    if _CANONICAL_US.fullmatch(text := country + number + kind):
        return text
    parts = _split((country + number).upper())
    if parts is None:
        return _SEPARATORS.sub("", country + number.removeprefix(country) + kind).upper()
    return parts._replace(kind=kind.strip().upper() or parts.kind).written()


def parse(text: str) -> tuple[str, str, str] | None:
    """(country + letter prefix, unpadded number, kind), or None if `text` is no such number."""
    text = text.upper()
    # Stored classifiers hold these keys, so the reading as written comes first.
    number = _split(text) or _split(_reordered(text))
    if not number or not number.is_known():
        return None
    series = number.office + number.series
    if series == "WO" and (short := _SHORT_WO.fullmatch(number.digits)):
        return series, f"{'20' if short[1] < '10' else '19'}{short[1]}{short[2]:0>6}", number.kind
    return series, number.unpadded().zfill(3), number.kind


def publication_keys(ids: pa.Array | pa.ChunkedArray) -> pa.Array:
    """What citations and splits match on: the number without its kind, or else the id itself."""
    ids = ids.cast(pa.large_string())
    ids = ids.combine_chunks() if isinstance(ids, pa.ChunkedArray) else ids
    keys = pc.replace_substring_regex(ids, r"^([A-Z]+)0*(\d+).*", r"\1\2", max_replacements=1)
    odd = pc.invert(pc.match_substring_regex(ids, _PLAIN)).fill_null(False)
    others = ids.filter(odd).dictionary_encode()
    read = ["".join(parts[:2]) if (parts := parse(i)) else i for i in others.dictionary.to_pylist()]
    return pc.replace_with_mask(keys, odd, pa.array(read, pa.large_string()).take(others.indices))
