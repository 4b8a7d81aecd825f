"""What the synthetic demo is made of: real symbols, and a few words for the subject of each."""

from dataclasses import dataclass

_SUBJECTS = {
    "A01B": ("soil tractor field implement", "sol tracteur champ outil"),
    "A01B15/02": ("plough blade furrow share", "charrue soc sillon versoir"),
    "A01B79/02": ("sowing fertiliser tillage pass", "semis engrais labour passage"),
    "A47J": ("kitchen beverage food vessel", "cuisine boisson aliment récipient"),
    "A47J31/44": ("coffee brewing spout espresso", "café infusion bec percolateur"),
    "A47J37/06": ("grill roasting sandwich plate", "gril rôtissage sandwich plaque"),
    "A61B": ("patient body tissue clinical", "patient corps tissu clinique"),
    "A61B5/00": (
        "diagnostic monitoring physiological wearable",
        "diagnostic surveillance physiologique bracelet",
    ),
    "A61B5/024": ("pulse heart rate cardiac", "pouls cœur rythme cardiaque"),
    "A61B17/34": ("trocar cannula puncture needle", "trocart canule ponction aiguille"),
    "A61K": ("pharmaceutical dose patient composition", "pharmaceutique dose patient composition"),
    "A61K9/20": ("tablet excipient granule binder", "comprimé excipient granulé liant"),
    "A61K9/48": ("capsule gelatin shell filling", "gélule gélatine enveloppe remplissage"),
    "B60L": ("vehicle electric traction battery", "véhicule électrique traction batterie"),
    "B60L53/14": ("charging plug cable station", "recharge prise câble borne"),
    "B60L7/10": (
        "regenerative braking recovery deceleration",
        "régénération freinage récupération décélération",
    ),
    "B62K": ("bicycle rider wheel frame", "bicyclette cycliste roue cadre"),
    "B62K15/00": ("folding collapsible hinge portable", "pliage repliable charnière portable"),
    "B62K21/12": ("handlebar stem grip steering", "guidon potence poignée direction"),
    "C02F": ("water sewage treatment effluent", "eau égout traitement effluent"),
    "C02F1/44": ("osmosis membrane permeate desalination", "osmose membrane perméat dessalement"),
    "C02F3/12": ("sludge aeration bacteria basin", "boue aération bactérie bassin"),
    "E04B": ("building wall panel construction", "bâtiment mur panneau construction"),
    "E04B1/76": ("thermal insulation foam cavity", "thermique isolant mousse cavité"),
    "E04B1/82": ("acoustic sound absorbing noise", "acoustique son absorbant bruit"),
    "F03D": ("wind turbine rotor tower", "vent éolienne rotor mât"),
    "F03D1/06": ("blade aerofoil hub spar", "pale profil moyeu longeron"),
    "F03D7/02": ("pitch yaw gust regulation", "calage lacet rafale régulation"),
    "G06F": ("computer data processor memory", "ordinateur donnée processeur mémoire"),
    "G06F3/041": ("touch screen finger digitiser", "tactile écran doigt numériseur"),
    "G06F21/31": (
        "authentication password login credential",
        "authentification passe connexion identifiant",
    ),
    "H01M": ("battery cell electrode electrolyte", "batterie cellule électrode électrolyte"),
    "H01M10/052": (
        "lithium accumulator intercalation anode",
        "lithium accumulateur intercalation anode",
    ),
    "H01M10/44": ("charging discharging current voltage", "charge décharge courant tension"),
    "H01M8/10": ("fuel hydrogen membrane stack", "combustible hydrogène membrane empilement"),
    "H04L": ("network packet data transmission", "réseau paquet donnée transmission"),
    "H04L9/08": (
        "key distribution cryptographic secret",
        "clé distribution cryptographique secret",
    ),
    "H04L1/18": (
        "retransmission acknowledgement repeat error",
        "retransmission acquittement répétition erreur",
    ),
}


@dataclass(frozen=True)
class Wording:
    """`title` and `sentence` are format strings."""

    subjects: dict[str, str]
    common: str
    verbs: list[str]
    title: str
    sentence: str


ENGLISH = Wording(
    {symbol: words[0] for symbol, words in _SUBJECTS.items()},
    """
    housing member portion surface assembly unit element support layer signal sensor controller
    valve channel module material opening connector chamber plate circuit coating frame pump spring
    shaft
    """,
    ["comprises", "includes", "supports", "is coupled to", "controls", "receives"],
    "Synthetic {}",
    "The {} {} the {}.",
)
FRENCH = Wording(
    {symbol: words[1] for symbol, words in _SUBJECTS.items()},
    """
    boîtier organe tronçon côté ensemble bloc élément support revêtement signal capteur contrôleur
    clapet canal module matériau orifice connecteur logement plateau circuit enduit cadre ressort
    """,
    ["comprend", "comporte", "supporte", "est relié à", "commande", "reçoit"],
    "Exemple synthétique de {}",
    "Le {} {} un {}.",
)
