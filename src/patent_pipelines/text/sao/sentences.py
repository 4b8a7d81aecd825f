"""Write a triple as a simple sentence in the present tense."""

import re

from patent_pipelines.text.sao.conjugation import agree, conjugate
from patent_pipelines.text.sao.grammar import Word
from patent_pipelines.text.sao.phrases import Phrase
from patent_pipelines.text.sao.triples import Triple

_SAID = {"ledit": "le", "ladite": "la", "lesdits": "les", "lesdites": "les", "said": "the"}
_FEMININE = {"la": True, "une": True, "ladite": True, "le": False, "un": False, "ledit": False}
_SINGULAR = frozenset({*_FEMININE, "l'", "chaque", "a", "an", "each", "one"})
_CONTRACTED = {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"}
_CONTRACTION = re.compile(r"(?<![\w-])(?:de|à) les?(?= )")
_SYMBOL = re.compile(r"[A-Za-z]\d*'?|[A-Z][a-z]\d*")
_ELISION = re.compile(r"(?<![\w-])([dln])[ea] (?=[aeiouyàâéèêîïôûœ]|h(?!au|ou|ac|ay|ub|ar))")


def write_sentence(triple: Triple, lang: str) -> str:
    """For example "La conduite comporte un canal." or "The rod is not fixed to the frame."."""
    subject = triple.subject.core
    plural = _is_plural(subject, lang)
    objects = [word for phrase in triple.object.chain() for word in phrase.words]
    # A complement that has become an object by itself leaves its preposition behind.
    objects = objects[objects[0].role == "PREP" :]
    if lang == "fr":
        known = (_FEMININE[word.lower] for word in subject.words if word.lower in _FEMININE)
        feminine = next(known, subject.noun.feminine)
        article = "les" if plural else "la" if feminine else "le"
        predicate = _french_predicate(triple, objects, feminine, plural)
    else:
        article, predicate = "the", _english_predicate(triple, objects, plural)
    words = [word for phrase in subject.chain() for word in phrase.words]
    while words[0] is not subject.noun and (
        words[0].role in ("DET", "PREP", "ADV") or words[0].lower == "one"
    ):
        words = words[1:]
    # A symbol such as "R1" or "n" takes neither an article nor a capital.
    symbol = bool(_SYMBOL.fullmatch(_spell(subject.words)))
    text = f"{'' if symbol else article} {_spell(words)} {predicate}".strip().replace("' ", "'")
    if lang == "fr":
        text = _CONTRACTION.sub(lambda pair: _CONTRACTED[pair[0]], _ELISION.sub(r"\1'", text))
    return f"{text if symbol else text[0].upper() + text[1:]}."


def _is_plural(phrase: Phrase, lang: str) -> bool:
    determiners = {word.lower for word in phrase.words if word.role in ("DET", "NUM")}
    if determiners & _SINGULAR:
        return False
    if lang == "fr":
        stated = bool(determiners & {"les", "lesdits", "lesdites"})
        return stated or (phrase.noun.plural and phrase.noun.lower.endswith(("s", "x")))
    return phrase.noun.plural or bool(re.search("[^sui]s$", phrase.noun.text) and phrase.noun.verb)


def _french_predicate(triple: Triple, objects: list[Word], feminine: bool, plural: bool) -> str:
    verb = conjugate("être" if triple.participle else triple.verb, "fr", plural)
    if triple.negated:
        verb = f"ne {verb}" if objects[0].lower.startswith("aucun") else f"ne {verb} pas"
    if not triple.participle and objects[0].role not in ("DET", "NUM"):
        noun = triple.object.noun
        if noun.text.islower() and triple.verb != "faire":
            article = "des" if noun.plural else "une" if noun.feminine else "un"
            verb += " de" if triple.negated else f" {article}"
    if triple.participle:
        preposition = re.sub("d'$", "de", triple.preposition)
        verb = f"{verb} {agree(triple.participle, feminine, plural)} {preposition}"
    return f"{verb} {_spell(objects)}"


def _english_predicate(triple: Triple, objects: list[Word], plural: bool) -> str:
    negation = " not" * (triple.negated and objects[0].lower != "no")
    if triple.participle:
        verb = f"{conjugate('be', 'en', plural)}{negation} {triple.participle} {triple.preposition}"
    elif negation:
        verb = f"{conjugate('do', 'en', plural)} not {triple.verb}"
    else:
        verb = conjugate(triple.verb, "en", plural)
    return f"{verb} {_spell(objects)}"


def _spell(words: list[Word]) -> str:
    texts = (_SAID.get(w.lower, w.lower) if w.role == "DET" else w.text for w in words)
    return " ".join(texts).replace(" ,", ",")
