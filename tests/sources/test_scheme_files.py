import zipfile
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.lifetimes import retired
from patent_pipelines.scheme.published import read_scheme
from patent_pipelines.sources.members import members
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.scheme_files import FORMATS, entries
from tests.builders import SHARED, needs_shared

SAMPLES = SHARED / "formats" / "schemes"
CPC_LIST = """\
A\t\tNECESSITIES
A01\t\tAGRICULTURE
A01C\t\tPLANTING
A01C1/00\t0\tTreating "seed"
A01C1/04\t1\ton carriers
A01C2001/048\t2\t{machines}
A01C1/06\t1\tCoating
A01C3/00\t0\tManuring
"""
CPC_XML = """<class-scheme publication-date="2026-08-01">
<classification-item level="5"><classification-symbol>A01C</classification-symbol>
<class-title><title-part><text>PLANTING </text></title-part><title-part><text>SOWING</text>
<reference><text>ploughs <class-ref>A01B</class-ref></text></reference></title-part></class-title>
<classification-item level="6"><classification-symbol>A01C1/00</classification-symbol>
<class-title><title-part><text>A heading</text></title-part></class-title>
<classification-item level="7"><classification-symbol>A01C1/00</classification-symbol>
<class-title><title-part><text>Seed</text></title-part></class-title>
<classification-item level="8"><classification-symbol>A01C2001/048</classification-symbol>
<class-title><title-part><CPC-specific-text><text>with CO<sub>2</sub></text></CPC-specific-text>
</title-part></class-title></classification-item></classification-item>
<classification-item level="7"><classification-symbol>A01C3/00</classification-symbol>
<class-title><title-part><text>Manuring</text></title-part></class-title></classification-item>
</classification-item></classification-item></class-scheme>"""


def ipc_entry(kind, symbol, words, *children, references=""):
    title = f"<title><titlePart><text>{words}</text>{references}</titlePart></title>"
    opening = f'<ipcEntry kind="{kind}" symbol="{symbol}" edition="19900101">'
    return f"{opening}<textBody>{title}</textBody>{''.join(children)}</ipcEntry>"


def ipc_xml(*children, doctype=""):
    space = "http://www.wipo.int/classifications/ipc/masterfiles"
    root = f'<IPCScheme xmlns="{space}" edition="20260101" lang="FR">'
    return f"{doctype}{root}{ipc_entry('u', 'A01B', 'TERRE', *children)}</IPCScheme>"


@pytest.fixture
def read(tmp_path):
    """(side table, rejects) of a file, or of `text` saved under the name `path`."""

    def run(path, text=None):
        if text is not None:
            (path := tmp_path / path).write_bytes(text.encode())
        readings = []
        for member in members(path, tmp_path):
            (chosen,) = [known for known in FORMATS if known.recognises(member)]
            readings += chosen.read(member, ReadingOptions())
        table = pa.concat_tables([side for r in readings for side in r.side.values()])
        return table, [reject for r in readings for reject in r.rejects]

    return run


def cells(table, *names):
    return list(zip(*table.select(names).to_pydict().values(), strict=True))


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_the_cpc_title_list_takes_parents_from_dot_levels(read, tmp_path, start, end):
    with zipfile.ZipFile(path := tmp_path / "list.zip", "w") as archive:
        archive.writestr("cpc-section-A_20250501.txt", start + CPC_LIST.replace("\n", end))
    table, rejects = read(path)
    assert cells(table, "parent", "level", "title")[2:] == [
        ("A01", "subclass", "PLANTING"),
        ("A01C", "main_group", 'Treating "seed"'),
        ("A01C1/00", "subgroup", "on carriers"),
        ("A01C1/04", "subgroup", "{machines}"),
        ("A01C1/00", "subgroup", "Coating"),
        ("A01C", "main_group", "Manuring"),
    ]
    assert set(cells(table, "system", "lang", "edition")) == {("cpc", "en", "2025.05")}
    assert not rejects


def test_a_damaged_line_gives_no_subgroup_a_wrong_parent(read):
    table, rejects = read("list", CPC_LIST.replace("A01C1/04\t1", "A01C1/04 1"))
    assert [position for position, _ in rejects] == ["line 5", "line 6", "line 7"]
    assert table["symbol"].to_pylist() == ["A", "A01", "A01C", "A01C1/00", "A01C3/00"]


def test_the_ipc_title_list_gives_titles_without_headings_or_parents(read):
    text = "A\tVIE\nA01B0001000000\tUn en-tête\nA01B0001000000\tOutils (bêches A01G0003060000)\n"
    table, _ = read("FR_ipc_section_A_title_list_20260101.txt", text)
    assert cells(table, *table.column_names)[1:] == [
        ("ipc", "A01B1/00", None, None, "Outils (bêches A01G3/06)", "fr", "2026.01")
    ]


def test_cpc_xml_passes_over_guidance_headings(read):
    table, _ = read("scheme", CPC_XML)
    assert cells(table, "symbol", "parent", "title") == [
        ("A01C", "A01", "PLANTING; SOWING (ploughs A01B)"),
        ("A01C1/00", "A01C", "Seed"),
        ("A01C2001/048", "A01C1/00", "{with CO2}"),
        ("A01C3/00", "A01C", "Manuring"),
    ]
    assert read_scheme(table, "cpc", "en").edition == "2026.08"


def test_current_ipc_xml_keeps_references_and_rejects_only_a_bad_entry(read):
    references = """<entryReference>haies <sref ref="A01G0003060000"/></entryReference>
        <entryReference><mref ref="A01B0051000000" endRef="A01B0075000000"/></entryReference>"""
    spades = ipc_entry("1", "A01B0001020000", "Bêches", ipc_entry("2", "A01B0001040000", "à dents"))
    tools = ipc_entry("m", "A01B0001000000", "Outils", spades, references=references)
    heading = ipc_entry("g", "A01B0001000000", "Un en-tête")
    table, rejects = read("scheme", ipc_xml(tools, heading, ipc_entry("m", "A01B?", "Abîmé")))
    assert cells(table, "symbol", "parent", "title")[1:] == [
        ("A01B1/00", "A01B", "Outils (haies A01G3/06; A01B51/00-A01B75/00)"),
        ("A01B1/02", "A01B1/00", "Bêches"),
        ("A01B1/04", "A01B1/02", "à dents"),
    ]
    assert set(cells(table, "system", "lang", "edition")) == {("ipc", "fr", "2026.01")}
    assert rejects == [("line 2", "'A01B?' is no symbol of the IPC.")]


def test_an_external_entity_is_not_loaded(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE IPCScheme [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    table, _ = read("scheme", ipc_xml(ipc_entry("m", "A01B0001000000", "&other;"), doctype=doctype))
    assert table["title"].to_pylist() == ["TERRE", "&other;"]


def test_a_file_cut_short_or_too_large_is_refused(read, monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        read("scheme", CPC_XML[:-40])
    monkeypatch.setattr(entries, "LARGEST_DOCUMENT", 100)
    with pytest.raises(InputError, match="no scheme file"):
        read("scheme", CPC_XML)


def test_the_inventory_gives_dates(read):
    text = "A01B;19680901;-\nG06F0017300000;19950101;20181231\nG06F;19951301;-\n"
    table, rejects = read("inventory", text)
    assert cells(table, *table.column_names) == [
        ("A01B", date(1968, 9, 1), None),
        ("G06F17/30", date(1995, 1, 1), date(2018, 12, 31)),
    ]
    assert [position for position, _ in rejects] == ["line 3"]


@pytest.mark.parametrize(
    ("symbol", "more", "system"),
    [("A01C 1/00", {}, "ipc"), ("A01C2001/00", {}, "cpc"), ("A01C1/00", {"system": "CPC"}, "cpc")],
)
def test_a_scheme_table_states_or_shows_its_system(read, tmp_path, symbol, more, system):
    columns = {"symbol": symbol, "parent": "A01C", "level": ["main_group", "twig"], "title": "T"}
    pd.DataFrame(columns | more).assign(lang="en", edition=20250501).to_parquet(tmp_path / "t")
    table, rejects = read(tmp_path / "t")
    assert cells(table, "system", "symbol", "edition") == [
        (system, symbol.replace(" ", ""), "2025.05")
    ]
    assert [position for position, _ in rejects] == ["row 2"]


@pytest.mark.parametrize(
    "content",
    [b"", b"PAR1 cut short", b"id\ttitle\nA\tPump\n", b"A\tPump\nB2\tValve\n", b"<a><ipcEntry/>"],
)
def test_other_files_are_not_taken_for_schemes(tmp_path, content):
    (path := tmp_path / "other").write_bytes(content)
    assert not any(known.recognises(m) for m in members(path, tmp_path) for known in FORMATS)


@needs_shared
def test_the_real_cpc_title_list_is_the_published_table(read):
    table, rejects = read(SAMPLES / "CPCTitleList202505.zip")
    expected = pd.read_parquet(SHARED / "schemes" / "cpc_en_2025.05.parquet").drop(columns="dots")
    expected["title"] = expected.title.str.split().str.join(" ")
    pd.testing.assert_frame_equal(table.to_pandas()[expected.columns], expected, check_dtype=False)
    scheme = read_scheme(table, "cpc", "en")
    parent = scheme.labels["parent"][scheme.numbers("subgroup", ["H01M10/0562"])[0]].as_py()
    assert scheme.labels["symbol"][parent].as_py() == "H01M10/0561"
    assert (len(scheme), rejects) == (260_993 + 9_843, [])


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "entry"),
    [
        ("cpc_scheme_xml/cpc-scheme-A01L.xml", 19, ("A01L", "A01L7/00", "Accessories for shoeing")),
        ("ipc_scheme_xml_old/C12N.xml", 233, (None, "C", "CHEMISTRY; METALLURGY")),
        ("ipc_scheme_xml_old/ipcr_test.xml", 1362, ("A01B", "A01B1/00", "Hand tools (edge trim")),
    ],
)
def test_real_xml_gives_a_tree_with_every_title(read, name, count, entry):
    table, rejects = read(SAMPLES / name)
    assert (len(table), table["title"].null_count, rejects) == (count, 0, [])
    found = {(p, s): title for p, s, title in cells(table, "parent", "symbol", "title")}
    assert found[entry[:2]].startswith(entry[2])
    assert read_scheme(table, name[:3], "en").edition in ("2016.05", "2010.01")


@needs_shared
def test_the_real_ipc_has_french_titles_and_retired_symbols(read):
    names = ["ipc_en_2021.01.parquet", "ipc_fr_2021.01_to_main_group.parquet"]
    rows = pa.concat_tables([read(SHARED / "schemes" / name)[0] for name in names])
    scheme = read_scheme(rows, "ipc", "fr")
    title = scheme.labels["title"][scheme.numbers("group", ["A01B1/00"])[0]].as_py()
    assert title == "Outils à main (tranche-bordures pour pelouses A01G3/06)"
    assert (len(scheme), read_scheme(rows, "cpc", "en")) == (77_207 + 7_523, None)

    lifetimes, _ = read(SAMPLES / "20250101_inventory_of_IPC_ever_used_symbols.csv")
    assert lifetimes == read(SHARED / "schemes" / "ipc_symbol_lifetimes_2025.01.parquet")[0]
    gone = {"G06F17/30", "H04L29/06", "G06F15/13"}
    assert retired({"A01B1/02", "H10K50/00", *gone}, rows, lifetimes, "ipc") == gone
