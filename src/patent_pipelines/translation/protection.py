"""Carry through a translation what T5 would lose or alter.

In the English, formulas, reference signs and whatever the tokenizer lacks (`µ`, `<`, Greek)
give way to the placeholders X1, X2…, and return afterwards. In the French, T5 writes its unknown
token for `œ`, `ï`, `ë` and a few capitals, and the letters around it tell which.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

UNKNOWN = "<unk>"
_SIGN = r"\d+[A-Za-z]{0,2}['′\"″]*"  # noqa: RUF001
_REFERENCE_SIGNS = re.compile(rf"(?<=\()\s*{_SIGN}(?:\s*[,;-]\s*{_SIGN})*\s*(?=\))")
_WORD = r"(?<![^\W_])[A-Za-z][a-z]{2,}(?![^\W_])"
# What lies between words and white space, such as "C1-C6-" in "C1-C6-alkyl".
_RUN = re.compile(rf"{_WORD}|((?:(?!{_WORD})[^\s\0])+)")
_FORMULA = re.compile(r"[A-Z][a-z]?\d|=")
_PLACEHOLDER = re.compile(r"X(\d+)")
_FRENCH_LETTERS = [
    (re.compile(pattern.replace("_", UNKNOWN)), letter)
    for pattern, letter in [
        (r"(?<![a-z])_(?=U|IL)|^_(?=u|il|so)", "Œ"),
        (r"(?<=[aoé])_(?=l\b)|(?:(?<=gu)|(?<=cano))_(?=s?(?![a-zé]))", "ë"),
        (r"(?<=[aouéAO])_", "ï"),
        (r"_(?=[a-zé])", "œ"),
        (r"(?:^|(?<=[.:] ))_(?= )", "À"),
        (r"_", ""),
    ]
]
_PLAIN_CAPITALS = str.maketrans("ÈÊËÇÔÂÎÏÛÙ", "EEECOAIIUU")


@dataclass(frozen=True)
class Protected:
    """`text` has the placeholder Xn in the place of `spans[n - 1]`."""

    text: str
    spans: list[str]

    @classmethod
    def of(cls, english: str, is_known: Callable[[str], bool]) -> Self:
        """`is_known` tells whether a character survives the tokenizer."""
        places = [found.span() for found in _REFERENCE_SIGNS.finditer(english)]
        places = [(a, b) for a, b in places if not english[a - 2 : a - 1].strip()]
        rest = list(english)
        for start, end in places:
            rest[start - 1 : end + 1] = "\0" * (end - start + 2)
        for run in _RUN.finditer("".join(rest)):
            start, end = _trimmed(english, *run.span(1))
            span = english[start:end]
            if _FORMULA.search(span) or not all(map(is_known, span)):
                places.append((start, end))
        text, spans, done = "", [], 0
        for start, end in sorted(places):
            spans.append(english[start:end])
            # Joined to a word, a placeholder would keep it from being translated.
            before, after = (" " * english[at : at + 1].isalpha() for at in (start - 1, end))
            text, done = f"{text}{english[done:start]}{before}X{len(spans)}{after}", end
        return cls(text + english[done:], spans)

    def target(self, french: str) -> str | None:
        """`french` as the model should write it, or None if it lacks one of the spans."""
        marked = french
        for number, span in sorted(enumerate(self.spans, 1), key=lambda item: -len(item[1])):
            spelled = r"\s*".join(map(re.escape, "".join(span.split())))
            is_sign = f"(X{number})" in self.text
            pattern = rf"(?<=\()\s*{spelled}\s*(?=\))" if is_sign else rf"(?<!\w){spelled}(?!\w)"
            marked, found = re.subn(pattern, chr(0xF0000 + number), marked, count=1)
            if not found:
                return None
        placeholders = {0xF0000 + n: f"X{n}" for n in range(1, len(self.spans) + 1)}
        return marked.translate(placeholders).translate(_PLAIN_CAPITALS)

    def restore(self, french: str) -> str:
        """A span whose placeholder was lost is put about where it stood in the English."""
        french = with_french_letters(french)
        written = {int(number) for number in _PLACEHOLDER.findall(french)}
        for lost in re.finditer(r"\(X(\d+)\)|X(\d+)", self.text):
            if int(lost[1] or lost[2]) not in written:
                at = french.find(" ", lost.start() * len(french) // len(self.text))
                at = at if at >= 0 else len(french.rstrip(".,;: "))
                french = f"{french[:at]} {lost[0]}{french[at:]}".strip()
        spans = {str(number): span for number, span in enumerate(self.spans, 1)}
        return _PLACEHOLDER.sub(lambda found: spans.get(found[1], ""), french)


def with_french_letters(french: str) -> str:
    if UNKNOWN in french:
        for pattern, letter in _FRENCH_LETTERS:
            french = pattern.sub(letter, french)
    return french


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the punctuation and the unmatched brackets that belong to the sentence."""
    while start < end:
        opened = text.count("(", start, end) - text.count(")", start, end)
        if text[end - 1] in ".,;:-/(" or (text[end - 1] == ")" and opened < 0):
            end -= 1
        elif text[start] in ",;:-/)" or (text[start] == "(" and opened > 0):
            start += 1
        else:
            break
    return start, end
