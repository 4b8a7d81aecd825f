"""Cut a claims field into claims and clauses, and remove what is not prose."""

import re
import unicodedata

_HEADING = re.compile(
    r"\A\W*(?:revendications?|(?:patent )?claims?|(?:we|i) claim|what (?:is|we|i) claim(?:ed)? is"
    r"|(?:the invention|that which is) claimed is)(?![a-z])[\s:.]*",
    re.I,
)
# A margin number may stand between the full stop and the number of the next claim.
_NUMBERED_START = re.compile(
    r"(?:\A|(?<=[.\n]))\s*(?:\d?[05] +)?(?<!\d\.)\d{1,3} ?(?:\.-?|[)/-])\s*(?=[A-ZÀ-Ý])"
)
_ANY_START = re.compile(
    _NUMBERED_START.pattern + r"|(?<=\.)\s+(?=[A-ZÀ-Ý](?:[a-zà-ÿ']| [a-z]))"
    r"|\n(?=[A-ZÀ-Ý].{0,150}\b(?:[Cc]laim|revendication))"
)
_UNIT = (
    r"(?:[%°‰]|(?:[kMGmµμncd]?(?:m|g|l|L|s|V|A|W|Hz|Pa|N|J|mol|M|Da)[23²³]?|K|h|min|bar|ppm|rpm|dB"
    r"|wt|percent|pour cent|degree|mole?|weight|mass|vol|psi|cP|eV|tr)(?![\w']))"
)
_PAGE = re.compile(
    rf"(?<![\d.,])\b[23]\d{{6}}\b(?! ?{_UNIT})(?: -? ?\d{{1,2}}\b(?! ?{_UNIT}) ?-?)?"
)
_SIGN = r"(?:\d+[a-zA-Z]{0,2}\d?|[A-Za-z]{1,2}\d*|[IVX]+)['\u2032\"]*"
_SIGNS = re.compile(
    rf"(?<!\w)\(+ ?(?![\d.,]+ ?{_UNIT}\))(?!\d+\.\d+ ){_SIGN}"
    rf"(?:(?: ?[,;./-] ?| (?:à|et|to|and) ){_SIGN})* ?\)(?!\w)|(?<=[a-z]{{3}})\((?:s|\d+)\)"
    r"|(?<= )\[\d+[a-z]?\](?![\w-])"
)
_BULLET = re.compile(
    r"(?:(?<=[:;,] )|(?<= et )|(?<= and ))(?:[-\u2013\u2014•*]|(?:[a-z]\d?|[ivx]+|\d)\)) "
)
_NUMBERS = r"\d+(?:(?: ?[,-] ?|,? (?:à|et|ou|et/ou|to|and|or|and/or|through) )(?:claims? )?\d+)*"
_BACK_REFERENCE = re.compile(
    r",? (?:(?:tel(?:le)?s? que |comme )?(?:défini|revendiqué|décrit)e?s? (?:dans|à|selon|par)"
    r"|selon|suivant|d'après|conformes? (?:à|aux)|conformément (?:à|aux)|des?)"
    r"(?: (?:la|les|l'une?|une?|des?|ou|plusieurs|quelconque|au|moins|l'autre|\d+))*"
    rf" revendications?(?: (?:précédentes?|qui précèdent|ci-dessus|de|{_NUMBERS}"
    r"|(?:ou|et|à) (?:selon )?la revendication))*(?: \d+)?"
    r"|,? (?:(?:as )?(?:claimed|defined|recited|set forth|described) (?:in|by)|according to"
    r"|in accordance with|as in|as per|of)"
    r"(?: (?:any|anyone|one|or|more|of|the|a|at|least|either|preceding|previous|foregoing|above))*"
    rf" claims?\b(?: {_NUMBERS})?",
    re.I,
)
_MARGIN = re.compile(r"(?<= )(?:5|[123][05]|40) (?=\S)")
_QUANTITY_BEFORE = re.compile(
    r"(?:\d (?:à|et|ou|to|and|or)|\b(?:moins|plus|environ|about|than|least|most|pH)|[=<>≤≥]"
    r"|\b(?:sup|inf)érieure?s? à|\bégale?s? à) $"
)
_QUANTITY_AFTER = re.compile(
    rf"{_UNIT}|(?:à|et|ou|to|and|or|x|×|-) \d|\d{{3}}\b|[,;.]"
    r"|(?!(?:dans|[dl]es|[dl]esdite?s|sous|sans|vers|plus|pas|moins|aux|puis)\b)[\w-]{2,}[sx]\b"
)
_CLAUSE_START = re.compile(
    r"[ ,;]*\b(?:(?:et |ou )?(?:(?:étant )?caract[ée]ris[ée]e?s?,? (?:en outre )?"
    r"(?:(?:en )?ce|par le fait)|en ce|par le fait) qu(?:e\b|')"
    r"|(?:and |or )?(?:being |further )?characteri[sz]ed,? (?:in|by the fact) that\b"
    r"|and in that\b|(?:and |or )?(?:wherein|whereby)\b"
    r"|(?:et )?dans (?:lequel|laquelle|lesquel(?:le)?s)\b)[ ,:]*",
    re.I,
)


def split_claims(field: str) -> list[str]:
    """The claims of a field, without their numbers or the heading."""
    field = _HEADING.sub("", _PAGE.sub("", field))
    pieces = (_NUMBERED_START if _NUMBERED_START.match(field) else _ANY_START).split(field)
    return [claim for piece in pieces if (claim := " ".join(piece.split()))]


def clean_claim(claim: str, lang: str) -> str:
    """Without reference signs, bullets, back-references, and page or margin numbers."""
    claim = " ".join(unicodedata.normalize("NFC", claim).replace("’", "'").split())
    claim = " ".join(_PAGE.sub("", re.sub(r"\A\d{1,3} ?[.)] ?(?=\D)", "", claim)).split())
    if lang == "fr":
        # Only the French office's claims come from scans. In English, "5 carbon atoms" is a count.
        claim = _MARGIN.sub(_keep_quantity, claim).replace("' ", "'").replace("í", "î")
        claim = re.sub(r"\b([Ll]e|[Ll]a|[Ll]es|du|des|au|aux) (dite?s?)\b", r"\1\2", claim)
    claim = " ".join(_SIGNS.sub("", claim).split())
    # The comma tells the rules that what follows is about the claim's subject matter.
    claim = _BULLET.sub("", _BACK_REFERENCE.sub(",", claim))
    claim = re.sub(r",(?=[^\W\d]{4})", ", ", claim)
    return re.sub(r"[, ]*([,.;:])(?= |$)", r"\1", claim).strip(" ,")


def leading_claims(field: str, lang: str, limit: int) -> list[str]:
    """The first cleaned claims, of `limit` characters in all. The last may be cut between words."""
    claims = []
    for claim in split_claims(field):
        claim = clean_claim(claim, lang)
        if len(claim) > limit:
            claims.append(claim[: max(limit, 0) + 1].rpartition(" ")[0])
            break
        claims.append(claim)
        limit -= len(claim)
    return [claim for claim in claims if claim]


def cut_clauses(claim: str) -> list[str]:
    """The preamble, then what follows each "wherein", "caractérisé en ce que" and the like."""
    return _CLAUSE_START.split(claim)


def _keep_quantity(number: re.Match[str]) -> str:
    """Margins count every fifth line, so such a number stays only if it reads as a quantity."""
    text, start = number.string, number.start()
    after = _QUANTITY_AFTER.match(text, number.end())
    return number[0] if after or _QUANTITY_BEFORE.search(text[max(start - 20, 0) : start]) else ""
