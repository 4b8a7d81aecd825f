import re
from datetime import date

import pytest

from patent_pipelines.sources import lines
from patent_pipelines.sources.uspto_aps import FORMAT
from tests.builders import SHARED, needs_shared
from tests.sources.readings import read, recognised

HEADER = "HHHHHT        APS1        ISSUE - 830308\n"
GRANT = """PATN
WKU  04400001&
SRC  6
APN  2745224
TTL  Pump for
      H.sub.2 O
ISD  19830308
INVT
NAM  Doe; Jane
INVT
NAM  Roe; Rick
RLAP
APN  111111
CLAS
OCL    2322
ICL  B60R  900
ICL  G06F 1516
ICL  C07D23102
UREF
PNO  D234567
UREF
PNO  Re.28671
ISD  19510200
UREF
NAM  No number
FREF
PNO  2,345,678
CNT  DT
ICL  A01B  100
FREF
PNO  WO90/12345
CNT  WOX
OREF
PAL  A journal.
ABST
PAL  It runs at 90.degree. C.
BSUM
PAC  SUMMARY
PAR  It is a
      pump.
DETD
TBL       TABLE 1

     ___________

     Flow      3
CLMS
STM  I claim:
NUM  1.
PAR  1. A pump with:
PA1  a vane.
NUM  2.
PAR  2. The pump of claim 1.
"""
DESIGN = "PATN\nWKU  D02681420\nTTL  Shoe\nDCLM\nPAR  The ornamental design.\n"


def padded(text):
    return "".join(f"{line:<80}\r\n" for line in text.splitlines())


@pytest.mark.parametrize("block", [7, lines.BLOCK])
@pytest.mark.parametrize("written", [str, padded, lambda text: text.replace("PATN", " PATN")])
def test_a_week_gives_its_grants_however_its_lines_are_padded(
    tmp_path, monkeypatch, written, block
):
    monkeypatch.setattr(lines, "BLOCK", block)
    found = read(FORMAT, tmp_path, written(HEADER + DESIGN + GRANT + DESIGN), "1998.txt")
    [row] = found.documents
    assert {name: value for name, value in row.items() if value} == {
        "id": "US4400001A",
        "lang": "en",
        "origin": "uspto",
        "date": date(1983, 3, 8),
        "title": "Pump for H2O",
        "abstract": "It runs at 90° C.",
        "claims": "1. A pump with: a vane.\n2. The pump of claim 1.",
        "description": "SUMMARY\nIt is a pump.\nTABLE 1 Flow 3",
        "ipc": ["B60R9/00", "G06F15/16", "C07D231/02"],
        "cites": ["USD234567", "USRE28671", "DE2345678", "WO9012345"],
        "family": "US application 06274522",
        "n_claims": 2,
        "n_inventors": 2,
    }
    assert (found.skipped, found.rejects, found.invalid) == ({"design": 2}, [], {})


@pytest.mark.parametrize(
    ("number", "day", "expected"),
    [
        ("H00012345", "19930907", "USH1234"),
        ("RE0286710", "19760106", "USRE28671"),
        ("PP0049883", "19830308", "USPP4988"),
        ("061675699", "20010102", "US6167569"),
        ("044000011", "19830300", "US4400001"),
    ],
)
def test_the_check_digit_goes_and_no_kind_is_guessed(tmp_path, number, day, expected):
    text = f"PATN\nWKU  {number}\nISD  {day}\nDCLM\nPAR  1. One.\nPAR  2. Two,\nPA1  too.\n"
    [row] = read(FORMAT, tmp_path, text).documents
    assert (row["id"], row["claims"], row["family"]) == (expected, "1. One.\n2. Two, too.", None)


@pytest.mark.parametrize("block", [7, lines.BLOCK])
def test_a_bad_patent_costs_only_itself(tmp_path, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK", block)
    text = HEADER + "PATN\nTTL  No number\n" + DESIGN + "PATN\nWKU  12\n" + GRANT + GRANT[5:]
    found = read(FORMAT, tmp_path, text + GRANT)
    assert [place for place, _ in found.rejects] == ["line 2", "line 9", "line 11"]
    assert len(found.documents) == 1


def test_other_text_is_not_taken_for_it(tmp_path):
    assert not recognised(FORMAT, tmp_path, "title\nPATN\nPump\n")


@needs_shared
@pytest.mark.parametrize(
    ("number", "ipc", "claims", "inventors", "family"),
    [
        ("3932709", ["H04M11/00"], 17, 2, "05449155"),
        ("3937375", ["B60R9/00"], 3, 1, "05518454"),
        ("4347903", ["G01G19/04", "G01G23/10", "G06F7/28"], 3, 8, "06192529"),
    ],
)
def test_real_grants(tmp_path, number, ipc, claims, inventors, family):
    text = (SHARED / "formats" / "uspto_grant_aps" / f"US0{number}.greenbook").read_text()
    [row] = read(FORMAT, tmp_path, text).documents
    assert (row["id"], row["ipc"], row["family"][-8:]) == (f"US{number}A", ipc, family)
    assert (row["n_claims"], row["n_inventors"]) == (claims, inventors)
    assert [int(line.split(".")[0]) for line in row["claims"].splitlines()] == [
        *range(1, claims + 1)
    ]
    assert row["cites"] == [f"US{cited}" for cited in re.findall(r"PNO  (\d+)", text)]
    abstract = re.search(r"(?s)ABST\nPA.(.*?)\n[A-Z]{4}\n", text)[1]
    assert row["abstract"].split() == re.sub(r"\nPA.", "", abstract).split()
    assert row["description"].split()[-3:] == text.split("\nCLMS")[0].split()[-3:]
    assert ".sub." not in row["description"]
