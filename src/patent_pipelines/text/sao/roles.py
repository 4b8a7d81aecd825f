"""Give each word its role, mending the tags that claim language misleads.

Verbs become FINITE, PRESENT (participle), PAST (participle) or INFINITIVE. A participle that only
qualifies a noun, as in "a heated plate", becomes ADJ.
"""

import re

from patent_pipelines.text.sao.conjugation import conjugate
from patent_pipelines.text.sao.grammar import Grammar, Word

VERBS = frozenset({"FINITE", "PRESENT", "PAST", "INFINITIVE"})
_OPEN = {"VERB": "VERB", "AUX": "VERB", "ADJ": "ADJ", "ADV": "ADV", "NUM": "NUM", "SCONJ": "SUB"}
_CONTRACTED = {"du": "de le", "des": "de les", "au": "à le", "aux": "à les"}
_CONTRACTION = re.compile("(du|des|au|aux)(dit|dits|dites)?")
_FRENCH_PAST = re.compile("(?:é|i|u|is|it|int|ert)e?s?$")
# What shows that the "A" or "Y" which opens a clause names a thing.
_AFTER_SYMBOL = [
    [word] for word in ("is", "represents", "denotes", "and", "est", "représente", "et")
]
_LONGEST_IDIOM = 8
_EDGE = Word("", "EDGE")


def assign_roles(tagged: list[Word], grammar: Grammar) -> list[Word]:
    """The words of one clause, with idioms joined and contractions such as "au" opened."""
    words = _join_idioms(_open_contractions(tagged) if grammar.lang == "fr" else tagged, grammar)
    decide = _french_role if grammar.lang == "fr" else _english_role
    before = last_verb = _EDGE
    for at, word in enumerate(words):
        after = next((w for w in words[at + 1 : at + 5] if w.role != "ADV"), _EDGE)
        # What stands alone between an article and "comprising" is a noun, however rare.
        if before.role == "DET" and after.verb in grammar.listing and word.role in ("ADJ", "ADV"):
            word.role = "NOUN"
        if word.role in ("VERB", "NOUN", "ADJ") and word.lower not in grammar.roles:
            word.role = decide(word, before, after, grammar)
        # In "configured to read X and store Y", "store" only looks finite.
        bare = word.role == "FINITE" and word.lower == word.verb
        if bare and last_verb.role == "INFINITIVE" and before.role in ("CONJ", "COMMA", "SEMI"):
            word.role = "INFINITIVE"
        if word.role in ("FINITE", "INFINITIVE"):
            last_verb = word
        if not _is_transparent(word, before):
            before = word
    if words and words[0].text.isalpha() and words[0].text[1:].islower():
        words[0].text = words[0].lower
    return words


def _is_transparent(word: Word, before: Word) -> bool:
    """Whether the next word's role depends on `before` rather than on `word`."""
    if word.role == "NEG":
        return before.role in VERBS or before.role == "MODAL"
    return word.role == "ADV" or (word.role == "COLON" and before.lower == "to")


def _open_contractions(words: list[Word]) -> list[Word]:
    opened = []
    for word in words:
        if match := _CONTRACTION.fullmatch(word.lower):
            preposition, article = _CONTRACTED[match[1]].split()
            opened += [Word(preposition, "ADP"), Word(article + (match[2] or ""), "DET")]
        else:
            opened.append(word)
    return opened


def _join_idioms(words: list[Word], grammar: Grammar) -> list[Word]:
    joined, at = [], 0
    lowered = [word.lower for word in words]
    while at < len(words):
        word = words[at]
        if idiom := grammar.idioms.match(" ".join(lowered[at : at + _LONGEST_IDIOM]) + " "):
            joined.append(Word(idiom[0].strip(), idiom.lastgroup or ""))
            at += idiom[0].count(" ")
            continue
        if word.text in ("A", "Y") and (at or lowered[1:2] in _AFTER_SYMBOL):
            word.role, word.verb = "NOUN", ""
        elif word.lower in grammar.roles:
            word.role = grammar.roles[word.lower]
        elif not re.search(r"\w", word.text):
            word.role = "MARK"
        elif word.role == "ADP" and word.text.islower() and not word.verb and len(word.text) > 3:
            word.role = "PREP"
        elif word.text[0].isdigit() and not re.search("[a-z]{4}", word.text):
            word.role = "NUM"
        else:
            word.role = _OPEN.get(word.role, "NOUN")
        joined.append(word)
        at += 1
    return joined


def _french_role(word: Word, before: Word, after: Word, grammar: Grammar) -> str:
    text, verb, tagged = word.lower, word.verb, word.role == "VERB"
    plain = word.role if not tagged else "ADJ" if before.role in ("NOUN", "ADJ") else "NOUN"
    opens = before is _EDGE and word.text[0].isupper()
    introduced = before.role == "DET" or before.lower in ("de", "d'")
    if opens or (introduced and after.role not in ("NOUN", "ADJ")):
        plain = "NOUN"
    if opens or not verb:
        return plain
    usual = verb in grammar.listing or verb in grammar.usual or verb in ("être", "pouvoir")
    has_object = after.role in ("DET", "NUM", "COLON")
    if text == verb:
        return "INFINITIVE" if tagged or has_object or usual else plain
    if before.role in ("DET", "NUM") and not (usual and before.role == "NUM"):
        return plain
    if text.endswith("ant"):
        sure = usual or has_object or before.role in ("SELF", "NE")
        return "PRESENT" if sure or (tagged and after.role == "PREP") else plain
    if before.role == "PREP":
        return plain
    if text == "été" or (before.verb == "être" and before.role in VERBS):
        return "PAST" if _FRENCH_PAST.search(text) else plain
    if text in (conjugate(verb, "fr", False), conjugate(verb, "fr", True), "soit", "soient"):
        is_participle = text.endswith(("it", "int")) and after.role == "PREP" and not usual
        if before.role in ("REL", "PRON", "NE", "SELF") or has_object:
            return "FINITE"
        if not is_participle:
            partitive = after.lower in ("de", "d'") and verb in grammar.listing
            sure = tagged or partitive or verb in ("être", "pouvoir", "comprendre", "comporter")
            listed = before.role in ("CONJ", "COMMA") and not usual
            return "FINITE" if sure and not listed else plain
    if text in ("était", "étaient", "sera", "seront"):
        return "FINITE"
    if tagged and text.endswith(("ra", "ront", "rait", "raient", "isse", "enne")):
        return "FINITE"
    if _FRENCH_PAST.search(text) and (tagged or re.search("ée?s?$", text) or word.role == "ADJ"):
        if before.role in VERBS and before.verb == "avoir":
            return "PAST"
        takes = verb in grammar.taking_of or after.lower not in ("de", "d'")
        governs = after.role == "PREP" and takes
        if governs or after.role == "COLON" or (tagged and after.role == "CONJ"):
            return "PAST"
    return plain


def _english_role(word: Word, before: Word, after: Word, grammar: Grammar) -> str:
    text, verb, tagged = word.lower, word.verb, word.role == "VERB"
    plain = "NOUN" if tagged else word.role
    if not verb:
        return plain
    usual = verb in grammar.listing or verb in grammar.usual or verb == "be"
    has_object = after.role in ("DET", "COLON") or (after.role == "NUM" and tagged)
    in_phrase = before.role in ("DET", "NUM") and before.lower not in ("each", "both")
    qualifies = after.role in ("NOUN", "ADJ") or (after.role == "VERB" and not usual)
    helped = before.role in VERBS and before.verb == "be"
    if text.endswith("ing") and text != verb:
        if usual and (before.lower not in ("a", "an", "the", "said")):
            return "PRESENT"
        if in_phrase or (before.role == "ADJ" and not has_object):
            return "NOUN"
        if has_object or helped or (tagged and after.role in ("PREP", "CONJ")):
            return "PRESENT"
        opens = before.role in ("PREP", "COLON", "SEMI") and before.lower != "of"
        plural = before.role == "NOUN" and after.plural and after.lower != "means"
        acts = opens or plural or after.role == "ADJ"
        return "PRESENT" if tagged and acts and before.role not in VERBS else "NOUN"
    if text in (verb, conjugate(verb, "en", False), "are", "was", "were"):
        if before.lower.split()[-1:] == ["to"] and text == verb:
            return "INFINITIVE" if tagged or has_object or usual else plain
        if helped and text == verb and tagged:
            return "PAST"
        if usual or before.role in ("REL", "MODAL", "PRON"):
            return "FINITE"
        if in_phrase or before.role in ("PREP", "ADJ", "EDGE") or before.role in VERBS:
            return plain
        agrees = text != verb or before.plural or before.role == "CONJ" or before.lower == "means"
        sure = after.role == "DET" and tagged
        return "FINITE" if sure or (agrees and (has_object or tagged)) else plain
    if not (tagged or text.endswith("ed")):
        return plain
    if helped or text == "been":
        return "PAST"
    return "ADJ" if in_phrase or (qualifies and after.lower != "adjacent") else "PAST"
