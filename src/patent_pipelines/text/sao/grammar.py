"""The closed word lists of claim language, which are surer than a tagger trained on news."""

import re
from dataclasses import dataclass


@dataclass
class Word:
    """`role` starts as the tagger's part of speech. `verb` is the lemma, if it can be a verb."""

    text: str
    role: str
    verb: str = ""
    plural: bool = False
    feminine: bool = False

    @property
    def lower(self) -> str:
        return self.text.lower()


@dataclass(frozen=True)
class Grammar:
    lang: str
    roles: dict[str, str]
    # Runs of words that act as one. The name of the group that matches is their role.
    idioms: re.Pattern[str]
    definite: frozenset[str]
    # Nouns that give way to their complement, as in "a plurality of X".
    quantifiers: frozenset[str]
    # Verbs that open a list of parts.
    listing: frozenset[str]
    # Other verbs so usual in claims that they are verbs wherever they can be.
    usual: frozenset[str]
    # Verbs that have no direct object, even when a noun follows.
    intransitive: frozenset[str]
    # Verbs whose participle takes "de": "muni de dents", unlike "l'axe fileté de la vis".
    taking_of: frozenset[str]
    formulas: frozenset[str]
    agent: str


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _roles(**words: str) -> dict[str, str]:
    marks = {",": "COMMA", ";": "SEMI", ":": "COLON", "%": "NOUN"}
    return marks | {word: role for role, listed in words.items() for word in listed.split()}


def _idioms(**patterns: str) -> re.Pattern[str]:
    return re.compile("(?:" + "|".join(f"(?P<{r}>{p})" for r, p in patterns.items()) + ") ")


_NUMBER = r"\d[\d.,]*"

FRENCH = Grammar(
    lang="fr",
    roles=_roles(
        DET="le la l' les un une ledit ladite lesdits lesdites ce cet cette ces chaque son sa ses "
        "leur leurs plusieurs aucun aucune chacun chacune",
        NUM="deux trois quatre cinq six sept huit dix",
        PREP="à de d' en par pour sur sous dans avec sans entre parmi vers depuis contre selon "
        "via comme devant pendant durant après avant chez dès",
        CONJ="et ou et/ou ni mais puis",
        REL="qui lequel laquelle lesquels lesquelles",
        SUB="que qu' dont où lorsque lorsqu' quand si auquel duquel auxquels auxquelles",
        PRON="il elle ils elles celui-ci celle-ci ceux-ci celles-ci on",
        NEG="pas non jamais nullement",
        NE="ne n'",
        SELF="se s'",
        ADV="y lui ensemble aussi également ainsi alors ensuite plus seulement uniquement",
        ADJ="suivante suivants suivantes premier première second seconde deuxième troisième "
        "quelconque",
        NOUN="moyen moyens procédé dispositif composant composants revêtement ADN",
    ),
    idioms=_idioms(
        SUB=r"(?:de (?:telle )?(?:sorte|manière|façon)(?: telle| à ce)?|afin|pour|tandis|alors"
        r"|pendant|avant|après|dès|jusqu' à ce) qu[e']|ce qui"
        r"|(?:à|de|sur|dans|par|avec|pour|entre|à travers) (?:lequel|laquelle|lesquel(?:le)?s)",
        NUM=rf"(?:de |d' )?(?:environ )?{_NUMBER} (?:% )?à (?:environ )?{_NUMBER}"
        rf"|entre {_NUMBER} (?:% )?et {_NUMBER}(?= %)"
        rf"|(?:(?:pas )?(?:plus|moins) de|jusqu' à|environ) {_NUMBER}",
        DET=r"à le moins|à le plus|une? ou plusieurs|tou(?:s|tes) les",
        PREP=r"(?:de (?:manière|façon)|par rapport|grâce|jusqu') à|à travers|en tant qu[e']"
        r"|(?:autour|afin|lors|près|hors|à partir|à le (?:moyen|niveau|sein|cours)|en fonction"
        r"|en vue|à l' (?:intérieur|extérieur|aide)|par l' intermédiaire|le long|à proximité"
        r"|en (?:amont|aval|regard)|de part et d' autre|au-dess(?:o?us)|sur la base) d[e']"
        r"|tel(?:le)?s? qu[e']",
        CONJ=r"ainsi qu[e']|ou bien",
        ADV=r"en (?:outre|plus)|d' (?:une|autre) part|de plus|de préférence|en particulier"
        r"|par exemple|de (?:manière|façon) \w+|le cas échéant|à la fois|en partie|en même temps"
        r"|entre (?:eux|elles)|l' une? (?:à|de|sur|avec|vers|contre|par rapport à) l' autre",
        ADJ=r"en (?:poids|masse|volume|moles?)",
        PRON=r"ce dernier|cette dernière",
    ),
    definite=_set(
        "le la l' les ledit ladite lesdits lesdites ce cet cette ces chaque chacun chacune"
    ),
    quantifiers=_set("pluralité multiplicité multitude paire un une chacun chacune deux %"),
    listing=_set("comprendre comporter contenir inclure avoir présenter posséder renfermer"),
    usual=_set("représenter définir former constituer délimiter entourer recevoir permettre"),
    intransitive=_set(
        "aller venir provenir dépendre partir sortir résulter dériver servir varier différer "
        "consister devenir rester demeurer"
    ),
    taking_of=_set(
        "munir doter pourvoir équiper constituer composer former faire revêtir recouvrir couvrir "
        "remplir entourer enrober enduire suivre précéder dériver espacer éloigner écarter séparer "
        "isoler extraire percer garnir charger imprégner décaler obtenir"
    ),
    formulas=_set("être caractériser revendiquer"),
    agent="par",
)

ENGLISH = Grammar(
    lang="en",
    roles=_roles(
        DET="a an the said each every its their this these no any another both either",
        PREP="of to in on at by for from with without within into onto between among through via "
        "over under about around along across against upon towards toward as during than",
        CONJ="and or and/or nor but",
        REL="which that who",
        SUB="where when if while whereas whose whether until whenever",
        PRON="it they there",
        NEG="not never neither",
        MODAL="can may must will shall could would should does do cannot",
        ADV="further also thereby thereof therein thereto thereon therebetween therefrom "
        "therethrough therewith together then only out up off apart away",
        ADJ="first second third following preceding",
        NOUN="means data all none",
    ),
    idioms=_idioms(
        SUB=r"(?:such|so|in such a (?:way|manner)) that"
        r"|(?:in|to|on|of|at|by|from|with|through|into|between) which",
        NUM=rf"(?:from )?(?:about )?{_NUMBER} (?:% )?(?:to|-) (?:about )?{_NUMBER}"
        rf"|(?:not? )?(?:more|less) than {_NUMBER}|(?:about|up to) {_NUMBER}|(?:one|two) or more",
        DET=r"at least|at most|all(?! of)",
        PREP=r"(?:according|so as|in order|with respect|relative|in response|adjacent|prior) to"
        r"|by means of|such as|out of|in accordance with",
        CONJ=r"as well as",
        NEG=r"no longer|rather than|instead of",
        ADV=r"in addition|in particular|for example|in turn|(?:by|in) (?:weight|mass|volume)"
        r"|(?:to|from|with|on) (?:each other|one another)",
    ),
    definite=_set("the said each this these"),
    quantifiers=_set("plurality multiplicity multitude pair one two each more all none %"),
    listing=_set("comprise include contain have"),
    usual=_set("define represent consist extend"),
    intransitive=_set("consist become remain"),
    taking_of=frozenset(),
    formulas=_set("be characterize characterise claim"),
    agent="by",
)

GRAMMARS = {"fr": FRENCH, "en": ENGLISH}
