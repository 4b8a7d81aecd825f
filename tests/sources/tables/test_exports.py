import io
import json
import tarfile
from datetime import date

import pandas as pd
import pytest

from patent_pipelines.errors import InputError
from tests.builders import SHARED, needs_shared
from tests.sources.tables.reading import as_csv, read_content, read_file

FORMATS = SHARED / "formats"


def test_espacenet_gives_one_document_for_a_row_of_several_numbers(tmp_path):
    rows = [
        ["Espacenet"],
        ["No", "Title", "Publication number", "CPC", "Publication date", "Earliest publication"],
        [
            1,
            "Fuel",
            "EP2031600A1 \r\nEP2031600B1",
            "G21C3/33 (EP,US)",
            "2009-03-04\n2011-05-11",
            "",
        ],
        [2, "Rod", "EP2405443A1", "", "11.01.2012", ""],
    ]
    read = read_content(tmp_path, as_csv(rows, delimiter=";"))
    assert (read["id"], read["cpc"]) == (["EP2031600A1", "EP2405443A1"], [["G21C3/33"], None])
    assert (read["date"], read.unused) == ([date(2009, 3, 4), date(2012, 1, 11)], set())


def test_lens_restores_the_century_and_names_the_family(tmp_path):
    header = "Display Key,Lens ID,Publication Date,Publication Year,Title,Simple Family Members"
    read = read_content(tmp_path, f"{header}\rUS 1375601 A,09-1,4/19/21,1921,Jet,09-1;;03-7\r")
    assert (read["date"], read["family"]) == ([date(1921, 4, 19)], ["lens 03-7"])


def test_lens_scholarly_works_are_no_patents(tmp_path):
    with pytest.raises(InputError, match="scholarly"):
        read_content(tmp_path, "Lens ID,Title,Publication Type\n09-1,Jets,journal article\n")


def test_a_patentscope_serial_never_passes_for_a_publication(tmp_path):
    rows = ["Application Id,Publication Number,Country,Title", "US73421234,20150056336,US,Oven"]
    rows += ["BR6239478,,BR,Forno", "WO2013142934,WO/2013/142934,WO,Ethanol"]
    read = read_content(tmp_path, "\n".join(rows))
    assert read["id"] == ["US20150056336", "patentscope:BR6239478", "WO2013142934"]


def test_inpi_cls_keeps_its_deepest_codes_and_those_with_nothing_below(tmp_path):
    row = {"title": "Charrue", "abs": "Un soc", "claims": "1. Soc", "desc": "x " * 100_000}
    row |= {"date": "20190104", "IPC1": "A,C", "IPC3": "A01,C09", "IPC4": "A01B,A01C,C09D"}
    row |= {"IPC6": "A01B 1,A01B 3,C09D 101,C09D 133", "IPC8": "A01B 1/02,C09D 133/04"}
    read = read_content(tmp_path, pd.DataFrame([row]).to_csv(index=False))
    assert read["ipc"] == [["A01B1/02", "C09D133/04", "A01B3/00", "C09D101/00", "A01C"]]
    assert (read["origin"], read["lang"], read["abstract"]) == (["inpi-cls"], ["fr"], ["Un soc"])
    assert (len(read["description"][0]), read.invalid) == (199_999, {})


def test_hupd_is_read_from_its_archive(tmp_path):
    published = {"application_number": "13817165", "title": "Pump", "full_description": "All."}
    published |= {"publication_number": "US20130296823A1-20131107", "date_published": "20131107"}
    published |= {"main_cpc_label": "A61M51723", "cpc_labels": ["A61M5142", "A61M51723"]}
    pending = {"application_number": "9817166", "publication_number": "None", "title": "Tap"}
    pending |= {"filing_date": "20160105", "main_cpc_label": "", "cpc_labels": None}
    with tarfile.open(tmp_path / "2016.tar.gz", "w:gz") as archive:
        for number, record in enumerate([published, pending]):
            entry, content = tarfile.TarInfo(f"{number}.json"), json.dumps(record).encode()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    read = read_file(tmp_path / "2016.tar.gz", tmp_path)
    assert read["id"] == ["US20130296823A1", "US application 09817166"]
    assert read["family"] == ["US application 13817165", "US application 09817166"]
    assert read["date"] == [date(2013, 11, 7), date(2016, 1, 5)]
    assert (read["cpc"], read["description"]) == ([["A61M51723", "A61M5142"], None], ["All.", None])


def test_bigquery_keeps_a_row_in_one_language(tmp_path):
    titles = [{"text": "Pump", "language": "en"}, {"text": "Pompe", "language": "fr"}]
    row = {"publication_number": "FR-2706406-A1", "publication_date": "19941223", "ipc": []}
    row |= {"title_localized": titles, "abstract_localized": [{"text": "Une", "language": "fr"}]}
    row |= {"cpc": [{"code": "F04B1/02"}] * 2, "citation": [{"publication_number": "US-5000000-A"}]}
    assert read_content(tmp_path, json.dumps(row)).documents == [
        {"id": "FR2706406A1", "lang": "fr", "origin": "bigquery", "date": date(1994, 12, 23)}
        | {"title": "Pompe", "abstract": "Une", "cpc": ["F04B1/02"], "cites": ["US5000000A"]}
    ]


@needs_shared
@pytest.mark.parametrize(
    ("name", "origin", "above", "number", "codes"),
    [
        ("lens/lens-export_2021.csv", "lens", 0, "Publication Number", "IPCR Classifications"),
        ("lens/lens-export_2026.csv", "lens", 0, "Display Key", "IPCR Classifications"),
        ("google_patents/gp-search.csv", "google", 1, "id", None),
        (
            "espacenet/Espacenet_search_result_20250510_1442.csv",
            "espacenet",
            7,
            "Publication number",
            "IPC",
        ),
    ],
)
def test_real_csv_exports_agree_with_pandas(tmp_path, name, origin, above, number, codes):
    path = FORMATS / f"export_{name}"
    dialect = {"sep": ";", "encoding": "cp1252"} if origin == "espacenet" else {}
    table = pd.read_csv(path, skiprows=above, encoding_errors="replace", **dialect)
    table = table.rename(columns={"title": "Title"}).dropna(subset="Title")
    table = table[table.Title != "Unknown"]
    read = read_file(path, tmp_path)
    assert (set(read["origin"]), read.rejects) == ({origin}, [])
    assert read["title"] == table.Title.str.strip().tolist()
    written = table[number].str.split("\n").str[0].str.replace(r"\W", "", regex=True)
    # Canonical numbers differ from the written ones only by their padding.
    assert [i.replace("0", "") for i in read["id"]] == written.str.replace("0", "").tolist()
    if codes:
        lists = table[codes].fillna("").str.replace(";", " ").str.split()
        assert read["ipc"] == [list(dict.fromkeys(cell)) or None for cell in lists]


@needs_shared
def test_real_xls_exports(tmp_path):
    pizza = read_file(FORMATS / "export_espacenet/pizza_small.xls", tmp_path)
    assert (len(pizza.documents), pizza["id"][20]) == (25, "KR20140005675U")
    assert pizza["cites"][20][:2] == ["JP2004217270A", "JP2008207819A"]
    assert pizza["cpc"][3] == ["A21C11/004", "A21D13/007"]
    wipo = read_file(FORMATS / "export_patentscope/wipo_without_methanol.xls", tmp_path)
    assert (len(set(wipo["id"])), wipo["date"][0]) == (5855, date(2013, 3, 27))
    assert wipo["ipc"][0] == ["C12P7/06", "C12P7/10", "C08B1/00", "C12M1/00"]
    assert wipo["lang"][:2] == ["en", "pt"]
