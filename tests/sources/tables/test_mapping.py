from datetime import date

import pandas as pd
import pytest

from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.sources.tables.names import Names
from tests.sources.tables.reading import as_csv, read_content

FEBRUARY_3 = date(2011, 2, 3)


@pytest.mark.parametrize(
    ("column", "names"),
    [
        (
            "id",
            ["Publication No.", "N° de publication", "patent_id", "Numéro du brevet", "Patent #"],
        ),
        ("title", ["TITLE", "Titre de l’invention", "Title (EN)", "invention_title"]),
        ("abstract", ["Abrégé", "Résumé", "abstractText", "Abstract (machine translation)"]),
        ("claims", ["Revendications", "First claim"]),
        ("ipc", ["CIB", "I P C", "IPC 2", "Main IPC", "Codes CIB", "ipcs", "Classification (IPC)"]),
        ("cpc", ["CPC Classifications", "Cooperative Patent Classification", "cpc_labels"]),
        ("date", ["Date de publication", "Published", "Publication date (dd/mm/yyyy)"]),
        ("family", ["Family ID", "Numéro de famille"]),
        ("n_claims", ["Nombre de revendications", "Claim count"]),
        (None, ["No", "IPC version", "Classification", "Cited by", "Family size", "1" * 150 + "x"]),
    ],
)
def test_ordinary_names_are_known(column, names):
    assert [next(iter(Names({}).find([name])), None) for name in names] == [column] * len(names)


def test_a_column_map_goes_first_and_spares_tables_without_its_names(tmp_path):
    columns = {"abstract": "objet", "ipc": "Classe"}
    table = "id,Objet,Abstract,Classe 1,Classe 2\na,Une pompe,A pump,F04B,F16K\n"
    read = read_content(tmp_path, table, columns=columns)
    assert (read["abstract"], read["ipc"]) == (["Une pompe"], [["F04B", "F16K"]])
    assert read.unused == {"Abstract"}
    assert read_content(tmp_path, "abstract\nA pump\n", columns=columns)["abstract"] == ["A pump"]


def test_a_column_map_of_no_corpus_column_is_refused(tmp_path):
    with pytest.raises(ParameterError, match=r"ingest\.columns\.objet is no corpus column"):
        read_content(tmp_path, "id,title\n", columns={"Objet": "abstract"})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id;Objet\na;Pompe\n", r"id, Objet.*ingest\.columns\.abstract=NAME"),
        ("title,Title\nPump,Valve\n", "Two columns that differ are named 'title'"),
    ],
)
def test_columns_that_cannot_be_told_are_named(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_content(tmp_path, table)


def test_codes_are_joined_from_several_columns_with_the_main_one_first(tmp_path):
    table = "title,Further IPC,IPC subclass,Main IPC,CPC\nPump,F16K 3/00; 705/14,F04B,F04B 1/02,-\n"
    read = read_content(tmp_path, table)
    assert (read["ipc"], read["cpc"]) == ([["F04B1/02", "F16K3/00"]], [None])
    assert read.invalid == {"705/14": 1}


def test_ids_from_content_follow_their_rows(tmp_path):
    ids = read_content(tmp_path, "No,title\n1,Pump\n2,Valve\n")["id"]
    assert len(set(ids)) == 2
    assert read_content(tmp_path, "No;title\n1;Valve\n2;Pump\n")["id"] == ids[::-1]


@pytest.mark.parametrize(
    ("header", "cells", "read"),
    [
        (["ID", "Publication number"], ["1", "US 7,654,321 B2"], "US7654321B2"),
        (["Country", "Patent number", "Kind"], ["US", "7,654,321", "B2"], "US7654321B2"),
        (["Country", "ID"], ["US", "7654321.0"], "7654321"),
        (["id"], ["EP2031600A1; EP2031600B1"], "EP2031600A1"),
        (["id"], ["lot 1; b"], "lot 1; b"),
        (["id"], ['="007"'], "007"),
        (["id"], ["7.654321E+06"], "7654321"),
    ],
)
def test_an_id_is_read_as_meant(tmp_path, header, cells, read):
    assert read_content(tmp_path, as_csv([[*header, "title"], [*cells, "Pump"]]))["id"] == [read]


def test_a_faulty_row_costs_only_itself(tmp_path):
    rows = ["id,title,date,n_claims", "a,Pump,n/a,3.0", ",Pump,,", "2.011E+10,Pump,,"]
    rows += ["d,Pump,31/02/2011,", "e,Pump,,many", "Total,,,3"]
    read = read_content(tmp_path, "\n".join(rows))
    assert (read["id"], read["n_claims"]) == (["a"], [3])
    assert [position for position, _ in read.rejects] == ["row 3", "row 4", "row 5", "row 6"]
    for (_, why), word in zip(read.rejects, ["no id", "rounded", "31/02", "many"], strict=True):
        assert word in why
    assert read.skipped == {"row without text or codes": 1}


def test_counts_are_not_taken_for_claims_or_citations(tmp_path):
    read = read_content(tmp_path, "title,Claims,Citations\nPump,12,3\n")
    assert (read["claims"], read["n_claims"], read["cites"]) == ([None], [12], [None])


def dated(folder, *cells, **options):
    rows = [["id", "title", "lang", "date"], *([n, "x", "en", c] for n, c in enumerate(cells))]
    return read_content(folder, as_csv(rows), **options)["date"]


def test_dates_that_have_one_reading_need_no_order(tmp_path):
    cells = ["2011/2/3", "20110203", "2011-02-03T23:30:00-05:00", "3 février 2011", "3-Feb-11"]
    cells += ["February 3rd, 2011", "jeudi 3 FÉVR. 2011", "40577", "40577.5", "1296691200000"]
    assert dated(tmp_path, *cells) == [FEBRUARY_3] * len(cells)
    firsts = [date(2011, 1, 1), date(2011, 8, 1), date(2011, 2, 1), None]
    assert dated(tmp_path, "2011", "août 2011", "02/2011", "0") == firsts


def test_one_date_anywhere_in_the_column_settles_its_order(tmp_path):
    assert dated(tmp_path, *["03/02/2011"] * 3000, "25/12/2011")[0] == FEBRUARY_3
    assert dated(tmp_path, "2/3/11", "12/25/95", date_order="dmy") == [
        FEBRUARY_3,
        date(1995, 12, 25),
    ]


@pytest.mark.parametrize("others", [[], ["25/12/2011", "12/25/2011"]])
def test_an_ambiguous_date_is_named(tmp_path, others):
    with pytest.raises(InputError, match=r"'03/02/2011' in row 3.*ingest\.date_order=dmy"):
        dated(tmp_path, "01/01/2011", "03/02/2011", *others)
    assert dated(tmp_path, "02/03/2011", *others, date_order="mdy")[0] == FEBRUARY_3


def test_ids_with_codes_are_facts(tmp_path):
    read = read_content(tmp_path, 'pub_id,ipcs\nEP0600000,"A01B 1/02,G06F"\nEP0600000,H01C\n')
    assert not read.documents
    assert [fact["ipc"] for fact in read.side["facts"]] == [["A01B1/02", "G06F"], ["H01C"]]


def test_english_and_french_columns_are_pairs(tmp_path):
    table = pd.DataFrame(
        {"English": [" Pump"], "FR": ["Pompe"], "patent_id": [7], "split": ["dev"]}
    )
    pair = {"en": "Pump", "fr": "Pompe", "patent_id": "7", "split": "tune"}
    assert read_content(tmp_path, table.to_parquet()).side == {"pairs": [pair]}
