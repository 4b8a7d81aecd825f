import re
import zipfile
from datetime import date
from xml.etree import ElementTree

import pandas as pd
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.sources import members
from patent_pipelines.sources.xml import engine
from tests.builders import SHARED, needs_shared, read_files
from tests.sources.readings import letters, text_of


def symbol(tag, section, main, sub, position):
    return (
        f"<{tag}><section>{section}</section><class>01</class><subclass>B</subclass><main-group>{main}"
        f"</main-group><subgroup>{sub}</subgroup><symbol-position>{position}</symbol-position></{tag}>"
    )


def cited(country, number):
    return (
        f"<patcit><document-id><country>{country}</country><doc-number>{number}</doc-number>"
        "<date>19990100</date></document-id></patcit>"
    )


RECENT = f"""
<classifications-ipcr>{symbol("classification-ipcr", "G", 7, "02", "L")}
{symbol("classification-ipcr", "A", 15, "02", "F")}</classifications-ipcr>
<classifications-cpc><main-cpc>{symbol("classification-cpc", "A", 15, "025", "F")}</main-cpc>
<further-cpc><combination-set><combination-rank>{symbol("classification-cpc", "C", 3, "00", "L")}
</combination-rank></combination-set></further-cpc></classifications-cpc>
<us-references-cited><us-citation>{cited("US", "2011/0039701")}
<classifications-cpc><main-cpc>{symbol("classification-cpc", "H", 1, "00", "F")}</main-cpc>
</classifications-cpc>
</us-citation><us-citation>{cited("US", "D668832")}</us-citation>
<us-citation>{cited("WO", "WO 2005/012345")}</us-citation>
<us-citation><nplcit/></us-citation></us-references-cited>
<us-parties><inventors><inventor/><inventor/></inventors></us-parties>"""
EARLY = f"""
<classification-ipc><main-classification>B60R  900</main-classification>
<further-classification>G06F015/16</further-classification></classification-ipc>
<references-cited><citation>{cited("US", "5000000")}</citation></references-cited>
<parties><applicants><applicant app-type="applicant-inventor"/></applicants></parties>"""


def grant(number="07654321", front=RECENT, kind="utility", title="H<sub>2</sub>O plough"):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "absent.dtd" [ ]>
<us-patent-grant lang="EN"><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>{number}</doc-number>
<kind>B2</kind><date>20100202</date></document-id></publication-reference>
<application-reference appl-type="{kind}"><document-id><doc-number>1{number}</doc-number>
</document-id></application-reference>
<invention-title>{title}</invention-title>{front}</us-bibliographic-data-grant>
<abstract><p>It cuts
   at 5 &#x3bc;m.</p></abstract>
<description><?BRFSUM end="lead"?><heading>FIELD</heading><p>Soil <b>1</b> turns.</p></description>
<claims>
<claim><claim-text>1. A plough with:<claim-text>a share.</claim-text></claim-text></claim>
</claims>
</us-patent-grant>
"""


@pytest.fixture
def read(tmp_path_factory):
    def ingest(content, zipped=False):
        folder = tmp_path_factory.mktemp("xml")
        if zipped:
            with zipfile.ZipFile(folder / "week", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("drawing.tif", b"II*\0")
                archive.writestr("ipg/week.xml", content)
        else:
            (folder / "week").write_text(content, "utf-8")
        return read_files(folder / "week", folder / "corpus")

    return ingest


def rows(corpus):
    return corpus.head(100).to_pylist()


@pytest.mark.parametrize("zipped", [False, True])
def test_a_grant_gives_every_field(read, zipped):
    assert rows(read(grant(), zipped)) == [
        {
            "id": "US7654321B2",
            "lang": "en",
            "origin": "uspto",
            "date": date(2010, 2, 2),
            "title": "H2O plough",
            "abstract": "It cuts at 5 \u03bcm.",
            "claims": "1. A plough with:\na share.",
            "description": "FIELD\nSoil 1 turns.",
            "cpc": ["A01B15/025", "C01B3/00"],
            "ipc": ["A01B15/02", "G01B7/02"],
            "cites": ["US20110039701", "USD668832", "WO2005012345"],
            "family": "US application 107654321",
            "n_claims": 1,
            "n_inventors": 2,
            "split": None,
        }
    ]


def test_the_element_names_of_2005_are_read(read):
    (row,) = rows(read(grant(front=EARLY)))
    assert (row["cpc"], row["ipc"]) == (None, ["B60R9/00", "G06F15/16"])
    assert (row["cites"], row["n_inventors"]) == (["US5000000"], 1)


@pytest.mark.parametrize("block", [3, 700, 1 << 20])
def test_a_weekly_file_loses_only_what_is_no_patent_or_is_broken(read, monkeypatch, block):
    monkeypatch.setattr(engine, "_BLOCK", block)
    listing = '<?xml version="1.0"?><sequence-cwu/>'
    pieces = [
        grant("D0701016", kind="design"),
        grant("7000001"),
        listing,
        grant()[:900],
        grant("7000002"),
    ]
    corpus = read("\n" + "\ufeff".join(pieces))
    assert [row["id"] for row in rows(corpus)] == ["US7000001B2", "US7000002B2"]
    assert corpus.summary["skipped"] == {"design": 1, "sequence listing": 1}
    assert pd.read_parquet(corpus.folder / "_rejects.parquet").position.tolist() == ["document 4"]


def test_an_external_entity_is_not_read(read, tmp_path):
    (tmp_path / "secret").write_text("confidential")
    entity = f'[<!ENTITY leak SYSTEM "{(tmp_path / "secret").as_uri()}">]'
    (row,) = rows(read(grant(title="A &leak; plough").replace("[ ]", entity)))
    assert row["title"].split() == ["A", "plough"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<catalogue/>", "XML with the root <catalogue> is not"),
        (grant()[:900], "no readable document.*cut short"),
        (grant(kind="design"), "only 1 × design"),
    ],
)
def test_a_source_without_patents_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_an_oversized_document_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(members, "LARGEST_DOCUMENT", 20_000)
    monkeypatch.setattr(engine, "_BLOCK", 5000)
    corpus = read(grant("7000001") + grant(title="long " * 9000) + grant("7000002"))
    assert [row["id"] for row in rows(corpus)] == ["US7000001B2", "US7000002B2"]
    assert "exceeds" in pd.read_parquet(corpus.folder / "_rejects.parquet").reason[0]


def test_nested_entities_are_not_expanded(read):
    entities = '[<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]'
    (row,) = rows(read(grant(title="A &b; plough").replace("[ ]", entities)))
    assert row["title"].split() == ["A", "plough"]


def test_old_grants_resolve_named_characters_and_keep_their_columns(read):
    text = "<PARA><PTEXT><PDAT>At 5 &mgr;m &amp; 4&deg; &PHgr;</PDAT></PTEXT></PARA>"
    (row,) = rows(
        read(
            f"""<PATDOC><SDOBI><B100><B110><DNUM><PDAT>06336130</PDAT></DNUM></B110>
            <B130><PDAT>B1</PDAT></B130></B100><B500><B510><B511><PDAT>G06F  3048</PDAT></B511>
            </B510></B500></SDOBI><SDOAB>{text}</SDOAB></PATDOC>"""
        )
    )
    assert (row["id"], row["ipc"]) == ("US6336130B1", ["G06F3/048"])
    assert row["abstract"] == "At 5 \u03bcm & 4° \u03a6"


@needs_shared
@pytest.mark.parametrize("name", ["uspto_grant_ice", "uspto_application_ice"])
def test_the_real_samples_agree_with_the_standard_librarys_reading(tmp_path, name):
    source, expected = SHARED / "formats" / name, {}
    for path in sorted(source.iterdir()):
        for piece in filter(bytes.strip, re.split(rb"(?=<\?xml )", path.read_bytes())):
            root = ElementTree.fromstring(piece)
            if root.tag != "sequence-cwu" and b'appl-type="design"' not in piece:
                number = re.sub(
                    r"^(\D*)0*", r"\1", root.findtext(".//publication-reference//doc-number")
                )
                expected[f"US{number}{root.findtext('.//publication-reference//kind')}"] = root
    corpus = read_files(source, tmp_path / "corpus")
    found = pd.read_parquet(corpus.folder).set_index("id")
    assert sorted(found.index) == sorted(expected)
    assert corpus.summary["rejected"] == 0
    for number, root in expected.items():
        row = found.loc[number]
        for field in ("abstract", "claims", "description"):
            assert letters(row.fillna("")[field]) == letters(text_of(root.find(field)))
        cited = {digits(cite.findtext(".//doc-number")) for cite in root.findall("*/*/*/patcit")}
        assert cited == set(map(digits, listed(row.cites)))
        for system, path in {"cpc": "classifications-cpc", "ipc": "classifications-ipcr"}.items():
            parts = [e for e in root.findall(f"*/{path}//*") if e.find("section") is not None]
            symbols = {
                "{section}{class}{subclass}{main-group}/{subgroup}".format_map(
                    {child.tag: (child.text or "").strip() for child in element}
                )
                for element in parts
            }
            assert symbols == set(listed(row[system])) or (system == "ipc" and not symbols)


def listed(cell):
    return [] if cell is None else list(cell)


def digits(number):
    """The last three, which no spelling changes."""
    return re.sub(r"\D", "", re.sub(r"[A-Z]\d$", "", number)).zfill(3)[-3:]


@needs_shared
@pytest.mark.parametrize(
    ("folder", "tags", "count"),
    [
        ("uspto_grant_patdoc", ("B110", "SDOAB", "CL"), 4),
        ("uspto_application_pap", ("document-id/doc-number", "subdoc-abstract", "claim"), 6),
    ],
)
def test_the_samples_of_2001_to_2004_agree_with_it_too(tmp_path, folder, tags, count):
    source = SHARED / "formats" / folder
    found = pd.read_parquet(read_files(source, tmp_path / "corpus").folder)
    assert len(found) == count and found.ipc.notna().all()
    for path in source.iterdir():
        text = re.sub(r"&[A-Za-z]\w*;", "", path.read_text("utf-8"))
        for match in re.finditer(r"(?s)<(PATDOC|patent-application-publication)[ >].*?</\1>", text):
            root = ElementTree.fromstring(match[0])
            number = text_of(root.find(f".//{tags[0]}")).strip().lstrip("0")
            if number.startswith("D"):
                continue
            (row,) = found[found.id.str.startswith(f"US{number}")].itertuples()
            assert pd.isna(row.description) == (
                "SDODE>" not in text and "-description>" not in text
            )
            for ours, tag in ((row.abstract, tags[1]), (row.claims, tags[2])):
                theirs = "".join(map(text_of, root.findall(f".//{tag}")))
                ours = "" if pd.isna(ours) else ours
                assert re.sub("[^a-z]", "", ours) == re.sub("[^a-z]", "", theirs)
