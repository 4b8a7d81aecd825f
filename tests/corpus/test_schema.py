from collections import Counter
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.corpus.schema import conform
from patent_pipelines.errors import InputError


def cell(name, value):
    return conform(pd.DataFrame({name: [value]}))[name.strip().lower()][0].as_py()


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("id", 7654321, "7654321"),
        ("id", 7654321.0, "7654321"),
        (" Title ", "  Pump\n", "Pump"),
        ("title", " ", None),
        ("claims", ["1. A pump.", None, "2. A valve."], "1. A pump.\n2. A valve."),
        ("lang", "FR-fr", "fr"),
        ("lang", "Anglais", "en"),
        ("lang", "German", "de"),
        ("date", "2011-02-03", date(2011, 2, 3)),
        ("date", 20110203, date(2011, 2, 3)),
        ("date", "2011-02-03T23:30:00-05:00", date(2011, 2, 3)),
        ("date", pd.Timestamp("2011-02-03 12:00"), date(2011, 2, 3)),
        ("cpc", ["h01c 3/08", None, "G06F", "H01C3/08"], ["H01C3/08", "G06F"]),
        ("cpc", "H01C 3/08; G21C3/33 (EP,US), G06F", ["H01C3/08", "G21C3/33", "G06F"]),
        ("cpc", "['H01C3/08', 'G06F']", ["H01C3/08", "G06F"]),
        ("cpc", "H01C 3/08 G06F G21C3/33", ["H01C3/08", "G06F", "G21C3/33"]),
        ("cites", "['US7654321B2' 'a']", ["US7654321B2", "a"]),
        ("cites", "US5000000A EP1234567;US RE12345", ["US5000000A", "EP1234567", "US RE12345"]),
        ("cpc", [], None),
        ("cites", "US 7,654,321, US5000000", ["US 7,654,321", "US5000000"]),
        ("n_claims", 3.0, 3),
        ("n_claims", "3", 3),
        ("split", "Validation", "tune"),
    ],
)
def test_cells_are_read_as_meant(name, written, read):
    assert cell(name, written) == read


@pytest.mark.parametrize(
    ("name", "written"), [("date", "01/02/2011"), ("split", "holdout"), ("n_claims", "many")]
)
def test_a_doubtful_cell_is_named(name, written):
    with pytest.raises(InputError, match=f"'{name}'.*{written}"):
        cell(name, written)


def test_codes_that_are_no_symbols_are_counted():
    invalid = Counter()
    conform(pa.table({"ipc": [["H01C3/08", "705/14"], ["705/14"]]}), invalid)
    assert invalid == {"705/14": 2}


def test_ingesting_respells_numbers_and_keeps_slashless_codes():
    table = pa.table(
        {
            "id": ["US 07654321 B2", "doc 1"],
            "cites": [None, ["US-5000000-A", "US5000000A", "doc 2"]],
            "cpc": [["a61m 51723", "705/14"], []],
        }
    )
    assert conform(table, ingesting=True).select(table.column_names).to_pydict() == {
        "id": ["US7654321B2", "doc 1"],
        "cites": [None, ["US5000000A", "doc 2"]],
        "cpc": [["A61M51723"], None],
    }
    assert conform(table)["cpc"].null_count == 2


def test_a_missing_language_is_detected():
    titles = ["Dispositif de freinage pour un véhicule", "Braking device for a vehicle", "Pompe"]
    table = conform(pa.table({"title": titles, "lang": [None, None, "de"]}))
    assert table["lang"].to_pylist() == ["fr", "en", "de"]


@pytest.mark.parametrize(
    ("spellings", "key"),
    [
        (["US7654321B2", "US07654321", "us 7,654,321 b1"], "US7654321"),
        (["US2019/0081352", "US-2019081352-A1", "US20190081352A1"], "US20190081352"),
        (["USD0668832S1", "USD668832"], "USD668832"),
        (["WOWO 2005/012345", "WO2005012345A1"], "WO2005012345"),
        (["WO 99/12345", "WO9912345A1", "WO1999012345A1"], "WO1999012345"),
        (["WO03012345A1", "WO2003012345"], "WO2003012345"),
        (["doc12a"], "doc12a"),
    ],
)
def test_spellings_of_a_publication_share_a_key(spellings, key):
    assert set(publication_keys(pa.array(spellings)).to_pylist()) == {key}
