import html
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from patent_pipelines.sources.pairs import load_pairs, read_pairs
from tests.builders import SHARED, needs_shared, read_files
from tests.sources.readings import letters, text_of

SAMPLES = SHARED / "formats"


def notice(kind="A1", ipc="A01B 15/02"):
    return f"""<fr-patent-document lang="fr" country="FR" doc-number="3000001" kind="{kind}">
    <fr-bibliographic-data><invention-title lang="fr">Soc de charrue</invention-title>
    <classifications-ipcr><classification-ipcr><text>{ipc}</text></classification-ipcr>
    </classifications-ipcr></fr-bibliographic-data><abstract><p>Un soc à lames.</p></abstract>
    </fr-patent-document>"""


EP = """<ep-patent-document lang="fr" country="EP" doc-number="0123456" kind="B1"
date-publ="19900103"><SDOBI><B500><B510EP>
<classification-ipcr><text>G01B   7/02  20060101ALI20050322BHEP</text></classification-ipcr>
<classification-ipcr><text>A01B  15/02  20060101AFI20050322BHEP</text></classification-ipcr>
</B510EP><B540><B541>en</B541><B542>Plough</B542><B541>fr</B541><B542>Charrue</B542></B540>
<B560><B561><text>US-B1- 6 382 450</text></B561></B560></B500></SDOBI>
<description lang="fr"><p>Le soc.</p></description>
<claims lang="fr"><claim>Un soc.</claim><claim>Deux socs.</claim></claims>
<claims lang="en"><claim>A share.</claim><claim>Two shares.</claim></claims></ep-patent-document>"""


def read(tmp_path, content):
    (tmp_path / "download").write_bytes(content)
    return read_files(tmp_path / "download", tmp_path / "corpus")


def test_an_ep_grant_gives_a_row_per_language_and_pairs(tmp_path):
    corpus = read(tmp_path, EP.encode())
    english, french = corpus.head(9).to_pylist()
    assert (english["lang"], english["title"], english["description"]) == ("en", "Plough", None)
    assert (french["id"], french["claims"]) == ("EP0123456B1", "Un soc.\nDeux socs.")
    assert (french["ipc"], french["cites"]) == (["A01B15/02", "G01B7/02"], ["US6382450B1"])
    pairs = load_pairs(corpus.side("pairs"))
    assert pairs.en.tolist() == ["Plough", "A share.", "Two shares."]
    assert pairs.fr.tolist() == ["Charrue", "Un soc.", "Deux socs."]
    assert set(pairs.patent_id) == {"EP0123456B1"}


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_the_declared_encoding_is_obeyed(tmp_path, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>{notice()}'.encode(encoding)
    assert read(tmp_path, content).head(9)["abstract"].to_pylist() == ["Un soc à lames."]


def test_a_broken_exchange_document_costs_only_itself(tmp_path):
    records = "".join(
        f'<exch:exchange-document country="DE" doc-number="125818{n}" kind="B" status="{status}">'
        f'<exch:bibliographic-data><exch:invention-title lang="de">{title}</exch:invention-title>'
        "</exch:bibliographic-data></exch:exchange-document>"
        for n, (status, title) in enumerate([("A", "a < b"), ("A", "T&uuml;r"), ("D", "Weg")])
    )
    corpus = read(
        tmp_path, f"<exch:exchange-documents>{records}</exch:exchange-documents>".encode()
    )
    assert corpus.head(9)["title"].to_pylist() == ["Tür"]
    assert (corpus.summary["rejected"], corpus.summary["skipped"]) == (1, {"withdrawn": 1})


def test_a_translation_memory_gives_pairs(tmp_path):
    (path := tmp_path / "FR-EN-2011-Claim.tmx").write_text(
        """<tmx><header/><body><tu><tuv xml:lang="fr">
        <prop type="source-document">EP1234567B1</prop>
        <prop type="ipc">D06P005/02</prop><seg>Un soc.</seg></tuv>
        <tuv xml:lang="EN-GB"><seg>A <hi>share</hi>.</seg></tuv></tu>
        <tu><tuv xml:lang="en"><seg>Alone.</seg></tuv></tu></body></tmx>"""
    )
    (pair,) = read_pairs([path]).drop(columns="split").to_numpy().tolist()
    assert pair == ["A share.", "Un soc.", "claims", "D", "EP1234567B1"]


def symbols(texts):
    found = (re.match(r"\s*\d?([A-HY])\s?(\d\d[A-Z])\s*(\d+)/\s*(\d+)", text) for text in texts)
    return {"{}{}{}/{}".format(*match.groups()) for match in found}


def own(cell):
    return set() if cell is None else set(cell)


@needs_shared
def test_the_ep_samples_agree_with_the_standard_librarys_reading(tmp_path):
    corpus = read_files(SAMPLES / "epo_ep_xml", tmp_path / "corpus")
    found, damaged = pd.read_parquet(corpus.folder).set_index(["id", "lang"]), set()
    for path in (SAMPLES / "epo_ep_xml").iterdir():
        try:
            root = ElementTree.parse(path).getroot()
        except ElementTree.ParseError:
            damaged.add(path.name)
            continue
        rows = found.loc["EP{doc-number}{kind}".format_map(root.attrib)]
        titles = list(map(text_of, root.find(".//B540")))
        assert rows.title.map(letters).to_dict() == {
            lang: letters(title) for lang, title in zip(titles[::2], titles[1::2], strict=True)
        }
        for field in ("abstract", "claims", "description"):
            texts = {e.get("lang"): letters(text_of(e)) for e in root.findall(field)[::-1]}
            assert rows[field].dropna().map(letters).to_dict() == {
                k: v for k, v in texts.items() if v
            }
        row = rows.iloc[0]
        ipc = [
            e
            for tag in ("B510EP/*/text", "B511", "B512", "B513")
            for e in root.findall(f".//{tag}")
        ]
        assert own(row.ipc) == symbols(map(text_of, ipc))
        assert own(row.cpc) == symbols(map(text_of, root.findall(".//classification-cpc/text")))
        if cited := {letters(text_of(e)) for e in root.findall(".//B561/text")}:
            assert sorted(cite[:2] for cite in row.cites) == sorted(cite[:2] for cite in cited)
            assert all(re.fullmatch(r"[A-Z]{2,4}\d+[A-Z]?\d?", cite) for cite in row.cites)
    assert len(damaged) == 4
    assert set(pd.read_parquet(corpus.folder / "_rejects.parquet").file) == damaged


@needs_shared
@pytest.mark.parametrize("pattern", ["epo_docdb/*.xml", "epo_ops/*biblio*", "epo_ops/*cycle*"])
def test_the_exchange_samples_agree_with_it_too(tmp_path, pattern):
    for path in SAMPLES.glob(pattern):
        found = pd.read_parquet(read_files(path, tmp_path / path.name).folder)
        text = re.sub(
            r'(?<=<)\w+:|(?<=</)\w+:| (xmlns|xsi)\S*="[^"]*"', "", path.read_text("utf-8")
        )
        text = re.sub(r"&(?!lt;|amp;)\w+;", lambda name: html.unescape(name[0]), text)
        text = text.replace("&SACUTE;", "Ś")  # The EPO's own name.
        records = list(ElementTree.fromstring(text).iter("exchange-document"))
        ids = ["{country}{doc-number}{kind}".format_map(record.attrib) for record in records]
        ids = [re.sub(r"^(US20\d\d)(\d{6}A)", r"\g<1>0\2", number) for number in ids]
        assert set(found.id) == set(ids)
        for number, record in zip(ids, records, strict=True):
            rows, front = found[found.id == number], record.find("bibliographic-data")
            row = rows.iloc[0]
            assert row.family == record.get("family-id")
            assert own(row.ipc) == symbols(map(text_of, front.findall("classifications-ipcr/*")))
            cpc = [
                e.findtext("classification-symbol")
                or "{}{}{}{}/{}".format(*(part.text for part in e[1:6]))
                for e in front.findall("patent-classifications/*")
                if e[0].get("scheme") == "CPCI"
            ]
            assert own(row.cpc) == symbols(cpc)
            cited = {e.findtext("*/country") for e in front.findall("references-cited/*/patcit")}
            assert {cite[:2] for cite in own(row.cites)} == cited - {None}
            for field, tag in {"title": "*/invention-title", "abstract": "abstract"}.items():
                texts = {letters(text_of(e)) for e in record.findall(tag)}
                assert set(rows[field].dropna().map(letters)) <= texts
                assert rows[field].notna().any() == bool(texts)


@needs_shared
def test_the_answers_of_ops_for_one_publication_make_one_record(tmp_path):
    (raw := tmp_path / "raw").mkdir()
    for part in ("abstract", "biblio", "claims", "description"):
        (raw / part).write_bytes((SAMPLES / "epo_ops" / f"get_{part}.xml").read_bytes())
    rows = pd.read_parquet(read_files(raw, tmp_path / "corpus").folder).set_index("lang")
    row = rows.loc["en"]
    assert (set(rows.id), row.n_claims, list(row.ipc)) == ({"EP2400812A1"}, 15, ["H04W84/20"])
    assert row.claims.startswith("1. A communication device (100)")
    assert row.description.startswith("Field\n[0001] The invention")


@needs_shared
def test_the_single_samples_give_what_their_pages_print(tmp_path):
    (raw := tmp_path / "raw").mkdir()
    for folder in ("inpi", "marec", "uspto_cpc_mcf"):
        (path,) = (SAMPLES / folder).glob("*.xml")
        (raw / path.name).write_bytes(path.read_bytes())
    corpus = read_files(raw, tmp_path / "corpus")
    rows = pd.read_parquet(corpus.folder).set_index(["id", "lang"])
    assert list(rows.ipc["FR2706406B1", "fr"]) == ["B61D17/04", "B62D27/06"]
    assert rows.title["FR2706406B1", "fr"].startswith("VEHICULE ROUTIER")
    assert rows.claims["EP1122254B1", "en"].startswith("Compounds of formula (I)")
    (master,) = pd.read_parquet(corpus.folder / "_cited_codes.parquet").itertuples()
    assert (master.id, master.cpc[0], master.cpc[1]) == ("US9400000B2", "F04D29/703", "F04D17/08")
