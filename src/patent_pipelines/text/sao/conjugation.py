"""The third person of the present tense, which is all that the sentences need."""

import re

_WHOLE_FRENCH = {"être": "est sont", "avoir": "a ont", "aller": "va vont"}
# Pairs of an infinitive's ending and its singular and plural. The first that fits is taken.
_FRENCH = [
    (re.compile(f"{ending}$"), forms.split())
    for ending, forms in {
        "enir": "ient iennent",
        "cevoir": "çoit çoivent",
        "ouvoir": "eut euvent",
        "devoir": "doit doivent",
        "valoir": "vaut valent",
        "oir": "oit oient",
        "prendre": "prend prennent",
        "indre": "int ignent",
        "soudre": "sout solvent",
        "dre": "d dent",
        "ttre": "t ttent",
        "faire": "fait font",
        "raire": "rait raient",
        "crire": "crit crivent",
        "ire": "it isent",
        "[iî]tre": "ît issent",
        "ivre": "it ivent",
        "(?<=clu|omp)re": "t ent",
        "(?<=uvr|ffr|ill)ir": "e ent",
        "quérir": "quiert quièrent",
        "(?<=cour)ir": "t ent",
        "(?<=ser)vir": "t vent",
        "(?<!répar)(?<!assor)(?:(?<=par|sor|sen)|(?<=vê))tir": "t tent",
        "ir": "it issent",
        "(?<=[ou])yer": "ie ient",
        "(?<=app|uss|ouv)eler": "elle ellent",
        "jeter": "jette jettent",
        "[eé]([lmnstvcdr]|[tgbc]r|ch|gl|gu)er": r"è\1e è\1ent",
        "éger": "ège ègent",
        "er": "e ent",
    }.items()
]


def conjugate(verb: str, lang: str, plural: bool) -> str:
    """`verb` is an infinitive."""
    if lang == "fr":
        if verb in _WHOLE_FRENCH:
            return _WHOLE_FRENCH[verb].split()[plural]
        for ending, forms in _FRENCH:
            if ending.search(verb):
                return ending.sub(forms[plural], verb)
        return verb
    if " " in verb:
        verb, particle = verb.split(" ", 1)
        return f"{conjugate(verb, lang, plural)} {particle}"
    if verb == "be":
        return "are" if plural else "is"
    if plural:
        return verb
    if verb == "have":
        return "has"
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


def agree(participle: str, feminine: bool, plural: bool) -> str:
    """A French past participle in the given number. One that is feminine stays so."""
    stem = participle
    if not re.search("(?:pr|m|qu|ss)is$|inclus$", stem):
        stem = stem.removesuffix("s")
    stem += "e" * (feminine and not stem.endswith("e"))
    return stem + "s" * (plural and not stem.endswith("s"))
