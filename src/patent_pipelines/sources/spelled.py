"""The characters that US patents spell out before 2002, as in `10.degree. C.`"""

import re
import unicodedata

_GREEK = {
    unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA"): letter
    for letter in map(chr, range(0x391, 0x3AA))
    if letter.isupper()
}
_SIGNS = """
degree° times× div÷ multidot· cndot• ltoreq≤ gtoreq≥ noteq≠ ident≡ about~ apprxeq≈ congruent≅
varies∝ infin∞ sqroot√ intg∫ differential∂ increment∆ gradient∇ angle∠ perp⊥ parallel∥ vertline|
andgate∩ orgate\u222a sym⊕ crclbar⊖ fwdarw→ rarw← uparw↑ dwnarw↓ revreaction⇌
dbd═ tbd≡ functionƒ ANGÅ RTM® TM™ COPYRGT© sctn§ cent¢ permill‰
quadrature□ smallcircle○ largecircle◯ +-± -+∓ [[ ]]
"""
_CHARACTERS = (
    _GREEK
    | {name.lower(): letter.lower() for name, letter in _GREEK.items()}
    | {sign[:-1]: sign[-1] for sign in _SIGNS.split()}
    # Scripts and a reissue's italics are markup, which the XML readers drop too.
    | dict.fromkeys(["sub", "sup", "sbsb", "sbsp", "spsb", "spsp", "Iadd", "Iaddend"], "")
)
_SPELLED = re.compile(rf"\.({'|'.join(map(re.escape, _CHARACTERS))})\.")
# A space closes a subscript. It parts words too, unless a formula goes on: `H.sub.2 O`.
_WITHIN_FORMULA = re.compile(r"(\.su[bp]\.[\w+-]+) (?=[A-Z]+[a-z]?\b|[)\]])")
_PICTURE = re.compile(r"##[A-Z]{3}\d+##")


def restored(text: str) -> str:
    text = _WITHIN_FORMULA.sub(r"\1", _PICTURE.sub("", text))
    return _SPELLED.sub(lambda match: _CHARACTERS[match[1]], text)
