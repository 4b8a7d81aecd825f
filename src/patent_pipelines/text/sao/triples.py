"""Give each verb its objects, and make triples of them and its subjects."""

from dataclasses import dataclass, field, replace

from patent_pipelines.text.sao.grammar import Grammar, Word
from patent_pipelines.text.sao.phrases import Phrase, Unit, Verb, text_of
from patent_pipelines.text.sao.subjects import BETWEEN, SEPARATORS, Subjects

_ARTICLES = ("le", "la", "l'", "les")
_FIXED = (("avoir", "lieu"), ("take", "place"))
_OF = ("de", "d'")


@dataclass(frozen=True)
class Triple:
    """`verb` is a lemma. "X is linked to Y" also has a `participle` and a `preposition`."""

    subject: Phrase
    verb: str
    object: Phrase
    negated: bool = False
    participle: str = ""
    preposition: str = ""

    @property
    def heads(self) -> tuple[str, str, str]:
        return self.subject.head, self.verb, self.object.head


@dataclass
class _Objects:
    """The objects of `verb` so far, the last of which is the unit at `end`."""

    verb: Verb
    lists: bool
    end: int
    phrases: list[Phrase] = field(default_factory=list)
    preposition: str = ""
    colon: bool = False
    closed: bool = False


def link_phrases(clauses: list[list[Unit]], grammar: Grammar) -> list[Triple]:
    """The triples of a claim, given as its preamble and its later clauses."""
    units = [unit for clause in clauses for unit in (Word("", "CLAUSE"), *clause)]
    units = _read_partitives(units, grammar)
    subjects = Subjects(units, grammar).find()
    triples: dict[tuple[object, ...], Triple] = {}
    for objects in _find_objects(units, subjects.opening, grammar):
        for subject in subjects.of[objects.verb]:
            for phrase in objects.phrases:
                if triple := _triple(subject, objects, phrase, grammar):
                    triples.setdefault((subject, triple.verb, phrase), triple)
    return list(triples.values())


def _triple(subject: Phrase, objects: _Objects, phrase: Phrase, grammar: Grammar) -> Triple | None:
    verb, lemma = objects.verb, objects.verb.word.verb
    if lemma in grammar.formulas or not (subject.named and phrase.named) or subject is phrase:
        return None
    if (lemma, phrase.head) in _FIXED:
        return None
    if any(side.head.startswith(("revendication", "claim")) for side in (subject, phrase)):
        return None
    negated = verb.negated or subject.denied or objects.phrases[0].denied or phrase.denied
    if not verb.passive:
        return Triple(subject, lemma, phrase, negated)
    if objects.preposition == grammar.agent:
        return Triple(phrase, lemma, subject, negated)
    return Triple(subject, lemma, phrase, negated, verb.word.lower, objects.preposition)


def _read_partitives(units: list[Unit], grammar: Grammar) -> list[Unit]:
    """Make "des" and "du" articles where they are: "comporte des trous", not "muni des trous"."""
    read: list[Unit] = []
    partitive = False
    for unit in units:
        if isinstance(unit, Phrase) and len(read) > 1 and text_of(read[-1]) in _OF:
            before, article = read[-2], unit.words[0].lower
            if isinstance(before, Verb):
                active = not (before.passive or before.reflexive)
                stated = before.negated or before.word.verb in grammar.listing
                is_article = partitive = active and (stated or article in _ARTICLES)
            elif before.role in ("COMMA", "CONJ"):
                is_article = article == "les" or (partitive and article in _ARTICLES)
            else:
                is_article = before.role in ("SEMI", "COLON", "CLAUSE", "SUB")
            if is_article:
                words = [Word(text_of(read.pop()), "DET"), *unit.words]
                unit = replace(unit, words=words, definite=False)
        read.append(unit)
    return read


def _find_objects(units: list[Unit], opening: set[Phrase], grammar: Grammar) -> list[_Objects]:
    found: list[_Objects] = []
    for at, unit in enumerate(units):
        if isinstance(unit, Verb):
            found.append(_first_object(units, at, opening, grammar))
        elif unit.role == "CLAUSE":
            for objects in found:
                objects.closed = True
        elif isinstance(unit, Phrase) and found:
            if unit in opening:
                for objects in found if units[at - 1].role != "SUB" else ():
                    objects.closed = True
            elif found[-1].end < at and (owner := _owner(units, at, found)):
                owner.phrases.append(unit)
                owner.end = at
                for inner in found[found.index(owner) + 1 :]:
                    inner.closed = True
    return found


def _first_object(units: list[Unit], at: int, opening: set[Phrase], grammar: Grammar) -> _Objects:
    verb = units[at]
    assert isinstance(verb, Verb)
    lemma = verb.word.verb
    objects = _Objects(verb, lemma in grammar.listing and not verb.passive, at)
    if verb.reflexive or (lemma in grammar.intransitive and not verb.passive):
        return objects
    # Both verbs of "receives and stores a signal" have the object.
    while [unit.role for unit in units[at + 1 : at + 3]] in (
        ["CONJ", verb.word.role],
        ["COMMA", verb.word.role],
    ):
        at += 2
    preposition = ""
    for place in range(at + 1, len(units)):
        unit = units[place]
        if text_of(unit) == "ni" and place == at + 1:
            continue
        if unit.role == "PREP" and not preposition:
            preposition = text_of(unit)
        elif unit.role == "COLON":
            objects.colon = True
        elif isinstance(unit, Phrase) and unit not in opening:
            if verb.passive and not preposition:
                break
            if verb.passive == bool(preposition) and (
                not objects.phrases or preposition == grammar.agent
            ):
                objects.phrases, objects.preposition, objects.end = [unit], preposition, place
                if not verb.passive or preposition == grammar.agent:
                    break
            preposition = ""
        elif not (unit.role == "COMMA" and objects.lists):
            break
    return objects


def _owner(units: list[Unit], at: int, found: list[_Objects]) -> _Objects | None:
    """The verb whose list of objects goes on with the phrase at `at`, if any."""
    phrase = units[at]
    assert isinstance(phrase, Phrase)
    preposition = text_of(units[at - 1]) if units[at - 1].role == "PREP" else ""
    start = end = at - bool(preposition)
    while units[start - 1].role in (*SEPARATORS, "COLON"):
        start -= 1
    marks = {unit.role for unit in units[start:end]}
    if not marks:
        return None
    started = [objects for objects in found if objects.phrases]
    if "SEMI" in marks and not preposition:
        lists = [objects for objects in started if objects.colon]
        # A colon that follows no verb, as in "the steps of:", opens a list of something else.
        if all(unit.role != "COLON" for unit in units[:at]):
            lists = [objects for objects in started if objects.lists][:1]
        return lists[-1] if lists else None
    live = [objects for objects in started if not objects.closed]
    if not live or "COLON" in marks:
        return None
    last = live[-1]
    if preposition:
        repeated = preposition.replace("d'", "de") == last.preposition.replace("d'", "de")
        return last if repeated and last is found[-1] else None
    for objects in live[-2:]:
        if objects.preposition in BETWEEN and len(objects.phrases) == 1 and marks == {"CONJ"}:
            return objects
    outer = next((objects for objects in reversed(live) if objects.lists), None)
    if last.end == start - 1 and last is found[-1]:
        if outer is None or not phrase.indefinite:
            return last
        if last.lists:
            # A comma after "A and B" has left that list for the one around it.
            finished = units[last.end - 1].role == "CONJ"
            finished |= "CONJ" in marks and len(last.phrases) == 1
            around = [objects for objects in live[:-1] if objects.lists]
            return around[-1] if finished and around and "COMMA" in marks else last
        alike = last.phrases[0].indefinite and len(outer.phrases) > 1 and "COMMA" not in marks
        return last if alike or last.phrases[0].head == phrase.head else outer
    if text_of(units[start - 2]) in BETWEEN and "COMMA" not in marks:
        return None
    return outer if phrase.indefinite else None
