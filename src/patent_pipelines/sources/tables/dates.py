"""Dates as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

_MONTHS = (
    "jan(v|vier|uary)? (feb(ruary)?|fev(r|rier)?) mar(s|ch)? (apr|avr)(il)? ma[iy] jun|june|juin "
    "july?|juil(l|let)? aug(ust)?|aout? sep(t|tember|tembre)? oct(ober|obre)? nov(ember|embre)? "
    "dec(ember|embre)?"
)
_TIME = re.compile(r"(t|,?\s+(at\s|a\s)?)\d\d?[:h]\d\d.*")
_FILLER = re.compile(
    r"(?<=\d)(st|nd|rd|th|er)\b|\b(of|le|the|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    r"|(lun|mar|mercre|jeu|vendre|same)di|dimanche)\b"
)
_EXCEL_ZERO, _UNIX_ZERO = date(1899, 12, 30), date(1970, 1, 1)
_FIRST_YEAR, _LAST_YEAR = 1600, 2200


class Readings(NamedTuple):
    """A cell read with the day first and with the month first. None where that gives no date."""

    dmy: date | None
    mdy: date | None

    @property
    def ambiguous(self) -> bool:
        return bool(self.dmy and self.mdy and self.dmy != self.mdy)


@lru_cache(maxsize=1 << 16)
def readings(cell: str) -> Readings:
    """Of several dates in a cell, the first. A year or a month alone gives its first day."""
    text = unicodedata.normalize("NFKD", re.split(r"[\r\n;|]", cell)[0])
    text = "".join(letter for letter in text.lower() if not unicodedata.combining(letter))
    text = _FILLER.sub(" ", _TIME.sub("", re.sub(r"^(\d+)[.,]0+$|^(\d{5})[.,]\d+$", r"\1\2", text)))
    numbers, words = re.findall("[0-9]+", text), re.findall(r"[^\W\d_]+", text)
    day = None
    if words:
        day = _with_named_month(numbers, words)
    elif len(numbers) == 1:
        day = _from_number(numbers[0])
    elif len(numbers) == 2 and sorted(map(len, numbers))[1] == 4:
        month, year = sorted(numbers, key=len)
        day = _date(year, month)
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        day = _date(*numbers)
    if day is None and not words and len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:2], numbers[0][2:4], numbers[0][4:]]
    if day is None and not words and len(numbers) == 3:
        first, second, year = numbers
        return Readings(_date(year, second, first), _date(year, first, second))
    return Readings(day, day)


def orders_shown(cells: Iterable[str]) -> set[str]:
    """The orders that some cell can only be read in."""
    found = map(readings, cells)
    return {"dmy" if dmy else "mdy" for dmy, mdy in found if bool(dmy) != bool(mdy)}


def _with_named_month(numbers: list[str], words: list[str]) -> date | None:
    names = enumerate(_MONTHS.split(), 1)
    month = next((str(n) for n, name in names if re.fullmatch(name, " ".join(words))), None)
    if month is None or len(numbers) not in (1, 2):
        return None
    year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return _date(year, month, *day) if day or len(year) == 4 else None


def _from_number(digits: str) -> date | None:
    match len(digits):
        case 4 | 6 | 8:
            # Offices write 00 for a day that they do not know.
            return _date(digits[:4], *(str(int(digits[i : i + 2] or 1) or 1) for i in (4, 6)))
        case 5:
            return _EXCEL_ZERO + timedelta(days=int(digits))
        case 9 | 10:
            return _UNIX_ZERO + timedelta(seconds=int(digits))
        case 12 | 13:  # pandas writes milliseconds into JSON.
            return _UNIX_ZERO + timedelta(milliseconds=int(digits))
    return None


def _date(year: str, month: str, day: str = "1") -> date | None:
    try:
        number = int(year)
        if len(year) == 2:  # No patent is published in the future.
            number += 2000 if 2000 + number <= date.today().year else 1900
        return date(number, int(month), int(day)) if _FIRST_YEAR <= number <= _LAST_YEAR else None
    except (ValueError, OverflowError):
        return None
