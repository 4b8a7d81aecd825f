"""A small synthetic week of US grants, so that the pipelines run before there is any data.

The symbols are real. The documents are words drawn at random around each symbol's subject, so
scores on them say nothing about real patents.
"""

import random
import zipfile
from datetime import date, timedelta
from pathlib import Path

from jinja2 import Environment, PackageLoader

DOCUMENTS = 600
FIRST_NUMBER = 99_000_000  # Far above any number that has been granted.

_SUBJECTS = {
    "A01B": "soil tractor field implement",
    "A01B15/02": "plough blade furrow share",
    "A01B79/02": "sowing fertiliser tillage pass",
    "A47J": "kitchen beverage food vessel",
    "A47J31/44": "coffee brewing spout espresso",
    "A47J37/06": "grill roasting sandwich plate",
    "A61B": "patient body tissue clinical",
    "A61B5/00": "diagnostic monitoring physiological wearable",
    "A61B5/024": "pulse heart rate cardiac",
    "A61B17/34": "trocar cannula puncture needle",
    "A61K": "pharmaceutical dose patient composition",
    "A61K9/20": "tablet excipient granule binder",
    "A61K9/48": "capsule gelatin shell filling",
    "B60L": "vehicle electric traction battery",
    "B60L53/14": "charging plug cable station",
    "B60L7/10": "regenerative braking recovery deceleration",
    "B62K": "bicycle rider wheel frame",
    "B62K15/00": "folding collapsible hinge portable",
    "B62K21/12": "handlebar stem grip steering",
    "C02F": "water sewage treatment effluent",
    "C02F1/44": "osmosis membrane permeate desalination",
    "C02F3/12": "sludge aeration bacteria basin",
    "E04B": "building wall panel construction",
    "E04B1/76": "thermal insulation foam cavity",
    "E04B1/82": "acoustic sound absorbing noise",
    "F03D": "wind turbine rotor tower",
    "F03D1/06": "blade aerofoil hub spar",
    "F03D7/02": "pitch yaw gust regulation",
    "G06F": "computer data processor memory",
    "G06F3/041": "touch screen finger digitiser",
    "G06F21/31": "authentication password login credential",
    "H01M": "battery cell electrode electrolyte",
    "H01M10/052": "lithium accumulator intercalation anode",
    "H01M10/44": "charging discharging current voltage",
    "H01M8/10": "fuel hydrogen membrane stack",
    "H04L": "network packet data transmission",
    "H04L9/08": "key distribution cryptographic secret",
    "H04L1/18": "retransmission acknowledgement repeat error",
}
_COMMON = """
housing member portion surface assembly unit element support layer signal sensor controller valve
channel module material opening connector chamber plate circuit coating frame pump spring shaft
"""
_VERBS = ["comprises", "includes", "supports", "is coupled to", "controls", "receives"]


def write_demo(folder: Path, documents: int = DOCUMENTS) -> Path:
    """Write the same zipped weekly file each time, and return its path."""
    draw = random.Random(0)
    words = {
        symbol: f"{_SUBJECTS[symbol[:4]]} {own}".split()
        for symbol, own in _SUBJECTS.items()
        if "/" in symbol
    }
    everything = [word for subject in words.values() for word in subject]
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    template = templates.get_template("demo_grant.xml")
    earlier: dict[str, list[int]] = {symbol: [] for symbol in words}
    grants = []
    for number in range(FIRST_NUMBER, FIRST_NUMBER + documents):
        symbols = draw.sample(list(words), draw.choice([1, 1, 1, 2, 2, 3]))
        own = [word for symbol in [symbols[0], *symbols] for word in words[symbol]]
        pools = [own, everything, _COMMON.split()]
        citable = [n for symbol in [*symbols, draw.choice(list(words))] for n in earlier[symbol]]
        grant = template.render(
            number=number,
            date=date(2020, 1, 7) + timedelta(weeks=(number - FIRST_NUMBER) // 10),
            symbols=symbols,
            title=f"Synthetic {_phrase(draw, pools)}",
            abstract=_sentences(draw, pools, 3),
            claims=_sentences(draw, pools, draw.randint(1, 4)),
            description=_sentences(draw, pools, 8),
            cited=draw.sample(citable, min(len(citable), draw.randint(0, 5))),
            inventors=draw.randint(1, 4),
        )
        grants.append(grant)
        for symbol in symbols:
            earlier[symbol].append(number)
    path = folder / "synthetic_demo.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("synthetic_demo.xml", "\n".join(grants))
    return path


def _phrase(draw: random.Random, pools: list[list[str]]) -> str:
    return " ".join(draw.choice(pool) for pool in draw.choices(pools, [3, 2, 5], k=2))


def _sentences(draw: random.Random, pools: list[list[str]], count: int) -> list[str]:
    return [
        f"The {_phrase(draw, pools)} {draw.choice(_VERBS)} the {_phrase(draw, pools)}."
        for _ in range(count)
    ]
