"""Cut patent text into sentences, and long sentences into clauses. No character is dropped."""

import re

_ABBREVIATIONS = (
    "al approx ca cf eg env eq etc ex fig figs ie inc no nos pat réf ref resp ser vol vs wt"
)
_STOP = re.compile(r"(?<=[.!?])\s++(?=[A-ZÀ-Þ0-9(\[\"«“])|(?<!\s)[^\S\n]*+\n\s*")
# An abbreviation, an initial as in "E. coli" or "U.S.", or only the number of a claim.
_GOES_ON = re.compile(
    rf"(?:\b(?:{'|'.join(_ABBREVIATIONS.split())})|\.[a-z]|^\d{{1,3}})\.\Z", re.IGNORECASE
)
_OUTSIDE_SIGNS = r"\s++(?![^()]{0,40}\))"
_PAUSES = [re.compile(after + _OUTSIDE_SIGNS) for after in ("(?<=[;:])", "(?<=,)", r"(?<!\s)")]


def sentences(text: str) -> list[str]:
    """Each keeps the white space that follows it. A line end closes a sentence."""
    found, start = [], 0
    for stop in _STOP.finditer(text):
        ending = text[max(start, stop.start() - 8) : stop.start()]
        if "\n" in stop[0] or not _GOES_ON.search(ending):
            found.append(text[start : stop.end()])
            start = stop.end()
    return [*found, text[start:]] if text[start:] else found


def items(sentence: str) -> list[str]:
    """The parts between semicolons and colons, without the white space after them."""
    return _PAUSES[0].split(sentence)


def clauses(sentence: str, longest: int) -> list[str]:
    """Pieces of at most `longest` characters, cut at the strongest pause near the middle."""
    words = sentence.rstrip()
    if len(words) <= longest:
        return [sentence]
    low, middle = len(words) // 8, len(words) // 2
    cut = middle
    for pause in _PAUSES:
        if ends := [found.end() for found in pause.finditer(words, low, len(words) - low)]:
            cut = min(ends, key=lambda end: abs(end - middle))
            break
    return clauses(sentence[:cut], longest) + clauses(sentence[cut:], longest)
