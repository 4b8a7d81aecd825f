"""Find the subject of each verb of a claim, reading once from left to right."""

from dataclasses import dataclass, field

from patent_pipelines.text.sao.grammar import Grammar, Word
from patent_pipelines.text.sao.phrases import Phrase, Unit, Verb, text_of

SEPARATORS = ("COMMA", "CONJ", "SEMI")
BETWEEN = ("entre", "between")
_STARTS = ("CLAUSE", "SUB")
_IMPERSONAL = ("prévoir", "exister", "agir", "falloir")


@dataclass
class Subjects:
    """`units` starts with a CLAUSE word. A verb with no stated subject maps to no phrase."""

    units: list[Unit]
    grammar: Grammar
    of: dict[Verb, list[Phrase]] = field(default_factory=dict)
    # Phrases that open a statement of their own, and so cannot be the next item of a list.
    opening: set[Phrase] = field(default_factory=set)
    _waiting: list[list[Phrase]] = field(default_factory=list)
    _matter: list[Phrase] = field(default_factory=list)
    _item: list[Phrase] = field(default_factory=list)

    def find(self) -> "Subjects":
        self._matter = [unit for unit in self.units[1:2] if isinstance(unit, Phrase)]
        self._item = self._matter
        for at, unit in enumerate(self.units):
            if isinstance(unit, Verb):
                self.of[unit] = self._subject(unit, at)
            elif unit.role in ("CLAUSE", "SEMI"):
                self._waiting.clear()
            elif isinstance(unit, Phrase) and at > 1 and unit not in self.opening:
                before = self.units[at - 1].role
                if before in (*_STARTS, "REL") or self._follows_aside(at):
                    self._item = self._coordinated(at)
                    self._waiting.append(self._item)
                    self.opening.update(self._item)
                elif before == "CONJ" and unit.definite and self.units[at - 2].role == "PHRASE":
                    continue
                elif before in (*SEPARATORS, "COLON") or self._lists(self.units[at - 1]):
                    self._item = [unit]
        return self

    def _subject(self, verb: Verb, at: int) -> list[Phrase]:
        before = self.units[at - 1]
        if verb.role == "INFINITIVE" or before.role in ("PREP", "COLON", *_STARTS):
            return []
        if before.role == "PRON":
            return self._pronoun(verb, at - 1)
        if before.role == "REL":
            return self._relative(verb, at - 1)
        if before.role in SEPARATORS and self._is_step(verb, at):
            return []
        if before.role in ("CONJ", "SEMI"):
            return self._shared(verb, text_of(before))
        # The noun of "characterised by a rod being fixed to X" follows a preposition.
        governed = [unit.role for unit in self.units[at - 3 : at - 1]] == ["PAST", "PREP"]
        if verb.role == "FINITE" or (verb.absolute and not governed):
            if self._waiting:
                return self._waiting.pop()
            return self._shared(verb) if before.role == "COMMA" else self._latest(verb, at)
        if before.role == "COMMA":
            return self._matter if self._opens_list(verb) else self._item
        return self._modified(verb, at)

    def _lists(self, unit: Unit) -> bool:
        return (
            isinstance(unit, Verb) and not unit.passive and unit.word.verb in self.grammar.listing
        )

    def _opens_list(self, verb: Verb) -> bool:
        """Whether `verb` can be the "comprising" that introduces the parts of the whole."""
        listed = any(self._lists(v) and s == self._matter for v, s in self.of.items())
        return self._lists(verb) and not listed

    def _is_step(self, verb: Verb, at: int) -> bool:
        """Whether a participle after a separator is a step of a method, and has no subject."""
        if verb.role != "PRESENT" or verb.passive or self._lists(verb):
            return False
        in_steps = any(v.role == "PRESENT" and not s for v, s in self.of.items())
        return in_steps or "SEMI" in (self.units[at - 1].role, self.units[at - 2].role)

    def _pronoun(self, verb: Verb, at: int) -> list[Phrase]:
        text = text_of(self.units[at])
        if text in ("on", "there") or (text == "il" and verb.word.verb in _IMPERSONAL):
            return []
        if self.units[at - 1].role in ("CLAUSE", "CONJ", "COMMA"):
            return self._matter
        return next((s for s in reversed(self.of.values()) if s), self._matter)

    def _relative(self, verb: Verb, at: int) -> list[Phrase]:
        """`at` is the place of "qui" or "which"."""
        while self.units[at - 1].role in ("COMMA", "CONJ"):
            at -= 1
        for earlier in range(at - 1, 0, -1) if self.units[at].role != "REL" else ():
            # In "X qui chauffe Y et qui porte Z", both relatives are about X.
            unit = self.units[earlier]
            if isinstance(unit, Verb) and self.units[earlier - 1].role == "REL":
                return self.of[unit]
            if isinstance(unit, Verb) and self.units[at].role == "CONJ":
                return self.of[unit]
            if unit.role in ("CLAUSE", *SEPARATORS):
                break
        return self._modified(verb, at)

    def _shared(self, verb: Verb, link: str = "") -> list[Phrase]:
        """The subject of the verb with which this one is coordinated."""
        for earlier in reversed(self.of):
            both_passive = verb.role == "PAST" and earlier.passive
            if both_passive or earlier.role == verb.role:
                # "Is not glued or welded to X" and "does not touch or hold X" deny both verbs.
                bare = verb.role == "PAST" or verb.word.lower == verb.word.verb
                verb.negated |= bare and earlier.negated and link not in ("but", "mais")
                verb.negated |= link in ("nor", "ni")
                return self.of[earlier]
        if self._opens_list(verb):
            return self._matter
        return next(reversed(self.of.values()), self._matter)

    def _latest(self, verb: Verb, at: int) -> list[Phrase]:
        """A finite verb with no subject waiting takes the last phrase that looked like an item."""
        for start in range(at - 1, 0, -1):
            unit, before = self.units[start], self.units[start - 1]
            if unit.role in ("CLAUSE", "SEMI") or (unit.role == "FINITE" and before.role != "REL"):
                break
            if isinstance(unit, Phrase) and before.role in (
                *SEPARATORS,
                "COLON",
                "CLAUSE",
                "PHRASE",
            ):
                subjects = [unit]
                if before.role == "CONJ" and self._is_plural(verb) and not unit.core.noun.plural:
                    subjects[:0] = [u for u in self.units[start - 2 : start] if type(u) is Phrase]
                self.opening.update(subjects)
                return subjects
        return []

    def _is_plural(self, verb: Verb) -> bool:
        return verb.passive or verb.word.lower.endswith("nt") or verb.word.lower == verb.word.verb

    def _modified(self, verb: Verb, at: int) -> list[Phrase]:
        """The noun that a participle or a relative modifies."""
        phrase, before = self.units[at - 1], self.units[at - 2]
        if not isinstance(phrase, Phrase):
            # The participle of "is updated using X" modifies no noun.
            return [] if isinstance(phrase, Verb) else self._item
        aside = self.units[at].role == "COMMA"
        strong = aside or verb.word.verb in ("comprendre", "comporter", "comprise")
        if strong and self._opens_list(verb) and self._in_preamble(at):
            return self._matter
        if verb.role == "PRESENT" and phrase.definite and before.role in SEPARATORS:
            self.opening.add(phrase)
            return [phrase]
        hosts = [phrase]
        # What the claim has already named is seldom described again in passing.
        said = phrase.words[0].lower.endswith(("said", "dit", "dite", "dits", "dites"))
        known = phrase.definite or (not phrase.indefinite and all(p.definite for p in self._item))
        if before.role == "PREP" and (said or (known and (aside or self._lists(verb)))):
            hosts = self._item or hosts
        nouns = [noun for noun in hosts[-1].chain() if not noun.quantifier] or hosts
        nouns = [noun for noun in nouns if self._agrees(verb, noun.noun)] or nouns
        new = [noun for noun in nouns[1:] if noun.indefinite]
        if verb.role == "PAST":
            new += [noun for noun in nouns[1:] if noun.definite and not new]
        return new[-1:] or [hosts[-1] if nouns[0] is hosts[-1].core else nouns[0]]

    def _in_preamble(self, at: int) -> bool:
        ended = any(self._lists(unit) or unit.role == "CLAUSE" for unit in self.units[1:at])
        return not ended

    def _agrees(self, verb: Verb, noun: Word) -> bool:
        text = verb.word.lower
        if self.grammar.lang != "fr" or verb.role == "PRESENT":
            return True
        if not verb.passive:
            return (text.endswith("ont") or verb.word.plural) == noun.plural
        return text.endswith(("e", "es")) == noun.feminine and text.endswith("s") == noun.plural

    def _follows_aside(self, at: int) -> bool:
        """As "the valve" does in "wherein, in the open state, the valve"."""
        if self.units[at - 1].role not in ("COMMA", "PHRASE") or self._waiting:
            return False
        start = at - 2
        while self.units[start].role in ("PHRASE", "PREP", "ADJ"):
            start -= 1
        return start > 0 and self.units[start].role in _STARTS

    def _coordinated(self, at: int) -> list[Phrase]:
        phrases: list[Phrase] = []
        for unit, before in zip(self.units[at:], self.units[at - 1 :], strict=False):
            if isinstance(unit, Phrase):
                phrases += [unit] * (not phrases or before.role in ("COMMA", "CONJ"))
            elif unit.role not in ("COMMA", "CONJ", "PREP") or text_of(unit) in BETWEEN:
                break
        return phrases
