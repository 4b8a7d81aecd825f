"""Group the words of a clause into noun phrases and verb groups."""

from dataclasses import dataclass, replace

from patent_pipelines.text.sao.grammar import Grammar, Word
from patent_pipelines.text.sao.roles import VERBS

_NOMINAL = ("NOUN", "ADJ", "NUM")
_MODALS = ("pouvoir", "devoir")
_PARTICLES = ("out", "up", "off")
_NONE = frozenset({"no", "none", "aucun", "aucune"})


@dataclass(eq=False)
class Phrase:
    """A noun with its modifiers. `words` of a `complement` start with its preposition."""

    words: list[Word]
    noun: Word
    definite: bool = False
    quantifier: bool = False
    denied: bool = False
    complement: "Phrase | None" = None
    role = "PHRASE"

    @property
    def core(self) -> "Phrase":
        """The phrase that bears the meaning: "holes" in "a plurality of holes"."""
        return self.complement.core if self.quantifier and self.complement else self

    @property
    def head(self) -> str:
        return self.core.noun.lower

    @property
    def indefinite(self) -> bool:
        """Whether an article or a number brings in something new."""
        return not self.definite and any(word.role in ("DET", "NUM") for word in self.words)

    @property
    def named(self) -> bool:
        """Whether it names a thing, unlike "the other" or "200 N"."""
        core = self.core
        measure = len(core.noun.text) < 4 and any(w.role == "NUM" for w in core.words[-2:-1])
        return core.noun.role == "NOUN" and not measure and core.noun.text != "%"

    def chain(self) -> list["Phrase"]:
        """This phrase, its complement, the complement of that, and so on."""
        return [self, *(self.complement.chain() if self.complement else [])]


@dataclass(eq=False)
class Verb:
    """A verb with its auxiliaries. `role` is the form of the first of them."""

    word: Word
    role: str
    passive: bool = False
    negated: bool = False
    reflexive: bool = False
    # "The rod being fixed to the frame" is a statement of its own.
    absolute: bool = False


Unit = Word | Phrase | Verb
_LONGEST_CHAIN = 8


def text_of(unit: Unit) -> str:
    """A linking word in lower case, and nothing for a phrase or a verb."""
    return unit.lower if isinstance(unit, Word) else ""


def group_words(words: list[Word], grammar: Grammar) -> list[Unit]:
    """Phrases, verbs and the words that link them. Adverbs and asides in brackets are dropped."""
    words = _without_asides(words)
    units: list[Unit] = []
    at = 0
    while at < len(words):
        unit: Unit | None
        unit, end = _verb(words, at)
        if unit is None and words[at].role != "NEG":
            unit, end = _phrase(words, at, grammar, 0)
        if isinstance(unit, Phrase) and units:
            # As in "neither X nor Y" and "X but not Y".
            unit.denied |= text_of(units[-1]) == "nor"
            if units[-1].role == "NEG":
                unit.denied = True
                units.pop()
        if unit is None:
            unit, end = words[at], at + 1
        if unit.role not in ("ADV", "MARK", "DET"):
            units.append(unit)
        at = end
    return units


def _without_asides(words: list[Word]) -> list[Word]:
    kept: list[Word] = []
    opened: list[int] = []
    for word in words:
        if word.text == ")" and opened:
            del kept[opened.pop() :]
        elif word.role == "COMMA" and [w.role for w in kept[-2:]] == ["COMMA", "ADV"]:
            del kept[-2:]
        else:
            opened += [len(kept)] * (word.text == "(")
            kept.append(word)
    return kept


def _verb(words: list[Word], start: int) -> tuple[Verb | None, int]:
    verbs: list[Word] = []
    end = start
    while end < len(words):
        word, last = words[end], verbs[-1].verb if verbs else ""
        if word.role in VERBS:
            helped = last in ("be", "être", "have", "avoir") and word.role == "PAST"
            if verbs and not (helped or last in _MODALS or (last, word.role) == ("be", "PRESENT")):
                break
            verbs.append(word)
        elif word.role not in ("NEG", "ADV") and (
            word.role not in ("NE", "SELF", "MODAL") or (verbs and last not in _MODALS)
        ):
            break
        end += 1
    if not verbs:
        return None, start
    group, main = words[start:end], verbs[-1]
    roles = {word.role for word in group}
    following = words[end].lower if end < len(words) else ""
    # "Ne comprend que X" affirms X. Any other "ne" denies, whatever word completes it.
    only = "NE" in roles and "NEG" not in roles and following in ("que", "qu'")
    negated = "NEG" in roles or ("NE" in roles and not only) or group[0].lower == "cannot"
    perfect = len(verbs) > 1 and verbs[-2].verb in ("have", "avoir")
    role = "FINITE" if "MODAL" in roles else verbs[0].role
    passive = main.role == "PAST" and not perfect
    if group[-1].lower in _PARTICLES:
        particle = group[-1].lower
        main = replace(main, text=f"{main.text} {particle}", verb=f"{main.verb} {particle}")
    absolute = verbs[0].lower in ("being", "étant")
    return Verb(main, role, passive, negated, "SELF" in roles, absolute), end + only


def _phrase(
    words: list[Word], start: int, grammar: Grammar, depth: int
) -> tuple[Phrase | None, int]:
    first = start
    while first < len(words) and words[first].role == "DET":
        first += 1
    end = _end_of_modifiers(words, first, grammar)
    noun = _noun(words[first:end], grammar)
    followed = words[end].lower if end < len(words) else ""
    if noun is None and end > start and (first > start or words[end - 1].role == "NUM"):
        # "L'un des X", "each of the X" and "the other" have no noun of their own.
        lone = words[first - 1] if end == first or words[first].lower == "quelconque" else None
        noun = words[end - 1] if lone is None else lone if followed in ("de", "d'", "of") else None
    if noun is None:
        return None, start
    own = words[start:end]
    definite = any(word.lower in grammar.definite for word in own)
    counts = noun.lower in grammar.quantifiers or noun.role in ("DET", "NUM")
    counts |= any(word.text == "%" for word in own)
    phrase = Phrase(own, noun, definite, counts and followed in ("de", "d'", "of"))
    phrase.denied = any(word.lower in _NONE for word in own)
    bare = end + 1 < len(words) and words[end + 1].role == "NOUN"
    joins = followed in ("de", "d'", "of") or (followed in ("à", "en") and bare)
    if joins and depth < _LONGEST_CHAIN:
        phrase.complement, after = _phrase(words, end + 1, grammar, depth + 1)
        if phrase.complement:
            phrase.complement.words.insert(0, words[end])
            end = after
    return phrase, end


def _end_of_modifiers(words: list[Word], start: int, grammar: Grammar) -> int:
    end, has_noun = start, False
    for at in range(start, len(words)):
        word = words[at]
        after = words[at + 1].role if at + 1 < len(words) else ""
        # "First and second plates" and "rigide ou souple" join adjectives, not phrases.
        joins = at > start and words[at - 1].role == "ADJ" and after in ("ADJ", "ADV")
        if word.role in _NOMINAL:
            if has_noun and word.role == "ADJ" and grammar.lang == "en" and after not in _NOMINAL:
                break
            has_noun |= word.role == "NOUN"
            end = at + 1
        elif not (word.role in ("ADV", "NEG") or (joins and word.role in ("CONJ", "COMMA"))):
            break
    return end


def _noun(words: list[Word], grammar: Grammar) -> Word | None:
    nouns = [word for word in words if word.role == "NOUN"]
    if grammar.lang == "fr":
        return nouns[0] if nouns else None
    # The head of "the polymer B" is not its last word.
    spelled = [word for word in nouns if word.text[1:].islower() and word.text.isalpha()]
    return (spelled or nouns)[-1] if nouns else None
