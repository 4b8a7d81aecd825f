"""The named characters that old files use, without the DTDs that declare them."""

import re
import unicodedata
from functools import cache
from html.entities import html5

_ENTITY = re.compile(rb"&([A-Za-z][\w.-]*);")
_GREEK = """
a alpha b beta g gamma d delta e epsilon z zeta ee eta th theta i iota k kappa l lamda m mu n nu
x xi o omicron p pi r rho s sigma t tau u upsilon ph phi kh chi ps psi oh omega
"""
# The USPTO's own, where a character can stand for them.
_OTHERS = {
    "sfgr": "\u03c2",
    "thetas": "θ",
    "phis": "φ",
    "degree": "°",
    "percent": "%",
    "litre": "l",
}


def resolve(data: bytes) -> bytes:
    """`data` with numbered references for named ones. One that is unknown becomes a space."""
    return _ENTITY.sub(lambda match: _reference(match[1].decode()), data)


def _reference(name: str) -> bytes:
    name, known = name.removeprefix("b."), _characters()
    characters = known.get(name) or known.get(name.capitalize()) or known.get(name.lower(), " ")
    return b"".join(b" " if c.isspace() else b"&#%d;" % ord(c) for c in characters)


@cache
def _characters() -> dict[str, str]:
    """HTML's, and the ISO Greek names (`agr`, `PHgr`, `eacgr`) that it lacks."""
    known = {name.removesuffix(";"): text for name, text in html5.items()} | _OTHERS
    words = _GREEK.split()
    for short, name in zip(words[::2], words[1::2], strict=True):
        for suffix, accent in {"gr": "", "acgr": "\u0301", "digr": "\u0308"}.items():
            bare = unicodedata.lookup(f"GREEK SMALL LETTER {name}")
            letter = unicodedata.normalize("NFC", bare + accent)
            known |= {short + suffix: letter, short.upper() + suffix: letter.upper()}
    return known
